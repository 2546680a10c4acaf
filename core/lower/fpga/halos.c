/* A copy whose rows wrap round or are clamped would go element by element. Cut where they leave the
 * array, it becomes copies of consecutive elements, which can move whole words. */
#include "core/analysis/region.h"
#include "core/lower/fpga/words.h"

static const Stmt *with_innermost_range(Unit *unit, const Stmt *nest, int64_t first, int64_t end)
{
    return nest->body->kind == STMT_LOOP
               ? stmt_with_body(unit, nest, with_innermost_range(unit, nest->body, first, end))
               : stmt_with_range(unit, nest, expr_index(unit, first), expr_index(unit, end),
                                 nest->body);
}

static int64_t clamp(int64_t value, const Stmt *loop)
{
    int64_t first = loop->first->integer, end = loop->end->integer;
    return value < first ? first : value > end ? end : value;
}

static const Stmt *cut_nest(Unit *unit, const Facts *facts, const Stmt *nest, const Array *storage)
{
    const Stmt *loop = nest;
    while (loop->body->kind == STMT_LOOP && loop->body->plan.is_copy)
        loop = loop->body;
    const Stmt *store = loop->body->is_guard ? loop->body->body : loop->body;
    if (!store_is_transfer(store, storage) || store->value->kind != EXPR_LOAD ||
        array_storage(store->value->array) != storage || !store->value->count)
        return NULL;
    int last = store->value->count - 1;
    const Expr *subscript = store->value->operands[last],
               *position = unbounded_subscript(subscript);
    const Expr *length = store->value->array->shape[last];
    int64_t start = 0;
    if (position == subscript || !expr_is_constant(length) || !expr_is_constant(loop->first) ||
        !expr_is_constant(loop->end) ||
        !index_distance(unit, position, expr_symbol(unit, loop->symbol), &start))
        return NULL;
    const int64_t cuts[] = {loop->first->integer, clamp(-start, loop),
                            clamp(length->integer - start, loop), loop->end->integer};
    const Stmt *pieces = stmt_empty(unit);
    for (int i = 1; i < COUNT_OF(cuts); i++)
        pieces = stmt_pair(unit, pieces, with_innermost_range(unit, nest, cuts[i - 1], cuts[i]));
    return simplify_stmt(unit, facts, pieces);
}

static const Stmt *cut_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *storage)
{
    if (stmt->plan.pipeline > 0 || !stmt_touches(stmt, storage))
        return stmt;
    const Stmt *pieces =
        stmt->kind == STMT_LOOP && stmt->plan.is_copy ? cut_nest(unit, facts, stmt, storage) : NULL;
    return pieces ? pieces : facts_map_children(unit, facts, stmt, cut_within, storage);
}

const Stmt *halos_cut_off(const Lowering *lowering, const Stmt *body, const Array *storage)
{
    return cut_within(lowering->unit, lowering->facts, body, (void *)storage);
}
