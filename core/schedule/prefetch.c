/* `prefetch`: hints for each cache line of what a later iteration will touch. */
#include "core/analysis/region.h"
#include "core/schedule/edit.h"
#include "core/schedule/nest.h"

/* More hints than this in a row stay a loop. */
enum { UNROLLED_HINTS = 16 };

/* A processor follows each page by itself, so it fetches faster from several at once. */
enum { STREAMS = 4, PAGE_BYTES = 4096 };

typedef struct {
    Schedule *schedule;
    const char *name;
    int64_t distance;
    const Symbol *along; /* or NULL */
    bool only_new, accessed;

    /* The lines of one twin: `count` of them, numbered by `line`. */
    const Symbol *line;
    const Expr *count;
    const Stmt *hint;
    int64_t row_lines; /* if it is several short rows; else 0 */
} Prefetch;

/* The hints for a large run take its quarters in turn. */
static void form_streams(Prefetch *prefetch)
{
    Unit *unit = prefetch->schedule->unit;
    int line_bytes = prefetch->schedule->target->cache_line;
    const Expr *line = expr_symbol(unit, prefetch->line), *streams = expr_index(unit, STREAMS),
               *length = index_ceiling_divide(unit, prefetch->count, STREAMS),
               *is_large = condition_at_most(unit, expr_index(unit, 2 * STREAMS * PAGE_BYTES),
                                             index_times(unit, prefetch->count, line_bytes));
    const Expr *dealt =
        index_add(unit, index_multiply(unit, expr_binary(unit, EXPR_MODULO, line, streams), length),
                  expr_binary(unit, EXPR_FLOOR_DIVIDE, line, streams));
    prefetch->hint = stmt_substitute(unit, prefetch->hint, prefetch->line,
                                     expr_select(unit, is_large, dealt, line));
    prefetch->count =
        expr_select(unit, is_large, index_times(unit, length, STREAMS), prefetch->count);
}

/* Rows that are touched in full follow one another in memory, and so count as one. */
static void plan_hints(Prefetch *prefetch, const Facts *facts, const Array *array,
                       const Region *region)
{
    Unit *unit = prefetch->schedule->unit;
    const Expr **firsts = UNIT_NEW(unit, const Expr *, array->rank), *run = expr_index(unit, 1);
    int rows = array->rank;
    for (int i = 0; i < array->rank; i++)
        firsts[i] = region->spans[i].first;
    for (bool whole = true; whole && rows;) {
        const Span *span = &region->spans[--rows];
        whole = rows &&
                facts_prove(unit, facts, condition_at_most(unit, array->shape[rows], span->extent));
        firsts[rows] = whole ? expr_index(unit, 0) : firsts[rows];
        run = index_multiply(unit, whole ? array->shape[rows] : span->extent, array->strides[rows]);
    }
    int line_bytes = prefetch->schedule->target->cache_line,
        element_bytes = type_bytes(array->type);
    int64_t step = line_bytes > element_bytes ? line_bytes / element_bytes : 1;
    const Expr *rest = expr_symbol(unit, prefetch->line),
               *offset = array_offset(unit, array, firsts);
    prefetch->count = expr_index(unit, 1);
    bool has_rows = false;
    for (int i = 0; i < rows; i++)
        has_rows |= !expr_is_integer(region->spans[i].extent, 1);
    bool is_short = run->kind == EXPR_INTEGER && run->integer <= step * UNROLLED_HINTS;
    prefetch->row_lines = has_rows && is_short ? (run->integer + step - 1) / step : 0;
    /* Such a row may straddle one more line. The tile before it has fetched its first. */
    if (prefetch->row_lines && run->integer % step == 0)
        offset = index_plus(unit, offset, step - 1);
    for (int i = rows; i >= 0; i--) {
        const Expr *extent =
            i == rows ? index_ceiling_divide(unit, run, step) : region->spans[i].extent;
        const Expr *radix = expr_binary(unit, EXPR_MAX, extent, expr_index(unit, 1));
        bool is_outermost = true;
        for (int outer = 0; outer < i; outer++)
            is_outermost &= expr_is_integer(region->spans[outer].extent, 1);
        const Expr *digit = !is_outermost ? expr_binary(unit, EXPR_MODULO, rest, radix) : rest;
        offset = index_add(
            unit, offset,
            index_multiply(unit, digit, i == rows ? expr_index(unit, step) : array->strides[i]));
        rest =
            is_outermost ? expr_index(unit, 0) : expr_binary(unit, EXPR_FLOOR_DIVIDE, rest, radix);
        prefetch->count = index_multiply(unit, prefetch->count, extent);
    }
    const Expr *elements = array_elements(unit, array);
    Array *flat = array_new(unit, ARRAY_VIEW, array->type, array->name, 1, &elements);
    flat->base = array_storage(array);
    prefetch->hint = stmt_new(unit, &(Stmt){.kind = STMT_PREFETCH,
                                            .position = prefetch->schedule->request,
                                            .array = flat,
                                            .rank = 1,
                                            .subscripts = &offset});
    if (!has_rows)
        form_streams(prefetch);
}

