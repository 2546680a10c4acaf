/* Decides whether a kernel's outermost loops can be run in parts, in any order. Each array that is
 * written must be one of these:
 *
 * - striped: each iteration touches a stripe of its own, in all the loops
 * - a sum: set first, if at all, and then only added to
 * - a result: stored once, at the end, from a variable that is a sum
 * - a variable that is set once, outside the loops, which each part does for itself */
#include "core/ir/walk.h"
#include "core/parts/reach.h"

typedef struct {
    Unit *unit;
    Reach *reach;
    const Stmt *body;
    bool *is_striped; /* for each array */
} Divider;

static bool is_stripe(const ArrayReach *array, int dimension)
{
    Stretch all = array->touches.items[0].stretches[dimension];
    for (int i = 0; i < array->touches.count; i++) {
        const Stretch *own = &array->touches.items[i].stretches[dimension];
        if (own->step != all.step || own->wraps || own->floor != INT64_MIN ||
            own->ceiling != INT64_MAX)
            return false;
        all.low = own->low < all.low ? own->low : all.low;
        all.high = own->high > all.high ? own->high : all.high;
    }
    return all.step && all.high - all.low < (all.step < 0 ? -all.step : all.step);
}

bool reach_is_striped(const ArrayReach *array)
{
    for (int i = 0; array->touches.count && i < array->shape.rank; i++)
        if (is_stripe(array, i))
            return true;
    return false;
}

/* The variable that a statement stores as it is into an argument, or NULL. */
static const Array *delivered_by(const Stmt *stmt)
{
    if (stmt->kind != STMT_STORE || stmt->array->kind == ARRAY_TEMPORARY || stmt->array->base ||
        stmt->value->kind != EXPR_LOAD)
        return NULL;
    for (int i = 0; i < stmt->rank; i++)
        if (stmt->subscripts[i]->has_load)
            return NULL;
    const Array *variable = stmt->value->array;
    return variable->kind == ARRAY_TEMPORARY && !variable->rank ? variable : NULL;
}

/* Touches are in the order of their statements. */
static Update sum_of(const Divider *divider, const ArrayReach *array)
{
    Update update = UPDATE_NONE;
    int last_start = -1;
    bool is_delivered = false;
    for (int i = 0; i < array->touches.count; i++) {
        const Touch *touch = &array->touches.items[i];
        const Stmt *stmt = stmt_at(divider->body, touch->statement);
        if (!touch->is_store) {
            is_delivered = true;
            if (delivered_by(stmt) != array->array)
                return UPDATE_NONE;
        } else if (!touch->update) {
            last_start = touch->statement;
            if (update || is_delivered)
                return UPDATE_NONE;
        } else if ((update && update != touch->update) || is_delivered ||
                   touch->statement == last_start || stmt->kind != STMT_LOOP) {
            return UPDATE_NONE;
        } else {
            update = touch->update;
        }
    }
    return update;
}

static Update result_of(const Divider *divider, const ArrayReach *array)
{
    const Stmt *stmt = stmt_at(divider->body, array->touches.items[0].statement);
    const Array *variable = array->touches.count == 1 ? delivered_by(stmt) : NULL;
    if (!variable)
        return UPDATE_NONE;
    const Reach *reach = divider->reach;
    Update update = sum_of(divider, &reach->arrays.items[reach_find(reach, variable)]);
    return !stmt->update || stmt->update == update ? update : UPDATE_NONE;
}

static bool is_written(const ArrayReach *array)
{
    for (int i = 0; i < array->touches.count; i++)
        if (array->touches.items[i].is_store)
            return true;
    return false;
}

static bool is_set_outside_loops(const Divider *divider, const ArrayReach *array)
{
    for (int i = 0; i < array->touches.count; i++)
        if (array->touches.items[i].is_store &&
            stmt_at(divider->body, array->touches.items[i].statement)->kind != STMT_STORE)
            return false;
    return array->array->kind == ARRAY_TEMPORARY;
}

