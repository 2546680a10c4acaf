#include "apps/whet/command.h"

#include "autotune/tuning/words.h"
#include "backends/fpga/vendor/synthesis.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *count_json(int64_t count)
{
    return count == SYNTHESIS_UNKNOWN ? json_null() : json_integer(count);
}

static json_t *period_json(double nanoseconds)
{
    return nanoseconds < 0 ? json_null() : json_real(nanoseconds);
}

static json_t *resources_json(Resources resources)
{
    json_t *object = json_object();
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        json_object_set_new(object, resource_names[resource], count_json(resources.of[resource]));
    return object;
}

static void print_json(const Synthesis *report)
{
    json_t *loops = json_array();
    for (int i = 0; i < report->loops.count; i++) {
        const SynthesisLoop *loop = &report->loops.items[i];
        json_array_append_new(
            loops, json_pack("{ss? ss si so so so so}", "module", loop->module, "name", loop->name,
                             "nesting", loop->depth, "trips", count_json(loop->trips), "cycles",
                             count_json(loop->cycles), "ii", count_json(loop->interval), "depth",
                             count_json(loop->stages)));
    }
    command_print_json(json_pack(
        "{ss? ss? ss? so ss? so so s{so so so} s{so so so} s{so so} so}", "version",
        report->version, "part", report->part, "top", report->top, "cycles",
        count_json(report->worst_cycles), "timing", closure_name(report->closure), "resources",
        resources_json(report->used), "available", resources_json(report->available), "period_ns",
        "target", period_json(report->target_ns), "uncertainty",
        period_json(report->uncertainty_ns), "estimate", period_json(report->estimate_ns),
        "latency", "best", count_json(report->best_cycles), "average",
        count_json(report->average_cycles), "worst", count_json(report->worst_cycles), "interval",
        "min", count_json(report->least_interval), "max", count_json(report->most_interval),
        "loops", loops));
}

static const char *or_unknown(const char *text)
{
    return text ? text : "unknown";
}

static const char *count_words(Arena *arena, int64_t count)
{
    return count == SYNTHESIS_UNKNOWN ? "unknown" : arena_format(arena, "%" PRId64, count);
}

static const char *period_words(Arena *arena, double nanoseconds)
{
    return nanoseconds < 0 ? "unknown" : arena_format(arena, "%g ns", nanoseconds);
}

static void print_loop(Arena *arena, const SynthesisLoop *loop)
{
    printf("  loop      %*s%s in %s: %s trips, %s cycles", 2 * loop->depth, "", loop->name,
           or_unknown(loop->module), count_words(arena, loop->trips),
           count_words(arena, loop->cycles));
    if (loop->interval != SYNTHESIS_UNKNOWN)
        printf(", II %" PRId64 ", depth %s", loop->interval, count_words(arena, loop->stages));
    putchar('\n');
}

static void print_summary(Arena *arena, const Synthesis *report)
{
    printf("%s on %s, by HLS version %s\n", or_unknown(report->top), or_unknown(report->part),
           or_unknown(report->version));
    printf("  timing    %s: estimate %s, target %s, uncertainty %s\n",
           or_unknown(closure_name(report->closure)), period_words(arena, report->estimate_ns),
           period_words(arena, report->target_ns), period_words(arena, report->uncertainty_ns));
    printf("  cycles    best %s, average %s, worst %s\n", count_words(arena, report->best_cycles),
           count_words(arena, report->average_cycles), count_words(arena, report->worst_cycles));
    if (report->worst_cycles > 0 && report->target_ns > 0)
        printf("  time      %s at worst at the target clock, by the report\n",
               words_time(arena, 1e-9 * report->target_ns * (double)report->worst_cycles));
    printf("  interval  min %s, max %s\n", count_words(arena, report->least_interval),
           count_words(arena, report->most_interval));
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        int64_t used = report->used.of[resource], available = report->available.of[resource];
        printf("  %-9s %s of %s", resource_names[resource], count_words(arena, used),
               count_words(arena, available));
        if (used >= 0 && available > 0)
            printf(" (%.1f%%)", 100.0 * (double)used / (double)available);
        putchar('\n');
    }
    for (int i = 0; i < report->loops.count; i++)
        print_loop(arena, &report->loops.items[i]);
}

static ExitStatus run_synthesis(Call *call)
{
    Synthesis report;
    if (!synthesis_read(&call->arena, call->arguments.operand, &report, &call->diagnostic))
        return EXIT_MISTAKE;
    if (call->json)
        print_json(&report);
    else
        print_summary(&call->arena, &report);
    return EXIT_OK;
}

const Command synthesis_command = {
    .name = "synthesis",
    .operand = "FILE.xml",
    .summary = "read a Vitis HLS report",
    .description =
        "Prints the cycles, the timing, the resources and the loops of a csynth.xml, written by\n"
        "Vitis HLS or Vivado HLS for a whole design or for one module. What the tool could not\n"
        "determine is `unknown`, or null in JSON.",
    .example = "whet synthesis solution/syn/report/csynth.xml --json",
    .options = OPTION_JSON,
    .run = run_synthesis,
};
