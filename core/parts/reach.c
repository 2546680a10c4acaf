#include "core/parts/reach.h"

#include "core/analysis/access.h"
#include "core/ir/fold.h"

static Box shape_at(Unit *unit, const Kernel *kernel, const int64_t *sizes, const Array *array)
{
    Box shape = {.rank = array->rank ? array->rank : 1, .ranges = {{0, 1}}};
    for (int i = 0; i < array->rank; i++) {
        const Expr *extent = kernel_evaluate(unit, kernel, sizes, array->shape[i]);
        shape.ranges[i].end = extent->kind == EXPR_INTEGER ? extent->integer : 0;
    }
    return shape;
}

Reach reach_start(Unit *unit, const Kernel *kernel, const int64_t *sizes)
{
    Reach reach = {.range = {0, 1}};
    for (int i = 0; i < kernel->arguments.count; i++) {
        ArrayReach added = {.array = kernel->arguments.items[i].array};
        if (added.array)
            added.shape = shape_at(unit, kernel, sizes, added.array);
        UNIT_PUSH(unit, reach.arrays, added);
    }
    return reach;
}

int reach_find(const Reach *reach, const Array *array)
{
    for (int i = 0; i < reach->arrays.count; i++)
        if (reach->arrays.items[i].array == array_storage(array))
            return i;
    return -1;
}

const Expr *reach_unwrap(Unit *unit, const Expr *subscript, int64_t extent)
{
    if (subscript->kind != EXPR_MODULO || extent < 1 ||
        !expr_is_integer(subscript->operands[1], extent))
        return NULL;
    const Expr *position = subscript->operands[0];
    int64_t turns = floor_divide(polynomial_of(unit, position).constant + extent / 2, extent);
    return index_plus(unit, position, -turns * extent);
}

bool reach_is_clamp(const Expr *subscript, const Expr **inner, int64_t *bound)
{
    if (subscript->kind != EXPR_MIN && subscript->kind != EXPR_MAX)
        return false;
    int side = expr_is_constant(subscript->operands[1]);
    *inner = subscript->operands[!side];
    *bound = subscript->operands[side]->integer;
    return expr_is_constant(subscript->operands[side]);
}

static int64_t toward(ExprKind kind, int64_t value, int64_t bound)
{
    return (kind == EXPR_MIN) == (bound < value) ? bound : value;
}

Stretch reach_anywhere(int64_t extent)
{
    return (Stretch){.high = extent - 1, .floor = INT64_MIN, .ceiling = INT64_MAX};
}

/* `counter` is NULL outside the outermost loops. */
static Stretch measure(Unit *unit, const Facts *facts, const Expr *counter, const Expr *subscript,
                       int64_t extent)
{
    const Expr *inner;
    int64_t bound;
    if (reach_is_clamp(subscript, &inner, &bound)) {
        Stretch stretch = measure(unit, facts, counter, inner, extent);
        stretch.floor = toward(subscript->kind, stretch.floor, bound);
        stretch.ceiling = toward(subscript->kind, stretch.ceiling, bound);
        return stretch;
    }
    int64_t step = counter ? polynomial_coefficient(polynomial_of(unit, subscript), counter) : 0;
    Interval rest = facts_interval(
        facts,
        step ? index_subtract(unit, subscript, index_times(unit, counter, step)) : subscript);
    Interval all = facts_interval(facts, subscript);
    const int64_t far = (int64_t)1 << 60;
    if (rest.low < -far || rest.high > far || all.low < -far || all.high > far)
        return (Stretch){0, -far, far, INT64_MIN, INT64_MAX};
    return (Stretch){step, rest.low, rest.high, INT64_MIN, INT64_MAX};
}

