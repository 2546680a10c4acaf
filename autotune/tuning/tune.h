/* The tuning loop: a strategy proposes batches of points, and each is generated, built, validated,
 * timed and recorded; then the fastest meet in the finals. */
#ifndef WHET_AUTOTUNE_TUNE_H
#define WHET_AUTOTUNE_TUNE_H

#include "autotune/tuning/history.h"

/* At most one is set; with neither, the whole space is tried. What the database already holds of
 * the problem and the space counts as spent. */
typedef struct {
    int count;
    double seconds;
    bool is_usual; /* whet chose it, before it knew the kernel */
} Budget;

/* Kept up to date for whoever the setup's watch calls. */
typedef struct {
    int tried, valid;
    double best_seconds; /* 0: none yet */
    Basis basis;         /* of that time */
    double end;          /* when the run should end, by clock_seconds; 0 if unknown */
} TuneProgress;

typedef struct {
    Budget budget;
    const char *strategy; /* NULL: the default */
    uint64_t seed;
    bool untimed;  /* only validate, and hold no finals; the database should be a scratch one */
    int shortlist; /* FPGA designs to synthesise; 0 for the usual number */
    TuneProgress *progress;
    struct Team *team; /* the ranks that share the work; NULL for this process alone */
} TuneOptions;

/* Fills an empty history. After a failure or an interruption it holds what was recorded, judged if
 * that could be done. */
bool tune(Variants *variants, Database *database, const TuneOptions *options, History *history);

#endif
