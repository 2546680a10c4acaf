/* Rounding down costs more than rounding to zero. */
#include "core/lower/passes.h"

/* C's own operators will do where nothing is negative. */
static const Expr *cheapen_division(Unit *unit, const Expr *expr, void *facts)
{
    if (expr->kind != EXPR_FLOOR_DIVIDE && expr->kind != EXPR_MODULO)
        return expr;
    const Expr *dividend = expr->operands[0], *divisor = expr->operands[1];
    bool is_plain =
        type_is_unsigned(expr->type) ||
        (facts_interval(facts, divisor).low > 0 &&
         (expr->type == TYPE_INDEX
              ? facts_prove(unit, facts, condition_at_most(unit, expr_index(unit, 0), dividend))
              : facts_interval(facts, dividend).low >= 0));
    Expr plain = *expr;
    plain.kind = expr->kind == EXPR_MODULO ? EXPR_REMAINDER : EXPR_DIVIDE;
    return is_plain ? expr_intern(unit, &plain) : expr;
}

typedef struct {
    const Facts *facts;
    Map done;
} Cheapener;

/* From the top down, as a proof cannot see through the operators that this makes. */
static const Expr *cheapen_expr(Unit *unit, const Expr *expr, void *context)
{
    Cheapener *cheapener = context;
    if (expr->count && !map_get(&cheapener->done, expr))
        map_put(&cheapener->done, expr,
                expr_map_operands(unit, cheapen_division(unit, expr, (void *)cheapener->facts),
                                  cheapen_expr, context));
    return expr->count ? map_get(&cheapener->done, expr) : expr;
}

static bool is_division(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_FLOOR_DIVIDE || expr->kind == EXPR_MODULO;
}

static const Stmt *cheapen_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *unused)
{
    if (!stmt_find_expr(stmt, is_division, NULL))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, cheapen_within, unused);
    return stmt_map_exprs(unit, stmt, cheapen_expr, &(Cheapener){facts, {.arena = &unit->arena}});
}

const Stmt *cheapen_divisions(Lowering *lowering, const Stmt *body)
{
    return cheapen_within(lowering->unit, lowering->facts, body, NULL);
}