static const Stmt *hint_loop(const Prefetch *prefetch, const Expr *first, const Expr *count)
{
    Unit *unit = prefetch->schedule->unit;
    const Stmt *hint = stmt_substitute(unit, prefetch->hint, prefetch->line,
                                       index_add(unit, first, expr_symbol(unit, prefetch->line)));
    return nest_loops(unit, 1, &prefetch->line, &count,
                      (LoopPlan){.unroll = UNROLLED_HINTS, .request = prefetch->schedule->request},
                      hint);
}

/* The hints are dealt out over all the turns of the loops down to `along`. */
typedef struct {
    const Prefetch *prefetch;
    const Expr *turn, *turns; /* of the loops so far */
} Spread;

static const Stmt *spread_along(Unit *unit, const Stmt *stmt, void *context)
{
    Spread spread = *(const Spread *)context;
    const Prefetch *prefetch = spread.prefetch;
    if (!stmt_find_loop(stmt, prefetch->along))
        return stmt;
    const Expr *extent = stmt->kind == STMT_LOOP ? loop_extent(unit, stmt) : NULL;
    if (extent && expr_is_of_sizes(extent)) {
        extent = expr_binary(unit, EXPR_MAX, extent, expr_index(unit, 1));
        spread.turns = index_multiply(unit, spread.turns, extent);
        spread.turn = index_add(unit, index_multiply(unit, spread.turn, extent),
                                index_subtract(unit, expr_symbol(unit, stmt->symbol), stmt->first));
    }
    if (!extent || stmt->symbol != prefetch->along)
        return stmt_map_children(unit, stmt, spread_along, &spread);
    if (!expr_is_of_sizes(extent))
        REFUSE(prefetch->schedule,
               "cannot spread a prefetch along loop '%s', whose extent varies; choose another loop",
               stmt->symbol->name);
    const Expr *each = expr_binary(
        unit, EXPR_FLOOR_DIVIDE,
        index_plus(unit, index_add(unit, prefetch->count, spread.turns), -1), spread.turns);
    /* Whole rows need no division to find their lines. */
    if (prefetch->row_lines)
        each = expr_select(
            unit,
            condition_less(unit, index_times(unit, each, 2), expr_index(unit, prefetch->row_lines)),
            each,
            index_times(unit, index_ceiling_divide(unit, each, prefetch->row_lines),
                        prefetch->row_lines));
    const Expr *first = index_multiply(unit, spread.turn, each);
    const Stmt *hints = hint_loop(prefetch, first, each);
    if (prefetch->row_lines)
        hints = stmt_if(unit, hints->position, condition_less(unit, first, prefetch->count), hints,
                        NULL);
    return stmt_with_body(unit, stmt, stmt_pair(unit, hints, stmt->body));
}

/* A halo around a whole dimension holds nothing new. */
static void trim_halos(Unit *unit, const Facts *facts, const Array *array, Region *region)
{
    for (int i = 0; i < array->rank; i++)
        if (expr_is_of_sizes(region->spans[i].first) &&
            facts_prove(unit, facts,
                        condition_at_most(unit, array->shape[i], region->spans[i].extent)))
            region->spans[i] = region_whole_span(unit, array, i);
}

/* A window that slides has met all but its last elements before. */
static void trim_seen(Unit *unit, const Facts *facts, const Array *array, Region *region)
{
    for (Span *span = region->spans; span < region->spans + array->rank; span++) {
        int64_t step = 0;
        for (const Facts *link = facts; link && !step; link = link->outer)
            if (link->loop && !index_step(unit, span->first, link->loop->symbol, &step))
                step = -1;
        if (step > 0 && span->extent->kind == EXPR_INTEGER && step < span->extent->integer) {
            span->first = index_plus(unit, span->first, span->extent->integer - step);
            span->extent = expr_index(unit, step);
        }
    }
}

