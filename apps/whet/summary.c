#include "apps/whet/tuning.h"

#include "autotune/database/results.h"
#include "autotune/report/roofline.h"
#include "autotune/tuning/words.h"
#include "core/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TIES = 3, MOST_GROUPS = 4, MOST_LINES = 4 };

static void print_heading(Call *call, const ProblemRecord *problem)
{
    const char *sizes = words_settings_of_text(&call->arena, problem->sizes);
    printf("%s%s%s on %s: %s", problem->kernel, *sizes ? " at " : "", sizes, call->arguments.target,
           problem->device);
    if (call->setup.device.target.family == FAMILY_CPU)
        printf(", %d thread%s", problem->threads, words_plural(problem->threads));
    putchar('\n');
}

static void print_counters(Arena *arena, const History *history, json_t *row)
{
    const char *name, *label = "counted";
    json_t *count;
    json_object_foreach(json_object_get(row, "counters"), name, count)
    {
        bool decides = history->objective && strcmp(name, history->objective) == 0;
        printf("  %-9s %s: %s", label, name, words_count(arena, name, count));
        if (json_is_number(count))
            printf(" for one call%s", decides ? ", the objective" : "");
        putchar('\n');
        label = "";
    }
}

static void print_winner(Arena *arena, const History *history, json_t *row)
{
    const ProblemRecord *problem = &history->problem;
    double seconds = row_figure(row, "seconds");
    printf("  winner    %s\n", row_knobs(arena, row));
    printf("  time      %s (95%% interval %s to %s), %s, validated\n", words_time(arena, seconds),
           words_time(arena, row_figure(row, "seconds_low")),
           words_time(arena, row_figure(row, "seconds_high")),
           words_value(arena, json_object_get(row, "basis")));
    if (row_figure(row, "transfer_seconds") > 0)
        printf("  transfers %s more, for the inputs and outputs\n",
               words_time(arena, row_figure(row, "transfer_seconds")));
    print_counters(arena, history, row);
    fputs("  speed     ", stdout);
    if (problem->flops > 0)
        printf("%s GFLOP/s, ", words_figure(arena, problem->flops / seconds / 1e9));
    printf("%s GB/s\n", words_figure(arena, (double)problem->bytes / seconds / 1e9));
    if (problem->reference != REFERENCE_ALGORITHM) {
        if (problem->reference_seconds > 0)
            printf("  gain      %s times the first variant (%s)\n",
                   words_figure(arena, problem->reference_seconds / seconds),
                   words_time(arena, problem->reference_seconds));
    } else if (problem->reference_seconds > 0)
        printf("  gain      %s times the reference (%s, unscheduled, on one CPU thread)\n",
               words_figure(arena, problem->reference_seconds / seconds),
               words_time(arena, problem->reference_seconds));
    else
        puts("  gain      unknown: the unscheduled algorithm was too slow to time");
    if (!history->selected)
        puts("  so far    the fastest have not been timed side by side; `whet tune` does that");
}

/* Names the knobs in which a tied variant differs from the winner. */
static bool print_tie(Arena *arena, const History *history, const Entry *entry, json_t *winner)
{
    json_t *row = results_row(history->database, entry->id);
    if (!row)
        return false;
    json_t *knobs = json_object_get(row, "knobs"), *best = json_object_get(winner, "knobs");
    for (void *item = json_object_iter(best); item; item = json_object_iter_next(best, item)) {
        const char *name = json_object_iter_key(item);
        if (json_equal(json_object_get(knobs, name), json_object_iter_value(item)))
            json_object_del(knobs, name);
    }
    const char *objective = history->objective;
    json_t *counts = json_object_get(row, "counters");
    const char *cost = objective ? words_count(arena, objective, json_object_get(counts, objective))
                                 : words_time(arena, entry->seconds);
    printf("              with %s: %s\n", words_settings(arena, knobs),
           key_equal(&entry->code, &history->winner->code) ? "the same code" : cost);
    json_decref(row);
    return true;
}

static bool print_ties(Arena *arena, const History *history, json_t *winner)
{
    int count = 0;
    for (int i = 0; i < history->entries.count; i++)
        count += history->entries.items[i].tied;
    if (count > 0)
        printf("  tie       %d other variant%s could not be told from it%s\n", count,
               words_plural(count), count > MOST_TIES ? ", such as" : "");
    for (int i = 0, shown = 0; i < history->entries.count && shown < MOST_TIES; i++) {
        const Entry *entry = &history->entries.items[i];
        if (entry->tied && !print_tie(arena, history, entry, winner))
            return false;
        shown += entry->tied;
    }
    return true;
}

/* Failures of one status whose messages differ only in their numbers. */
typedef struct {
    Key pattern;
    int count;
    json_t *example;
} Group;

typedef struct {
    Group groups[MOST_GROUPS];
    int group_count, others;
    double least_error, tolerance;
} Failures;

static Key pattern_of(const char *message)
{
    char kept[256];
    size_t length = 0;
    for (; *message && *message != '\n' && length < sizeof kept; message++)
        if (!isdigit((unsigned char)*message) && !strchr("+-.e", *message))
            kept[length++] = *message;
    Key pattern = {0};
    key_add(&pattern, kept, length);
    return pattern;
}

