#include "autotune/fpga/stages.h"

#include <limits.h>
#include <math.h>

enum { MOST_ROUNDS = 3 };
static const double SHRINKAGE = 0.8;

bool campaign_recall(Campaign *campaign, Basis basis, History *history)
{
    const Setup *setup = campaign->setup;
    ProblemRecord problem;
    if (!workload_identify(setup, campaign->variants->sizes, setup->options.data, &history->arena,
                           &problem))
        return false;
    problem.basis = basis;
    return records_save_problem(campaign->database, &problem) &&
           history_load(history, campaign->database, &problem, campaign->variants);
}

bool campaign_generate(Campaign *campaign, const Entry *entry, Generated *generated)
{
    Point point = entry_point(entry);
    if (!variants_generate(campaign->variants, &campaign->arena, &point, generated))
        return false;
    return (generated->code && key_equal(&generated->key, &entry->code)) ||
           diagnose(campaign->setup->diagnostic, campaign->setup->kernel->position,
                    "the same knobs gave different code a second time; make the kernel depend only "
                    "on its knobs, sizes and target");
}

bool campaign_record(Campaign *campaign, const History *history, const Entry *entry,
                     VariantRecord *record)
{
    Point point = entry_point(entry);
    return records_find_variant(
        campaign->database, &campaign->arena, history->problem.id, &entry->code,
        variants_knobs(campaign->variants, &campaign->arena, &point), record);
}

bool campaign_load(Campaign *campaign, Workload *workload, const int64_t *sizes)
{
    const Setup *setup = campaign->setup;
    return workload->setup || (workload_open(workload, setup, sizes, setup->options.data) &&
                               workload_expect(workload));
}

/* The history so far becomes the earlier one of a new, empty history in its place. */
static void step_up(History *history)
{
    History next = {0};
    campaign_mark_front(history);
    next.earlier = arena_copy(&next.arena, history, sizeof *history);
    *history = next;
}

/* The model's best designs all but fill a die. If the tools refute every one, smaller ones follow.
 */
static bool rank_by_reports(Campaign *campaign, History *history, EntryList shortlist, Basis basis)
{
    int wanted = shortlist.count;
    for (int round = 1; shortlist.count > 0; round++) {
        if (!synthesise_shortlist(campaign, history, shortlist) ||
            (basis == BASIS_REPORT && !emulate_winner(campaign, history)))
            return false;
        if (history->winner || !history_has_verdict(history) || round == MOST_ROUNDS)
            break;
        double smallest = INFINITY;
        for (int i = 0; i < shortlist.count; i++)
            smallest = fmin(smallest, shortlist.items[i]->utilisation);
        if (!simulate_fastest(campaign, history->earlier, SHRINKAGE * smallest, wanted,
                              &shortlist) ||
            !history_judge(history->earlier))
            return false;
    }
    return true;
}

static bool run(Campaign *campaign, History *history)
{
    const TuneOptions *options = campaign->options;
    const SetupOptions *settings = &campaign->setup->options;
    Basis basis = settings->has_basis && !options->untimed ? settings->basis : BASIS_MODEL;
    int few = options->shortlist ? options->shortlist : USUAL_SHORTLIST;
    int wanted = basis == BASIS_MODEL ? 1 : few;
    if (campaign->setup->native_files && !options->shortlist)
        wanted = INT_MAX;
    EntryList shortlist;
    if (!campaign_recall(campaign, BASIS_MODEL, history) || !survey_designs(campaign, history) ||
        !simulate_revive(campaign, history) ||
        !simulate_fastest(campaign, history, INFINITY, options->untimed ? INT_MAX : wanted,
                          &shortlist) ||
        !history_judge(history))
        return false;
    if (basis == BASIS_MODEL || shortlist.count == 0)
        return true;

    *options->progress = (TuneProgress){0};
    step_up(history);
    if (!campaign_recall(campaign, BASIS_REPORT, history) ||
        !rank_by_reports(campaign, history, shortlist, basis))
        return false;
    if (!history->winner || basis == BASIS_REPORT)
        return true;
    step_up(history);
    return measure_finalists(campaign, history, (few + 1) / 2);
}

bool campaign_run(Variants *variants, Database *database, const TuneOptions *options,
                  History *history)
{
    TuneOptions own = *options;
    if (variants->setup->native_files && (own.budget.is_usual || own.budget.seconds > 0))
        own.budget = (Budget){.count = USUAL_SOURCE_DESIGNS};
    Campaign campaign = {&own, variants->setup, variants, database};
    bool finished = run(&campaign, history);
    workload_close(&campaign.reduced);
    workload_close(&campaign.full);
    arena_release(&campaign.arena);
    campaign_mark_front(history);
    return history->database && history_judge(history) && finished;
}

void campaign_mark_front(History *history)
{
    Arena arena = {0};
    int count = history->entries.count;
    Estimate *estimates = ARENA_NEW(&arena, Estimate, count + 1);
    bool *on_front = ARENA_NEW(&arena, bool, count + 1);
    for (int i = 0; i < count; i++) {
        const Entry *entry = &history->entries.items[i];
        estimates[i].seconds = entry->seconds;
        estimates[i].utilisation = entry->utilisation;
        estimates[i].fits =
            entry->status == STATUS_OK && entry->seconds > 0 && entry->utilisation > 0;
    }
    estimate_pareto_front(estimates, count, on_front);
    for (int i = 0; i < count; i++)
        history->entries.items[i].on_front = on_front[i];
    arena_release(&arena);
}
