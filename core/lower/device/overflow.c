/* Signed integers wrap, as they do in the reference. C is built with -fwrapv; device compilers have
 * no such option, so there the arithmetic that may overflow is done unsigned. */
#include "core/lower/passes.h"

static const Expr *as_unsigned(Unit *unit, const Expr *expr, void *unused)
{
    (void)unused;
    Type type = expr->type == TYPE_I32 ? TYPE_U32 : TYPE_U64;
    return expr->kind == EXPR_CAST && expr->operands[0]->type == type ? expr->operands[0]
                                                                      : expr_cast(unit, type, expr);
}

static const Expr *wrap_overflow(Unit *unit, const Expr *expr, void *unused)
{
    bool grows = expr->kind == EXPR_NEGATE || expr->kind == EXPR_SHIFT_LEFT ||
                 (expr->kind >= EXPR_ADD && expr->kind <= EXPR_MULTIPLY);
    if (!grows || (expr->type != TYPE_I32 && expr->type != TYPE_I64))
        return expr;
    Interval range = facts_interval(NULL, expr);
    if (range.low > type_lowest(expr->type) || range.high < type_highest(expr->type))
        return expr;
    const Expr *left = as_unsigned(unit, expr->operands[0], unused);
    const Expr *wrapped =
        expr->count == 1
            ? expr_unary(unit, expr->kind, left)
            : expr_binary(unit, expr->kind, left, as_unsigned(unit, expr->operands[1], unused));
    return expr_cast(unit, expr->type, wrapped);
}

const Stmt *wrap_overflows(Lowering *lowering, const Stmt *body)
{
    return stmt_rewrite_exprs(lowering->unit, body, wrap_overflow, NULL);
}
