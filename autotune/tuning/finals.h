/* Times the fastest variants again, interleaved, and records the winner and its ties. */
#ifndef WHET_AUTOTUNE_FINALS_H
#define WHET_AUTOTUNE_FINALS_H

#include "autotune/measure/tester.h"
#include "autotune/tuning/history.h"
#include "autotune/tuning/pace.h"

/* `tester` may be NULL if no entry is valid. Another round is held when every finalist fails; and,
 * if there is time before the clock reads `deadline`, when their new times leave another variant
 * in the lead. `earlier_winner` is the code that led before this run, or is zeroed. */
bool finals_hold(History *history, const Variants *variants, Tester *tester, const Pace *pace,
                 double deadline, Key earlier_winner);

/* Of the entries that rank 0 has timed, those worth timing again: fastest first and `most` at most.
 * A valid `champion` is always one; it may be NULL. */
EntryList finals_entrants(const History *history, Arena *arena, int most, const Entry *champion);

#endif
