/* Code for any size divides by sizes. A compiler leaves such a division in its loop, as it could
 * fault, and there it takes as long as fifty vector products. */
#include "core/lower/passes.h"

enum { FRACTION_BITS = 32 };

static bool divides_by_sizes(const Expr *expr, void *unused)
{
    (void)unused;
    return (expr->kind == EXPR_DIVIDE || expr->kind == EXPR_REMAINDER) &&
           expr->type == TYPE_INDEX && expr->lanes == 1 && !expr_is_constant(expr->operands[1]) &&
           expr_is_of_sizes(expr->operands[1]);
}

static const Expr *divide(Unit *unit, ExprKind kind, const Expr *dividend, const Expr *divisor)
{
    return expr_intern(unit, &(Expr){.kind = kind,
                                     .type = TYPE_INDEX,
                                     .lanes = 1,
                                     .count = 2,
                                     .operands = (const Expr *[]){dividend, divisor}});
}

/* Exact while the product of dividend and divisor has 32 bits. Past that a hint is a little off. */
static const Expr *multiply_instead(Unit *unit, const Expr *expr, void *unused)
{
    if (!divides_by_sizes(expr, unused) || expr_is_of_sizes(expr))
        return expr;
    const Expr *dividend = expr->operands[0], *divisor = expr->operands[1];
    const Expr *reciprocal = expr_binary(
        unit, EXPR_ADD,
        divide(unit, EXPR_DIVIDE, expr_index(unit, (int64_t)1 << FRACTION_BITS), divisor),
        expr_index(unit, 1));
    const Expr *quotient =
        expr_binary(unit, EXPR_SHIFT_RIGHT, expr_binary(unit, EXPR_MULTIPLY, dividend, reciprocal),
                    expr_index(unit, FRACTION_BITS));
    return expr->kind == EXPR_DIVIDE
               ? quotient
               : expr_binary(unit, EXPR_SUBTRACT, dividend,
                             expr_binary(unit, EXPR_MULTIPLY, quotient, divisor));
}

static const Stmt *cheapen_hint(Unit *unit, const Stmt *stmt, void *unused)
{
    return stmt->kind == STMT_PREFETCH && !stmt->subscripts[0]->has_load
               ? stmt_rewrite_exprs(unit, stmt, multiply_instead, unused)
               : stmt;
}

typedef struct {
    Map names;
    StmtList definitions;
} Hoister;

/* Such a divisor is positive wherever the division stood, but need not be where it goes. */
static const Expr *keep_positive(Unit *unit, const Expr *expr, void *unused)
{
    return divides_by_sizes(expr, unused)
               ? divide(unit, expr->kind, expr->operands[0],
                        expr_binary(unit, EXPR_MAX, expr->operands[1], expr_index(unit, 1)))
               : expr;
}

static bool may_divide_by_zero(const Expr *expr, void *unused)
{
    (void)unused;
    return (expr->kind == EXPR_FLOOR_DIVIDE || expr->kind == EXPR_MODULO) &&
           !expr_is_constant(expr->operands[1]);
}

static bool is_not_an_index(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->type != TYPE_INDEX && expr->type != TYPE_BOOL;
}

static const Expr *hoist_expr(Unit *unit, const Expr *expr, void *context)
{
    Hoister *hoister = context;
    if (!expr->count || map_get(&hoister->names, expr))
        return expr->count ? map_get(&hoister->names, expr) : expr;
    const Expr *result = NULL;
    if (divides_by_sizes(expr, NULL) && expr_is_of_sizes(expr) &&
        !expr_find(expr, may_divide_by_zero, NULL) && !expr_find(expr, is_not_an_index, NULL)) {
        Symbol *symbol = symbol_new(unit, SYMBOL_VALUE, TYPE_INDEX, "quotient");
        UNIT_PUSH(unit, hoister->definitions,
                  stmt_new(unit, &(Stmt){.kind = STMT_LET,
                                         .symbol = symbol,
                                         .value = expr_rewrite(unit, expr, keep_positive, NULL)}));
        result = expr_symbol(unit, symbol);
    } else {
        result = expr_map_operands(unit, expr, hoist_expr, context);
    }
    map_put(&hoister->names, expr, result);
    return result;
}

static const Stmt *hoist_to_start(Unit *unit, const Stmt *body);

/* Each thread has values of its own, which it can keep in registers. */
static const Stmt *hoist_within(Unit *unit, const Stmt *stmt, void *hoister)
{
    if (stmt->plan.mode == LOOP_PARALLEL)
        return stmt_with_body(unit, stmt, hoist_to_start(unit, stmt->body));
    return stmt_map_exprs(unit, stmt_map_children(unit, stmt, hoist_within, hoister), hoist_expr,
                          hoister);
}

static const Stmt *hoist_to_start(Unit *unit, const Stmt *body)
{
    Hoister hoister = {.names = {.arena = &unit->arena}};
    body = hoist_within(unit, body, &hoister);
    return stmt_pair(unit, stmt_block(unit, hoister.definitions.items, hoister.definitions.count),
                     body);
}

const Stmt *hoist_divisions(Lowering *lowering, const Stmt *body)
{
    if (lowering->options->sizes)
        return body;
    return hoist_to_start(lowering->unit, stmt_rewrite(lowering->unit, body, cheapen_hint, NULL));
}
