/* From samples to times, intervals and ties. Interference only ever adds time, and by any amount,
 * so everything here rests on medians. */
#ifndef WHET_AUTOTUNE_STATISTICS_H
#define WHET_AUTOTUNE_STATISTICS_H

#include "autotune/data/outcome.h"

/* Sorts the samples, of which there is at least one, all positive. */
Timing statistics_summarise(double *samples, int count);

enum { LIMIT_ROUNDS = 41 };

/* A finalist's time in each round of an interleaved comparison. */
typedef struct {
    double seconds[LIMIT_ROUNDS];
    Outcome *outcome;
} Series;

/* Sets each outcome's `timing` and `tied`. Times are compared within rounds, so that what slows a
 * whole round down favours nobody. */
void statistics_rank(const Series *series, int count, int rounds);

#endif
