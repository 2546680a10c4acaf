#include "autotune/database/sql.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *sql_other_file(const Database *database)
{
    return database->is_input ? "leave this file out" : "name another file with --db";
}

bool sql_fail(Database *database)
{
    const char *remedy = sql_other_file(database), *first_choice = "";
    switch (sqlite3_errcode(database->connection)) {
    case SQLITE_NOTADB:
        break;
    case SQLITE_ERROR: /* whet's statements are sound, so a table or a value is not */
    case SQLITE_CORRUPT:
        first_choice = "restore it from a copy, or ";
        break;
    case SQLITE_FULL:
    case SQLITE_IOERR:
        remedy = "make room on the disk and run the command again, which keeps the results so far";
        break;
    case SQLITE_BUSY:
        remedy = "end the program that holds it, and run the command again";
        break;
    default:
        remedy = database->is_input
                     ? "check its name, or copy it to a folder that you can write to"
                     : "with --db or WHET_DB, name a file in a folder that you can write to";
    }
    return diagnose(database->diagnostic, (Position){database->path, 0},
                    "cannot use the database: %s; %s%s", sqlite3_errmsg(database->connection),
                    first_choice, remedy);
}

bool sql_execute(Database *database, const char *script)
{
    return sqlite3_exec(database->connection, script, NULL, NULL, NULL) == SQLITE_OK ||
           sql_fail(database);
}

static void bind_real(sqlite3_stmt *statement, int index, double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", value);
    if (isfinite(value))
        sqlite3_bind_double(statement, index, strtod(digits, NULL));
    else
        sqlite3_bind_null(statement, index);
}

/* Compiling a statement costs several times what running it does, and there are few of them. */
static sqlite3_stmt *find_idle(sqlite3 *connection, const char *sql)
{
    sqlite3_stmt *statement = sqlite3_next_stmt(connection, NULL);
    while (statement && (sqlite3_stmt_busy(statement) || strcmp(sqlite3_sql(statement), sql) != 0))
        statement = sqlite3_next_stmt(connection, statement);
    return statement;
}

void sql_close(sqlite3 *connection)
{
    for (sqlite3_stmt *statement; connection && (statement = sqlite3_next_stmt(connection, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(connection);
}

sqlite3_stmt *sql_prepare(Database *database, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = find_idle(database->connection, sql);
    if (!statement &&
        sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL) != SQLITE_OK) {
        sql_fail(database);
        return NULL;
    }
    va_list values;
    va_start(values, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 't')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        else if (types[i] == 'i')
            sqlite3_bind_int(statement, i + 1, va_arg(values, int));
        else if (types[i] == 'l')
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        else
            bind_real(statement, i + 1, va_arg(values, double));
    }
    va_end(values);
    return statement;
}

bool sql_step(sqlite3_stmt *statement)
{
    return statement && sqlite3_step(statement) == SQLITE_ROW;
}

bool sql_finish(Database *database, sqlite3_stmt *statement)
{
    return statement && (sqlite3_reset(statement) == SQLITE_OK || sql_fail(database));
}

bool sql_run(Database *database, sqlite3_stmt *statement, int64_t *result)
{
    while (sql_step(statement))
        if (result)
            *result = sqlite3_column_int64(statement, 0);
    return sql_finish(database, statement);
}

const char *sql_text(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);
    return text ? (const char *)text : "";
}
