#include "core/parts/restrict.h"

#include "core/analysis/polynomial.h"

#include <string.h>

typedef struct {
    const Restriction *restriction;
    const Reach *reach;
    Map sizes;
    Box *boxes;           /* for each of the reach's arrays, */
    const Array **arrays; /* and what takes its place */
} Restrictor;

static bool same_range(Range first, Range second)
{
    return first.first == second.first && first.end == second.end;
}

static bool same_box(const Box *first, const Box *second)
{
    return !memcmp(first->ranges, second->ranges, (size_t)first->rank * sizeof(Range));
}

void window_make_dense(ArrayWindow *window)
{
    int64_t stride = 1;
    for (int i = window->box.rank - 1; i >= 0; i--) {
        window->strides[i] = stride;
        stride *= window->box.ranges[i].end - window->box.ranges[i].first;
    }
}

static bool is_dense(const ArrayWindow *window)
{
    ArrayWindow dense = *window;
    window_make_dense(&dense);
    return !memcmp(dense.strides, window->strides, (size_t)window->box.rank * sizeof(int64_t));
}

static bool agrees(const Reach *reach, const Restriction *restriction, int argument)
{
    const ArrayReach *array = &reach->arrays.items[argument];
    const ArrayWindow *window = &restriction->windows[argument];
    if (array->has_view && (!same_box(&window->box, &array->shape) || !is_dense(window)))
        return false;
    if (reach_is_whole(restriction->reach, restriction->range))
        return true;
    Footprint own = reach_footprint(reach, argument, restriction->range);
    Footprint wanted = reach_footprint(restriction->reach, argument, restriction->range);
    return same_range(reach->range, restriction->reach->range) && !reach->indivisible &&
           own.reduction == wanted.reduction && same_box(&own.held, &wanted.held) &&
           same_box(&own.written, &wanted.written);
}

/* `window` is NULL for a temporary, which is dense. */
static const Array *cut_array(Unit *unit, const ArrayReach *whole, const Box *box,
                              const ArrayWindow *window)
{
    const Array *old = whole->array;
    bool is_strided = window && !is_dense(window);
    if (same_box(box, &whole->shape) && !is_strided)
        return old;
    Array *array = arena_copy(&unit->arena, old, sizeof *old);
    array->shape = UNIT_NEW(unit, const Expr *, old->rank);
    array->strides = UNIT_NEW(unit, const Expr *, old->rank);
    for (int i = 0; i < old->rank; i++)
        array->shape[i] = same_range(box->ranges[i], whole->shape.ranges[i])
                              ? old->shape[i]
                              : expr_index(unit, box->ranges[i].end - box->ranges[i].first);
    array_pad_rows(unit, array, 0);
    for (int i = 0; is_strided && i < old->rank; i++)
        array->strides[i] = expr_index(unit, window->strides[i]);
    return array;
}

/* A clamp's bounds move into the window too, for a schedule may copy more than is used. */
static const Expr *move_position(Unit *unit, const Expr *subscript, Range window, bool is_padded)
{
    const Expr *inner;
    int64_t bound;
    if (!reach_is_clamp(subscript, &inner, &bound))
        return index_plus(unit, subscript, -window.first);
    if (!is_padded)
        bound = bound < window.first ? window.first : bound >= window.end ? window.end - 1 : bound;
    return expr_binary(unit, subscript->kind, move_position(unit, inner, window, is_padded),
                       expr_index(unit, bound - window.first));
}

static const Expr **move_subscripts(Unit *unit, Restrictor *restrictor, int index,
                                    const Expr *const *old, int count)
{
    const ArrayReach *whole = &restrictor->reach->arrays.items[index];
    const Expr **moved = (const Expr **)arena_copy(&unit->arena, (const void *)old,
                                                   (size_t)count * sizeof(const Expr *));
    for (int i = 0; i < whole->array->rank; i++) {
        Range window = restrictor->boxes[index].ranges[i];
        if (same_range(window, whole->shape.ranges[i]))
            continue;
        const Expr *subscript = expr_replace(unit, old[i], &restrictor->sizes);
        const Expr *position = reach_unwrap(unit, subscript, whole->shape.ranges[i].end);
        moved[i] = move_position(unit, position ? position : subscript, window,
                                 count > whole->array->rank);
    }
    return moved;
}

static int find_cut(const Restrictor *restrictor, const Array *array)
{
    int index = array && !array->base ? reach_find(restrictor->reach, array) : -1;
    return index >= 0 && restrictor->arrays[index] != array ? index : -1;
}

static const Expr *move_load(Unit *unit, const Expr *expr, void *context)
{
    Restrictor *restrictor = context;
    int index = expr_is_load(expr) ? find_cut(restrictor, expr->array) : -1;
    if (index < 0)
        return expr;
    Expr load = *expr;
    load.array = restrictor->arrays[index];
    load.operands = move_subscripts(unit, restrictor, index, expr->operands, expr->count);
    return expr_intern(unit, &load);
}