static const Expr *clamp_subscripts(Unit *unit, const Expr *expr, void *is_safe)
{
    if (expr->kind != EXPR_LOAD)
        return expr;
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, expr->count);
    *(bool *)is_safe &= expr_is_stable(expr);
    for (int i = 0; i < expr->count; i++) {
        const Expr *last = index_plus(unit, expr->array->shape[i], -1);
        *(bool *)is_safe &= facts_interval(NULL, last).low >= 0;
        subscripts[i] =
            expr_binary(unit, EXPR_MAX, expr_binary(unit, EXPR_MIN, expr->operands[i], last),
                        expr_index(unit, 0));
    }
    return expr_rebuild(unit, expr, subscripts);
}

/* The hint for a gathered element, to stand in `place`, where the loops further in are at their
 * ends. Its own loads do happen, so they are held inside their arrays. */
static const Stmt *gather_hint(const Prefetch *prefetch, const Stmt *loop, const Access *access,
                               const Stmt *place)
{
    Unit *unit = prefetch->schedule->unit;
    const Stmt *hint = stmt_new(unit, &(Stmt){.kind = STMT_PREFETCH,
                                              .position = prefetch->schedule->request,
                                              .array = access->array,
                                              .rank = access->array->rank,
                                              .subscripts = access->subscripts});
    for (int i = access->loops.count - 1; i >= 0 && access->loops.items[i] != place; i--)
        hint = stmt_substitute(unit, hint, access->loops.items[i]->symbol,
                               index_plus(unit, access->loops.items[i]->end, -1));
    hint = stmt_substitute(unit, hint, loop->symbol,
                           index_plus(unit, expr_symbol(unit, loop->symbol), prefetch->distance));
    bool is_safe = true;
    hint = stmt_rewrite_exprs(unit, hint, clamp_subscripts, &is_safe);
    for (int i = 0; i < hint->rank; i++)
        is_safe &= !expr_may_divide_by_zero(hint->subscripts[i]);
    if (!is_safe)
        REFUSE(prefetch->schedule,
               "cannot prefetch '%s': its subscripts cannot be computed ahead; load them from "
               "inputs alone, or leave the prefetch out",
               prefetch->name);
    return hint;
}

static const Stmt *put_hints(Unit *unit, const Stmt *stmt, void *hints)
{
    const Stmt *own = map_get(hints, stmt),
               *inside = stmt_map_children(unit, stmt, put_hints, hints);
    return own ? stmt_with_body(unit, inside, stmt_pair(unit, own, inside->body)) : inside;
}

static bool is_same_hint(const Stmt *stmt, void *context)
{
    const Stmt *hint = context;
    return stmt->kind == STMT_PREFETCH &&
           access_same_element(&(Access){.array = stmt->array, .subscripts = stmt->subscripts},
                               &(Access){.array = hint->array, .subscripts = hint->subscripts});
}

/* Loaded subscripts have no region short of the whole array, so each access is followed. */
static const Stmt *follow_gathers(const Prefetch *prefetch, const Stmt *loop, AccessList accesses)
{
    Unit *unit = prefetch->schedule->unit;
    Map hints = {.arena = &unit->arena};
    for (int i = 0; i < accesses.count; i++) {
        StmtList loops = accesses.items[i].loops;
        const Stmt *place = prefetch->along ? NULL : loop;
        for (int j = 0; j < loops.count; j++)
            if (!prefetch->along || loops.items[j]->symbol == prefetch->along)
                place = loops.items[j];
        if (!place)
            continue;
        const Stmt *hint = gather_hint(prefetch, loop, &accesses.items[i], place),
                   *others = map_get(&hints, place);
        if (!others || !stmt_find(others, is_same_hint, (void *)hint))
            map_put(&hints, place, others ? stmt_pair(unit, others, hint) : hint);
    }
    return put_hints(unit, loop, &hints);
}

static bool is_gather(const Access *access)
{
    bool loads = false;
    for (int i = 0; i < access->array->rank; i++)
        loads |= access->subscripts[i]->has_load;
    return loads;
}

