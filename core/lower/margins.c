#include "core/lower/margins.h"

ExprList margins_of_loop(Unit *unit, const Stmt *loop, ExprList of_body)
{
    ExprList margins = {0};
    for (int i = 0; i < of_body.count; i++) {
        const Expr *best = bound_over(unit, of_body.items[i], (StmtList){&loop, 1, 1}, BOUND_UPPER);
        if (best && !expr_may_fault(best))
            expr_list_add(unit, &margins, best);
    }
    return margins;
}

bool margin_is_linear(Unit *unit, const Stmt *loop, const Expr *margin, LinearMargin *linear)
{
    if (!index_step(unit, margin, loop->symbol, &linear->step) || !linear->step)
        return false;
    linear->rest =
        index_normal(unit, expr_substitute(unit, margin, loop->symbol, expr_index(unit, 0)));
    return true;
}

void margin_narrow(Unit *unit, LinearMargin margin, const Expr **first, const Expr **end)
{
    if (margin.step < 0)
        *end =
            expr_binary(unit, EXPR_MIN, *end,
                        index_ceiling_divide(unit, index_plus(unit, margin.rest, 1), -margin.step));
    else
        *first = expr_binary(
            unit, EXPR_MAX, *first,
            index_ceiling_divide(unit, index_times(unit, margin.rest, -1), margin.step));
}
