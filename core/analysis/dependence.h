/* Whether two runs of statements can touch one element. Where it cannot tell, it says they can. */
#ifndef WHET_CORE_DEPENDENCE_H
#define WHET_CORE_DEPENDENCE_H

#include "core/analysis/access.h"

/* Two runs of the code in some loops. The second run has counters of its own for those loops, and
 * shares the counters of the loops outside. */
typedef struct {
    Unit *unit;
    const Facts *outside;
    Map second;
} Pairing;

/* Pairs all the loops in `stmt`, which stands where `outside` holds. */
Pairing pairing_new(Unit *unit, const Facts *outside, const Stmt *stmt);

/* The expression as the second run sees it. */
const Expr *pairing_second(Pairing *pairing, const Expr *expr);

/* That a counter is greater in the second run. */
const Expr *pairing_later(Pairing *pairing, const Symbol *counter);

typedef struct {
    const Access *first, *second; /* NULL when there is none */
} Conflict;

/* Two accesses to one element, at least one a store, of the first and the second run, where `order`
 * holds. Their facts must extend the pairing's. */
Conflict pairing_conflict(Pairing *pairing, AccessList first, AccessList second, const Expr *order,
                          bool updates_commute);

/* Whether different iterations of `loop` can conflict on `array`. */
Conflict loop_carries(Unit *unit, const Facts *facts, const Stmt *loop, const Array *array,
                      bool updates_commute);

#endif
