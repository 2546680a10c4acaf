#include "apps/whet/command.h"

#include "autotune/formats/replay.h"
#include "autotune/space/restrict.h"
#include "autotune/tuning/knobs.h"
#include "autotune/tuning/words.h"
#include "core/base/quote.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { USUAL_EVALUATIONS = 200 };

static json_t *row_knobs(const Recording *recording, const RecordedRow *row)
{
    Point point = {0};
    memcpy(point.choice, row->choice, sizeof *row->choice * (size_t)recording->knobs.count);
    return knobs_json(recording->knobs, &point);
}

static double measurement(const Recording *recording, const RecordedRow *row)
{
    return recording->maximised ? -row->cost : row->cost;
}

static void print_row(const Recording *recording, const RecordedRow *row)
{
    bool ok = row->status == STATUS_OK, timed = ok && !recording->objective;
    json_t *object = json_pack("{so ss ss so so* sn sb sb ss*}", "knobs", row_knobs(recording, row),
                               "status", status_name(row->status), "basis", "replay", "seconds",
                               timed ? json_real(row->cost) : json_null(), "value",
                               ok && !timed ? json_real(measurement(recording, row)) : NULL,
                               "threads", "validated", ok, "cached", false, "message",
                               ok ? NULL : "it failed when the space was recorded");
    json_dumpf(object, stdout, JSON_STYLE);
    json_decref(object);
}

static void print_json(Call *call, const Recording *recording, RecordedRows tried)
{
    const char *file = basename(recording->path);
    const char *name = arena_format(&call->arena, "%.*s", (int)strcspn(file, "."), file);
    json_t *head =
        json_pack("{so ss so s{} ss* so*}", "kernel", json_from_text(name), "target", "replay",
                  "device", json_from_text(file), "sizes", "objective", recording->objective,
                  "maximised", recording->objective ? json_boolean(recording->maximised) : NULL);
    putchar('{');
    json_dumpf(head, stdout, JSON_STYLE | JSON_EMBED);
    json_decref(head);
    const RecordedRow *best = recorded_best(tried);
    fputs(best ? ",\n \"best\": " : ",\n \"best\": null", stdout);
    if (best)
        print_row(recording, best);
    fputs(",\n \"variants\": [", stdout);
    for (int i = 0; i < tried.count; i++) {
        fputs(i ? ",\n  " : "\n  ", stdout);
        print_row(recording, &tried.items[i]);
    }
    puts("]}");
}

static const char *cost_words(Arena *arena, const Recording *recording, const RecordedRow *row)
{
    return recording->objective
               ? arena_format(arena, "%s %g", recording->objective, measurement(recording, row))
               : words_time(arena, row->cost);
}

static void print_summary(Arena *arena, const Recording *recording, RecordedRows tried)
{
    int failed = 0;
    for (int i = 0; i < tried.count; i++)
        failed += tried.items[i].status != STATUS_OK;
    printf("%s: tried %d of %d configurations, of which %d failed\n", recording->path, tried.count,
           recording->rows.count, failed);
    const RecordedRow *best = recorded_best(tried), *optimum = recorded_best(recording->rows);
    if (!best) {
        puts("  none is valid");
        return;
    }
    json_t *knobs = row_knobs(recording, best);
    printf("  best     %s (replay), at evaluation %d\n  knobs    %s\n",
           cost_words(arena, recording, best), (int)(best - tried.items) + 1,
           words_settings(arena, knobs));
    json_decref(knobs);
    printf("  optimum  %s, ", cost_words(arena, recording, optimum));
    if (recording->objective)
        printf("taking %s to be better\n", recording->maximised ? "higher" : "lower");
    else
        printf("which is %.3f of that time\n", optimum->cost / best->cost);
}

static bool add_hints(Call *call, Search *search, KnobList knobs)
{
    if (call->arguments.warm.count > SEARCH_MAX_SOURCES)
        return diagnose(&call->diagnostic, NO_POSITION,
                        "--warm is given %d times; keep the %d likeliest files",
                        call->arguments.warm.count, SEARCH_MAX_SOURCES);
    for (int i = 0; i < call->arguments.warm.count; i++) {
        const char *path = call->arguments.warm.items[i];
        const Recording *other =
            recording_read_by(&call->arena, path, call->arguments.objective, &call->diagnostic);
        if (!other)
            return false;
        if (replay_hint(search, knobs, i, other, other->rows) == 0)
            return diagnose(&call->diagnostic, (Position){path, 0},
                            "no row has this space's knobs and values; give --warm a recording of "
                            "the same kernel");
    }
    return true;
}

static bool choose_evaluations(Call *call, int *evaluations)
{
    const Arguments *arguments = &call->arguments;
    bool exhaustive = arguments->strategy && strcmp(arguments->strategy, "exhaustive") == 0;
    *evaluations = exhaustive ? INT_MAX : USUAL_EVALUATIONS;
    if (arguments->given & OPTION_BUDGET)
        *evaluations = arguments->budget.count;
    return *evaluations > 0 ||
           diagnose(&call->diagnostic, NO_POSITION,
                    "a replay takes no time; give --budget a count, such as 200");
}

static ExitStatus run_replay(Call *call)
{
    const Arguments *arguments = &call->arguments;
    Arena *arena = &call->arena;
    Diagnostic *diagnostic = &call->diagnostic;
    const Recording *recording =
        recording_read_by(arena, arguments->operand, arguments->objective, diagnostic);
    KnobList knobs;
    int evaluations = 0;
    if (recording && recording->notes.count > 0)
        call_note(
            call, "these columns are taken for notes, not knobs: %s",
            quote_for_terminal(arena_format(arena, "%s", name_list_join(arena, recording->notes))));
    if (!recording || !choose_evaluations(call, &evaluations) ||
        !restrict_knobs(arena, recording->knobs, arguments->knobs.items, arguments->knobs.count,
                        &knobs, diagnostic))
        return EXIT_MISTAKE;
    Space *space = space_create(arena, knobs, recording->constraints, diagnostic);
    Search *search =
        space ? search_create(arena, space, arguments->strategy, arguments->seed, diagnostic)
              : NULL;
    if (!search || !add_hints(call, search, knobs))
        return EXIT_MISTAKE;

    RecordedRows tried = replay_run(arena, search, knobs, recording, evaluations);
    if (call->json)
        print_json(call, recording, tried);
    else
        print_summary(arena, recording, tried);
    return recorded_best(tried) ? EXIT_OK : EXIT_INVALID;
}

const Command replay_command = {
    .name = "replay",
    .operand = "FILE.csv|FILE.T4.json",
    .summary = "search a recorded space, as `tune` would search a kernel's",
    .description =
        "Runs a strategy for 200 evaluations, or for --budget, reading each time from the file. "
        "The\n"
        "strategy learns only the points that it asks for, in the batches that `tune` uses. A CSV\n"
        "file has a column for each knob, then time_ms and status. No database is read or written.",
    .example = "whet replay gemm.csv --budget 100 --strategy genetic --seed 3",
    .options = OPTIONS_SEARCH | OPTION_KNOB | OPTION_WARM | OPTION_OBJECTIVE | OPTION_JSON,
    .run = run_replay,
};
