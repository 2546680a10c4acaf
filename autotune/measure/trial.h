/* The steps that the tester's functions are made of: one variant in the worker of its compiler. */
#ifndef WHET_AUTOTUNE_TRIAL_H
#define WHET_AUTOTUNE_TRIAL_H

#include "autotune/measure/lock.h"
#include "autotune/measure/tester.h"
#include "autotune/worker/worker.h"

/* GCC's and Clang's OpenMP runtimes slow each other down in one process, so each has a worker. */
typedef struct {
    Worker worker;
    CachePath scratch; /* for a driver's files; empty if there is none */
    Key loaded[LIMIT_LOADED];
    int oldest;
    Key prepared; /* the variant for which the arrays were last prepared */
    bool timed_placement;
} Station;

#define MOST_RETAKE_SECONDS 0.5

struct Tester {
    Device device;
    Problem *problem;
    TesterOptions options;
    Cache cache;
    Lock lock;
    Station stations[LIMIT_COMPILERS + 1]; /* the last is for Fortran */
    double transfer_seconds;
    bool has_own_cores;    /* a worker's thread waits for a core only if another program has it */
    double retake_seconds; /* left for taking disturbed samples again */
};

/* Steps return whether to go on. After one that does not, either the outcome tells what the variant
 * did or, if `halted`, the diagnostic tells why the whole run must stop. */
typedef struct {
    Tester *tester;
    const Code *code;
    Outcome *outcome;
    Diagnostic *diagnostic;
    bool halted;
    double call_seconds; /* as last measured */
    double disturbance;  /* of that measurement: the share of it lost to other programs, or 0 */
    int64_t batch;       /* calls in a sample; 0 until it is known */
} Trial;

/* Clears the outcome, builds the variant if the cache lacks it, and loads it. The lock must be
 * free. */
bool trial_begin(Trial *trial);

/* One call on fresh data, which sets call_seconds. With a `limit` above 0, a call that takes longer
 * is cut off. */
bool trial_call(Trial *trial, Placement placement, double limit);
bool trial_judge(Trial *trial);
bool trial_fetch(Trial *trial);

/* trial_call and trial_judge, for a variant that has passed them before. */
bool trial_recheck(Trial *trial, Placement placement);

/* Two judged calls: on guarded arrays, and on misaligned ones. */
bool trial_validate(Trial *trial);

/* Up to LIMIT_SAMPLES times, after calling the variant for `warm_seconds`. If they are disturbed
 * they are taken again, while the tester has time for that, and the calmest set is kept. */
bool trial_sample(Trial *trial, double warm_seconds, int count, double *samples);

/* The counters' figures for one call. `call_seconds` must be about right. */
bool trial_count(Trial *trial, Counts *counts);

Station *trial_station(const Trial *trial);
void station_close(Station *station);

#endif
