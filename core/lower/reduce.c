#include "core/lower/reduce.h"

#include "core/schedule/concurrency.h"
#include "core/schedule/nest.h"

Array *reduce_temporary(Unit *unit, const Array *model, const char *role, Type type, int rank,
                        const Expr *const *shape)
{
    Array *array = array_new(unit, ARRAY_TEMPORARY, type,
                             arena_format(&unit->arena, "%s_%s", model->name, role), rank, shape);
    array->position = model->position;
    return array;
}

typedef struct {
    const Array *array;
    StmtRewrite *change;
    void *context;
} UpdateMap;

static const Stmt *map_update(Unit *unit, const Stmt *stmt, void *context)
{
    const UpdateMap *map = context;
    return stmt->kind == STMT_STORE && array_storage(stmt->array) == map->array
               ? map->change(unit, stmt, map->context)
               : stmt;
}

const Stmt *reduce_map_updates(Unit *unit, const Stmt *stmt, const Array *array,
                               StmtRewrite *change, void *context)
{
    return stmt_rewrite(unit, stmt, map_update, &(UpdateMap){array, change, context});
}

const Stmt *reduce_merge(Unit *unit, const Stmt *model, const Expr *total)
{
    Stmt update = *model;
    update.value = total;
    const Expr *changed =
        expr_binary(unit, EXPR_NOT_EQUAL, total, update_identity(unit, model->update, total->type));
    return stmt_if(unit, model->position, changed, stmt_new(unit, &update), NULL);
}

Division reduce_divide(Lowering *lowering, const Facts *facts, const Stmt *loop)
{
    Unit *unit = lowering->unit;
    if (loop->plan.mode == LOOP_BOUND)
        return (Division){loop, loop->body,
                          index_subtract(unit, expr_symbol(unit, loop->symbol), loop->first),
                          bound_by_sizes(unit, facts, loop_extent(unit, loop))};
    int threads = lowering->target->threads > 1 ? lowering->target->threads : 1;
    const Symbol *counter = nest_counter(unit, "part");
    const Expr *part = expr_symbol(unit, counter), *parts = expr_index(unit, threads);
    const Expr *share = index_ceiling_divide(unit, loop_extent(unit, loop), threads);
    const Expr *first = index_add(unit, loop->first, index_multiply(unit, part, share));
    const Expr *end = expr_binary(unit, EXPR_MIN, index_add(unit, first, share), loop->end);
    LoopPlan plan = {.mode = LOOP_PARALLEL, .request = loop->plan.request};
    return (Division){nest_loops(unit, 1, &counter, &parts, plan, loop->body),
                      stmt_loop(unit, loop->position, loop->symbol, first, end, loop->body), part,
                      parts};
}

Rows rows_of(Unit *unit, AccessList updates)
{
    const Array *array = array_storage(updates.items[0].array);
    const Expr *elements = index_normal(unit, array_elements(unit, array));
    for (int dimension = 0; dimension < array->rank; dimension++) {
        const Expr *count = array->shape[dimension], *length = array->strides[dimension];
        bool loaded = index_multiply(unit, count, length) == elements;
        for (int i = 0; loaded && i < updates.count; i++)
            loaded =
                updates.items[i].array == array && updates.items[i].subscripts[dimension]->has_load;
        if (loaded)
            return (Rows){dimension, count, length};
    }
    return (Rows){-1, elements, expr_index(unit, 1)};
}

const Expr *rows_locate(Unit *unit, Rows rows, const Stmt *update)
{
    return rows.dimension >= 0
               ? update->subscripts[rows.dimension]
               : index_normal(unit, array_offset(unit, update->array, update->subscripts));
}

static const Stmt *make_atomic(Unit *unit, const Stmt *store, void *unused)
{
    (void)unused;
    Stmt atomic = *store;
    atomic.atomic = true;
    return stmt_new(unit, &atomic);
}

static const Stmt *reduce_threads(Lowering *lowering, const Facts *facts, const Stmt *loop)
{
    Unit *unit = lowering->unit;
    ArrayList arrays = concurrency_reductions(lowering->schedule, facts, loop), private = {0},
              coloured = {0}, owned = {0};
    const Stmt *before = stmt_empty(unit), *after = before;
    for (int i = 0; i < arrays.count && !unit->diagnostic.failed; i++) {
        const Array *array = arrays.items[i];
        ReduceMethod method = concurrency_method(loop, array);
        /* A copy of the whole array for each group would not fit, and items that could have
         * partial results have them by now. */
        if (method == REDUCE_PRIVATE && loop->plan.mode == LOOP_BOUND &&
            (stmt_is_item_loop(loop) || !reduce_has_fixed_targets(unit, loop, array)))
            method = REDUCE_ATOMIC;
        if (method == REDUCE_ATOMIC)
            loop = reduce_map_updates(unit, loop, array, make_atomic, NULL);
        if (method == REDUCE_PRIVATE)
            UNIT_PUSH(unit, private, array);
        if (method == REDUCE_COLOUR)
            UNIT_PUSH(unit, coloured, array);
        if (method == REDUCE_OWNER)
            UNIT_PUSH(unit, owned, array);
        if (method == REDUCE_SERIAL) {
            Surrounded replayed = reduce_by_replay(lowering, facts, loop, array);
            before = stmt_pair(unit, before, replayed.before);
            loop = replayed.loop;
            after = stmt_pair(unit, replayed.after, after);
        }
    }
    const Symbol *colour = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "colour");
    const Expr *colours = NULL;
    if (coloured.count) {
        Surrounded painted = reduce_by_colour(lowering, facts, loop, coloured, colour, &colours);
        before = stmt_pair(unit, before, painted.before);
        loop = painted.loop;
        after = stmt_pair(unit, painted.after, after);
    }
    const Stmt *copies = stmt_empty(unit), *merges = copies;
    for (int i = 0; i < owned.count && !unit->diagnostic.failed; i++) {
        Surrounded shared = reduce_by_owner(lowering, facts, loop, owned.items[i]);
        copies = stmt_pair(unit, copies, shared.before);
        loop = shared.loop;
        merges = stmt_pair(unit, merges, shared.after);
    }
    if (private.count)
        loop = reduce_by_parts(lowering, facts, loop, private);
    loop = stmt_block(unit, (const Stmt *[]){copies, loop, merges}, 3);
    if (colours)
        loop = nest_loops(unit, 1, &colour, &colours, (LoopPlan){0}, loop);
    return stmt_block(unit, (const Stmt *[]){before, loop, after}, 3);
}

static bool is_reducing(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->plan.reduce.count > 0;
}

/* Lanes need no method for the collisions themselves: a vector updates lane by lane. */
static const Stmt *reduce_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    if (!stmt_find(stmt, is_reducing, NULL))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, reduce_within, lowering);
    return stmt->plan.mode >= LOOP_PARALLEL && stmt->plan.reduce.count
               ? reduce_threads(lowering, facts, stmt)
               : stmt;
}

const Stmt *lower_reductions(Lowering *lowering, const Stmt *body)
{
    if (!stmt_find(body, is_reducing, NULL))
        return body;
    body = reduce_by_lanes(lowering, tile_long_vectors(lowering, body));
    return reduce_within(lowering->unit, lowering->facts, body, lowering);
}
