#include "apps/whet/comparison.h"

#include "apps/whet/tuning.h"
#include "autotune/database/results.h"
#include "autotune/tuning/words.h"

#include <stdio.h>
#include <string.h>

enum {
    COLUMN_KERNEL,
    COLUMN_SIZES,
    COLUMN_TARGET,
    COLUMN_TIME,
    COLUMN_BASIS,
    COLUMN_TOTAL,
    COLUMN_GAIN,
    COLUMN_FLOPS,
    COLUMN_BYTES,
    COLUMN_USED,
    COLUMN_LIMIT,
    COLUMN_WINNER,
    COLUMN_COUNT
};

static const struct {
    const char *heading;
    bool is_figure;
} columns[COLUMN_COUNT] = {
    {"kernel"},         {"sizes"},         {"target"},
    {"time", true},     {"basis"},         {"with transfers", true},
    {"vs cpu", true},   {"GFLOP/s", true}, {"GB/s", true},
    {"die used", true}, {"limit"},         {"winner"},
};

typedef struct {
    const char *cells[COLUMN_COUNT]; /* NULL where there is nothing to say */
} Line;

static bool add_entry(Comparison *comparison, ComparisonRow row, const History *history,
                      const Entry *entry)
{
    Arena *arena = comparison->arena;
    json_t *result = results_row(history->database, entry->id);
    if (!result)
        return false;
    row.failure = NULL;
    row.basis = history->problem.basis;
    row.seconds = entry->seconds;
    row.transfer_seconds = row_figure(result, "transfer_seconds");
    row.utilisation = entry->utilisation;
    row.flops = history->problem.flops;
    row.bytes = (double)history->problem.bytes;
    const char *limit = words_value(arena, json_object_get(result, "limited_by"));
    row.limit = arena_format(arena, "%.*s", (int)strcspn(limit, ":"), limit);
    row.knobs = row_knobs(arena, result);
    LIST_PUSH(arena, comparison->rows, row);
    json_decref(result);
    return true;
}

bool comparison_add(Comparison *comparison, ComparisonRow row, const History *history)
{
    const History *decisive = history_decisive(history);
    if (decisive != history && !row.failure)
        row.failure = arena_format(comparison->arena, "the vendor's steps failed for basis %s",
                                   basis_name(history->problem.basis));
    if (!decisive->winner && !row.failure)
        row.failure = "no variant is valid";
    if (row.failure)
        LIST_PUSH(comparison->arena, comparison->rows, row);
    for (const History *each = decisive; each && decisive->winner; each = each->earlier) {
        const Entry *same =
            each == decisive ? decisive->winner : history_find(each, &decisive->winner->code);
        if (same && !add_entry(comparison, row, each, same))
            return false;
    }
    return true;
}

static double cpu_seconds(const Comparison *comparison, const ComparisonRow *row)
{
    for (int i = 0; i < comparison->rows.count; i++) {
        const ComparisonRow *other = &comparison->rows.items[i];
        if (other->is_cpu && strcmp(other->kernel, row->kernel) == 0 &&
            strcmp(other->sizes, row->sizes) == 0)
            return other->seconds;
    }
    return 0;
}

static Line line_of(const Comparison *comparison, const ComparisonRow *row)
{
    Arena *arena = comparison->arena;
    Line line = {{row->kernel, row->sizes, row->target}};
    if (row->failure) {
        line.cells[COLUMN_WINNER] =
            arena_format(arena, "none: %.*s", (int)strcspn(row->failure, ";\n"), row->failure);
        return line;
    }
    line.cells[COLUMN_BASIS] = basis_name(row->basis);
    if (row->utilisation > 0)
        line.cells[COLUMN_USED] = arena_format(arena, "%.0f%%", 100 * row->utilisation);
    line.cells[COLUMN_LIMIT] = row->limit;
    line.cells[COLUMN_WINNER] = row->knobs;
    if (row->seconds == 0)
        return line;
    double total = row->seconds + row->transfer_seconds, cpu = cpu_seconds(comparison, row);
    line.cells[COLUMN_TIME] = words_time(arena, row->seconds);
    line.cells[COLUMN_TOTAL] = words_time(arena, total);
    if (cpu > 0)
        line.cells[COLUMN_GAIN] = arena_format(arena, "%sx", words_figure(arena, cpu / total));
    if (row->flops > 0)
        line.cells[COLUMN_FLOPS] = words_figure(arena, 1e-9 * row->flops / row->seconds);
    line.cells[COLUMN_BYTES] = words_figure(arena, 1e-9 * row->bytes / row->seconds);
    return line;
}

/* A column that no row has anything for has the width 0. */
static void print_line(const Line *line, const int *widths)
{
    for (int column = 0; column < COLUMN_WINNER; column++) {
        const char *cell = line->cells[column] && *line->cells[column] ? line->cells[column] : "-";
        if (widths[column] > 0)
            printf("%*s  ", columns[column].is_figure ? widths[column] : -widths[column], cell);
    }
    puts(line->cells[COLUMN_WINNER]);
}

void comparison_print(const Comparison *comparison)
{
    int count = comparison->rows.count, widths[COLUMN_COUNT] = {0};
    Line heading, *lines = ARENA_NEW(comparison->arena, Line, count + 1);
    bool has_estimate = false;
    for (int i = 0; i < count; i++) {
        const ComparisonRow *row = &comparison->rows.items[i];
        lines[i] = line_of(comparison, row);
        has_estimate |= !row->failure && row->basis != BASIS_MEASURED;
    }
    for (int column = 0; column < COLUMN_COUNT; column++) {
        heading.cells[column] = columns[column].heading;
        for (int i = 0; i < count; i++)
            if (lines[i].cells[column] && (int)strlen(lines[i].cells[column]) > widths[column])
                widths[column] = (int)strlen(lines[i].cells[column]);
        if (widths[column] > 0 && widths[column] < (int)strlen(heading.cells[column]))
            widths[column] = (int)strlen(heading.cells[column]);
    }
    print_line(&heading, widths);
    for (int i = 0; i < count; i++)
        print_line(&lines[i], widths);
    if (has_estimate)
        puts("A time whose basis is `model` or `report` is an estimate, as is all that follows "
             "from it.");
    if (widths[COLUMN_GAIN] > 0)
        puts("`vs cpu` is the cpu's time over the time with transfers.");
}
