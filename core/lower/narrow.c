/* Narrow integers compute as i32. Where every step provably fits 16 bits, a vector holds twice as
 * many of them. */
#include "core/lower/vector.h"

typedef struct {
    const Facts *facts;
    Type type;
    bool failed;
    Map done;
} Narrower;

static const Expr *narrow(Unit *unit, const Expr *expr, void *context);

static const Expr *narrow_node(Unit *unit, const Expr *expr, Narrower *narrower)
{
    bool is_shift = expr->kind == EXPR_SHIFT_LEFT || expr->kind == EXPR_SHIFT_RIGHT;
    if (expr->type == TYPE_I32) {
        Interval range = facts_interval(narrower->facts, expr);
        narrower->failed |=
            range.low < type_lowest(narrower->type) || range.high > type_highest(narrower->type) ||
            (is_shift && (!expr_is_constant(expr->operands[1]) || expr->operands[1]->integer > 15));
    }
    if (narrower->failed ||
        (expr->type != TYPE_I32 && (expr->type != TYPE_BOOL || expr->kind < EXPR_NOT)))
        return expr;
    if (expr->kind == EXPR_CAST && type_bytes(expr->operands[0]->type) <= 2)
        return expr_cast(unit, narrower->type, expr->operands[0]);
    if (expr->kind <= EXPR_CAST)
        return expr_cast(unit, narrower->type, expr);
    Expr model = *expr;
    model.type = expr->type == TYPE_BOOL ? TYPE_BOOL : narrower->type;
    const Expr **operands = UNIT_NEW(unit, const Expr *, expr->count);
    for (int i = 0; i < expr->count; i++)
        operands[i] = narrow(unit, expr->operands[i], narrower);
    return narrower->failed ? expr : expr_rebuild(unit, &model, operands);
}

static const Expr *narrow(Unit *unit, const Expr *expr, void *context)
{
    Narrower *narrower = context;
    if (!map_get(&narrower->done, expr))
        map_put(&narrower->done, expr, narrow_node(unit, expr, narrower));
    return map_get(&narrower->done, expr);
}

static const Expr *narrow_under_cast(Unit *unit, const Expr *expr, void *facts)
{
    if (expr->kind != EXPR_CAST || type_bytes(expr->type) > 2 ||
        expr->operands[0]->type != TYPE_I32)
        return expr;
    for (Type type = TYPE_I16; type <= TYPE_U16; type++) {
        Narrower narrower = {facts, type, false, {.arena = &unit->arena}};
        const Expr *narrowed = narrow(unit, expr->operands[0], &narrower);
        if (!narrower.failed)
            return expr_cast(unit, expr->type, narrowed);
    }
    return expr;
}

const Expr *narrow_integers(Unit *unit, const Facts *facts, const Expr *value)
{
    return type_is_real(value->type) ? value
                                     : expr_rewrite(unit, value, narrow_under_cast, (void *)facts);
}
