#include "autotune/tuning/tune.h"

#include "autotune/fpga/campaign.h"
#include "autotune/tuning/finals.h"
#include "autotune/tuning/recall.h"
#include "autotune/tuning/workload.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

/* How far past its time, as a share of the budget, work in flight may go. */
static const double grace = 0.03;

typedef struct {
    const TuneOptions *options;
    const Setup *setup;
    Variants *variants;
    History *history;
    Workload workload;
    Search *search;
    Pace pace;
    double end;     /* of a timed budget, by the clock; otherwise infinite */
    double charged; /* the time up to here is in some record */
    bool exploring; /* the end of the budget may cut the work in flight */
    bool cut;       /* and it has */
} Tuning;

typedef struct {
    Point point;
    Generated generated;
    const Outcome *built; /* NULL: there was no need to build it */
} Candidate;

typedef struct {
    Arena arena;
    Candidate *candidates;
    int count;
    double share; /* each one's part of the time that went into all of them */
} Batch;

/* Seconds until the search must give way to the finals. */
static double time_left(const Tuning *tuning)
{
    double best = tuning->history->best_seconds;
    double finals = best > 0 ? pace_finals(&tuning->pace, best).seconds : 0;
    return tuning->end - finals - clock_seconds();
}

/* However short the budget, the first batch runs until it has a valid variant. */
static bool is_overdue(const Tuning *tuning, double allowance)
{
    return tuning->options->progress->valid > 0 && time_left(tuning) + allowance < 0;
}

static bool keep_going(void *context, const char *activity)
{
    Tuning *tuning = context;
    Diagnostic interruption = {0};
    if (!watch_continues(tuning->setup->options.watch, activity, &interruption))
        return false;
    if (tuning->exploring && is_overdue(tuning, grace * tuning->pace.budget))
        tuning->cut = true;
    return !tuning->cut;
}

/* The reference is computed only when something has to run, and outside the budget. */
static bool start_tester(Tuning *tuning)
{
    Workload *workload = &tuning->workload;
    if (workload->tester && !tuning->cut)
        return true;
    tuning->cut = false;

    double start = clock_seconds();
    tuning->options->progress->end = 0;
    if (!workload_expect(workload))
        return false;
    double taken = clock_seconds() - start;
    tuning->end += taken;
    tuning->charged += taken;
    if (isfinite(tuning->end))
        tuning->options->progress->end = tuning->end;

    tuning->history->problem.reference_seconds = workload->problem.reference_seconds;
    return records_save_problem(tuning->history->database, &tuning->history->problem) &&
           workload_start(workload, &tuning->setup->device, (Watch){keep_going, tuning});
}

/* Finds a result for the candidate's code: from other knobs, or from another run. */
static bool find_twin(Tuning *tuning, Batch *batch, const Candidate *candidate, const char *knobs,
                      VariantRecord *twin)
{
    const History *history = tuning->history;
    if (!records_find_variant(history->database, &batch->arena, history->problem.id,
                              &candidate->generated.key, knobs, twin))
        return false;
    if (!history_accepts(history, tuning->setup, twin))
        twin->id = 0;
    return true;
}

static bool generate(Tuning *tuning, Batch *batch)
{
    for (int i = 0; i < batch->count; i++) {
        Candidate *candidate = &batch->candidates[i];
        if (!watch_continues((Watch){keep_going, tuning}, "generating",
                             tuning->setup->diagnostic) ||
            !variants_generate(tuning->variants, &batch->arena, &candidate->point,
                               &candidate->generated))
            return false;
    }
    return true;
}

/* Builds each distinct code that has no result yet. */
static bool build(Tuning *tuning, Batch *batch)
{
    const Code **codes = ARENA_NEW(&batch->arena, const Code *, batch->count);
    Outcome *outcomes = ARENA_NEW(&batch->arena, Outcome, batch->count);
    int count = 0;
    for (int i = 0; i < batch->count; i++) {
        Candidate *candidate = &batch->candidates[i];
        VariantRecord twin;
        if (!find_twin(tuning, batch, candidate, "", &twin))
            return false;
        if (twin.id || !candidate->generated.code)
            continue;
        int place = 0;
        while (place < count && !key_equal(&codes[place]->key, &candidate->generated.key))
            place++;
        if (place == count)
            codes[count++] = candidate->generated.code;
        candidate->built = &outcomes[place];
    }
    return count == 0 ||
           (start_tester(tuning) && tester_build(tuning->workload.tester, codes, count, outcomes,
                                                 tuning->setup->diagnostic));
}

