/* The winners that the database holds for a kernel on a device. */
#ifndef WHET_RUNTIME_RECORDED_H
#define WHET_RUNTIME_RECORDED_H

#include "autotune/tuning/variants.h"

#include "autotune/database/records.h"

/* What tuning a part of a call adds to the kernel's name, as its times are not the whole's. */
#define PART_SUFFIX "_part"

typedef struct {
    const char *knobs; /* as JSON */
    Key code;
    Basis basis;
    double distance; /* in doublings of the sizes; 0 for this very problem */
    bool is_validated, has_our_threads;
} Winner;

typedef LIST(Winner) WinnerList;

/* The most trusted and then the nearest first. `ours` is from workload_outline, for the whole. */
bool recorded_winners(Database *database, Arena *arena, const Setup *setup,
                      const ProblemRecord *ours, WinnerList *winners);

/* The point with as many of these knob values as the space has at its sizes. */
bool recorded_point(Variants *variants, const char *knobs, Point *point);

#endif