static bool classify(Divider *divider, int index)
{
    ArrayReach *array = &divider->reach->arrays.items[index];
    if (!is_written(array))
        return true;
    divider->is_striped[index] = reach_is_striped(array);
    if (divider->is_striped[index])
        return true;
    array->reduction = sum_of(divider, array);
    if (!array->reduction)
        array->reduction = result_of(divider, array);
    return array->reduction || is_set_outside_loops(divider, array);
}

static bool is_fixed_loop(const Divider *divider, int statement)
{
    const Stmt *stmt = stmt_at(divider->body, statement);
    return stmt->kind == STMT_LOOP && !stmt->first->has_load && !stmt->end->has_load;
}

static Duty duty_for(const Divider *divider, int index, const Touch *touch)
{
    if (divider->is_striped[index])
        return DUTY_SPLIT;
    if (!divider->reach->arrays.items[index].reduction || !touch->is_store ||
        delivered_by(stmt_at(divider->body, touch->statement)))
        return DUTY_SHARED;
    return touch->update ? DUTY_SPLIT : DUTY_START;
}

/* False if a statement would have two duties. */
static bool assign_duties(Divider *divider, int index)
{
    const ArrayReach *array = &divider->reach->arrays.items[index];
    for (int i = 0; i < array->touches.count; i++) {
        const Touch *touch = &array->touches.items[i];
        Duty duty = duty_for(divider, index, touch);
        Duty *assigned = &divider->reach->statements.items[touch->statement].duty;
        if (duty && ((*assigned && *assigned != duty) ||
                     (duty == DUTY_SPLIT && !is_fixed_loop(divider, touch->statement))))
            return false;
        *assigned = duty ? duty : *assigned;
    }
    return true;
}

/* A sum may reach only a result of its own kind, and a result may come only from a sum. */
static bool deliveries_agree(const Divider *divider)
{
    const Reach *reach = divider->reach;
    for (int i = 0; i < stmt_length(divider->body); i++) {
        const Stmt *stmt = stmt_at(divider->body, i);
        const Array *variable = delivered_by(stmt);
        const ArrayReach *result =
            variable ? &reach->arrays.items[reach_find(reach, stmt->array)] : NULL;
        if (result && (!result->reduction || result_of(divider, result) != result->reduction))
            return false;
    }
    return true;
}

static const char *find_obstacle(Divider *divider)
{
    Reach *reach = divider->reach;
    for (int step = 0; step < 2; step++)
        for (int i = 0; i < reach->arrays.count; i++)
            if (!(step ? assign_duties : classify)(divider, i))
                return arena_format(&divider->unit->arena,
                                    "iterations of its outermost loop may share elements of '%s', "
                                    "which it writes",
                                    reach->arrays.items[i].array->name);
    if (!deliveries_agree(divider))
        return "it stores a result after its loops that is not just their sum";
    Range range = {INT64_MAX, INT64_MIN};
    for (int i = 0; i < reach->statements.count; i++) {
        Range own = reach->statements.items[i].iterations;
        if (reach->statements.items[i].duty != DUTY_SPLIT || own.first >= own.end)
            continue;
        range.first = own.first < range.first ? own.first : range.first;
        range.end = own.end > range.end ? own.end : range.end;
    }
    if (range.first >= range.end)
        return "it has no outermost loop that runs at these sizes";
    reach->range = range;
    return NULL;
}

void reach_divide(Unit *unit, Reach *reach, const Stmt *body)
{
    Divider divider = {unit, reach, body, UNIT_NEW(unit, bool, reach->arrays.count)};
    reach->indivisible = find_obstacle(&divider);
    if (!reach->indivisible)
        return;
    for (int i = 0; i < reach->statements.count; i++)
        reach->statements.items[i].duty = DUTY_SHARED;
    for (int i = 0; i < reach->arrays.count; i++)
        reach->arrays.items[i].reduction = UPDATE_NONE;
}
