#include "autotune/database/sql.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    APPLICATION_ID = 0x77686574, /* "whet" */
    WAIT_MILLISECONDS = 5,
    MOST_WAITS = 12000,
};

static int wait_for_other(void *context, int waits)
{
    Database *database = context;
    if (waits > MOST_WAITS ||
        !watch_continues(database->watch, "waiting for the database", database->diagnostic))
        return 0;
    sqlite3_sleep(WAIT_MILLISECONDS);
    return 1;
}

static bool execute(Database *database, const char *script)
{
    return sqlite3_exec(database->connection, script, NULL, NULL, NULL) == SQLITE_OK ||
           sql_fail(database);
}

static bool read_version(Database *database, int *version)
{
    sqlite3_stmt *row = sql_prepare(database,
                                    "SELECT application_id, user_version,"
                                    " (SELECT count(*) FROM sqlite_master)"
                                    " FROM pragma_application_id, pragma_user_version",
                                    "");
    int application = 0, objects = 0;
    if (sql_step(row)) {
        application = sqlite3_column_int(row, 0);
        *version = sqlite3_column_int(row, 1);
        objects = sqlite3_column_int(row, 2);
    }
    if (!sql_finish(database, row))
        return false;

    Position place = {database->path, 0};
    bool empty = application == 0 && *version == 0 && objects == 0;
    if (!empty && (application != APPLICATION_ID || *version < 1))
        return diagnose(database->diagnostic, place,
                        "this is not a database of whet's; name another file with --db");
    if (!empty && !schema_migration(*version - 1))
        return diagnose(database->diagnostic, place,
                        "this database was written by a newer whet (schema version %d); "
                        "upgrade whet, or name another file with --db",
                        *version);
    return true;
}

static bool migrate(Database *database)
{
    int version = 0;
    if (!read_version(database, &version))
        return false;
    if (!schema_migration(version))
        return true;

    /* Another process may have got there first. A failure is rolled back on closing. */
    if (!execute(database, "BEGIN IMMEDIATE") || !read_version(database, &version))
        return false;
    for (; schema_migration(version); version++)
        if (!execute(database, schema_migration(version)))
            return false;
    char script[128];
    snprintf(script, sizeof script, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
             APPLICATION_ID, version);
    return execute(database, script);
}

/* With a write-ahead log, a result is safe without waiting for the disk. */
static bool start_logging_ahead(Database *database)
{
    if (sqlite3_db_readonly(database->connection, "main"))
        return diagnose(database->diagnostic, (Position){database->path, 0},
                        "the database is read-only; with --db, name one that you can write to");

    /* A change of mode may fail as busy without asking the handler. */
    int code, waits = 0;
    do
        code = sqlite3_exec(database->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    while (code == SQLITE_BUSY && wait_for_other(database, waits++));
    database->logs_ahead = code == SQLITE_OK;
    return database->logs_ahead ? execute(database, "PRAGMA synchronous = NORMAL")
                                : sql_fail(database);
}

static bool holds_nothing(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size == 0 : errno == ENOENT;
}

Database *database_open(const char *path, DatabaseUse use, Watch watch, Diagnostic *diagnostic)
{
    bool in_memory = !path || (use == DATABASE_CONSULT && holds_nothing(path));
    Database *database = malloc(sizeof *database);
    *database = (Database){.path = path ? strdup(path) : NULL, .watch = watch};
    database->diagnostic = diagnostic;

    /* SQLite gives a meaning to some relative names, such as "file:x". */
    char *name = in_memory ? sqlite3_mprintf(":memory:")
                           : sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
    int code = sqlite3_open(name, &database->connection);
    sqlite3_free(name);
    if (code != SQLITE_OK) {
        sql_fail(database);
    } else {
        sqlite3_busy_handler(database->connection, wait_for_other, database);
        if (migrate(database) &&
            (in_memory || use == DATABASE_CONSULT || start_logging_ahead(database)))
            return database;
    }
    database_close(database);
    return NULL;
}

void database_close(Database *database)
{
    if (!database)
        return;
    /* The last to leave makes it a plain file again, which can be read where nothing may be
     * written. For the others this fails at once. */
    if (database->logs_ahead) {
        sqlite3_busy_handler(database->connection, NULL, NULL);
        sqlite3_exec(database->connection, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(database->connection);
    free(database->path);
    free(database);
}
