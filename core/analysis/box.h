/* Boxes of an array's elements, in numbers. */
#ifndef WHET_CORE_BOX_H
#define WHET_CORE_BOX_H

#include "core/ir/stmt.h"

/* From `first` up to but excluding `end`. */
typedef struct {
    int64_t first, end;
} Range;

/* Dimensions are in memory order, outermost first, and count from 0, however the author declared
 * them. An array of rank 0 has a box of rank 1, with one element. */
typedef struct {
    int rank;
    Range ranges[LIMIT_RANK];
} Box;

/* What some iterations of a kernel do to one array. A box with an empty range is empty.
 *
 * Where subscripts wrap around, `read` and `held` may stick out of the array along that dimension,
 * by less than its extent in all: position -1 stands for the last element. */
typedef struct {
    Box read; /* must be valid before. It includes `written`, unless it is empty and that is exact.
               */
    Box written;   /* is valid after, and nothing outside it changes */
    bool is_exact; /* every element of `written` is stored */
    Box held;      /* the memory that must be there, valid or not; it includes the other two */

    /* Other than UPDATE_NONE, for a part of a call: all parts add to these elements. Each must get
     * a buffer of its own, and the result is all of them combined. Only the first part reads. */
    Update reduction;
} Footprint;

#endif
