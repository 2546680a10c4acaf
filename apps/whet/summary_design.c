#include "apps/whet/tuning.h"

#include "autotune/database/results.h"
#include "autotune/tuning/words.h"

#include <stdio.h>

enum { MOST_OF_FRONT = 6 };

static void print_time(Arena *arena, const History *history, json_t *row)
{
    static const char *const sources[BASIS_COUNT] = {
        [BASIS_MEASURED] = "measured on the card",
        [BASIS_REPORT] = "by the vendor's report, not measured",
        [BASIS_MODEL] = "by the model, not measured",
    };
    const ProblemRecord *problem = &history->problem;
    double seconds = row_figure(row, "seconds");
    if (seconds > 0)
        printf("  time      %s, %s: %.0f cycles at %g MHz\n", words_time(arena, seconds),
               sources[problem->basis], row_figure(row, "cycles"), row_figure(row, "clock_mhz"));
    else if (problem->basis == BASIS_MODEL)
        puts("  time      unknown: the model cannot see into existing source; try --basis report");
    else
        puts("  time      unknown: the vendor's report counts no cycles, so the model's order "
             "stands");
    for (const History *lower = history->earlier; lower; lower = lower->earlier) {
        const Entry *same = history_find(lower, &history->winner->code);
        if (same && same->seconds > 0)
            printf("            %s by the %s\n", words_time(arena, same->seconds),
                   basis_name(lower->problem.basis));
    }
    if (row_figure(row, "transfer_seconds") > 0)
        printf("  transfers %s more, for the inputs and outputs, %s\n",
               words_time(arena, row_figure(row, "transfer_seconds")),
               problem->basis == BASIS_MEASURED ? "measured" : "by the model");
    if (seconds == 0)
        return;
    fputs("  speed     ", stdout);
    if (problem->flops > 0)
        printf("%s GFLOP/s, ", words_figure(arena, problem->flops / seconds / 1e9));
    printf("%s GB/s\n", words_figure(arena, (double)problem->bytes / seconds / 1e9));
}

static void print_resources(json_t *row)
{
    json_t *resources = json_object_get(row, "resources");
    if (!json_is_object(resources))
        return;
    fputs("  resources", stdout);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        printf("%s %.0f %s", resource ? "," : "", row_figure(resources, resource_names[resource]),
               resource_names[resource]);
    printf("; the fullest die is %.0f%% used\n", 100 * row_figure(row, "utilisation"));
}

/* Each line is for a design that is clearly smaller than the one before. */
static bool print_front(Arena *arena, const History *history)
{
    EntryList ranking = history_by_speed(history, arena);
    double below = 0.7 * history->winner->utilisation;
    for (int i = 0, shown = 0; i < ranking.count && shown < MOST_OF_FRONT; i++) {
        const Entry *entry = ranking.items[i];
        if (!entry->on_front || entry->utilisation > below)
            continue;
        json_t *row = results_row(history->database, entry->id);
        if (!row)
            return false;
        printf("  %-9s %s at %.0f%%: %s\n", shown++ ? "" : "smaller",
               words_time(arena, entry->seconds), 100.0 * entry->utilisation,
               row_knobs(arena, row));
        json_decref(row);
        below = 0.7 * entry->utilisation;
    }
    return true;
}

bool summary_print_design(Call *call, const History *history, json_t *row)
{
    Arena *arena = &call->arena;
    printf("  winner    %s\n", row_knobs(arena, row));
    print_time(arena, history, row);
    const char *limit = words_value(arena, json_object_get(row, "limited_by"));
    if (*limit)
        printf("  limit     %s\n", limit);
    print_resources(row);
    printf("  validated by %s\n", words_value(arena, json_object_get(row, "validation")));
    const char *unconfirmed = call->setup.device.target.board.unconfirmed;
    if (*unconfirmed && history->problem.basis == BASIS_MODEL)
        printf("  board     has unconfirmed figures: %s\n", unconfirmed);
    return print_front(arena, history);
}
