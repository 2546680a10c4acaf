#include "autotune/database/overview.h"

#include "autotune/database/sql.h"

bool overview_problems(Database *database, const ResultFilter *filter, ResultVisitor *visit,
                       void *context)
{
    sqlite3_stmt *query = sql_prepare_filtered(
        database,
        "WITH best AS MATERIALIZED (SELECT * FROM variants WHERE id IN (SELECT id FROM winners))"
        " SELECT problem, best.id, seconds, text AS source, code_key IN (SELECT winner FROM"
        " selections WHERE selections.problem = best.problem) AS won_finals"
        " FROM (SELECT DISTINCT problem FROM variants WHERE id IN (SELECT id FROM (",
        filter,
        "))) LEFT JOIN best USING (problem) LEFT JOIN sources USING (code_key)"
        " ORDER BY problem DESC");
    return sql_visit(database, query, visit, context);
}

bool overview_variants(Database *database, int64_t problem, ResultVisitor *visit, void *context)
{
    sqlite3_stmt *query = sql_prepare(
        database,
        "SELECT id, knobs, status, recorded, spent_seconds, stamp_agrees AS current,"
        " seconds, seconds_low, seconds_high, message, transfer_seconds, limited_by, utilisation,"
        " resources, counters FROM variants WHERE problem = ? ORDER BY id",
        "l", problem);
    return sql_visit(database, query, visit, context);
}