static void add_failure(Arena *arena, Failures *failures, json_t *row)
{
    double error = row_figure(row, "error");
    if (error > 0 && (failures->least_error == 0 || error < failures->least_error)) {
        failures->least_error = error;
        failures->tolerance = row_figure(row, "tolerance");
    }
    Key pattern = pattern_of(words_value(arena, json_object_get(row, "message")));
    int i = 0;
    while (i < failures->group_count && !key_equal(&failures->groups[i].pattern, &pattern))
        i++;
    if (i == MOST_GROUPS)
        failures->others++;
    else if (i == failures->group_count)
        failures->groups[failures->group_count++] = (Group){pattern, 1, json_incref(row)};
    else
        failures->groups[i].count++;
}

static void print_group(Arena *arena, Status status, const Group *group)
{
    printf("  %d %s%s %s\n", group->count, status_name(status),
           group->count > 1 ? ", such as" : ":", row_knobs(arena, group->example));
    const char *message = words_value(arena, json_object_get(group->example, "message"));
    for (int line = 0; *message && line < MOST_LINES; line++) {
        int length = (int)strcspn(message, "\n");
        printf("      %.*s\n", length, message);
        message += length + (message[length] == '\n');
    }
}

static bool print_failures(Arena *arena, const History *history, Status status)
{
    Failures failures = {0};
    bool read = true;
    for (int i = 0; read && i < history->entries.count; i++) {
        if (history->entries.items[i].status != status)
            continue;
        json_t *row = results_row(history->database, history->entries.items[i].id);
        read = row;
        if (row)
            add_failure(arena, &failures, row);
        json_decref(row);
    }
    for (int i = 0; i < failures.group_count; i++) {
        print_group(arena, status, &failures.groups[i]);
        json_decref(failures.groups[i].example);
    }
    if (failures.others > 0)
        printf("  %d %s for other reasons, which --json gives\n", failures.others,
               status_name(status));
    if (!history->winner && failures.least_error > 0)
        printf("  the smallest error seen was %.3g, and the tolerance is %.3g; if that is "
               "rounding alone, raise it with k:tolerance\n",
               failures.least_error, failures.tolerance);
    return read;
}

static void print_counts(const History *history, SpaceSize space)
{
    int counts[STATUS_COUNT] = {0}, cached = 0;
    for (int i = 0; i < history->entries.count; i++) {
        counts[history->entries.items[i].status]++;
        cached += history->entries.items[i].cached;
    }
    if (history->earlier)
        printf("  %-9s %d", history->problem.basis == BASIS_REPORT ? "reports" : "linked",
               history->entries.count);
    else
        printf(space.exact ? "  variants  %d of %.0f" : "  variants  %d of about %.2g",
               history->entries.count, space.count);
    if (cached > 0)
        printf(" (%d from the database)", cached);
    printf(": %d ok", counts[STATUS_OK]);
    for (Status status = STATUS_OK + 1; status < STATUS_COUNT; status++)
        if (counts[status] > 0)
            printf(", %d %s", counts[status], status_name(status));
    putchar('\n');
}

static bool print_tally(Arena *arena, const History *history, SpaceSize space)
{
    bool read = !history->earlier || print_tally(arena, history->earlier, space);
    if (history->entries.count > 0)
        print_counts(history, space);
    for (Status status = STATUS_OK + 1; read && status < STATUS_COUNT; status++)
        read = print_failures(arena, history, status);
    if (history->shortfall)
        printf("  so far    %s\n", history->shortfall);
    return read;
}

static bool print_roofline(Arena *arena, const History *history)
{
    double seconds = history->winner ? history->winner->seconds : 0;
    Roofline roofline;
    if (!roofline_find(history->database, &history->problem, seconds, &roofline))
        return false;
    if (roofline.share > 0)
        printf("  roofline  %s\n", roofline_words(arena, &roofline));
    else if (seconds > 0 && history->problem.bytes > 0)
        puts("  roofline  unknown: `whet tune` measures it in a run of 20 s or more, or with "
             "WHET_ROOFLINE=1");
    return true;
}

bool summary_print(Call *call, const History *history)
{
    if (history->entries.count == 0 && !history->earlier)
        return true;
    Arena *arena = &call->arena;
    print_heading(call, &history->problem);
    bool read = true;
    const History *decisive = history_decisive(history);
    if (!decisive->winner) {
        puts("  no variant is valid");
    } else if (call->setup.device.target.family == FAMILY_FPGA) {
        json_t *winner = results_row(history->database, decisive->winner->id);
        read =
            winner && (!call->arguments.database || summary_print_design(call, decisive, winner));
        json_decref(winner);
    } else if (history->winner->seconds > 0) {
        json_t *winner = results_row(history->database, history->winner->id);
        if (winner)
            print_winner(arena, history, winner);
        read = winner && print_ties(arena, history, winner);
        json_decref(winner);
    }
    if (history->problem.reference != REFERENCE_ALGORITHM)
        printf("  reference %s\n", words_reference(history->problem.reference));
    return read && print_tally(arena, history, space_size(call->variants.space)) &&
           print_roofline(arena, decisive);
}
