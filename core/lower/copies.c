/* Schedules the copy loops that the author left alone: as vectors along the buffer's rows, as
 * square tiles where the array runs the other way, and unrolled where the buffer fits registers. */
#include "core/lower/copies.h"
#include "core/analysis/region.h"
#include "core/schedule/nest.h"

bool copy_loop_is_free(const Stmt *stmt)
{
    return stmt->kind == STMT_LOOP && stmt->plan.is_copy && stmt->plan.mode == LOOP_SERIAL;
}

/* A later primitive has put work of its own among the copy's. */
static bool is_foreign(const Stmt *stmt, void *copy)
{
    return stmt->kind == STMT_LOOP || (stmt->array && stmt->array != ((const Stmt *)copy)->array);
}

StmtList copy_loops_of(Unit *unit, const Stmt *stmt, const Stmt **body)
{
    StmtList loops = {0};
    for (; copy_loop_is_free(stmt); stmt = stmt->body)
        UNIT_PUSH(unit, loops, stmt);
    *body = stmt;
    const Stmt *copy = loops.count ? stmt_find_kind(stmt, STMT_STORE) : NULL;
    return copy && !stmt_find(stmt, is_foreign, (void *)copy) ? loops : (StmtList){0};
}

bool copy_runs_along(Unit *unit, const Access *access, const Symbol *counter)
{
    const Expr *last = NULL;
    for (int i = 0; i < access->array->rank; i++) {
        if (expr_is_integer(access->array->shape[i], 1))
            continue;
        if (last && expr_uses(last, counter))
            return false;
        last = access->subscripts[i];
    }
    int64_t step = 0;
    return last && index_step(unit, unbounded_subscript(last), counter, &step) && step == 1;
}

/* The loop, other than the innermost, along which the copy's other side is contiguous; or -1. */
static int crossing_loop(Unit *unit, StmtList loops)
{
    const Stmt *inner = loops.items[loops.count - 1];
    AccessList accesses = accesses_collect(unit, NULL, inner->body, NULL);
    for (int i = 0; accesses.count == 2 && i < 2; i++)
        for (int j = 0;
             copy_runs_along(unit, &accesses.items[i], inner->symbol) && j < loops.count - 1; j++)
            if (copy_runs_along(unit, &accesses.items[!i], loops.items[j]->symbol) &&
                expr_is_constant(loops.items[j]->first))
                return j;
    return -1;
}

static int first_dimension_moved(const Access *access, const Stmt *loop)
{
    int dimension = 0;
    while (dimension < access->array->rank &&
           !expr_uses(access->subscripts[dimension], loop->symbol))
        dimension++;
    return dimension;
}

/* The outer loops go in the order of the array, which is further away than the buffer. */
static void follow_the_array(Unit *unit, StmtList loops, const Stmt *body)
{
    AccessList accesses = accesses_collect(unit, NULL, body, NULL);
    const Access *far =
        &accesses.items[accesses.items[0].array->is_buffer ? accesses.count - 1 : 0];
    for (int i = 1; i < loops.count - 1; i++)
        for (int j = i; j && first_dimension_moved(far, loops.items[j]) <
                                 first_dimension_moved(far, loops.items[j - 1]);
             j--) {
            const Stmt *inner = loops.items[j - 1];
            loops.items[j - 1] = loops.items[j];
            loops.items[j] = inner;
        }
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
    if (mode == LOOP_SERIAL &&
        (constant_extent(unit, rows) < 0 || constant_extent(unit, rows) > width))
        rows = nest_tile(unit, facts, rows, width);
    return lane_tiles ? plain_loop(unit, lane_tiles, mode, rows) : rows;
}

static int64_t copied_elements(Unit *unit, StmtList loops)
{
    int64_t elements = 1;
    for (int i = 0; i < loops.count; i++) {
        int64_t extent = constant_extent(unit, loops.items[i]);
        if (extent < 0 || __builtin_mul_overflow(elements, extent, &elements))
            return -1;
    }
    return elements;
}

/* The nest with another loop at `index`. */
static const Stmt *with_loop(Unit *unit, StmtList loops, int index, const Stmt *loop)
{
    while (index--)
        loop = stmt_with_body(unit, loops.items[index], loop);
    return loop;
}

static const Stmt *with_range(Unit *unit, StmtList loops, int index, const Expr *first,
                              const Expr *end)
{
    const Stmt *loop = loops.items[index];
    return with_loop(unit, loops, index, stmt_with_range(unit, loop, first, end, loop->body));
}

/* Two nests, of which the first has `count` iterations of one loop. */
static const Stmt *cut(Unit *unit, const Facts *facts, StmtList loops, int index, int64_t count)
{
    const Stmt *loop = loops.items[index];
    const Expr *middle = index_plus(unit, loop->first, count);
    return simplify_stmt(unit, facts,
                         stmt_pair(unit, with_range(unit, loops, index, loop->first, middle),
                                   with_range(unit, loops, index, middle, loop->end)));
}

/* At a seam, into laps, or else before the rows that would not fill a square tile. NULL if there is
 * no need. */
