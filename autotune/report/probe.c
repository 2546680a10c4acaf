#include "autotune/report/probe.h"

#include "autotune/report/roofline.h"
#include "autotune/tuning/variants.h"
#include "autotune/tuning/workload.h"
#include "backends/fpga/model/operators.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FORMS = 8,
    WORD_BYTES = 4,           /* that the copy moves, each read and written */
    LARGEST_COPY = 500000000, /* bytes; far beyond any cache, so larger ones go no slower */
};

static const double TIMING_SECONDS = 0.15;

typedef struct {
    Arena arena;
    Setup setup;
    Diagnostic diagnostic;
    Variants variants;
    Workload workload;
    const Code *codes[MOST_FORMS];
    int count;
} Probe;

/* A probe's forms are the first guesses of its schedule. */
static bool generate_forms(Probe *probe)
{
    PointList points = variants_guesses(&probe->variants, &probe->arena);
    for (int i = 0; i < points.count && probe->count < MOST_FORMS; i++) {
        Generated generated;
        if (!variants_generate(&probe->variants, &probe->arena, &points.items[i], &generated))
            return false;
        if (generated.code)
            probe->codes[probe->count++] = generated.code;
        else if (i + 1 == points.count && probe->count == 0)
            return diagnose(&probe->diagnostic, NO_POSITION, "%s", generated.refusal);
    }
    return probe->count > 0;
}

/* Of the fastest form that gives the right values; infinite if there is none. */
static double time_forms(Probe *probe)
{
    const Setup *setup = &probe->setup;
    Workload *workload = &probe->workload;
    Outcome outcomes[MOST_FORMS];
    if (!workload_open(workload, setup, setup->sizes, NULL) || !workload_expect(workload) ||
        !workload_start(workload, &setup->device, setup->options.watch) ||
        !tester_build(workload->tester, probe->codes, probe->count, outcomes, setup->diagnostic) ||
        !tester_compare(workload->tester, probe->codes, probe->count, TIMING_SECONDS, outcomes,
                        setup->diagnostic))
        return INFINITY;
    double seconds = INFINITY;
    for (int i = 0; i < probe->count; i++)
        if (outcomes[i].status == STATUS_OK)
            seconds = fmin(seconds, outcomes[i].timing.seconds);
    if (isinf(seconds))
        diagnose(&probe->diagnostic, NO_POSITION, "%s", outcomes[0].message);
    return seconds;
}

static bool tell_of_probing(void *context, const char *activity)
{
    (void)activity;
    return setup_continues(context, "measuring the roofline");
}

/* The probe's flops in a second, or its bytes if it has none; 0 if it would not run. */
static double measure(const Setup *tuned, const char *kernel, const int64_t *sizes,
                      Diagnostic *failure)
{
    Probe probe = {.setup = {.options = {.watch = {tell_of_probing, (void *)tuned}},
                             .diagnostic = &probe.diagnostic,
                             .device = tuned->device,
                             .sizes = sizes}};
    Setup *setup = &probe.setup;
    setup->file = kernel_file_open(kernel, failure);
    if (!setup->file)
        return 0;
    setup->kernel = kernel_file_signature(setup->file);
    if (setup->device.target.language == LANGUAGE_FORTRAN)
        setup->device.target.language = LANGUAGE_C;

    double rate = 0;
    if (variants_open(&probe.variants, setup, sizes) && generate_forms(&probe)) {
        double seconds = time_forms(&probe),
               flops = workload_outline(setup, &probe.arena, sizes).flops;
        rate = (flops > 0 ? flops : (double)probe.workload.problem.traffic_bytes) / seconds;
    }
    if (rate == 0)
        diagnose(failure, NO_POSITION, "%s: %s", kernel, probe.diagnostic.text);
    workload_close(&probe.workload);
    variants_close(&probe.variants);
    setup_close(setup);
    arena_release(&probe.arena);
    return rate;
}

static double measure_copy(const Setup *setup, int64_t bytes, Diagnostic *failure)
{
    int64_t words = (bytes < LARGEST_COPY ? bytes : LARGEST_COPY) / WORD_BYTES / 2;
    return measure(setup, "whet.probes.copy", (int64_t[]){words > 0 ? words : 1}, failure);
}

/* The sizes give every thread, or every compute unit, work for about a millisecond. */
static double measure_peak(const Setup *setup, const char *precision, Diagnostic *failure)
{
    const Target *target = &setup->device.target;
    int64_t values = (int64_t)target->threads * (target->is_cpu ? 3 * 1024 : 24 * 1024);
    return measure(setup,
                   strcmp(precision, "f64") == 0 ? "whet.probes.peak_f64" : "whet.probes.peak_f32",
                   &values, failure);
}

/* As many multipliers and adders as the dies' budgets of DSPs hold, all busy in every cycle. */
static double board_peak(const Board *board, const char *precision)
{
    int bits = strcmp(precision, "f64") == 0 ? 64 : 32;
    int64_t each = 0, pairs = 0;
    for (Operator kind = OPERATOR_REAL_ADD; kind <= OPERATOR_REAL_MULTIPLY; kind++)
        each += operator_cost(board->vendor, board->clock_mhz, kind, bits).area.of[RESOURCE_DSP];
    for (int die = 0; die < board->die_count; die++)
        pairs += board_budget(board, die).of[RESOURCE_DSP] / each;
    return 2e6 * (double)pairs * board->clock_mhz;
}

bool probe_limits(Database *database, const Setup *setup, const ProblemRecord *problem, bool again,
                  Diagnostic *failure)
{
    Limits limits = {0};
    if (!again && !limits_find(database, problem, &limits))
        return false;
    const Target *target = &setup->device.target;
    bool is_board = target->family == FAMILY_FPGA;
    if (limits.bytes_per_second == 0 && problem->bytes > 0)
        limits.bytes_per_second = is_board ? target->board.memory_bytes_per_second
                                           : measure_copy(setup, problem->bytes, failure);
    if (limits.flops_per_second == 0 && roofline_needs_peak(problem))
        limits.flops_per_second = is_board ? board_peak(&target->board, problem->precision)
                                           : measure_peak(setup, problem->precision, failure);
    return !setup->diagnostic->failed && limits_save(database, problem, limits);
}
