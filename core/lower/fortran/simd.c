/* Fortran has no vector types, so vector loops stay loops, for `!$omp simd`. Those whose lanes may
 * collide become serial, and neighbours become one loop again. */
#include "core/lower/passes.h"

enum { MOST_JOINED = 64 };

static bool moves_with(Unit *unit, const Stmt *store, const Symbol *lane)
{
    int64_t step = 0;
    for (int i = 0; i < store->rank; i++)
        if (index_step(unit, store->subscripts[i], lane, &step) && step)
            return true;
    return index_step(unit, flat_offset(unit, NULL, store->array, store->subscripts), lane,
                      &step) &&
           step;
}

static const Stmt *serialise_collisions(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    if (stmt->plan.mode != LOOP_VECTOR)
        return stmt;
    StmtList stores = stmt_collect(unit, stmt, STMT_STORE);
    for (int i = 0; i < stores.count; i++)
        if (stores.items[i]->atomic || !moves_with(unit, stores.items[i], stmt->symbol))
            return stmt_with_mode(unit, stmt, LOOP_SERIAL);
    return stmt;
}

/* Whether the two indices can be equal only in one and the same lane. */
static bool differ_across_lanes(Unit *unit, const Stmt *loop, const Expr *first, const Expr *second)
{
    int64_t extent = constant_extent(unit, loop), step = 0, distance = 0;
    if (!expr_is_stable(first) || !index_step(unit, first, loop->symbol, &step) ||
        !index_distance(unit, first, second, &distance))
        return false;
    if (!step)
        return distance;
    return !distance || distance % step || distance / step >= extent || distance / step <= -extent;
}

static bool lanes_stay_apart(Unit *unit, const Stmt *loop, const Stmt *store, const Access *other)
{
    for (int i = 0; store->array == other->array && i < store->rank; i++)
        if (differ_across_lanes(unit, loop, store->subscripts[i], other->subscripts[i]))
            return true;
    return differ_across_lanes(unit, loop, flat_offset(unit, NULL, store->array, store->subscripts),
                               flat_offset(unit, NULL, other->array, other->subscripts));
}

static bool spares_stores(Unit *unit, const Stmt *loop, const Stmt *storing, const Stmt *other)
{
    StmtList stores = stmt_collect(unit, storing, STMT_STORE);
    for (int i = 0; i < stores.count; i++) {
        const Stmt *store = stores.items[i];
        AccessList accesses = accesses_collect(unit, NULL, other, array_storage(store->array));
        for (int k = 0; k < accesses.count; k++)
            if (!lanes_stay_apart(unit, loop, store, &accesses.items[k]))
                return false;
    }
    return true;
}

/* The two loops as one, or NULL. */
static const Stmt *join(Unit *unit, const Stmt *loop, const Stmt *next)
{
    if (loop->plan.mode != LOOP_VECTOR || next->plan.mode != LOOP_VECTOR ||
        loop->first != next->first || loop->end != next->end || !expr_is_stable(loop->first) ||
        constant_extent(unit, loop) < 0 || stmt_length(loop->body) >= MOST_JOINED)
        return NULL;
    const Stmt *body =
        stmt_substitute(unit, next->body, next->symbol, expr_symbol(unit, loop->symbol));
    return spares_stores(unit, loop, body, loop->body) &&
                   spares_stores(unit, loop, loop->body, body)
               ? stmt_with_body(unit, loop, stmt_pair(unit, loop->body, body))
               : NULL;
}

static const Stmt *join_neighbours(Unit *unit, const Stmt *block, void *unused)
{
    (void)unused;
    if (block->count == 0)
        return block;
    StmtList result = {0};
    const Stmt *last = block->children[0];
    for (int i = 1; i < block->count; i++) {
        const Stmt *next = block->children[i], *joined = join(unit, last, next);
        if (joined) {
            last = joined;
        } else if (last->plan.mode == LOOP_VECTOR && next->kind == STMT_DECLARE &&
                   !stmt_touches(last, next->array)) {
            UNIT_PUSH(unit, result, next);
        } else {
            UNIT_PUSH(unit, result, last);
            last = next;
        }
    }
    UNIT_PUSH(unit, result, last);
    return stmt_block(unit, result.items, result.count);
}

static bool is_strided(Unit *unit, const Array *array, const Expr *const *subscripts,
                       const Symbol *lane)
{
    int64_t step = 0;
    return !index_step(unit, flat_offset(unit, NULL, array, subscripts), lane, &step) || step > 1;
}

/* Compilers fill such vectors an element at a time, which is slower than moving the elements. */
static const Stmt *serialise_strided_copy(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    if (stmt->plan.mode != LOOP_VECTOR)
        return stmt;
    StmtList stores = stmt_collect(unit, stmt, STMT_STORE);
    for (int i = 0; i < stores.count; i++) {
        const Stmt *store = stores.items[i];
        const Expr *value = store->value;
        if (value->kind != EXPR_LOAD ||
            !(is_strided(unit, store->array, store->subscripts, stmt->symbol) ||
              is_strided(unit, value->array, value->operands, stmt->symbol)))
            return stmt;
    }
    return stmt_with_mode(unit, stmt, LOOP_SERIAL);
}

/* A tail's loop stops at its last lane. */
static const Stmt *stop_at_guard(Unit *unit, const Stmt *loop, void *unused)
{
    (void)unused;
    if (loop->plan.mode != LOOP_VECTOR || !loop->body->is_guard ||
        !expr_is_stable(loop->body->condition) || expr_may_fault(loop->body->condition))
        return loop;
    ExprList parts = condition_parts(unit, loop->body->condition), others = {0};
    const Expr *end = loop->end;
    for (int i = 0; i < parts.count; i++) {
        const Expr *margin = condition_margin(unit, parts.items[i]);
        int64_t step = 0;
        if (margin && index_step(unit, margin, loop->symbol, &step) && step == -1)
            end = expr_binary(
                unit, EXPR_MIN, end,
                index_plus(unit, expr_substitute(unit, margin, loop->symbol, expr_index(unit, 0)),
                           1));
        else
            UNIT_PUSH(unit, others, parts.items[i]);
    }
    return stmt_with_range(unit, loop, loop->first, end,
                           stmt_guard(unit, condition_join(unit, others), loop->body->body));
}

static const Stmt *drop_prefetch(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_PREFETCH ? stmt_empty(unit) : stmt;
}

const Stmt *form_simd_loops(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    body = drop_unread(unit, stmt_rewrite(unit, body, drop_prefetch, NULL));
    body = merge_guards(unit, stmt_rewrite(unit, body, serialise_collisions, NULL));
    body = merge_guards(unit, stmt_rewrite(unit, body, join_neighbours, NULL));
    return stmt_rewrite(unit, stmt_rewrite(unit, body, stop_at_guard, NULL), serialise_strided_copy,
                        NULL);
}
