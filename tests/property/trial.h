/* One random kernel under one random schedule, and campaigns of many.
 *
 * WHET_PROPERTY_SEED is the first seed and WHET_PROPERTY_COUNT the number of trials. A failure
 * prints its seed, its sizes and the whole kernel file. */
#ifndef WHET_TESTS_TRIAL_H
#define WHET_TESTS_TRIAL_H

#include "dsl/kernel_file.h"
#include "tests/property/interpret.h"
#include "tests/property/steps.h"

/* Shared with the processes that run the trials, so that it outlives a crash. */
typedef struct {
    int failures, trials, compared, lowered, accepted[STEP_COUNT];
    char current[32768]; /* the trial in progress, as it would be reported */
    char attempt[1024];  /* the primitive in progress */
} Tally;

typedef struct {
    Tally *tally;
    uint64_t seed;
    Random random;
    Unit unit;
    KernelFile *file;
    Schedule *schedule;
    const char *source;
    Text steps; /* those that were accepted, in Lua */

    SizeSets sizes;
    const Cells *initial[SIZE_SETS];
    const Cells *expected[SIZE_SETS]; /* NULL where the result is not exact */
} Trial;

/* Makes and traces the kernel, and interprets it. These return false after reporting a failure. */
bool trial_open(Trial *trial, Tally *tally, uint64_t seed, const Target *target, bool only_i64);

/* Schedules it, and interprets the result. With `must_lower`, a step that lowering would refuse is
 * undone. */
bool trial_schedule(Trial *trial, bool must_lower);

/* The automatic schedulers see sizes that are worth their effort. What they make must hold for
 * small ones. */
extern const int64_t trial_pretended_sizes[SIZE_COUNT];

/* Takes the automatic schedule, with random values for its knobs. */
bool trial_schedule_automatically(Trial *trial);

/* Makes the journal of the schedule the trial's steps. */
void trial_adopt_journal(Trial *trial);

/* Interprets the kernel as it is scheduled. */
bool trial_verify(Trial *trial);
void trial_close(Trial *trial);

/* Makes this the trial, and the set of sizes, that a failure or a crash is reported for. */
void trial_focus(Trial *trial, int set);
bool trial_fail(Trial *trial, const char *cause);

/* Compares what a run at one set of sizes left. */
bool trial_compare(Trial *trial, int set, const Cells *found);

/* Runs the trials of `count` seeds, in a process of their own. */
typedef void Batch(Tally *tally, uint64_t first_seed, int count, const void *context);

/* Runs `trials`, or ten times as many in a full test, and asserts that none failed. */
Tally trial_campaign(int trials, int batch_size, Batch *batch, const void *context);

#endif
