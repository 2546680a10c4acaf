#include "autotune/database/results.h"

#include "autotune/database/sql.h"

#include <string.h>

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static json_t *read_column(sqlite3_stmt *row, int column)
{
    static const char *const objects[] = {"sizes", "knobs", "resources", "counters", NULL};
    static const char *const booleans[] = {"validated", "cached", "stale", NULL};
    const char *name = sqlite3_column_name(row, column);
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL:
        return json_null();
    case SQLITE_INTEGER:
        return is_among(name, booleans) ? json_boolean(sqlite3_column_int(row, column))
                                        : json_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(row, column));
    default:
        return is_among(name, objects) ? json_loads(sql_text(row, column), 0, NULL)
                                       : json_from_text(sql_text(row, column));
    }
}

static json_t *read_row(sqlite3_stmt *row)
{
    json_t *object = json_object();
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        json_t *value = read_column(row, column);
        json_object_set_new(object, sqlite3_column_name(row, column), value ? value : json_null());
    }
    return object;
}

/* No name in the filter `parameter` is left without a member of `column` that it allows. */
#define MATCHES(column, parameter)                                                                 \
    " AND NOT EXISTS (SELECT 1 FROM json_each(" parameter ") AS wanted WHERE NOT EXISTS"           \
    " (SELECT 1 FROM json_each(results." column ") AS held, json_each(wanted.value) AS allowed"    \
    " WHERE held.key = wanted.key AND allowed.value ="                                             \
    " iif(held.type IN ('true', 'false'), held.type, CAST(held.value AS TEXT))))"

sqlite3_stmt *sql_prepare_filtered(Database *database, const char *before,
                                   const ResultFilter *filter, const char *after)
{
    char *sql = sqlite3_mprintf(
        "%s SELECT * FROM %s AS results"
        " WHERE (?1 IS NULL OR kernel IN (SELECT value FROM json_each(?1)))"
        " AND (?2 IS NULL OR target IN (SELECT value FROM json_each(?2)))"
        " AND (?3 IS NULL OR instr(lower(device), lower(?3))) AND basis = coalesce(?4, basis)"
        " AND status = coalesce(?5, status) AND ?6 IN (0, threads)" MATCHES("sizes", "?7")
            MATCHES("knobs", "?8") " %s",
        before, filter->winners ? "winners" : "results", after);
    sqlite3_stmt *query =
        sql_prepare(database, sql, "tttttitt", filter->kernels, filter->targets, filter->device,
                    filter->basis, filter->status, filter->threads, filter->sizes, filter->knobs);
    sqlite3_free(sql);
    return query;
}

bool sql_visit(Database *database, sqlite3_stmt *row, ResultVisitor *visit, void *context)
{
    for (bool more = true; more && sql_step(row);) {
        json_t *object = read_row(row);
        more = visit(context, object);
        json_decref(object);
    }
    return sql_finish(database, row);
}

bool results_visit(Database *database, const ResultFilter *filter, ResultVisitor *visit,
                   void *context)
{
    return sql_visit(database, sql_prepare_filtered(database, "", filter, "ORDER BY id"), visit,
                     context);
}

json_t *results_row(Database *database, int64_t id)
{
    sqlite3_stmt *row = sql_prepare(database, "SELECT * FROM results WHERE id = ?", "l", id);
    json_t *object = sql_step(row) ? read_row(row) : NULL;
    if (sql_finish(database, row) && !object)
        diagnose(database->diagnostic, (Position){database->path, 0},
                 "a result was deleted while whet ran; run the command again");
    return object;
}

json_t *results_columns(Database *database)
{
    sqlite3_stmt *query = sql_prepare(database, "SELECT * FROM results", "");
    if (!query)
        return NULL;
    json_t *names = json_array();
    for (int column = 0; column < sqlite3_column_count(query); column++)
        json_array_append_new(names, json_string(sqlite3_column_name(query, column)));
    sqlite3_finalize(query);
    return names;
}
