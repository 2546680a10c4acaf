/* One run of the tuning loop, as its two forms see it: tune.c's, which does all in this process,
 * and spread.c's, which hands the variants to a team. */
#ifndef WHET_AUTOTUNE_TUNING_H
#define WHET_AUTOTUNE_TUNING_H

#include "autotune/search/search.h"
#include "autotune/tuning/pace.h"
#include "autotune/tuning/tune.h"
#include "autotune/tuning/workload.h"

typedef struct {
    const TuneOptions *options;
    const Setup *setup;
    Variants *variants;
    History *history;
    Workload workload;
    Search *search;
    Pace pace;
    double end;     /* of a timed budget, by the clock; otherwise infinite */
    double charged; /* the time up to here is in some record */
    bool exploring; /* the end of the budget may cut the work in flight */
    bool cut;       /* and it has */
} Tuning;

/* Ends work at an interruption, and when the budget runs out. */
Watch tuning_watch(Tuning *tuning);

/* Seconds until the search must give way to the finals. */
double tuning_time_left(const Tuning *tuning);

/* Runs what stands outside the budget. */
bool tuning_prepare(Tuning *tuning, bool (*prepare)(Tuning *tuning));

/* Finds a result for the code: from other knobs, or from another run. */
bool tuning_find_twin(Tuning *tuning, Arena *arena, const Key *code, const char *knobs,
                      VariantRecord *twin);

/* Saves the record, which is charged with the time since the last one besides its own `spent`. */
bool tuning_save(Tuning *tuning, VariantRecord *record);

/* Adds a saved record to the history, and tells the strategy. */
void tuning_add(Tuning *tuning, const Point *point, const VariantRecord *record, bool cached);

/* How many variants there are still to try, going by the space and by a budget's count. */
double tuning_count_left(const Tuning *tuning);

/* Tells the progress line when the run should end, if variants go on at this rate. */
void tuning_expect_end(const Tuning *tuning, double seconds_each);

#endif
