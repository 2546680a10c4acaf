#include "autotune/database/records.h"

#include "autotune/database/sql.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static double unless_zero(double value)
{
    return value == 0 ? NAN : value;
}

static const char *unless_empty(const char *text)
{
    return text[0] ? text : NULL;
}

static Key read_key(sqlite3_stmt *row, int column)
{
    Key key = {0};
    snprintf(key.text, sizeof key.text, "%s", sql_text(row, column));
    return key;
}

static const char *read_text(Arena *arena, sqlite3_stmt *row, int column)
{
    return arena_format(arena, "%s", sql_text(row, column));
}

static Basis read_basis(sqlite3_stmt *row, int column)
{
    Basis basis = BASIS_MEASURED;
    while (basis < BASIS_MODEL && strcmp(basis_name(basis), sql_text(row, column)) != 0)
        basis++;
    return basis;
}

static ReferenceKind read_reference(sqlite3_stmt *row, int column)
{
    ReferenceKind kind = REFERENCE_ALGORITHM;
    while (kind < REFERENCE_FIRST_VARIANT &&
           strcmp(reference_name(kind), sql_text(row, column)) != 0)
        kind++;
    return kind;
}

bool records_save_problem(Database *database, ProblemRecord *problem)
{
    sqlite3_stmt *row = sql_prepare(
        database,
        "INSERT INTO problems (key, kernel, algorithm_key, target, device, driver, threads, sizes,"
        " data, flops, bytes, reference_seconds, basis, reference, precision)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET flops = excluded.flops, bytes = excluded.bytes,"
        " precision = excluded.precision,"
        " reference_seconds = coalesce(excluded.reference_seconds, reference_seconds)"
        " RETURNING id, reference_seconds",
        "ttttttittrlrttt", problem->key.text, problem->kernel, problem->algorithm.text,
        problem->target, problem->device, problem->driver, problem->threads, problem->sizes,
        problem->data, unless_zero(problem->flops), problem->bytes,
        unless_zero(problem->reference_seconds), basis_name(problem->basis),
        reference_name(problem->reference), problem->precision);
    while (sql_step(row)) {
        problem->id = sqlite3_column_int64(row, 0);
        problem->reference_seconds = sqlite3_column_double(row, 1);
    }
    return sql_finish(database, row);
}

bool records_problems(Database *database, Arena *arena, const char *kernel,
                      ProblemRecords *problems)
{
    sqlite3_stmt *row =
        sql_prepare(database,
                    "SELECT id, key, algorithm_key, target, device, driver, threads, sizes, data,"
                    " flops, bytes, reference_seconds, basis, reference, kernel, precision"
                    " FROM problems WHERE kernel = coalesce(?, kernel) ORDER BY id DESC",
                    "t", kernel);
    *problems = (ProblemRecords){0};
    while (sql_step(row)) {
        ProblemRecord problem = {
            .id = sqlite3_column_int64(row, 0),
            .key = read_key(row, 1),
            .algorithm = read_key(row, 2),
            .kernel = read_text(arena, row, 14),
            .target = read_text(arena, row, 3),
            .device = read_text(arena, row, 4),
            .driver = read_text(arena, row, 5),
            .threads = sqlite3_column_int(row, 6),
            .sizes = read_text(arena, row, 7),
            .data = unless_empty(read_text(arena, row, 8)),
            .flops = sqlite3_column_double(row, 9),
            .precision = unless_empty(read_text(arena, row, 15)),
            .bytes = sqlite3_column_int64(row, 10),
            .reference_seconds = sqlite3_column_double(row, 11),
            .basis = read_basis(row, 12),
            .reference = read_reference(row, 13),
        };
        LIST_PUSH(arena, *problems, problem);
    }
    return sql_finish(database, row);
}

#define OUTCOME_COLUMNS                                                                            \
    "status, message, validated, seconds, seconds_low, seconds_high, samples, transfer_seconds,"   \
    " error, tolerance, rank"
#define OUTCOME_PARAMETERS "?1, ?2, ?3, ?4, ?5, ?6, nullif(?7, 0), ?8, ?9, ?10, nullif(?11, 0)"
#define OUTCOME_TYPES "ttirrrirrri"
#define OUTCOME_VALUES(outcome)                                                                    \
    status_name((outcome)->status), unless_empty((outcome)->message),                              \
        (outcome)->status == STATUS_OK && !(outcome)->unchecked,                                   \
        if_timed(outcome, (outcome)->timing.seconds), if_timed(outcome, (outcome)->timing.low),    \
        if_timed(outcome, (outcome)->timing.high),                                                 \
        (outcome)->status == STATUS_OK ? (outcome)->timing.samples : 0,                            \
        unless_zero((outcome)->transfer_seconds), unless_zero((outcome)->error),                   \
        (outcome)->error == 0 ? NAN : (outcome)->tolerance, (outcome)->rank

/* The time of a variant that is not valid would only mislead. */
static double if_timed(const Outcome *outcome, double seconds)
{
    return outcome->status == STATUS_OK ? unless_zero(seconds) : NAN;
}

