/* The table that ends a sweep. */
#ifndef WHET_APPS_COMPARISON_H
#define WHET_APPS_COMPARISON_H

#include "autotune/tuning/history.h"

/* One time of one combination's winner. Any text but the first three may be NULL. */
typedef struct {
    const char *kernel, *sizes, *target;
    bool is_cpu;
    const char *failure; /* why there is no winner */
    Basis basis;
    double seconds, transfer_seconds; /* 0: unknown */
    double flops, bytes, utilisation;
    const char *limit, *knobs;
} ComparisonRow;

/* Start with the arena set. */
typedef struct {
    Arena *arena;
    LIST(ComparisonRow) rows;
} Comparison;

/* `row` names the combination. Adds it with the winner's time on each basis that has one, the most
 * trusted first; or with its failure. False if the database fails. */
bool comparison_add(Comparison *comparison, ComparisonRow row, const History *history);

void comparison_print(const Comparison *comparison);

#endif
