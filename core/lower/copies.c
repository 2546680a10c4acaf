/* Schedules the copy loops that the author left alone: as vectors along the buffer's rows, as
 * square tiles where the array runs the other way, and unrolled where the buffer fits registers. */
#include "core/lower/passes.h"
#include "core/schedule/nest.h"

static bool is_free_copy_loop(const Stmt *stmt)
{
    return stmt->kind == STMT_LOOP && stmt->plan.is_copy && stmt->plan.mode == LOOP_SERIAL;
}

static bool runs_along(const Access *access, const Symbol *counter)
{
    const Expr *last = NULL;
    for (int i = 0; i < access->array->rank; i++) {
        if (expr_is_integer(access->array->shape[i], 1))
            continue;
        if (last && expr_uses(last, counter))
            return false;
        last = access->subscripts[i];
    }
    return last && !last->has_load && expr_uses(last, counter);
}

/* The loop, other than the innermost, along which the copy's other side is contiguous; or -1. */
static int crossing_loop(Unit *unit, StmtList loops)
{
    const Stmt *inner = loops.items[loops.count - 1];
    AccessList accesses = accesses_collect(unit, NULL, inner->body, NULL);
    for (int i = 0; accesses.count == 2 && i < 2; i++)
        for (int j = 0; runs_along(&accesses.items[i], inner->symbol) && j < loops.count - 1; j++)
            if (runs_along(&accesses.items[!i], loops.items[j]->symbol) &&
                expr_is_constant(loops.items[j]->first))
                return j;
    return -1;
}

static const Stmt *plain_loop(Unit *unit, const Stmt *loop, LoopMode mode, const Stmt *body)
{
    Stmt changed = *loop;
    changed.plan = (LoopPlan){.mode = mode, .request = loop->plan.request};
    changed.body = body;
    return stmt_new(unit, &changed);
}

/* The tiles follow the array's rows, which come from further away than the buffer's. */
static const Stmt *tile_for_transposing(Unit *unit, const Facts *facts, const Stmt *rows,
                                        const Stmt *lanes, int width, LoopMode mode)
{
    int64_t extent = constant_extent(unit, lanes);
    lanes = plain_loop(unit, lanes, LOOP_VECTOR, lanes->body);
    const Stmt *lane_tiles =
        extent < 0 || extent >= 2 * (int64_t)width ? nest_tile(unit, facts, lanes, width) : NULL;
    rows = plain_loop(unit, rows, LOOP_UNROLLED, lane_tiles ? lane_tiles->body : lanes);
    if (mode == LOOP_SERIAL)
        rows = nest_tile(unit, facts, rows, width);
    return lane_tiles ? plain_loop(unit, lane_tiles, mode, rows) : rows;
}

static bool fits_registers(const Lowering *lowering, StmtList loops, const Stmt *store)
{
    double bytes = type_bytes(store->array->type);
    for (int i = 0; i < loops.count; i++) {
        int64_t extent = constant_extent(lowering->unit, loops.items[i]);
        if (extent < 0)
            return false;
        bytes *= (double)extent;
    }
    const Target *target = lowering->target;
    return bytes <= 2.0 * target->registers * (target->is_cpu ? target->vector_bytes : 4);
}

static const Stmt *schedule_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    const Lowering *lowering = context;
    StmtList loops = {0};
    const Stmt *body = stmt;
    for (; is_free_copy_loop(body); body = body->body)
        UNIT_PUSH(unit, loops, body);
    if (!loops.count || stmt_find_kind(body, STMT_LOOP))
        return facts_map_children(unit, facts, stmt, schedule_within, context);

    const Stmt *store = stmt_find_kind(body, STMT_STORE), *inner = loops.items[loops.count - 1];
    LoopMode mode = fits_registers(lowering, loops, store) ? LOOP_UNROLLED : LOOP_SERIAL;
    bool in_vector = false;
    for (const Facts *link = facts; link; link = link->outer)
        in_vector |= link->loop && link->loop->plan.mode == LOOP_VECTOR;
    bool vectors = lowering->target->is_cpu && !in_vector;
    int crossing = vectors && expr_is_constant(inner->first) ? crossing_loop(unit, loops) : -1;
    int width = lowering->target->vector_bytes / type_bytes(store->array->type);
    if (crossing >= 0)
        body = tile_for_transposing(unit, facts, loops.items[crossing], inner,
                                    width > 16 ? 16 : width, mode);
    else
        body = plain_loop(unit, inner, vectors ? LOOP_VECTOR : mode, body);
    for (int i = loops.count - 2; i >= 0; i--)
        body = i == crossing ? body : plain_loop(unit, loops.items[i], mode, body);
    return body;
}

const Stmt *schedule_copies(Lowering *lowering, const Stmt *body)
{
    return schedule_within(lowering->unit, lowering->facts, body, lowering);
}