#define TRIAL_COLUMNS "timeout_seconds, outrun_by_seconds, spent_seconds, stamp, counters"
#define TRIAL_PARAMETERS "?12, ?13, ?14, ?15, ?16"

#define DESIGN_COLUMNS "cycles, clock_mhz, resources, utilisation, limited_by, validation"

static bool save_design(Database *database, int64_t id, const DesignRecord *design)
{
    return (!design->resources && !design->validation) ||
           sql_run(database,
                   sql_prepare(database,
                               "UPDATE variants SET (" DESIGN_COLUMNS
                               ") = (nullif(?, 0), ?, ?, ?, ?, ?) WHERE id = ?",
                               "lrtrttl", design->cycles, unless_zero(design->clock_mhz),
                               design->resources, unless_zero(design->utilisation),
                               design->limited_by, design->validation, id),
                   NULL);
}

static DesignRecord read_design(Arena *arena, sqlite3_stmt *row, int first)
{
    return (DesignRecord){
        .cycles = sqlite3_column_int64(row, first),
        .clock_mhz = sqlite3_column_double(row, first + 1),
        .resources = unless_empty(read_text(arena, row, first + 2)),
        .utilisation = sqlite3_column_double(row, first + 3),
        .limited_by = unless_empty(read_text(arena, row, first + 4)),
        .validation = unless_empty(read_text(arena, row, first + 5)),
    };
}

bool records_begin(Database *database)
{
    return sql_run(database, sql_prepare(database, "BEGIN IMMEDIATE", ""), NULL);
}