static bool test(Tuning *tuning, const Candidate *candidate, VariantRecord *record)
{
    const Code *code = candidate->generated.code;
    Outcome *outcome = &record->outcome;
    *record = (VariantRecord){.timeout = workload_timeout(tuning->setup)};
    if (!code) {
        outcome->status = STATUS_REJECTED;
        snprintf(outcome->message, sizeof outcome->message, "%s", candidate->generated.refusal);
        return true;
    }
    if (candidate->built && candidate->built->status != STATUS_OK) {
        *outcome = *candidate->built;
        return true;
    }
    if (!start_tester(tuning))
        return false;

    Tester *tester = tuning->workload.tester;
    Diagnostic *diagnostic = tuning->setup->diagnostic;
    /* By another objective than time, a slow variant may win. */
    double best = tuning->history->objective ? 0 : tuning->history->best_seconds;
    double start = clock_seconds();
    if (!(tuning->options->untimed ? tester_check(tester, code, outcome, diagnostic)
                                   : tester_time(tester, code, best, outcome, diagnostic)))
        return false;
    if (outcome->status == STATUS_OK)
        pace_note_validation(&tuning->pace, clock_seconds() - start);
    record->outrun_by = outcome->cut_off ? best : 0;
    return true;
}

/* A result that lacks only counts keeps its time, which may be from finals. */
static bool count(Tuning *tuning, Batch *batch, const Candidate *candidate, VariantRecord *record)
{
    const Setup *setup = tuning->setup;
    Counts counts;
    for (int i = 0; i < MOST_COUNTERS; i++)
        counts.values[i] = NAN;
    if (!history_is_counted(setup, record)) {
        if (!start_tester(tuning))
            return false;
        double start = clock_seconds();
        if (!tester_count(tuning->workload.tester, candidate->generated.code, &record->outcome,
                          &counts, setup->diagnostic))
            return false;
        if (setup->counters.has_objective)
            tuning->pace.turn = clock_seconds() - start;
    }
    if (setup->counters.count && record->outcome.status == STATUS_OK)
        record->counters = counts_merge(&batch->arena, record->counters, &setup->counters, &counts);
    return true;
}

static void show_progress(const Tuning *tuning)
{
    TuneProgress *progress = tuning->options->progress;
    const History *history = tuning->history;
    for (; progress->tried < history->entries.count; progress->tried++)
        progress->valid += history->entries.items[progress->tried].status == STATUS_OK;
    progress->best_seconds = history->best_seconds;
}

static bool evaluate(Tuning *tuning, Batch *batch, const Candidate *candidate, const Key *stamp)
{
    History *history = tuning->history;
    const char *knobs = variants_knobs(tuning->variants, &batch->arena, &candidate->point);
    VariantRecord record;
    if (!find_twin(tuning, batch, candidate, knobs, &record))
        return false;
    bool cached =
        record.id && strcmp(record.knobs, knobs) == 0 && history_is_counted(tuning->setup, &record);
    if (!cached) {
        /* Ctrl-C may have reached the compiler or the worker too, which is no fault of theirs. */
        if ((!record.id && !test(tuning, candidate, &record)) ||
            !count(tuning, batch, candidate, &record) ||
            !setup_continues(tuning->setup, "recording"))
            return false;
        double now = clock_seconds();
        record.knobs = knobs;
        record.code = candidate->generated.key;
        record.stamp = *stamp;
        record.ranked = false;
        record.spent = batch->share + now - tuning->charged;
        tuning->charged = now;
        if (!records_save_variant(history->database, history->problem.id, &record))
            return false;
    }
    history_add(history, &candidate->point, &record, cached);
    show_progress(tuning);

    /* A strategy needs a positive cost, even where nothing is timed. */
    double cost = tuning->options->untimed ? 1 : history_search_cost(history, &record);
    search_report(tuning->search, &candidate->point,
                  record.outcome.status == STATUS_OK ? cost : SEARCH_FAILED);
    return true;
}

