#include "autotune/measure/tester.h"

#include "autotune/measure/statistics.h"
#include "autotune/measure/trial.h"
#include "backends/build.h"
#include "backends/cpu/cpu.h"

#include <math.h>
#include <stdlib.h>

/* A variant is a clear loser when even its best sample is so many times the time to beat. Calls
 * that follow the resetting of the arrays find the caches in another state, and get more leeway. */
static const double LOSER = 1.3, COLD_LOSER = 1.6, FIRST_CALL_LOSER = 3, CUT_OFF = 10;

/* Replacing a worker costs about as much as waiting this long. */
static const double HOST_CUT_OFF_SECONDS = 1, DEVICE_CUT_OFF_SECONDS = 3;

/* A call this long is a sample in itself; and one this long is not repeated for a clear loser. */
static const double LONG_CALL_SECONDS = 5e-3, SLOW_CALL_SECONDS = 0.1;

static const double SAMPLING_SECONDS = 0.1; /* for a contender, beyond its least samples */
enum { FIRST_SAMPLES = 2, LEAST_SAMPLES = 3, MOST_SAMPLES = 9 };

Tester *tester_open(const Device *device, Problem *problem, const TesterOptions *options,
                    Diagnostic *diagnostic)
{
    Tester *tester = malloc(sizeof *tester);
    if (!tester) {
        diagnose(diagnostic, NO_POSITION, "out of memory");
        return NULL;
    }
    *tester = (Tester){.device = *device, .problem = problem, .options = *options};
    tester->has_own_cores =
        device->target.family == FAMILY_CPU && device->target.threads <= cpu_usable_threads();
    tester->retake_seconds = MOST_RETAKE_SECONDS;
    if (cache_open(&tester->cache, diagnostic) && lock_open(&tester->lock, diagnostic))
        return tester;
    free(tester);
    return NULL;
}

void tester_close(Tester *tester)
{
    if (!tester)
        return;
    for (int i = 0; i < COUNT_OF(tester->stations); i++)
        station_close(&tester->stations[i]);
    lock_close(&tester->lock);
    free(tester);
}

int tester_batch_size(const Device *device)
{
    int size = cpu_usable_threads() * (device->target.family == FAMILY_CPU ? 16 : 2);
    return size < 8 ? 8 : size > 128 ? 128 : size;
}

bool tester_build(Tester *tester, const Code *const *codes, int count, Outcome *outcomes,
                  Diagnostic *diagnostic)
{
    char helper[PATH_MAX];
    Builder builder = {.device = &tester->device,
                       .cache = &tester->cache,
                       .processes = cpu_usable_threads(),
                       .timeout = tester->options.timeout,
                       .helper = helper,
                       .watch = tester->options.watch};
    if (!worker_find_program(helper, diagnostic) ||
        !lock_share(&tester->lock, NULL, builder.watch, diagnostic))
        return false;
    Arena arena = {0};
    BuildResult *results = ARENA_NEW(&arena, BuildResult, count);
    bool finished = build_all(&builder, codes, count, results, diagnostic);
    lock_release(&tester->lock);
    for (int i = 0; i < count; i++) {
        outcomes[i] = (Outcome){0};
        if (results[i].status != BUILD_OK)
            outcome_fail(&outcomes[i],
                         results[i].status == BUILD_FAILED ? STATUS_BUILD_FAILED : STATUS_TIMEOUT,
                         "%s", results[i].message);
    }
    arena_release(&arena);
    return finished;
}

bool tester_load(Tester *tester, const Code *code, Outcome *outcome, Diagnostic *diagnostic)
{
    Trial trial = {.tester = tester, .code = code, .outcome = outcome, .diagnostic = diagnostic};
    trial_begin(&trial);
    return !trial.halted;
}

bool tester_check(Tester *tester, const Code *code, Outcome *outcome, Diagnostic *diagnostic)
{
    Trial trial = {.tester = tester, .code = code, .outcome = outcome, .diagnostic = diagnostic};
    if (!trial_begin(&trial))
        return !trial.halted;
    if (!lock_share(&tester->lock, &tester->device, tester->options.watch, diagnostic))
        return false;
    trial_validate(&trial);
    lock_release(&tester->lock);
    return !trial.halted;
}

static bool loses(const double *samples, int count, double factor, double best)
{
    bool slower = best > 0;
    for (int i = 0; i < count; i++)
        slower &= samples[i] > factor * best;
    return slower;
}

static int samples_wanted(double call_seconds)
{
    return (int)fmin(fmax(SAMPLING_SECONDS / call_seconds, LEAST_SAMPLES), MOST_SAMPLES);
}

/* These two follow a first call that passed. They return how many samples they took, or 0 if the
 * variant failed. The last call is judged, so that the timed ones cannot have skipped their work.
 */