static Stretch stretch_of(Unit *unit, const ArrayReach *array, const Access *access,
                          const Expr *counter, int dimension)
{
    int64_t extent = array->shape.ranges[dimension].end;
    if (access->array->base || !access->array->rank)
        return reach_anywhere(extent);
    const Expr *subscript = access->subscripts[dimension], *inner;
    const Expr *position = reach_unwrap(unit, subscript, extent);
    if (!position)
        return measure(unit, access->facts, counter, subscript, extent);
    /* Beside a padded load, a position outside the array would have two meanings. */
    if (!access->load || array->is_padded || reach_is_clamp(position, &inner, &(int64_t){0}))
        return reach_anywhere(extent);
    Stretch stretch = measure(unit, access->facts, counter, position, extent);
    stretch.wraps = true;
    return stretch.step ? stretch : reach_anywhere(extent);
}

static bool is_like(const Touch *first, const Touch *second, int rank)
{
    bool like = first->statement == second->statement && first->is_store == second->is_store &&
                first->update == second->update;
    for (int i = 0; like && i < rank; i++) {
        const Stretch *one = &first->stretches[i], *other = &second->stretches[i];
        like = one->step == other->step && one->wraps == other->wraps &&
               one->floor == other->floor && one->ceiling == other->ceiling;
    }
    return like;
}

static void add_touch(Unit *unit, ArrayReach *array, const Touch *touch)
{
    for (int i = array->touches.count - 1; i >= 0; i--) {
        Touch *known = &array->touches.items[i];
        if (!is_like(known, touch, array->shape.rank))
            continue;
        for (int j = 0; j < array->shape.rank; j++) {
            Stretch *stretch = &known->stretches[j];
            stretch->low = toward(EXPR_MIN, stretch->low, touch->stretches[j].low);
            stretch->high = toward(EXPR_MAX, stretch->high, touch->stretches[j].high);
        }
        return;
    }
    UNIT_PUSH(unit, array->touches, *touch);
}

static void add_statement(Unit *unit, Reach *reach, const Stmt *stmt)
{
    int statement = reach->statements.count;
    bool is_loop =
        stmt->kind == STMT_LOOP && expr_is_constant(stmt->first) && expr_is_constant(stmt->end);
    UNIT_PUSH(unit, reach->statements,
              (StatementReach){.iterations = is_loop
                                                 ? (Range){stmt->first->integer, stmt->end->integer}
                                                 : (Range){0, 1}});
    const Expr *counter = is_loop ? expr_symbol(unit, stmt->symbol) : NULL;
    AccessList accesses = accesses_collect(unit, NULL, stmt, NULL);
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        int index = reach_find(reach, access->array);
        if (index < 0)
            continue;
        ArrayReach *array = &reach->arrays.items[index];
        array->has_view |= access->array->base != NULL;
        Touch touch = {statement, !access->load, access_update(access)};
        for (int j = 0; j < array->shape.rank; j++)
            touch.stretches[j] = stretch_of(unit, array, access, counter, j);
        add_touch(unit, array, &touch);
    }
    reach_add_covers(unit, reach, stmt, statement);
}

static bool note_padding(const Expr *expr, void *context)
{
    Reach *reach = context;
    int index = expr->kind == EXPR_PADDED_LOAD ? reach_find(reach, expr->array) : -1;
    if (index >= 0)
        reach->arrays.items[index].is_padded = true;
    return false;
}

const Reach *reach_of(Unit *unit, const Kernel *kernel, const int64_t *sizes)
{
    Reach *reach = UNIT_NEW(unit, Reach, 1);
    *reach = reach_start(unit, kernel, sizes);
    const Stmt *body = kernel->body;
    for (int i = 0; i < stmt_length(body); i++) {
        const Array *array = stmt_at(body, i)->array;
        if (stmt_at(body, i)->kind == STMT_DECLARE)
            UNIT_PUSH(unit, reach->arrays,
                      (ArrayReach){array, shape_at(unit, kernel, sizes, array)});
    }
    stmt_find_load(body, note_padding, reach);
    Map values = kernel_size_values(unit, kernel, sizes);
    for (int i = 0; i < stmt_length(body); i++)
        add_statement(unit, reach, stmt_replace(unit, stmt_at(body, i), &values));
    reach_divide(unit, reach, body);
    return reach;
}
