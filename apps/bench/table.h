/* The benchmark's output, printed as it comes, so that an interrupted run keeps its figures. */
#ifndef WHET_BENCH_TABLE_H
#define WHET_BENCH_TABLE_H

#include "apps/bench/bench.h"

typedef struct {
    double value, bound; /* a bound of 0 is no goal */
    bool at_most;
} Goal;

/* Any text may be NULL. */
typedef struct {
    const char *subject, *figure, *spread, *rate, *ratio;
    Goal goal;
} Row;

void table_begin(Bench *bench);
void table_heading(const char *format, ...) __attribute__((format(printf, 1, 2)));
void table_row(Row row);
void table_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sorts the values, and gives the one at this fraction of the way through them. */
double quantile(double *values, int count, double fraction);

/* A row with the median of some times, and their spread. */
Row row_of_times(Arena *arena, const char *subject, double *seconds, int count);

#endif