static bool try_batch(Tuning *tuning, Batch *batch)
{
    double before = tuning->history->spent;
    if (!generate(tuning, batch) || !build(tuning, batch))
        return false;
    double now = clock_seconds();
    batch->share = (now - tuning->charged) / batch->count;
    tuning->charged = now;

    Key stamp = setup_stamp(tuning->setup);
    for (int i = 0; i < batch->count && !is_overdue(tuning, 0); i++)
        if (!evaluate(tuning, batch, &batch->candidates[i], &stamp))
            return false;
    pace_note_batch(&tuning->pace, batch->count, tuning->history->spent - before);
    return true;
}

/* A count is spent in the strategy's own batches, so that it gives the same run on any machine. */
static int batch_size(const Tuning *tuning)
{
    Budget budget = tuning->options->budget;
    int wanted = search_batch_size(tuning->search);
    if (budget.seconds > 0)
        return pace_batch(&tuning->pace, wanted, time_left(tuning));
    int left = budget.count - tuning->history->entries.count;
    return budget.count == 0 || wanted < left ? wanted : left;
}

static void propose(Tuning *tuning, Batch *batch)
{
    int wanted = batch_size(tuning);
    if (wanted <= 0)
        return;
    Point *points = ARENA_NEW(&batch->arena, Point, wanted);
    batch->candidates = ARENA_NEW(&batch->arena, Candidate, wanted);
    batch->count = search_propose(tuning->search, points, wanted);
    for (int i = 0; i < batch->count; i++)
        batch->candidates[i].point = points[i];
}

static void estimate_end(const Tuning *tuning)
{
    const Pace *pace = &tuning->pace;
    double total = space_size(tuning->variants->space).count;
    if (tuning->options->budget.count > 0)
        total = fmin(total, tuning->options->budget.count);
    double left = (total - tuning->history->entries.count) * pace->seconds / pace->variants;
    tuning->options->progress->end = fmin(tuning->end, clock_seconds() + left);
}

static bool explore(Tuning *tuning)
{
    bool going = recall_into_search(tuning->search, tuning->history, tuning->variants);
    tuning->exploring = true;
    for (bool more = true; going && more;) {
        Batch batch = {0};
        propose(tuning, &batch);
        more = batch.count > 0;
        going = variants_sound(tuning->variants) && (!more || try_batch(tuning, &batch));
        arena_release(&batch.arena);
        if (going && more)
            estimate_end(tuning);
    }
    tuning->exploring = false;
    if (going || !tuning->cut)
        return going;
    *tuning->setup->diagnostic = (Diagnostic){0};
    return true;
}

static int count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static bool run(Tuning *tuning, Database *database)
{
    const TuneOptions *options = tuning->options;
    const Setup *setup = tuning->setup;
    History *history = tuning->history;
    const Counter *objective = &setup->counters.items[0];
    if (setup->counters.has_objective && *objective->missing)
        return diagnose(setup->diagnostic, NO_POSITION, "--objective: %s is missing: %s",
                        objective->name, objective->missing);
    ProblemRecord problem = workload_record(&tuning->workload, &history->arena);
    if (!records_save_problem(database, &problem) ||
        !history_load(history, database, &problem, tuning->variants))
        return false;
    show_progress(tuning);

    double budget = options->budget.seconds;
    if (budget > 0 && history->selected && history->budget >= budget)
        return true;
    tuning->pace = (Pace){
        .budget = budget, .cores = count_cores(), .largest = tester_batch_size(&setup->device)};
    tuning->charged = clock_seconds();
    tuning->end = budget > 0 ? tuning->charged + budget - history->spent : INFINITY;
    if (!explore(tuning))
        return false;
    if (history->selected || options->untimed)
        return true;
    return (options->progress->valid == 0 || start_tester(tuning)) &&
           finals_hold(history, tuning->variants, tuning->workload.tester, &tuning->pace,
                       tuning->end + grace * budget);
}

bool tune(Variants *variants, Database *database, const TuneOptions *options, History *history)
{
    const Setup *setup = variants->setup;
    if (setup->device.target.family == FAMILY_FPGA)
        return campaign_run(variants, database, options, history);
    Tuning tuning = {.options = options, .setup = setup, .variants = variants, .history = history};
    Arena arena = {0};
    tuning.search =
        search_create(&arena, variants->space, options->strategy, options->seed, setup->diagnostic);
    bool finished = tuning.search &&
                    workload_open(&tuning.workload, setup, variants->sizes, setup->options.data) &&
                    run(&tuning, database);
    workload_close(&tuning.workload);
    arena_release(&arena);
    return history->database && history_judge(history) && finished;
}
