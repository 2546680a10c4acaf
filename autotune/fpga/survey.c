/* The search over the model. An estimate takes a few milliseconds, so results are committed a
 * batch at a time, and the default strategy is one that takes little thought. */
#include "autotune/fpga/spread.h"
#include "autotune/fpga/stages.h"
#include "autotune/tuning/recall.h"

typedef struct {
    Campaign *campaign;
    History *history;
    Search *search;
    Crew *crew;     /* of a process that works alone */
    bool enlisted;  /* the team has been */
    double end;     /* by the clock */
    double charged; /* the time up to here is in some record */
} Survey;

static double cost_of(const VariantRecord *record)
{
    /* Source that the model cannot see into has no time, and a strategy needs a positive one. */
    double seconds = record->outcome.timing.seconds;
    return record->outcome.status != STATUS_OK ? SEARCH_FAILED : seconds > 0 ? seconds : 1;
}

static bool save(Survey *survey, const Point *points, VariantRecord *records, int count)
{
    History *history = survey->history;
    double now = clock_seconds(), share = (now - survey->charged) / count;
    survey->charged = now;
    if (!records_begin(history->database))
        return false;
    bool written = true;
    for (int i = 0; written && i < count; i++) {
        records[i].spent = share;
        written = records_save_variant(history->database, history->problem.id, &records[i]);
    }
    if (!records_end(history->database, written))
        return false;
    for (int i = 0; i < count; i++) {
        history_add(history, &points[i], &records[i], false);
        search_report(survey->search, &points[i], cost_of(&records[i]));
    }
    return true;
}

static void show_progress(const Survey *survey)
{
    TuneProgress *progress = survey->campaign->options->progress;
    const History *history = survey->history;
    for (; progress->tried < history->entries.count; progress->tried++)
        progress->valid += history->entries.items[progress->tried].status == STATUS_OK;
    progress->best_seconds = history->best_seconds;
    progress->basis = BASIS_MODEL;
}

/* However short the time, the survey goes on until some design fits, or a usual number have not. */
static int batch_size(const Survey *survey)
{
    const TuneOptions *options = survey->campaign->options;
    int tried = survey->history->entries.count, left = options->budget.count - tried;
    if (clock_seconds() > survey->end && (options->progress->valid > 0 || tried >= USUAL_DESIGNS))
        return 0;
    int wanted = search_batch_size(survey->search);
    return options->budget.count == 0 || wanted < left ? wanted : left;
}

/* The batches are the strategy's own, so a team tries the very designs that one process would. */
static bool try_batch(Survey *survey, const Point *points, int count)
{
    Variants *variants = survey->campaign->variants;
    Team *team = survey->campaign->options->team;
    VariantRecord records[SEARCH_MAX_BATCH];
    if (!team)
        return crew_estimate(survey->crew, points, count, records) &&
               save(survey, points, records, count);
    if (!survey->enlisted && !team_enlist(team, variants, &survey->history->problem.key))
        return false;
    survey->enlisted = true;
    Arena arena = {0};
    bool saved = spread_estimate(team, variants->setup, &arena, points, count, records) &&
                 save(survey, points, records, count);
    arena_release(&arena);
    return saved;
}

static bool explore(Survey *survey)
{
    Variants *variants = survey->campaign->variants;
    for (;;) {
        show_progress(survey);
        Point points[SEARCH_MAX_BATCH];
        int wanted = batch_size(survey);
        int count = wanted > 0 ? search_propose(survey->search, points, wanted) : 0;
        if (!variants_sound(variants) || count == 0)
            return count == 0 && !variants->setup->diagnostic->failed;
        if (!setup_continues(variants->setup, "estimating") || !try_batch(survey, points, count))
            return false;
    }
}

static const char *choose_strategy(const Campaign *campaign)
{
    const TuneOptions *options = campaign->options;
    if (options->strategy)
        return options->strategy;
    SpaceSize size = space_size(campaign->variants->space);
    return size.exact && size.count <= options->budget.count && options->budget.seconds == 0
               ? "exhaustive"
           : campaign->setup->native_files ? "random"
                                           : "genetic";
}

bool survey_designs(Campaign *campaign, History *history)
{
    const TuneOptions *options = campaign->options;
    Survey survey = {campaign, history, .end = INFINITY, .charged = clock_seconds()};
    if (options->budget.seconds > 0)
        survey.end = clock_seconds() + options->budget.seconds - history->spent;
    survey.search =
        search_create(&campaign->arena, campaign->variants->space, choose_strategy(campaign),
                      options->seed, campaign->setup->diagnostic);
    if (!survey.search || !recall_into_search(survey.search, history, campaign->variants))
        return false;
    if (!options->team)
        survey.crew = crew_open(&campaign->arena, campaign->variants);
    bool explored = explore(&survey);
    if (options->team)
        team_dismiss(options->team);
    else
        crew_close(survey.crew);
    return explored;
}
