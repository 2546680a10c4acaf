#include "autotune/database/limits.h"

#include "autotune/database/sql.h"

bool limits_find(Database *database, const ProblemRecord *problem, Limits *limits)
{
    sqlite3_stmt *row =
        sql_prepare(database,
                    "SELECT max(per_second) FILTER (WHERE kind = 'copy' AND bytes = ?),"
                    " max(per_second) FILTER (WHERE kind = ?)"
                    " FROM limits WHERE device = ? AND driver = ? AND threads = ?",
                    "lttti", problem->bytes, problem->precision, problem->device, problem->driver,
                    problem->threads);
    *limits = (Limits){0};
    if (sql_step(row))
        *limits = (Limits){sqlite3_column_double(row, 0), sqlite3_column_double(row, 1)};
    return sql_finish(database, row);
}

static bool save(Database *database, const ProblemRecord *problem, const char *kind, int64_t bytes,
                 double per_second)
{
    if (per_second <= 0)
        return true;
    sqlite3_stmt *insert = sql_prepare(
        database,
        "INSERT INTO limits (device, driver, threads, kind, bytes, per_second)"
        " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET (per_second, recorded) = (excluded.per_second, excluded.recorded)"
        " WHERE excluded.per_second > per_second",
        "ttitlr", problem->device, problem->driver, problem->threads, kind, bytes, per_second);
    return sql_run(database, insert, NULL);
}

bool limits_save(Database *database, const ProblemRecord *problem, Limits limits)
{
    return save(database, problem, "copy", problem->bytes, limits.bytes_per_second) &&
           save(database, problem, problem->precision, 0, limits.flops_per_second);
}
