#include "apps/whet/tuning.h"

#include "apps/whet/interrupt.h"
#include "autotune/database/results.h"
#include "autotune/fpga/campaign.h"
#include "autotune/report/roofline.h"
#include "autotune/report/winner.h"
#include "autotune/tuning/words.h"
#include "backends/cpu/cpu.h"

#include <stdio.h>
#include <string.h>

double row_figure(json_t *row, const char *name)
{
    return json_number_value(json_object_get(row, name));
}

const char *row_knobs(Arena *arena, json_t *row)
{
    json_t *knobs = json_object_get(row, "knobs");
    return json_object_size(knobs) ? words_settings(arena, knobs) : "(no knobs)";
}

/* A row of the view, without what the object's head says and without empty extras. */
static bool print_row(const History *history, const Entry *entry)
{
    static const char *const dropped[] = {"id",       "kernel",  "target", "device", "sizes",
                                          "recorded", "problem", "data",   "stale"};
    json_t *row = results_row(history->database, entry->id);
    if (!row)
        return false;
    for (int i = 0; i < COUNT_OF(dropped); i++)
        json_object_del(row, dropped[i]);
    for (void *item = json_object_iter(row), *next; item; item = next) {
        next = json_object_iter_next(row, item);
        const char *name = json_object_iter_key(item);
        if (json_is_null(json_object_iter_value(item)) && strcmp(name, "seconds") != 0)
            json_object_del(row, name);
    }
    json_object_set_new(row, "cached", json_boolean(entry->cached));
    if (entry->tied)
        json_object_set_new(row, "tied", json_true());
    if (entry->on_front)
        json_object_set_new(row, "pareto", json_true());
    json_dumpf(row, stdout, JSON_STYLE);
    json_decref(row);
    return true;
}

static json_t *known_figure(double figure)
{
    return figure > 0 ? json_real(figure) : json_null();
}

static void describe_counters(json_t *head, const Counters *counters)
{
    const char *objective = counters_objective(counters);
    json_object_set_new(head, "objective", json_string(objective ? objective : "time"));
    json_t *missing = json_object();
    for (const Counter *each = counters->items; each < counters->items + counters->count; each++)
        if (*each->missing)
            json_object_set_new(missing, each->name, json_from_text(each->missing));
    if (json_object_size(missing))
        json_object_set(head, "missing", missing);
    json_decref(missing);
}

/* Rows are printed as they are read, so that their number costs no memory. */
static bool print_rows(const History *history, int *printed)
{
    bool read = !history->earlier || print_rows(history->earlier, printed);
    for (int i = 0; read && i < history->entries.count; i++) {
        fputs((*printed)++ ? ",\n  " : "\n  ", stdout);
        read = print_row(history, &history->entries.items[i]);
    }
    return read;
}

bool tuning_print_json(Call *call, const History *history)
{
    const ProblemRecord *problem = &history->problem;
    int ties = 0;
    for (int i = 0; i < history->entries.count; i++)
        ties += history->entries.items[i].tied;
    json_t *head = json_pack(
        "{ss so so so so so ss so si}", "kernel", problem->kernel, "target",
        json_from_text(call->arguments.target), "device", json_from_text(problem->device), "sizes",
        json_loads(problem->sizes, 0, NULL), "flops", known_figure(problem->flops), "bytes",
        known_figure((double)problem->bytes), "reference", reference_name(problem->reference),
        "reference_seconds", known_figure(problem->reference_seconds), "ties", ties);
    const char *message = call->diagnostic.failed ? call->diagnostic.text : history->shortfall;
    if (message)
        json_object_set_new(head, "message", json_from_text(message));
    describe_counters(head, &call->setup.counters);
    const History *decisive = history_decisive(history);
    Roofline roofline = {0};
    bool read = !decisive->winner || roofline_find(decisive->database, &decisive->problem,
                                                   decisive->winner->seconds, &roofline);
    json_object_set_new(head, "roofline", roofline_json(&roofline));
    putchar('{');
    json_dumpf(head, stdout, JSON_STYLE | JSON_EMBED);
    json_decref(head);

    fputs(decisive->winner ? ",\n \"best\": " : ",\n \"best\": null", stdout);
    read &= !decisive->winner || print_row(decisive, decisive->winner);
    fputs(",\n \"variants\": [", stdout);
    read = read && print_rows(history, &(int){0});
    fputs("]}", stdout);
    return read;
}

bool tuning_print(Call *call, const History *history)
{
    progress_clear(&call->progress);
    interrupt_heeded();
    if (!call->json)
        return summary_print(call, history);
    bool read = tuning_print_json(call, history);
    putchar('\n');
    return read;
}

TuneOptions tuning_options(Call *call, TuneOptions options)
{
    const Arguments *arguments = &call->arguments;
    if (options.budget.seconds > 0 && strncmp(arguments->target, "fpga:", 5) == 0)
        options.budget = (Budget){.count = USUAL_DESIGNS, .is_usual = true};
    if (arguments->strategy)
        options.strategy = arguments->strategy;
    if (arguments->given & OPTION_BUDGET ||
        (options.strategy && strcmp(options.strategy, "exhaustive") == 0))
        options.budget = arguments->budget;
    options.seed = arguments->seed;
    options.shortlist = arguments->shortlist;
    options.team = call->team;
    options.progress = &call->progress.tuning;
    return options;
}

bool tuning_run(Call *call, const TuneOptions *options, History *history)
{
    const Target *target = &call->variants.setup->device.target;
    int cores = cpu_usable_threads();
    if (!options->untimed && target->family == FAMILY_CPU && target->threads > cores)
        call_note(call,
                  "%d threads must share %d core%s here, and their times would pass for those of "
                  "%d cores; lower --threads, or keep these results apart with --db",
                  target->threads, cores, words_plural(cores), target->threads);
    Diagnostic failure = {0};
    if (!tune(&call->variants, call->database, options, history) ||
        !(options->untimed ||
          winner_document(history, &call->variants, options->budget.seconds, &failure)))
        return false;
    if (failure.failed)
        call_note(call, "the device's limits could not be measured: %s", failure.text);
    return true;
}

bool tuning_search(Call *call, TuneOptions options, History *history)
{
    options = tuning_options(call, options);
    call_note_schedule(call);
    const Counters *counters = &call->setup.counters;
    for (int i = counters->has_objective; i < counters->count; i++)
        if (*counters->items[i].missing)
            call_note(call, "%s is missing: %s", counters->items[i].name,
                      counters->items[i].missing);
    bool finished = tuning_run(call, &options, history);
    if (!finished && !((interrupt_signal() || history->earlier) && history->database))
        return false;
    return tuning_print(call, history) && finished;
}
