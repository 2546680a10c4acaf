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
        return diagnose(database->diagnostic, place, "this is not a database of whet's; %s",
                        sql_other_file(database));
    if (!empty && !schema_migration(*version - 1))
        return diagnose(database->diagnostic, place,
                        "this database was written by a newer whet (schema version %d); "
                        "upgrade whet, or %s",
                        *version, sql_other_file(database));
    return true;
}

/* From here on the connection is to a temporary file with the same contents. */
static bool take_copy(Database *database)
{
    sqlite3 *original = database->connection;
    sqlite3_open("", &database->connection);
    sqlite3_backup *backup = sqlite3_backup_init(database->connection, "main", original, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    bool copied = backup && sqlite3_backup_finish(backup) == SQLITE_OK;
    sql_close(original);
    return copied || sql_fail(database);
}

static bool check_contents(Database *database)
{
    sqlite3_stmt *row = sql_prepare(
        database,
        "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'"
        " UNION ALL SELECT 'a row has lost its problem' FROM pragma_foreign_key_check"
        " UNION ALL SELECT 'sizes are not JSON' FROM problems WHERE NOT json_valid(sizes)"
        " UNION ALL SELECT 'knobs are not JSON' FROM variants WHERE NOT json_valid(knobs)",
        "");
    bool damaged = sql_step(row);
    if (damaged) {
        const char *report = sql_text(row, 0), *last_line = strrchr(report, '\n');
        diagnose(database->diagnostic, (Position){database->path, 0},
                 "this database is damaged (%s); restore it from a copy, or %s",
                 last_line ? last_line + 1 : report, sql_other_file(database));
    }
    return sql_finish(database, row) && !damaged;
}

static bool migrate(Database *database, DatabaseUse use)
{
    int version = 0;
    if (!read_version(database, &version))
        return false;
    if (use == DATABASE_COPY && version == 0)
        return diagnose(database->diagnostic, (Position){database->path, 0},
                        "this file is empty; copy it again, or %s", sql_other_file(database));
    /* Only a command that records may change the file. */
    bool is_old = version > 0 && schema_migration(version);
    if ((use == DATABASE_COPY || (use == DATABASE_CONSULT && is_old)) && !take_copy(database))
        return false;
    if (!schema_migration(version))
        return true;

    /* Another process may have got there first. A failure is rolled back on closing. */
    if (!sql_execute(database, "BEGIN IMMEDIATE") || !read_version(database, &version))
        return false;
    for (; schema_migration(version); version++)
        if (!sql_execute(database, schema_migration(version)))
            return false;
    char script[128];
    snprintf(script, sizeof script, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
             APPLICATION_ID, version);
    return sql_execute(database, script);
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
    return database->logs_ahead ? sql_execute(database, "PRAGMA synchronous = NORMAL")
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
    database->is_input = use == DATABASE_COPY;

    /* SQLite gives a meaning to some relative names, such as "file:x". */
    char *name = in_memory ? sqlite3_mprintf(":memory:")
                           : sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
    int mode =
        use == DATABASE_COPY ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    int code = sqlite3_open_v2(name, &database->connection, mode, NULL);
    sqlite3_free(name);
    if (code != SQLITE_OK) {
        sql_fail(database);
    } else {
        sqlite3_busy_handler(database->connection, wait_for_other, database);
        if (migrate(database, use) && (use != DATABASE_COPY || check_contents(database)) &&
            (in_memory || use != DATABASE_RECORD || start_logging_ahead(database)))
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
    sql_close(database->connection);
    free(database->path);
    free(database);
}
