#include "autotune/database/merge.h"

#include "autotune/database/sql.h"
#include "core/base/text.h"

#include <string.h>

/* Of two outcomes of one variant the more decisive stays, and of equals the target's. Above all, a
 * variant that failed on one machine must not win for having passed on another. */
#define DECISIVENESS(row)                                                                          \
    "CASE WHEN " row ".status IN ('wrong', 'crashed') THEN 3"                                      \
    " WHEN " row ".status IN ('ok', 'rejected') THEN 1 + " row ".validated ELSE 0 END"

typedef struct {
    const char *name;
    bool has_problem;
    const char *replaces; /* when a row takes the place of the target's */
} Table;

static const Table tables[] = {
    {"problems", false, "problems.precision IS NULL AND excluded.precision IS NOT NULL"},
    {"variants", true, DECISIVENESS("excluded") " > " DECISIVENESS("variants")},
    {"selections", true, "false"},
    {"sources", false, "false"},
    {"limits", false, "excluded.per_second > limits.per_second"},
};

/* Variants with the same code share a failure, as they do while tuning. */
static const char share_failures[] =
    "UPDATE variants SET (status, message, error, tolerance) = (failed.status, failed.message,"
    " failed.error, failed.tolerance), validated = 0, seconds = NULL, seconds_low = NULL,"
    " seconds_high = NULL, samples = NULL FROM (SELECT * FROM variants"
    " WHERE status IN ('wrong', 'crashed') GROUP BY problem, code_key) AS failed"
    " WHERE variants.status = 'ok' AND variants.problem = failed.problem AND variants.code_key = "
    "failed.code_key";

/* The statements that read a table's rows and write them. Ids are local, so a row's problem goes by
 * its key and basis. The columns are those of the target's schema. */
static bool spell_copy(Database *target, Arena *arena, const Table *table, const char **read,
                       const char **write)
{
    Text names = {.arena = arena}, held = names, blanks = names, offered = names;
    sqlite3_stmt *row = sql_prepare(
        target, "SELECT name FROM pragma_table_info(?) WHERE name NOT IN ('id', 'problem')", "t",
        table->name);
    while (sql_step(row)) {
        const char *comma = names.length ? ", " : "", *name = sql_text(row, 0);
        text_append(&names, "%s\"%s\"", comma, name);
        text_append(&held, "%sheld.\"%s\"", comma, name);
        text_append(&blanks, "%s?", comma);
        text_append(&offered, "%sexcluded.\"%s\"", comma, name);
    }
    bool joins = table->has_problem;
    *read = arena_format(arena, "SELECT %s%s FROM %s AS held%s ORDER BY held.rowid",
                         text_string(&held), joins ? ", key, basis" : "", table->name,
                         joins ? " JOIN problems ON problems.id = problem" : "");
    *write = arena_format(
        arena, "INSERT INTO %s (%s%s) VALUES (%s%s) ON CONFLICT DO UPDATE SET (%s) = (%s) WHERE %s",
        table->name, text_string(&names), joins ? ", problem" : "", text_string(&blanks),
        joins ? ", (SELECT id FROM problems WHERE key = ? AND basis = ?)" : "", text_string(&names),
        text_string(&offered), table->replaces);
    return sql_finish(target, row);
}

static bool copy_table(Database *target, Database *source, const Table *table, MergeTally *tally)
{
    Arena arena = {0};
    const char *read, *write;
    bool going = spell_copy(target, &arena, table, &read, &write);
    sqlite3_stmt *row = sql_prepare(source, read, ""), *insert = sql_prepare(target, write, "");
    arena_release(&arena);
    while (going && insert && sql_step(row)) {
        for (int i = 0; i < sqlite3_column_count(row); i++)
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
        sqlite3_set_last_insert_rowid(target->connection, 0);
        going = (sqlite3_step(insert) == SQLITE_DONE || sql_fail(target)) &&
                watch_continues(target->watch, "merging", target->diagnostic);
        if (sqlite3_last_insert_rowid(target->connection))
            tally->added++;
        else if (sqlite3_changes(target->connection))
            tally->replaced++;
        else
            tally->known++;
        sqlite3_reset(insert);
    }
    going &= sql_finish(source, row);
    return sql_finish(target, insert) && going;
}

bool database_merge(Database *target, Database *source, MergeTally *tally)
{
    for (int i = 0; i < COUNT_OF(tables); i++) {
        MergeTally rows = {0};
        if (!copy_table(target, source, &tables[i], &rows))
            return false;
        if (strcmp(tables[i].name, "variants") == 0)
            *tally = rows;
    }
    return sql_execute(target, share_failures);
}