static const Stmt *cut_for_vectors(Unit *unit, const Facts *facts, StmtList loops, int width)
{
    for (int i = 0; i < loops.count; i++) {
        int64_t seam = copy_first_seam(unit, loops.items[i]);
        if (seam)
            return cut(unit, facts, loops, i, seam);
    }
    int crossing = crossing_loop(unit, loops);
    /* Square tiles would be left unfilled at the end of each lap. */
    for (int i = 0; i < loops.count && crossing < 0; i++) {
        const Stmt *laps = copy_in_laps(unit, loops.items[i]);
        if (laps)
            return stmt_with_body(unit, laps, with_loop(unit, loops, i, laps->body));
    }
    int64_t rows = crossing < 0 ? 0 : constant_extent(unit, loops.items[crossing]);
    return rows > width && rows % width ? cut(unit, facts, loops, crossing, rows - rows % width)
                                        : NULL;
}

/* How many of the innermost loops walk one unbroken run of elements on both sides. */
static int unbroken_loops(Unit *unit, const Facts *facts, StmtList loops, const Stmt *store)
{
    if (store->kind != STMT_STORE || store->value->kind != EXPR_LOAD)
        return 0;
    const Expr *sides[] = {flat_offset(unit, facts, store->array, store->subscripts),
                           flat_offset(unit, facts, store->value->array, store->value->operands)};
    int count = 0;
    for (int64_t run = 1; count < loops.count; count++) {
        const Stmt *loop = loops.items[loops.count - 1 - count];
        for (int i = 0; i < COUNT_OF(sides); i++) {
            int64_t step = 0;
            if (sides[i]->has_load || !index_step(unit, sides[i], loop->symbol, &step) ||
                step != run)
                return count;
        }
        if (!expr_is_constant(loop->first) || constant_extent(unit, loop) < 1 ||
            __builtin_mul_overflow(run, constant_extent(unit, loop), &run))
            break;
    }
    return count;
}

/* Such loops as one vector loop, within the others. */
static const Stmt *join_rows(Unit *unit, StmtList loops, int count, const Stmt *body)
{
    const Symbol *counter = nest_counter(unit, loops.items[loops.count - 1]->symbol->stem);
    const Expr *rest = expr_symbol(unit, counter), *length = expr_index(unit, 1);
    while (count--) {
        const Stmt *loop = loops.items[--loops.count];
        const Expr *extent = expr_index(unit, constant_extent(unit, loop));
        const Expr *digit = count ? expr_binary(unit, EXPR_MODULO, rest, extent) : rest;
        body = stmt_substitute(unit, body, loop->symbol, index_add(unit, loop->first, digit));
        rest = expr_binary(unit, EXPR_FLOOR_DIVIDE, rest, extent);
        length = index_multiply(unit, length, extent);
    }
    body = nest_loops(unit, 1, &counter, &length, (LoopPlan){.mode = LOOP_VECTOR}, body);
    while (loops.count--)
        body = plain_loop(unit, loops.items[loops.count], LOOP_SERIAL, body);
    return body;
}

typedef struct {
    const Lowering *lowering;
    bool too_large; /* for registers: this is a piece of a copy that is */
} Copier;

static const Stmt *schedule_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    const Copier *copier = context;
    const Lowering *lowering = copier->lowering;
    const Stmt *body = NULL;
    StmtList loops = copy_loops_of(unit, stmt, &body);
    if (!loops.count)
        return facts_map_children(unit, facts, stmt, schedule_within, context);

    const Stmt *store = stmt_find_kind(body, STMT_STORE), *inner = loops.items[loops.count - 1];
    bool fits = !copier->too_large &&
                fits_registers(lowering->target, store->array->type, copied_elements(unit, loops));
    LoopMode mode = fits ? LOOP_UNROLLED : LOOP_SERIAL;
    bool in_vector = false;
    for (const Facts *link = facts; link; link = link->outer)
        in_vector |= link->loop && link->loop->plan.mode == LOOP_VECTOR;
    bool vectors = lowering->target->is_cpu && !in_vector;
    int width = lowering->target->vector_bytes / type_bytes(store->array->type);
    width = width > 16 ? 16 : width;
    const Stmt *pieces = vectors ? cut_for_vectors(unit, facts, loops, width) : NULL;
    if (pieces)
        return schedule_within(unit, facts, pieces, &(Copier){lowering, !fits});

    /* Short rows leave lanes idle, but those that could each have a register stay apart. Fortran
     * keeps every subscript, in which the divisions would not cancel. */
    StmtList rows = {loops.items, loops.count - 1, 0};
    if (vectors && lowering->target->language != LANGUAGE_FORTRAN &&
        constant_extent(unit, inner) % width > 0 &&
        (!fits || copied_elements(unit, rows) > lowering->target->registers)) {
        int unbroken = unbroken_loops(unit, facts, loops, body);
        if (unbroken > 1)
            return join_rows(unit, loops, unbroken, body);
    }

    follow_the_array(unit, loops, body);
    int crossing = vectors && expr_is_constant(inner->first) ? crossing_loop(unit, loops) : -1;
    if (crossing >= 0)
        body = tile_for_transposing(unit, facts, loops.items[crossing], inner, width, mode);
    else
        body = plain_loop(unit, inner, vectors ? LOOP_VECTOR : mode, body);
    for (int i = loops.count - 2; i >= 0; i--)
        body = i == crossing ? body : plain_loop(unit, loops.items[i], mode, body);
    return body;
}

const Stmt *schedule_copies(Lowering *lowering, const Stmt *body)
{
    return schedule_within(lowering->unit, lowering->facts, body, &(Copier){lowering, false});
}