bool records_end(Database *database, bool written)
{
    if (written && sql_run(database, sql_prepare(database, "COMMIT", ""), NULL))
        return true;
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool records_save_variant(Database *database, int64_t problem, VariantRecord *variant)
{
    return sql_run(
               database,
               sql_prepare(
                   database,
                   "INSERT INTO variants (" OUTCOME_COLUMNS ", " TRIAL_COLUMNS
                   ", problem, code_key, knobs) VALUES (" OUTCOME_PARAMETERS ", " TRIAL_PARAMETERS
                   ", ?17, ?18, ?19) ON CONFLICT DO UPDATE SET (" OUTCOME_COLUMNS ", " TRIAL_COLUMNS
                   ") = (" OUTCOME_PARAMETERS ", " TRIAL_PARAMETERS
                   "), stamp_agrees = 1, lost_to = NULL, recorded = excluded.recorded RETURNING id",
                   OUTCOME_TYPES "rrrttltt", OUTCOME_VALUES(&variant->outcome),
                   unless_zero(variant->timeout), unless_zero(variant->outrun_by), variant->spent,
                   variant->stamp.text, variant->counters, problem, variant->code.text,
                   variant->knobs),
               &variant->id) &&
           save_design(database, variant->id, &variant->design);
}

bool records_revise(Database *database, int64_t problem, const Key *code, const Outcome *outcome)
{
    return sql_run(database,
                   sql_prepare(database,
                               "UPDATE variants SET (" OUTCOME_COLUMNS ") = (" OUTCOME_PARAMETERS
                               ") WHERE problem = ?12 AND code_key = ?13",
                               OUTCOME_TYPES "lt", OUTCOME_VALUES(outcome), problem, code->text),
                   NULL);
}

bool records_note_validation(Database *database, int64_t problem, const Key *code, const char *how)
{
    return sql_run(
        database,
        sql_prepare(database,
                    "UPDATE variants SET validation = ? WHERE problem = ? AND code_key = ?", "tlt",
                    how, problem, code->text),
        NULL);
}

bool records_recount(Database *database, int64_t problem, const Key *code, const char *counter,
                     double count)
{
    return sql_run(
        database,
        sql_prepare(database,
                    "UPDATE variants SET counters = json_patch(coalesce(counters, '{}'),"
                    " json_object(?, ?)), rank = NULL WHERE problem = ? AND code_key = ?",
                    "trlt", counter, count, problem, code->text),
        NULL);
}

#define SELECT_VARIANT                                                                             \
    "SELECT " OUTCOME_COLUMNS ", " TRIAL_COLUMNS                                                   \
    ", id, code_key, knobs, lost_to, stamp_agrees, " DESIGN_COLUMNS " FROM variants"

static Status read_status(sqlite3_stmt *row, int column)
{
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (strcmp(status_name(status), sql_text(row, column)) == 0)
            return status;
    return STATUS_REJECTED;
}

static bool read_variant(Database *database, Arena *arena, sqlite3_stmt *row,
                         VariantRecord *variant)
{
    *variant = (VariantRecord){0};
    if (sql_step(row)) {
        Outcome *outcome = &variant->outcome;
        outcome->status = read_status(row, 0);
        snprintf(outcome->message, sizeof outcome->message, "%s", sql_text(row, 1));
        outcome->timing = (Timing){sqlite3_column_double(row, 3), sqlite3_column_double(row, 4),
                                   sqlite3_column_double(row, 5), sqlite3_column_int(row, 6)};
        outcome->transfer_seconds = sqlite3_column_double(row, 7);
        outcome->error = sqlite3_column_double(row, 8);
        outcome->tolerance = sqlite3_column_double(row, 9);
        outcome->rank = sqlite3_column_int(row, 10);
        variant->timeout = sqlite3_column_double(row, 11);
        variant->outrun_by = sqlite3_column_double(row, 12);
        outcome->cut_off = variant->outrun_by > 0;
        variant->spent = sqlite3_column_double(row, 13);
        variant->stamp = read_key(row, 14);
        variant->counters = unless_empty(read_text(arena, row, 15));
        variant->id = sqlite3_column_int64(row, 16);
        variant->code = read_key(row, 17);
        variant->knobs = read_text(arena, row, 18);
        variant->lost_to = read_key(row, 19);
        variant->stamp_agrees = sqlite3_column_int(row, 20);
        outcome->unchecked = outcome->status == STATUS_OK && !sqlite3_column_int(row, 2);
        variant->design = read_design(arena, row, 21);
    }
    return sql_finish(database, row);
}

bool records_next_variant(Database *database, Arena *arena, int64_t problem, int64_t after,
                          VariantRecord *variant)
{
    sqlite3_stmt *row =
        sql_prepare(database, SELECT_VARIANT " WHERE problem = ? AND id > ? ORDER BY id LIMIT 1",
                    "ll", problem, after);
    return read_variant(database, arena, row, variant);
}

bool records_find_variant(Database *database, Arena *arena, int64_t problem, const Key *code,
                          const char *knobs, VariantRecord *variant)
{
    sqlite3_stmt *row =
        sql_prepare(database,
                    SELECT_VARIANT
                    " WHERE id = coalesce("
                    "(SELECT id FROM variants WHERE problem = ?1 AND code_key = ?2 AND knobs = ?3),"
                    " (SELECT max(id) FROM variants WHERE problem = ?1 AND code_key = ?2))",
                    "ltt", problem, code->text, knobs);
    return read_variant(database, arena, row, variant);
}

bool records_restamp(Database *database, const VariantRecord *variant)
{
    if (!database->logs_ahead)
        return true;
    sqlite3_stmt *update =
        sql_prepare(database, "UPDATE variants SET stamp = ?, stamp_agrees = ? WHERE id = ?", "til",
                    variant->stamp.text, variant->stamp_agrees, variant->id);
    return sql_run(database, update, NULL);
}

bool records_save_source(Database *database, const Key *code, const char *source)
{
    return !source || sql_run(database,
                              sql_prepare(database, "INSERT OR IGNORE INTO sources VALUES (?, ?)",
                                          "tt", code->text, source),
                              NULL);
}

static bool write_selection(Database *database, int64_t problem, const SelectionRecord *selection,
                            const int64_t *ids, int count)
{
    for (int i = 0; i < count; i++)
        if (!sql_run(database,
                     sql_prepare(database,
                                 "UPDATE variants SET lost_to = nullif(?, code_key) WHERE id = ?",
                                 "tl", selection->winner.text, ids[i]),
                     NULL))
            return false;
    return records_save_source(database, &selection->winner, selection->source) &&
           sql_run(database,
                   sql_prepare(database,
                               "INSERT OR REPLACE INTO selections (problem, members_key, winner,"
                               " ties, budget_seconds, objective)"
                               " VALUES (?, ?, ?, ?, ?, coalesce(?, 'seconds'))",
                               "ltttrt", problem, selection->members.text,
                               unless_empty(selection->winner.text), selection->ties,
                               selection->budget_seconds, selection->objective),
                   NULL);
}

bool records_save_selection(Database *database, int64_t problem, const SelectionRecord *selection,
                            const int64_t *ids, int count)
{
    return records_begin(database) &&
           records_end(database, write_selection(database, problem, selection, ids, count));
}

#define OF_SELECTIONS " FROM selections WHERE problem = ? AND objective = coalesce(?, 'seconds')"

bool records_find_selection(Database *database, Arena *arena, int64_t problem,
                            SelectionRecord *selection)
{
    sqlite3_stmt *row = sql_prepare(
        database, "SELECT winner, ties, budget_seconds" OF_SELECTIONS " AND members_key = ?", "ltt",
        problem, selection->objective, selection->members.text);
    selection->found = sql_step(row);
    if (selection->found) {
        selection->winner = read_key(row, 0);
        selection->ties = read_text(arena, row, 1);
        selection->budget_seconds = sqlite3_column_double(row, 2);
    }
    return sql_finish(database, row);
}

bool records_winners(Database *database, Arena *arena, int64_t problem, const char **winners)
{
    sqlite3_stmt *row =
        sql_prepare(database, "SELECT json_group_array(winner)" OF_SELECTIONS, "lt", problem, NULL);
    *winners = sql_step(row) ? read_text(arena, row, 0) : "[]";
    return sql_finish(database, row);
}