static const Stmt *move_store(Unit *unit, const Stmt *stmt, void *context)
{
    Restrictor *restrictor = context;
    int index = find_cut(restrictor, stmt->array);
    if (index < 0)
        return stmt;
    Stmt moved = *stmt;
    moved.array = restrictor->arrays[index];
    if (stmt->kind == STMT_STORE)
        moved.subscripts = move_subscripts(unit, restrictor, index, stmt->subscripts, stmt->rank);
    return stmt_new(unit, &moved);
}

static const Stmt *start_from_nothing(Unit *unit, const Stmt *stmt, void *context)
{
    const Reach *reach = context;
    int index = stmt->kind == STMT_STORE ? reach_find(reach, stmt->array) : -1;
    if (index < 0)
        return stmt;
    Stmt store = *stmt;
    store.value = update_identity(unit, reach->arrays.items[index].reduction, stmt->array->type);
    return stmt_new(unit, &store);
}

static const Expr *normalise(Unit *unit, const Expr *expr, void *unused)
{
    (void)unused;
    bool is_sum = expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT;
    return is_sum && expr->type == TYPE_INDEX ? index_normal(unit, expr) : expr;
}

/* The loops count from 0, so parts of one length have the same code wherever they can. */
static const Stmt *cut_statement(Unit *unit, Restrictor *restrictor, const Stmt *stmt, int index)
{
    const Reach *reach = restrictor->reach;
    Range range = restrictor->restriction->range;
    Duty duty = reach_is_whole(restrictor->restriction->reach, range)
                    ? DUTY_SHARED
                    : reach->statements.items[index].duty;
    if (duty == DUTY_START && range.first != reach->range.first)
        stmt = stmt_rewrite(unit, stmt, start_from_nothing, (void *)reach);
    stmt = stmt_rewrite(unit, stmt_rewrite_exprs(unit, stmt, move_load, restrictor), move_store,
                        restrictor);
    if (duty != DUTY_SPLIT)
        return stmt;
    Range own = reach_iterations(reach, index, range);
    const Stmt *body =
        stmt_substitute(unit, stmt->body, stmt->symbol,
                        index_plus(unit, expr_symbol(unit, stmt->symbol), range.first));
    return stmt_with_range(unit, stmt, expr_index(unit, own.first - range.first),
                           expr_index(unit, own.end - range.first),
                           stmt_rewrite_exprs(unit, body, normalise, NULL));
}

static const Expr *share_of_flops(Unit *unit, const Expr *flops, Range part, Range whole)
{
    double share = (double)(part.end - part.first) / (double)(whole.end - whole.first);
    return flops ? expr_binary(unit, EXPR_MULTIPLY, expr_cast(unit, TYPE_F64, flops),
                               expr_real(unit, TYPE_F64, share))
                 : NULL;
}

/* No footprint has room for what such a loop would store, though a staged copy would hold it. */
static void note_untouched(Schedule *schedule, const Reach *reach, Range range)
{
    for (int i = 0; i < schedule->kernel->arguments.count; i++) {
        const ArrayReach *array = &reach->arrays.items[i];
        for (int j = 0; j < array->touches.count; j++) {
            Range own = reach_iterations(reach, array->touches.items[j].statement, range);
            if (array->touches.items[j].is_store && own.first >= own.end)
                UNIT_PUSH(schedule->unit, schedule->untouched, array->array->name);
        }
    }
}

bool schedule_restrict(Schedule *schedule, const Restriction *restriction)
{
    Unit *unit = schedule->unit;
    Kernel *kernel = schedule->kernel;
    const Reach *reach = reach_of(unit, kernel, restriction->sizes);
    Restrictor restrictor = {restriction, reach,
                             kernel_size_values(unit, kernel, restriction->sizes),
                             UNIT_NEW(unit, Box, reach->arrays.count),
                             UNIT_NEW(unit, const Array *, reach->arrays.count)};
    for (int i = 0; i < reach->arrays.count; i++) {
        const ArrayReach *array = &reach->arrays.items[i];
        const ArrayWindow *window = i < kernel->arguments.count ? &restriction->windows[i] : NULL;
        if (!array->array)
            continue;
        if (window && !agrees(reach, restriction, i))
            return diagnose(
                &unit->diagnostic, kernel->position,
                "this variant of the formula reaches other parts of '%s' than the first",
                array->array->name);
        restrictor.boxes[i] =
            window ? window->box
            : reach_is_whole(restriction->reach, restriction->range) || !reach_is_striped(array)
                ? array->shape
                : reach_footprint(reach, i, restriction->range).held;
        restrictor.arrays[i] = cut_array(unit, array, &restrictor.boxes[i], window);
    }
    note_untouched(schedule, reach, restriction->range);
    StmtList statements = {0};
    for (int i = 0; i < stmt_length(kernel->body); i++)
        UNIT_PUSH(unit, statements, cut_statement(unit, &restrictor, stmt_at(kernel->body, i), i));
    kernel->body = stmt_block(unit, statements.items, statements.count);
    for (int i = 0; i < kernel->arguments.count; i++)
        kernel->arguments.items[i].array = restrictor.arrays[i];
    kernel->flops =
        share_of_flops(unit, kernel->flops, restriction->range, restriction->reach->range);
    schedule->takes_offsets = restriction->takes_offsets;
    schedule->is_unaligned = restriction->is_unaligned;
    return true;
}
