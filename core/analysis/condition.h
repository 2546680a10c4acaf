/* Conditions as conjunctions, and comparisons of indices as margins: `i < n` holds where its
 * margin, `n - i - 1`, is at least zero. */
#ifndef WHET_CORE_CONDITION_H
#define WHET_CORE_CONDITION_H

#include "core/analysis/polynomial.h"

/* The operands of nested `and`s, in order. True has none. */
ExprList condition_parts(Unit *unit, const Expr *condition);
const Expr *condition_join(Unit *unit, ExprList parts);
const Expr *condition_and(Unit *unit, const Expr *left, const Expr *right);
const Expr *condition_not(Unit *unit, const Expr *condition);

/* NULL unless the condition is `<` or `<=` between indices. */
const Expr *condition_margin(Unit *unit, const Expr *condition);

/* These give comparisons in normal form. */
const Expr *condition_from_margin(Unit *unit, const Expr *margin);
const Expr *condition_less(Unit *unit, const Expr *left, const Expr *right);
const Expr *condition_at_most(Unit *unit, const Expr *left, const Expr *right);
const Expr *condition_within(Unit *unit, const Expr *index, const Expr *first, const Expr *end);
const Expr *condition_in_bounds(Unit *unit, const Array *array, const Expr *const *subscripts);

bool expr_list_has(ExprList list, const Expr *expr);
void expr_list_add(Unit *unit, ExprList *list, const Expr *expr); /* unless it is there */
ExprList expr_list_common(Unit *unit, ExprList first, ExprList second);

/* Whether it is made of sizes and constants alone. */
bool expr_is_of_sizes(const Expr *expr);

/* Whether it has one value wherever its symbols do: it loads nothing that a kernel can write. */
bool expr_is_stable(const Expr *expr);

/* Whether evaluating it where the author did not could fault: by a load, or an integer division. */
bool expr_may_fault(const Expr *expr);
bool expr_may_divide_by_zero(const Expr *expr);

#endif
