/* Builds, validates and times the variants of one problem on one device. Variants run in worker
 * processes, which are started when needed and replaced after any fault.
 *
 * Whatever a variant does is told in its Outcome. A function returns false only when the run cannot
 * go on (interrupted, no compiler, a full disk, a device that will not open); its outcomes must
 * then not be recorded. Each takes the user's lock that keeps builds and timings apart. */
#ifndef WHET_AUTOTUNE_TESTER_H
#define WHET_AUTOTUNE_TESTER_H

#include "autotune/counters/counters.h"
#include "autotune/data/outcome.h"
#include "autotune/data/problem.h"
#include "backends/system/watch.h"

typedef struct Tester Tester;

typedef struct {
    double timeout; /* seconds for one build or one call; 0 for no limit */
    Watch watch;
    Counters counters;
} TesterOptions;

/* Starts nothing yet. The problem must outlive the tester, and must have its expected values
 * (autotune/measure/reference.h) before a variant runs. */
Tester *tester_open(const Device *device, Problem *problem, const TesterOptions *options,
                    Diagnostic *diagnostic);
void tester_close(Tester *tester);

/* How many variants to give tester_build at once, to keep every core busy at a low cost each. */
int tester_batch_size(const Device *device);

/* Builds into the cache, in parallel. Each outcome is ok, build_failed or timeout. The functions
 * below build a variant themselves if the cache lacks it. */
bool tester_build(Tester *tester, const Code *const *codes, int count, Outcome *outcomes,
                  Diagnostic *diagnostic);

/* Only loads, which for an FPGA programs the device. */
bool tester_load(Tester *tester, const Code *code, Outcome *outcome, Diagnostic *diagnostic);

/* Validates and times nothing. On a CPU, one call has pointers with only element alignment. */
bool tester_check(Tester *tester, const Code *code, Outcome *outcome, Diagnostic *diagnostic);

/* Validates and times. `best_seconds` is the time to beat, or 0: a clear loser gets few samples,
 * and one that takes both over a second and over ten times as long is cut off. */
bool tester_time(Tester *tester, const Code *code, double best_seconds, Outcome *outcome,
                 Diagnostic *diagnostic);

/* Counts a variant that has been validated and timed. Its outcome changes only if it now fails. The
 * run cannot go on if the objective gives no figure. */
bool tester_count(Tester *tester, const Code *code, Outcome *outcome, Counts *counts,
                  Diagnostic *diagnostic);

/* Validates finalists as tester_check does, and times them interleaved, for about `seconds` at most
 * but for five rounds at least. The fastest is the ok one with the least timing.seconds. With
 * another objective than time, each gets a `count` in place of a timing. */
bool tester_compare(Tester *tester, const Code *const *codes, int count, double seconds,
                    Outcome *outcomes, Diagnostic *diagnostic);

/* Calls the variant once, validates it, and fetches its outputs (problem_result). The timing is
 * that one call's. If the problem has no expected values yet, the outputs go there instead, which
 * is how the reference gets them. */
bool tester_run(Tester *tester, const Code *code, Outcome *outcome, Diagnostic *diagnostic);

#endif
