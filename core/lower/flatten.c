/* Turns subscripts into offsets, and updates into plain stores. */
#include "core/lower/vector.h"

const Expr *flat_offset(Unit *unit, const Facts *facts, const Array *array,
                        const Expr *const *subscripts)
{
    return simplify_expr(unit, facts, array_offset(unit, array, subscripts));
}

/* One subscript into storage is an offset already, whoever made it. */
static bool is_flat(const Array *array, int subscripts)
{
    return subscripts == 1 && !array->base;
}

static const Expr *flatten_load(Unit *unit, const Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_LOAD || is_flat(expr->array, expr->count))
        return expr;
    return vector_load(unit, expr->array, array_offset(unit, expr->array, expr->operands), 1, NULL);
}

/* (element + a * b) + c * d is two fused multiply-adds, and element + (a * b + c * d) is not. */
static const Expr *add_in_front(Unit *unit, const Expr *element, const Expr *sum)
{
    if (sum->kind == EXPR_NEGATE)
        return expr_binary(unit, EXPR_SUBTRACT, element, sum->operands[0]);
    if (!type_is_real(sum->type) || (sum->kind != EXPR_ADD && sum->kind != EXPR_SUBTRACT) ||
        sum->operands[1]->kind != EXPR_MULTIPLY)
        return expr_binary(unit, EXPR_ADD, element, sum);
    return expr_binary(unit, sum->kind, add_in_front(unit, element, sum->operands[0]),
                       sum->operands[1]);
}

const Expr *updated_value(Unit *unit, const Stmt *update, const Expr *element)
{
    return update->update == UPDATE_ADD
               ? add_in_front(unit, element, update->value)
               : expr_binary(unit, update_operator(update->update), element, update->value);
}

static const Stmt *flatten_store(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    if (stmt->kind != STMT_STORE && stmt->kind != STMT_PREFETCH)
        return stmt;
    const Expr *offset = is_flat(stmt->array, stmt->rank)
                             ? stmt->subscripts[0]
                             : array_offset(unit, stmt->array, stmt->subscripts);
    Stmt flat = *vector_store(unit, stmt, offset, stmt->value, stmt->active_lanes);
    if (stmt->update != UPDATE_NONE && !stmt->atomic) {
        const Expr *element =
            vector_load(unit, stmt->array, offset, stmt->value->lanes, stmt->active_lanes);
        flat.value = updated_value(unit, stmt, element);
        flat.update = UPDATE_NONE;
    }
    return stmt_new(unit, &flat);
}

const Stmt *flatten_arrays(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    body =
        stmt_rewrite(unit, stmt_rewrite_exprs(unit, body, flatten_load, NULL), flatten_store, NULL);
    return merge_guards(unit, simplify_stmt(unit, lowering->facts, body));
}
