/* A part of a call is a kernel of its own: its loops run the part's iterations, and its arrays are
 * just the boxes that it holds. A schedule for the whole applies to it as it is, and so can touch
 * nothing outside those boxes. */
#ifndef WHET_CORE_RESTRICT_H
#define WHET_CORE_RESTRICT_H

#include "core/parts/reach.h"
#include "core/schedule/schedule.h"

/* What the new kernel gets of one argument. */
typedef struct {
    Box box;                     /* the footprint's `held`, or with whole dimensions in it */
    int64_t strides[LIMIT_RANK]; /* each a multiple of the next, and the last 1 */
} ArrayWindow;

/* Gives it the strides of a buffer that holds just its box. */
void window_make_dense(ArrayWindow *window);

typedef struct {
    const int64_t *sizes;
    Range range;
    const Reach *reach; /* of the reference, which gave the range and the boxes */
    const ArrayWindow
        *windows; /* for each argument. An array with views must be whole and dense. */
    bool takes_offsets, is_unaligned; /* see Schedule */
} Restriction;

/* Before any primitive. It refuses a variant of the formula whose part is not the reference's. */
bool schedule_restrict(Schedule *schedule, const Restriction *restriction);

#endif
