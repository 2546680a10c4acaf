/* From a generated variant to its record, in whichever process has the tester. */
#ifndef WHET_AUTOTUNE_EXAMINE_H
#define WHET_AUTOTUNE_EXAMINE_H

#include "autotune/database/records.h"
#include "autotune/measure/tester.h"
#include "autotune/tuning/variants.h"

typedef struct {
    Point point;
    Generated generated;
    const Outcome *built; /* NULL: there was no need to build it */
} Candidate;

/* Starts the record. Returns whether the variant has to run: it is neither rejected nor unbuilt. */
bool examine_begin(const Setup *setup, const Candidate *candidate, VariantRecord *record);

/* Validates and times it. `best_seconds` is the time to beat, or 0. */
bool examine_time(const Setup *setup, Tester *tester, const Candidate *candidate,
                  double best_seconds, VariantRecord *record);

/* Adds the counts that the setup asks for, in `arena`. The tester may be NULL if the record has
 * them already. */
bool examine_count(const Setup *setup, Tester *tester, const Candidate *candidate, Arena *arena,
                   VariantRecord *record);

#endif
