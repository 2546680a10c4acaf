/* What is counted besides time: PAPI's events, and energy. Every figure is that of one call. */
#ifndef WHET_AUTOTUNE_COUNTERS_H
#define WHET_AUTOTUNE_COUNTERS_H

#include "backends/device.h"

#define ENERGY_COUNTER "energy" /* in joules */

enum { MOST_COUNTERS = 12 };

typedef struct {
    char name[96];
    char missing[400]; /* why the machine cannot count it; empty if it can */
} Counter;

/* It holds no pointers, so it can pass to a worker. Zeroed, it asks for nothing. */
typedef struct {
    int count;
    bool has_objective; /* the first is to be minimised, in place of time */
    Counter items[MOST_COUNTERS];
} Counters;

/* In the order of the counters. What could not be counted is NaN. */
typedef struct {
    double values[MOST_COUNTERS];
} Counts;

/* Each list is names with commas between them. `objective` may be NULL. */
bool counters_parse(Counters *counters, const char *const *lists, int count, const char *objective,
                    Diagnostic *diagnostic);

const char *counters_objective(const Counters *counters); /* NULL for time */
bool counter_is_energy(const char *name);

/* What makes any value of the counter positive, as ratios and logarithms need. */
double counter_offset(const char *name);

/* Counts are recorded as a JSON object, with null for what is missing. A NULL text has none. */
const char *counts_merge(Arena *arena, const char *recorded, const Counters *counters,
                         const Counts *counts);
double counts_find(const char *recorded, const char *name); /* NaN if there is no figure */

/* Whether there are figures for the objective and for all else that the machine can count. */
bool counts_suffice(const char *recorded, const Counters *counters);

#endif
