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
    return false;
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

/* Whether only one and the same lane can make both accesses to an element. */
static bool lanes_stay_apart(Unit *unit, const Stmt *loop, const Access *first,
                             const Access *second)
{
    int64_t extent = constant_extent(unit, loop);
    for (int i = 0; first->array == second->array && i < first->array->rank; i++) {
        int64_t step = 0, distance = 0;
        if (!expr_is_stable(first->subscripts[i]) ||
            !index_step(unit, first->subscripts[i], loop->symbol, &step) ||
            !index_distance(unit, first->subscripts[i], second->subscripts[i], &distance))
            continue;
        if (!step ? distance != 0
                  : !distance || distance % step || distance / step >= extent ||
                        distance / step <= -extent)
            return true;
    }
    return false;
}

static bool spares_stores(Unit *unit, const Stmt *loop, const Stmt *storing, const Stmt *other)
{
    StmtList stores = stmt_collect(unit, storing, STMT_STORE);
    for (int i = 0; i < stores.count; i++) {
        const Stmt *store = stores.items[i];
        Access stored = {.array = store->array, .subscripts = store->subscripts};
        AccessList accesses = accesses_collect(unit, NULL, other, array_storage(store->array));
        for (int k = 0; k < accesses.count; k++)
            if (!lanes_stay_apart(unit, loop, &stored, &accesses.items[k]))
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
    return merge_guards(unit, stmt_rewrite(unit, body, join_neighbours, NULL));
}