static const Stmt *add_hints(Prefetch *prefetch, const Facts *facts, const Stmt *loop,
                             AccessList accesses)
{
    Unit *unit = prefetch->schedule->unit;
    const Array *array = accesses.items[0].array;
    Region region = region_of(unit, facts, accesses, true);
    trim_halos(unit, facts, array, &region);
    if (prefetch->only_new)
        trim_seen(unit, facts, array, &region);
    plan_hints(prefetch, facts, array, &region);
    prefetch->hint =
        stmt_substitute(unit, prefetch->hint, loop->symbol,
                        index_plus(unit, expr_symbol(unit, loop->symbol), prefetch->distance));
    Spread spread = {prefetch, expr_index(unit, 0), expr_index(unit, 1)};
    return stmt_with_body(
        unit, loop,
        prefetch->along ? spread_along(unit, loop->body, &spread)
                        : stmt_pair(unit, hint_loop(prefetch, expr_index(unit, 0), prefetch->count),
                                    loop->body));
}

static AccessList moving_with(Unit *unit, const Stmt *loop, AccessList accesses)
{
    AccessList moving = {0};
    for (int i = 0; i < accesses.count; i++) {
        bool moves = false;
        for (int j = 0; j < accesses.items[i].array->rank; j++)
            moves |= expr_uses(accesses.items[i].subscripts[j], loop->symbol);
        if (moves)
            UNIT_PUSH(unit, moving, accesses.items[i]);
    }
    return moving;
}

/* Removes the accesses that keep a fixed distance from the first. One box around those of several
 * windows, such as a pivot's row and another, could be the whole array. */
static AccessList take_window(Unit *unit, AccessList *accesses)
{
    AccessList window = {0}, others = {0};
    const Access *first = accesses->items;
    for (const Access *access = first; access < first + accesses->count; access++) {
        bool is_near = true;
        int64_t distance = 0;
        for (int i = 0; access != first && i < first->array->rank; i++)
            is_near &= index_distance(unit, unbounded_subscript(access->subscripts[i]),
                                      unbounded_subscript(first->subscripts[i]), &distance);
        AccessList *list = is_near ? &window : &others;
        UNIT_PUSH(unit, *list, *access);
    }
    *accesses = others;
    return window;
}

static const Stmt *prefetch_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    Prefetch *prefetch = context;
    const Array *array = edit_array_in(unit, loop->body, prefetch->name);
    if (!array || stmt_declares(loop->body, array))
        return loop;
    facts = facts_in_body(unit, facts, loop);
    AccessList all = accesses_collect(unit, facts, loop->body, array), accesses = {0};
    for (int i = 0; i < all.count; i++)
        if (all.items[i].array == array)
            UNIT_PUSH(unit, accesses, all.items[i]);
    if (!accesses.count)
        return loop;
    prefetch->accessed = true;
    for (int i = 0; i < accesses.count; i++)
        if (is_gather(&accesses.items[i]))
            return follow_gathers(prefetch, loop, accesses);
    if (!prefetch->only_new)
        return add_hints(prefetch, facts, loop, accesses);
    for (AccessList rest = moving_with(unit, loop, accesses); rest.count;)
        loop = add_hints(prefetch, facts, loop, take_window(unit, &rest));
    return loop;
}

static bool prefetch_array(Schedule *schedule, const char *array, const char *loop,
                           int64_t distance, const char *along, bool only_new)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    Prefetch prefetch = {.schedule = schedule,
                         .name = array,
                         .distance = distance,
                         .only_new = only_new,
                         .along = along ? edit_find_loop(schedule, along) : NULL,
                         .line = edit_new_counter(schedule, array, "prefetch", "line")};
    const Array *named = edit_find_array(schedule, array);
    if (!counter || (along && !prefetch.along) || !named ||
        !edit_check_factor(schedule, "the distance", distance, 0))
        return false;
    if (array_storage(named)->kind == ARRAY_CONSTANT)
        return REFUSE(schedule, "cannot prefetch '%s', a constant; prefetch an argument", array);
    const Stmt *body =
        edit_twins(schedule, schedule->kernel->body, counter, prefetch_twin, &prefetch);
    if (body == schedule->kernel->body)
        return REFUSE(schedule, "cannot prefetch '%s' in loop '%s', which %s; choose another loop",
                      array, loop,
                      prefetch.accessed ? "does not hold the loop to spread it along"
                                        : "does not access it or declares it");
    return edit_commit(schedule, body);
}

bool schedule_prefetch(Schedule *schedule, const char *array, const char *loop, int64_t distance,
                       const char *along)
{
    return prefetch_array(schedule, array, loop, distance, along, false);
}

bool schedule_prefetch_new(Schedule *schedule, const char *array, const char *loop,
                           int64_t distance, const char *along)
{
    return prefetch_array(schedule, array, loop, distance, along, true);
}
