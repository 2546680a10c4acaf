/* The box of an array that a statement touches. */
#ifndef WHET_CORE_REGION_H
#define WHET_CORE_REGION_H

#include "core/analysis/access.h"

/* One dimension. Where subscripts wrap or clamp, it is measured before they do, so that it has a
 * halo and its positions may lie outside the array. */
typedef struct {
    const Expr *first, *last; /* use no loop of the statement */
    const Expr *extent;       /* of sizes alone; at least last - first + 1 */
    const Expr *boundary;     /* the subscript, in terms of the region's `position`; or NULL */
    bool whole;               /* nothing better is known than the array's own extent */
} Span;

typedef struct {
    Span *spans;
    const Symbol *position;
} Region;

/* What lies inside the `%`, `min` and `max` that hold a subscript to the array's bounds. */
const Expr *unbounded_subscript(const Expr *subscript);

/* The accesses are to one array, in a statement that stands where `facts` hold. */
Region region_of(Unit *unit, const Facts *facts, AccessList accesses, bool with_halos);
Span region_whole_span(Unit *unit, const Array *array, int dimension);

/* The subscript that lies so far from the span's first position. */
const Expr *region_subscript(Unit *unit, const Region *region, int dimension, const Expr *offset);

/* A `move` for accesses_redirect, into a buffer that holds the Region given as its context. */
void region_move(Unit *unit, const Array *accessed, const Expr **subscripts, void *region);

/* Whether the store's loops, guards aside, reach each element of the region exactly. */
bool region_is_covered(Unit *unit, const Region *region, const Access *store);

#endif
