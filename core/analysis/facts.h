/* What is known at a place in the IR, from the loops and conditions around it, and what follows. */
#ifndef WHET_CORE_FACTS_H
#define WHET_CORE_FACTS_H

#include "core/analysis/condition.h"

/* INT64_MIN and INT64_MAX stand for no bound. */
typedef struct {
    int64_t low, high;
} Interval;

/* An immutable chain, innermost first. NULL knows only the ranges of sizes. A link holds either a
 * margin or a loop. */
typedef struct Facts {
    const struct Facts *outer;
    const Expr *margin; /* at least zero */
    bool exact;         /* or exactly zero */
    const Stmt *loop;   /* whose bounds are margins in the links after it */
    Interval range;     /* of the loop's counter */
} Facts;

/* What one of the unit's tables remembers for these facts, by expression. Unrolled bodies ask the
 * same again and again. */
Map *facts_answers(Unit *unit, Map *table, const Facts *facts);

/* Keeps the parts of the condition that compare stable indices. Equal calls give one pointer. */
const Facts *facts_assume(Unit *unit, const Facts *facts, const Expr *condition);

/* The facts in the `body` of a statement, and in its `otherwise`. */
const Facts *facts_in_body(Unit *unit, const Facts *facts, const Stmt *stmt);
const Facts *facts_in_otherwise(Unit *unit, const Facts *facts, const Stmt *stmt);

/* The loops around the place, outermost first. */
StmtList facts_loops(Unit *unit, const Facts *facts);

/* False may also mean that no proof was found. */
bool facts_prove(Unit *unit, const Facts *facts, const Expr *condition);

/* Whether the links from `facts` out to `known`, which is taken to be possible, cannot all hold. */
bool facts_contradict(Unit *unit, const Facts *facts, const Facts *known);

/* Quick, and blind to how symbols relate. For any integer type. */
Interval facts_interval(const Facts *facts, const Expr *expr);

/* Like stmt_map_children, giving each child the facts that hold there. */
typedef const Stmt *FactsRewrite(Unit *unit, const Facts *facts, const Stmt *stmt, void *context);
const Stmt *facts_map_children(Unit *unit, const Facts *facts, const Stmt *stmt,
                               FactsRewrite *rewrite, void *context);

#endif
