/* Symbolic bounds of an index while some loops run. */
#ifndef WHET_CORE_BOUNDS_H
#define WHET_CORE_BOUNDS_H

#include "core/analysis/facts.h"

typedef enum { BOUND_LOWER, BOUND_UPPER } Side;

SymbolList loop_counters(Unit *unit, StmtList loops);
const Expr *loop_extent(Unit *unit, const Stmt *loop);

/* An inclusive bound that uses none of the loops' counters and loads nothing, or NULL. The loops
 * are nested, outermost first. */
const Expr *bound_over(Unit *unit, const Expr *index, StmtList loops, Side side);

/* An upper bound made of sizes alone, as an array's extent must be, or NULL. */
const Expr *bound_by_sizes(Unit *unit, const Facts *facts, const Expr *index);

#endif
