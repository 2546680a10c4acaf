/* Validation by C simulation. A design is run as it will be built, unless that would take minutes;
 * then the same schedule is run at smaller sizes with the same tails, and its record says so. */
#include "autotune/fpga/figures.h"
#include "autotune/fpga/hardware.h"
#include "autotune/fpga/stages.h"
#include "autotune/tuning/sizes.h"
#include "backends/cpu/cpu.h"

#include <math.h>
#include <string.h>

/* Operations, of which a byte of an argument counts as several. A processor takes a few seconds. */
static const double MOST_WORK = 4e9, WORK_IN_A_BYTE = 12;

/* After so many failures the fault is the kernel's, and trying every design would take hours. */
enum { MOST_FAILURES = 32, FAILURES_IN_A_TIMEOUT = 11, LARGEST_PERIOD = 3072 };

typedef struct {
    Campaign *campaign;
    History *history;
    const int64_t *smaller; /* sizes; NULL if the problem's own will do */
    int failures;
} Simulator;

typedef struct {
    const Entry *entry;
    const Code *code;
    Workload *workload;
    Outcome outcome;
} Candidate;

static double work_at(Campaign *campaign, const int64_t *sizes)
{
    ProblemRecord problem;
    workload_identify(campaign->setup, sizes, NULL, &campaign->arena, &problem);
    return fmax(problem.flops, WORK_IN_A_BYTE * (double)problem.bytes);
}

/* A size keeps its remainder by a period that the usual tiles divide, and one period at least. The
 * period shrinks only when nothing else can. */
static const int64_t *choose_smaller(Campaign *campaign)
{
    const Kernel *kernel = campaign->setup->kernel;
    const int64_t *own = campaign->variants->sizes;
    if (campaign->setup->options.data || campaign->setup->native_files ||
        work_at(campaign, own) <= MOST_WORK)
        return NULL;
    int count = kernel_size_count(kernel);
    int64_t *sizes = arena_copy(&campaign->arena, own, sizeof *own * (size_t)(count + 1));
    for (int64_t period = LARGEST_PERIOD; period >= 3 && work_at(campaign, sizes) > MOST_WORK;) {
        int largest = -1;
        for (int i = 0; i < count; i++)
            if (sizes[i] >= 2 * period &&
                sizes[i] / 2 >= sizes_argument(kernel, i)->symbol->minimum &&
                (largest < 0 || sizes[i] > sizes[largest]))
                largest = i;
        if (largest < 0)
            period /= 2;
        else
            sizes[largest] -= sizes[largest] / 2 / period * period;
    }
    return memcmp(sizes, own, sizeof *own * (size_t)count) != 0 ? sizes : NULL;
}

/* The schedule is the one that the knobs give at the problem's own sizes. NULL if it refuses. */
static const Code *generate_smaller(const Simulator *simulator, const Entry *entry)
{
    Campaign *campaign = simulator->campaign;
    Point point = entry_point(entry);
    Unit unit = {0};
    Schedule *schedule;
    const Program *program = NULL;
    if (variants_trace(campaign->variants, &unit, &point, &schedule) == TRACE_OK)
        program = lower(schedule, &(LowerOptions){.sizes = simulator->smaller});
    const Code *code = program ? code_emit(&campaign->arena, &campaign->setup->device, &unit,
                                           program, simulator->smaller, NULL)
                               : NULL;
    unit_release(&unit);
    return code;
}

static bool prepare(const Simulator *simulator, Candidate *candidate)
{
    Campaign *campaign = simulator->campaign;
    Generated generated;
    if (!campaign_generate(campaign, candidate->entry, &generated))
        return false;
    const Code *smaller = simulator->smaller && generated.estimate
                              ? generate_smaller(simulator, candidate->entry)
                              : NULL;
    candidate->code = smaller ? smaller : generated.code;
    Workload *workload = candidate->workload = smaller ? &campaign->reduced : &campaign->full;
    return campaign_load(campaign, workload,
                         smaller ? simulator->smaller : campaign->variants->sizes) &&
           (workload->tester ||
            workload_start(workload, &campaign->setup->device, campaign->setup->options.watch));
}

