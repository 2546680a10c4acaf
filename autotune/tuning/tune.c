#include "autotune/tuning/tune.h"

#include "autotune/fpga/campaign.h"
#include "autotune/tuning/finals.h"
#include "autotune/tuning/recall.h"
#include "autotune/tuning/spread.h"
#include "backends/cpu/cpu.h"

#include <string.h>

/* How far past its time, as a share of the budget, work in flight may go. */
static const double grace = 0.03;

typedef struct {
    Arena arena;
    Candidate *candidates;
    int count;
    double share; /* each one's part of the time that went into all of them */
} Batch;

double tuning_time_left(const Tuning *tuning)
{
    double best = tuning->history->best_seconds;
    double finals = best > 0 ? pace_finals(&tuning->pace, best).seconds : 0;
    return tuning->end - finals - clock_seconds();
}

/* However short the budget, the first batch runs until it has a valid variant. */
static bool is_overdue(const Tuning *tuning, double allowance)
{
    return tuning->options->progress->valid > 0 && tuning_time_left(tuning) + allowance < 0;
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

Watch tuning_watch(Tuning *tuning)
{
    return (Watch){keep_going, tuning};
}

bool tuning_prepare(Tuning *tuning, bool (*prepare)(Tuning *tuning))
{
    double start = clock_seconds();
    tuning->options->progress->end = 0;
    if (!prepare(tuning))
        return false;
    double taken = clock_seconds() - start;
    tuning->end += taken;
    tuning->charged += taken;
    if (isfinite(tuning->end))
        tuning->options->progress->end = tuning->end;

    tuning->history->problem.reference_seconds = tuning->workload.problem.reference_seconds;
    return records_save_problem(tuning->history->database, &tuning->history->problem);
}

static bool compute_reference(Tuning *tuning)
{
    return workload_expect(&tuning->workload);
}

/* The reference is computed only when something has to run. */
static bool start_tester(Tuning *tuning)
{
    if (tuning->workload.tester && !tuning->cut)
        return true;
    tuning->cut = false;
    return tuning_prepare(tuning, compute_reference) &&
           workload_start(&tuning->workload, &tuning->setup->device, tuning_watch(tuning));
}

bool tuning_find_twin(Tuning *tuning, Arena *arena, const Key *code, const char *knobs,
                      VariantRecord *twin)
{
    const History *history = tuning->history;
    if (!records_find_variant(history->database, arena, history->problem.id, code, knobs, twin))
        return false;
    if (!history_accepts(history, tuning->setup, twin))
        twin->id = 0;
    return true;
}

static bool generate(Tuning *tuning, Batch *batch)
{
    for (int i = 0; i < batch->count; i++) {
        Candidate *candidate = &batch->candidates[i];
        if (!watch_continues(tuning_watch(tuning), "generating", tuning->setup->diagnostic) ||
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
        if (!tuning_find_twin(tuning, &batch->arena, &candidate->generated.key, "", &twin))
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
    const Setup *setup = tuning->setup;
    if (!examine_begin(setup, candidate, record))
        return true;
    if (!start_tester(tuning))
        return false;

    Tester *tester = tuning->workload.tester;
    double start = clock_seconds();
    if (!(tuning->options->untimed
              ? tester_check(tester, candidate->generated.code, &record->outcome, setup->diagnostic)
              : examine_time(setup, tester, candidate, tuning->history->best_seconds, record)))
        return false;
    if (record->outcome.status == STATUS_OK)
        pace_note_validation(&tuning->pace, clock_seconds() - start);
    return true;
}

/* A result that lacks only counts keeps its time, which may be from finals. */
static bool count(Tuning *tuning, Batch *batch, const Candidate *candidate, VariantRecord *record)
{
    const Setup *setup = tuning->setup;
    bool runs = !history_is_counted(setup, record);
    if (runs && !start_tester(tuning))
        return false;
    double start = clock_seconds();
    if (!examine_count(setup, tuning->workload.tester, candidate, &batch->arena, record))
        return false;
    if (runs && setup->counters.has_objective)
        tuning->pace.turn = clock_seconds() - start;
    /* Other knobs with this code must not win for having passed earlier. */
    return !runs || record->outcome.status == STATUS_OK ||
           (setup_continues(setup, "recording") &&
            history_revise(tuning->history, &candidate->generated.key, &record->outcome));
}

static void show_progress(const Tuning *tuning)
{
    TuneProgress *progress = tuning->options->progress;
    const History *history = tuning->history;
    for (; progress->tried < history->entries.count; progress->tried++)
        progress->valid += history->entries.items[progress->tried].status == STATUS_OK;
    progress->best_seconds = history->best_seconds;
}

bool tuning_save(Tuning *tuning, VariantRecord *record)
{
    double now = clock_seconds();
    record->lost_to = (Key){0};
    record->spent += now - tuning->charged;
    tuning->charged = now;
    return records_save_variant(tuning->history->database, tuning->history->problem.id, record);
}

void tuning_add(Tuning *tuning, const Point *point, const VariantRecord *record, bool cached)
{
    history_add(tuning->history, point, record, cached);
    show_progress(tuning);

    /* A strategy needs a positive cost, even where nothing is timed. */
    double cost = tuning->options->untimed ? 1 : history_search_cost(tuning->history, record);
    search_report(tuning->search, point,
                  record->outcome.status == STATUS_OK ? cost : SEARCH_FAILED);
}

static bool evaluate(Tuning *tuning, Batch *batch, const Candidate *candidate, const Key *stamp)
{
    const char *knobs = variants_knobs(tuning->variants, &batch->arena, &candidate->point);
    VariantRecord record;
    if (!tuning_find_twin(tuning, &batch->arena, &candidate->generated.key, knobs, &record))
        return false;
    bool cached =
        record.id && strcmp(record.knobs, knobs) == 0 && history_is_counted(tuning->setup, &record);
    if (!cached) {
        /* Ctrl-C may have reached the compiler or the worker too, which is no fault of theirs. */
        if ((!record.id && !test(tuning, candidate, &record)) ||
            !count(tuning, batch, candidate, &record) ||
            !setup_continues(tuning->setup, "recording"))
            return false;
        record.knobs = knobs;
        record.code = candidate->generated.key;
        record.stamp = *stamp;
        record.spent = batch->share;
        if (!tuning_save(tuning, &record))
            return false;
    }
    tuning_add(tuning, &candidate->point, &record, cached);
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
        return pace_batch(&tuning->pace, wanted, tuning_time_left(tuning));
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

double tuning_count_left(const Tuning *tuning)
{
    SpaceSize size = space_size(tuning->variants->space);
    double total = size.exact ? size.count : INFINITY;
    if (tuning->options->budget.count > 0)
        total = fmin(total, tuning->options->budget.count);
    return total - tuning->history->entries.count;
}

void tuning_expect_end(const Tuning *tuning, double seconds_each)
{
    double end = fmin(tuning->end, clock_seconds() + tuning_count_left(tuning) * seconds_each);
    tuning->options->progress->end = isfinite(end) ? end : 0;
}

static bool explore_alone(Tuning *tuning)
{
    const Pace *pace = &tuning->pace;
    bool going = true;
    for (bool more = true; going && more;) {
        Batch batch = {0};
        propose(tuning, &batch);
        more = batch.count > 0;
        going = variants_sound(tuning->variants) && (!more || try_batch(tuning, &batch));
        arena_release(&batch.arena);
        if (going && more)
            tuning_expect_end(tuning, pace->seconds / pace->variants);
    }
    return going;
}

static bool explore(Tuning *tuning)
{
    bool going = recall_into_search(tuning->search, tuning->history, tuning->variants);
    tuning->exploring = true;
    going = going && (tuning->options->team ? spread_explore : explore_alone)(tuning);
    tuning->exploring = false;
    if (going || !tuning->cut)
        return going;
    *tuning->setup->diagnostic = (Diagnostic){0};
    return true;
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
        !history_load(history, database, &problem, tuning->variants) ||
        !history_doubt_builds(history, tuning->variants))
        return false;
    show_progress(tuning);

    double budget = options->budget.seconds;
    if (budget > 0 && history->selected && history->budget >= budget)
        return true;
    tuning->pace = (Pace){.budget = budget,
                          .cores = cpu_usable_threads(),
                          .largest = tester_batch_size(&setup->device)};
    tuning->charged = clock_seconds();
    tuning->end = budget > 0 ? tuning->charged + budget - history->spent : INFINITY;
    Key earlier_winner = history->winner ? history->winner->code : (Key){0};
    if (!explore(tuning))
        return false;
    if (history->selected || options->untimed)
        return true;
    return (options->progress->valid == 0 || start_tester(tuning)) &&
           finals_hold(history, tuning->variants, tuning->workload.tester, &tuning->pace,
                       tuning->end + grace * budget, earlier_winner);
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
