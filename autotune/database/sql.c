#include "autotune/database/sql.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *remedy(int code)
{
    switch (code) {
    case SQLITE_NOTADB:
        return "name another file with --db";
    case SQLITE_CORRUPT:
        return "restore it from a copy, or name another file with --db";
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return "make room on the disk and run the command again, which keeps the results so far";
    case SQLITE_BUSY:
        return "end the program that holds it, and run the command again";
    default:
        return "with --db or WHET_DB, name a file in a folder that you can write to";
    }
}

bool sql_fail(Database *database)
{
    return diagnose(database->diagnostic, (Position){database->path, 0},
                    "cannot use the database: %s; %s", sqlite3_errmsg(database->connection),
                    remedy(sqlite3_errcode(database->connection)));
}

static void bind_real(sqlite3_stmt *statement, int index, double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", value);
    if (isfinite(value))
        sqlite3_bind_double(statement, index, strtod(digits, NULL));
}

sqlite3_stmt *sql_prepare(Database *database, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL) != SQLITE_OK) {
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
    return statement && (sqlite3_finalize(statement) == SQLITE_OK || sql_fail(database));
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
