/* Whether an array holds what it should. */
#ifndef WHET_AUTOTUNE_JUDGE_H
#define WHET_AUTOTUNE_JUDGE_H

#include "autotune/data/outcome.h"
#include "autotune/data/problem.h"

/* An input must be as it was. In a written array, integers and the elements that the algorithm
 * leaves alone must match exactly, and reals within the slot's tolerance. Otherwise the outcome is
 * `wrong` and names the worst element. */
bool judge_array(const Problem *problem, const Slot *slot, const void *actual, Outcome *outcome);

/* Whether the `count` bytes of a guard zone still all equal `canary`. The zone starts `offset`
 * bytes from the start of the slot's array. */
bool judge_zone(const Slot *slot, const void *zone, size_t count, int64_t offset, uint8_t canary,
                Outcome *outcome);

/* Makes the outcome `wrong`, for an access `offset` bytes from the start of an array that lies
 * outside it or changes an input. `verb` is "reads" or "writes". */
bool judge_stray(const Slot *slot, int64_t offset, const char *verb, Outcome *outcome);

/* Around written arrays. Inputs have another, so that copying past both ends shows. */
enum { OUTPUT_CANARY = 0xA5 };

#endif
