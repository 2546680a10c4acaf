/* Finalists take turns, in a new order every round, so that whatever else the machine does falls on
 * all of them alike. */
#include "autotune/measure/statistics.h"
#include "autotune/measure/trial.h"
#include "autotune/space/random.h"

#include <math.h>

enum { LEAST_ROUNDS = 5, SAMPLES_PER_TURN = 3 };

/* After a change of worker, the other one's threads spin for about a millisecond. */
static const double HANDOVER_SECONDS = 2e-3, WARM_SECONDS = 1e-4;

/* Beside a call this long, what came before it hardly matters. From the shorter one on, the first
 * of two samples is warming enough, which leaves time for more rounds. */
static const double LONG_CALL_SECONDS = 1e-2, MIDDLING_CALL_SECONDS = 2e-3;

typedef struct {
    Trial *trials;
    Series *series;
    int *order;
    int count;
    const char *objective; /* NULL for time. Otherwise the series hold its counts, offset. */
    const Station *last;
    double disturbances[LIMIT_ROUNDS]; /* of each round's worst turn */
} Finals;

static bool take_counted_turn(Trial *trial, const char *objective, double *cost)
{
    Counts counts;
    if (!trial_count(trial, &counts))
        return false;
    *cost = counts.values[0] + counter_offset(objective);
    return true;
}

/* A turn's time is its least sample: a process that comes and goes seldom hits them all. */
static bool take_turn(Finals *finals, Trial *trial, double *seconds)
{
    if (finals->objective)
        return take_counted_turn(trial, finals->objective, seconds);
    bool is_long = trial->call_seconds > LONG_CALL_SECONDS;
    bool is_short = trial->call_seconds <= MIDDLING_CALL_SECONDS;
    const Station *station = trial_station(trial);
    double warm = station == finals->last ? WARM_SECONDS : HANDOVER_SECONDS;
    finals->last = station;
    if (is_long)
        trial->batch = 1;
    double samples[SAMPLES_PER_TURN];
    int count = is_long ? 1 : is_short ? SAMPLES_PER_TURN : 2;
    if (!trial_sample(trial, is_short ? warm : 0, count, samples))
        return false;
    *seconds = samples[0];
    for (int i = 1; i < count; i++)
        *seconds = fmin(*seconds, samples[i]);
    trial->call_seconds = *seconds;
    return true;
}

static bool is_standing(const Trial *trial)
{
    return trial->outcome->status == STATUS_OK;
}

static bool play_round(Finals *finals, int round, Random *random)
{
    for (int i = 0; i < finals->count; i++) {
        int other = random_below(random, i + 1);
        finals->order[i] = finals->order[other];
        finals->order[other] = i;
    }
    for (int i = 0; i < finals->count; i++) {
        int turn = finals->order[i];
        Trial *trial = &finals->trials[turn];
        if (is_standing(trial) && !take_turn(finals, trial, &finals->series[turn].seconds[round]) &&
            trial->halted)
            return false;
        if (is_standing(trial))
            finals->disturbances[round] = fmax(finals->disturbances[round], trial->disturbance);
    }
    return true;
}

/* Drops disturbed rounds, the worst first: all of them if enough are calm, and else up to half.
 * Returns how many remain. */
static int keep_calm_rounds(Finals *finals, int rounds)
{
    int calm = 0;
    for (int round = 0; round < rounds; round++)
        calm += finals->disturbances[round] == 0;
    int kept = calm >= LEAST_ROUNDS ? calm : rounds / 2;
    while (rounds > kept && rounds > LEAST_ROUNDS) {
        int worst = 0;
        for (int round = 1; round < rounds; round++)
            if (finals->disturbances[round] > finals->disturbances[worst])
                worst = round;
        finals->disturbances[worst] = finals->disturbances[--rounds];
        for (int i = 0; i < finals->count; i++)
            finals->series[i].seconds[worst] = finals->series[i].seconds[rounds];
    }
    return rounds;
}

/* Validation has one call before the rounds and one after, which shows what many calls may break.
 */
static bool play(Finals *finals, double seconds)
{
    double end = clock_seconds() + seconds;
    if (finals->count)
        finals->trials[0].tester->retake_seconds = MOST_RETAKE_SECONDS;
    for (int i = 0; i < finals->count; i++) {
        Trial *trial = &finals->trials[i];
        if (is_standing(trial) &&
            !(trial_call(trial, PLACEMENT_GUARDED, 0) && trial_judge(trial)) && trial->halted)
            return false;
    }
    Random random = {1};
    int rounds = 0;
    while (rounds < LEAST_ROUNDS || (rounds < LIMIT_ROUNDS && clock_seconds() < end))
        if (!play_round(finals, rounds++, &random))
            return false;
    rounds = keep_calm_rounds(finals, rounds);
    int standing = 0;
    for (int i = 0; i < finals->count; i++) {
        Trial *trial = &finals->trials[i];
        if (is_standing(trial) && trial_recheck(trial, PLACEMENT_MISALIGNED))
            finals->series[standing++] = finals->series[i];
        if (trial->halted)
            return false;
    }
    if (standing)
        statistics_rank(finals->series, standing, rounds);
    for (int i = 0; finals->objective && i < standing; i++) {
        Outcome *outcome = finals->series[i].outcome;
        outcome->count = fmax(outcome->timing.seconds - counter_offset(finals->objective), 0);
        outcome->timing = (Timing){0};
    }
    return true;
}

bool tester_compare(Tester *tester, const Code *const *codes, int count, double seconds,
                    Outcome *outcomes, Diagnostic *diagnostic)
{
    Arena arena = {0};
    Finals finals = {.trials = ARENA_NEW(&arena, Trial, count),
                     .series = ARENA_NEW(&arena, Series, count),
                     .order = ARENA_NEW(&arena, int, count),
                     .count = count,
                     .objective = counters_objective(&tester->options.counters)};
    bool going = tester_build(tester, codes, count, outcomes, diagnostic);
    for (int i = 0; i < count && going; i++) {
        Trial *trial = &finals.trials[i];
        *trial = (Trial){
            .tester = tester, .code = codes[i], .outcome = &outcomes[i], .diagnostic = diagnostic};
        finals.series[i].outcome = &outcomes[i];
        going = !is_standing(trial) || trial_begin(trial) || !trial->halted;
    }
    going = going && lock_take(&tester->lock, &tester->device, tester->options.watch, diagnostic) &&
            play(&finals, seconds);
    lock_release(&tester->lock);
    arena_release(&arena);
    return going;
}
