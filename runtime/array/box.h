/* The algebra of boxes, and their places in memory. */
#ifndef WHET_RUNTIME_BOX_H
#define WHET_RUNTIME_BOX_H

#include "core/analysis/box.h"

/* Rank 0 gives a box of rank 1, with one element. */
Box box_of_shape(int rank, const int64_t *shape);
int64_t box_volume(const Box *box);
bool box_is_empty(const Box *box);
bool box_equal(const Box *a, const Box *b);
bool box_contains(const Box *outer, const Box *inner);

/* False if they share nothing. `common` may be NULL, or one of the two. */
bool box_intersect(const Box *a, const Box *b, Box *common);

/* The smallest box that holds both. */
Box box_hull(const Box *a, const Box *b);

/* For memory that holds just `frame`, with its last dimension contiguous: the distance in elements
 * to the first of `box`, which may lie outside; and whether `box` has no gaps there. */
int64_t box_offset(const Box *box, const Box *frame);
bool box_is_contiguous(const Box *box, const Box *frame);
void box_strides(const Box *frame, int64_t strides[LIMIT_RANK]);

/* The slices of a box across the first dimension in which it has several elements. */
Box box_first_slice(const Box *box);
bool box_next_slice(const Box *box, Box *slice);

/* Copies the elements of `box` between memories that hold these frames. To pack or unpack, give the
 * box itself as a frame. */
void box_copy(void *to, const Box *to_frame, const void *from, const Box *from_frame,
              const Box *box, size_t element_bytes);

/* "[0:4, 2:3]" */
typedef struct {
    char text[LIMIT_RANK * 44];
} BoxText;

BoxText box_text(const Box *box);

#endif
