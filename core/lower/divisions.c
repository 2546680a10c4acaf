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

/* Whole periods keep a wrapped index from being negative. That spares a GPU the branch before each
 * load, which would keep the loads from being under way together. */
static const Expr *lift_dividend(Unit *unit, const Facts *facts, const Expr *expr)
{
    enum { FARTHEST = 1 << 28 }; /* so that 32-bit indices still fit */
    if (expr->kind != EXPR_MODULO || expr->type != TYPE_INDEX || expr->lanes > 1 ||
        expr->operands[1]->kind != EXPR_INTEGER)
        return expr;
    Interval range = facts_interval(facts, expr->operands[0]);
    int64_t period = expr->operands[1]->integer;
    if (period < 1 || period > FARTHEST || range.low >= 0 || range.low < -FARTHEST ||
        range.high > FARTHEST)
        return expr;
    const Expr *operands[] = {
        index_plus(unit, expr->operands[0], (period - 1 - range.low) / period * period),
        expr->operands[1]};
    Expr lifted = *expr;
    lifted.kind = EXPR_REMAINDER;
    lifted.operands = operands;
    return expr_intern(unit, &lifted);
}

typedef struct {
    const Facts *facts;
    bool on_gpu;
    Map done;
} Cheapener;

/* From the top down, as a proof cannot see through the operators that this makes. */
static const Expr *cheapen_expr(Unit *unit, const Expr *expr, void *context)
{
    Cheapener *cheapener = context;
    if (expr->count && !map_get(&cheapener->done, expr)) {
        const Expr *cheap = cheapen_division(unit, expr, (void *)cheapener->facts);
        cheap = cheapener->on_gpu ? lift_dividend(unit, cheapener->facts, cheap) : cheap;
        map_put(&cheapener->done, expr, expr_map_operands(unit, cheap, cheapen_expr, context));
    }
    return expr->count ? map_get(&cheapener->done, expr) : expr;
}

static bool is_division(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_FLOOR_DIVIDE || expr->kind == EXPR_MODULO;
}

static const Stmt *cheapen_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    if (!stmt_find_expr(stmt, is_division, NULL))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, cheapen_within, lowering);
    bool on_gpu = !((const Lowering *)lowering)->target->is_cpu;
    return stmt_map_exprs(unit, stmt, cheapen_expr,
                          &(Cheapener){facts, on_gpu, {.arena = &unit->arena}});
}

const Stmt *cheapen_divisions(Lowering *lowering, const Stmt *body)
{
    return cheapen_within(lowering->unit, lowering->facts, body, lowering);
}