static int sample_short_calls(Trial *trial, double best, double *samples)
{
    int count = FIRST_SAMPLES;
    if (!trial_sample(trial, 0, count, samples))
        return 0;
    if (!loses(samples, count, LOSER, best)) {
        count = samples_wanted(fmin(samples[0], samples[1]));
        if (!trial_sample(trial, 0, count - FIRST_SAMPLES, samples + FIRST_SAMPLES))
            return 0;
    }
    return trial_recheck(trial, PLACEMENT_TIMED) ? count : 0;
}

static bool is_in_doubt(const Trial *trial)
{
    return trial->disturbance > 0 && trial->tester->retake_seconds > 0;
}

static int sample_long_calls(Trial *trial, double best, double *samples)
{
    samples[0] = trial->call_seconds;
    if (samples[0] > SLOW_CALL_SECONDS && loses(samples, 1, FIRST_CALL_LOSER, best))
        return 1;
    if (!trial_recheck(trial, PLACEMENT_TIMED))
        return 0;
    samples[1] = trial->call_seconds;
    if (samples[1] < LONG_CALL_SECONDS) /* the first call had threads to start */
        return sample_short_calls(trial, best, samples);
    bool doubtful = is_in_doubt(trial);
    if (!doubtful && loses(samples, 2, COLD_LOSER, best))
        return 2;

    /* The first call's arrays were placed for catching faults, so its time goes. */
    int count = doubtful ? 0 : 1, wanted = samples_wanted(samples[1]);
    samples[0] = samples[1];
    trial->batch = 1;
    while (count < wanted - 1 && (count < FIRST_SAMPLES || !loses(samples, count, LOSER, best)))
        if (!trial_sample(trial, 0, 1, &samples[count++]))
            return 0;
    if (!trial_recheck(trial, PLACEMENT_TIMED))
        return 0;
    samples[count] = trial->call_seconds;
    return count + !is_in_doubt(trial);
}

static void validate_and_time(Trial *trial, double best)
{
    bool on_host = trial->tester->device.target.family == FAMILY_CPU;
    double limit = fmax(CUT_OFF * best, on_host ? HOST_CUT_OFF_SECONDS : DEVICE_CUT_OFF_SECONDS);
    if (!trial_call(trial, PLACEMENT_GUARDED, best > 0 ? limit : 0) || !trial_judge(trial))
        return;
    double samples[MOST_SAMPLES];
    int count = trial->call_seconds < LONG_CALL_SECONDS ? sample_short_calls(trial, best, samples)
                                                        : sample_long_calls(trial, best, samples);
    if (count)
        trial->outcome->timing = statistics_summarise(samples, count);
}

bool tester_time(Tester *tester, const Code *code, double best_seconds, Outcome *outcome,
                 Diagnostic *diagnostic)
{
    Trial trial = {.tester = tester, .code = code, .outcome = outcome, .diagnostic = diagnostic};
    if (!trial_begin(&trial))
        return !trial.halted;
    if (!lock_take(&tester->lock, &tester->device, tester->options.watch, diagnostic))
        return false;
    validate_and_time(&trial, best_seconds);
    lock_release(&tester->lock);
    return !trial.halted;
}

bool tester_count(Tester *tester, const Code *code, Outcome *outcome, Counts *counts,
                  Diagnostic *diagnostic)
{
    Outcome fresh;
    Trial trial = {.tester = tester,
                   .code = code,
                   .outcome = &fresh,
                   .diagnostic = diagnostic,
                   .call_seconds = outcome->timing.seconds};
    if (trial_begin(&trial)) {
        if (!lock_take(&tester->lock, &tester->device, tester->options.watch, diagnostic))
            return false;
        if (trial_count(&trial, counts))
            trial_recheck(&trial, PLACEMENT_TIMED);
        lock_release(&tester->lock);
    }
    if (fresh.status != STATUS_OK)
        *outcome = fresh;
    return !trial.halted;
}

bool tester_run(Tester *tester, const Code *code, Outcome *outcome, Diagnostic *diagnostic)
{
    Trial trial = {.tester = tester, .code = code, .outcome = outcome, .diagnostic = diagnostic};
    if (!trial_begin(&trial))
        return !trial.halted;
    if (!lock_take(&tester->lock, &tester->device, tester->options.watch, diagnostic))
        return false;
    if (trial_call(&trial, PLACEMENT_GUARDED, 0) && trial_fetch(&trial) &&
        (!tester->problem->has_expected || trial_judge(&trial)))
        outcome->timing = statistics_summarise(&trial.call_seconds, 1);
    lock_release(&tester->lock);
    return !trial.halted;
}