static bool build(const Simulator *simulator, Candidate *candidates, int count)
{
    Campaign *campaign = simulator->campaign;
    const Code **codes = ARENA_NEW(&campaign->arena, const Code *, count);
    Outcome *outcomes = ARENA_NEW(&campaign->arena, Outcome, count);
    for (int i = 0; i < count; i++) {
        if (!prepare(simulator, &candidates[i]))
            return false;
        codes[i] = candidates[i].code;
    }
    if (!tester_build(candidates->workload->tester, codes, count, outcomes,
                      campaign->setup->diagnostic))
        return false;
    for (int i = 0; i < count; i++)
        candidates[i].outcome = outcomes[i];
    return true;
}

static const char *describe(const Simulator *simulator, const Candidate *candidate)
{
    Campaign *campaign = simulator->campaign;
    const char *how = hardware_mode_name(&campaign->setup->device, FPGA_SIMULATION);
    if (candidate->workload == &campaign->full)
        return how;
    return arena_format(&campaign->arena, "%s, at the smaller sizes %s", how,
                        sizes_words(&campaign->arena, campaign->setup->kernel, simulator->smaller));
}

/* A design that passes keeps the model's times: the simulation's own mean nothing. */
static bool run(Simulator *simulator, Candidate *candidate)
{
    Campaign *campaign = simulator->campaign;
    History *history = simulator->history;
    Outcome *outcome = &candidate->outcome;
    VariantRecord record;
    if ((outcome->status == STATUS_OK && !tester_run(candidate->workload->tester, candidate->code,
                                                     outcome, campaign->setup->diagnostic)) ||
        !setup_continues(campaign->setup, "recording") ||
        !campaign_record(campaign, history, candidate->entry, &record))
        return false;
    if (outcome->status == STATUS_OK)
        *outcome = record.outcome;
    else
        simulator->failures += outcome->status == STATUS_TIMEOUT ? FAILURES_IN_A_TIMEOUT : 1;
    outcome->unchecked = false;
    const Key *code = &candidate->entry->code;
    return history_revise(history, code, outcome) &&
           records_note_validation(history->database, history->problem.id, code,
                                   describe(simulator, candidate));
}

/* As many are built at once as are still wanted, and more as failures mount. */
static int gather(const Simulator *simulator, EntryList ranking, int first, int wanted,
                  Candidate *candidates)
{
    int most = 2 * cpu_usable_threads(), count = 0;
    if (wanted < most - simulator->failures)
        most = wanted + simulator->failures;
    for (int i = first; i < ranking.count && count < most && ranking.items[i]->unchecked; i++)
        candidates[count++] = (Candidate){.entry = ranking.items[i]};
    return count;
}

bool simulate_revive(Campaign *campaign, History *history)
{
    for (int i = 0; i < history->entries.count; i++) {
        const Entry *entry = &history->entries.items[i];
        if (entry->status != STATUS_BUILD_FAILED)
            continue;
        Generated generated;
        VariantRecord record = {0};
        if (!campaign_generate(campaign, entry, &generated))
            return false;
        if (generated.estimate)
            figures_fill(&campaign->arena, &record, generated.estimate);
        record.outcome.unchecked = true;
        if (!history_revise(history, &entry->code, &record.outcome))
            return false;
    }
    return true;
}

bool simulate_fastest(Campaign *campaign, History *history, double ceiling, int wanted,
                      EntryList *passed)
{
    Simulator simulator = {campaign, history, choose_smaller(campaign)};
    EntryList all = history_by_speed(history, &campaign->arena), ranking = {0};
    for (int i = 0; i < all.count; i++)
        if (all.items[i]->utilisation < ceiling)
            LIST_PUSH(&campaign->arena, ranking, all.items[i]);
    Candidate *candidates = ARENA_NEW(&campaign->arena, Candidate, 2 * cpu_usable_threads());
    *passed = (EntryList){0};
    for (int i = 0, built = 0, taken = 0; i < ranking.count && passed->count < wanted; i++) {
        const Entry *entry = ranking.items[i];
        if (entry->unchecked && simulator.failures >= MOST_FAILURES &&
            !campaign->options->untimed) {
            history->shortfall = "so many of the fastest designs failed their simulation that the "
                                 "rest were left; the same command goes on with them";
            break;
        }
        if (entry->unchecked && taken == built) {
            built = gather(&simulator, ranking, i, wanted - passed->count, candidates);
            taken = 0;
            if (!build(&simulator, candidates, built))
                return false;
        }
        if (entry->unchecked && !run(&simulator, &candidates[taken++]))
            return false;
        if (entry->status == STATUS_OK)
            LIST_PUSH(&campaign->arena, *passed, entry);
    }
    return true;
}
