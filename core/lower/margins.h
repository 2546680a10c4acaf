/* What a loop makes of a margin without which its body does nothing. */
#ifndef WHET_CORE_MARGINS_H
#define WHET_CORE_MARGINS_H

#include "core/analysis/bounds.h"

/* The margins without which the whole loop does nothing. */
ExprList margins_of_loop(Unit *unit, const Stmt *loop, ExprList of_body);

/* A margin of `step` times the loop's counter, plus `rest`. */
typedef struct {
    int64_t step;
    const Expr *rest;
} LinearMargin;

/* False unless it moves with the counter, by a constant step. */
bool margin_is_linear(Unit *unit, const Stmt *loop, const Expr *margin, LinearMargin *linear);

/* Cuts the iterations in which the margin is negative from a range. */
void margin_narrow(Unit *unit, LinearMargin margin, const Expr **first, const Expr **end);

#endif
