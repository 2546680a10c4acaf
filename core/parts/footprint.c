/* From a reach and a range of iterations to boxes. */
#include "core/parts/reach.h"

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

static Range within(Range range, Range bounds)
{
    return (Range){clamp(range.first, bounds.first, bounds.end),
                   clamp(range.end, bounds.first, bounds.end)};
}

bool reach_is_whole(const Reach *reach, Range range)
{
    return range.first == reach->range.first && range.end == reach->range.end;
}

Range reach_iterations(const Reach *reach, int statement, Range range)
{
    const StatementReach *own = &reach->statements.items[statement];
    return own->duty == DUTY_SPLIT ? within(own->iterations, range) : own->iterations;
}

static Range range_of(const Stretch *stretch, Range iterations, Range whole)
{
    int64_t first = stretch->step * iterations.first, last = stretch->step * (iterations.end - 1);
    int64_t low = (first < last ? first : last) + stretch->low;
    int64_t high = (first < last ? last : first) + stretch->high;
    Range range = {clamp(low, stretch->floor, stretch->ceiling),
                   clamp(high, stretch->floor, stretch->ceiling) + 1};
    return stretch->wraps ? range : within(range, whole);
}

static bool is_empty(const Box *box)
{
    for (int i = 0; i < box->rank; i++)
        if (box->ranges[i].first >= box->ranges[i].end)
            return true;
    return false;
}

static void include(Box *box, const Box *other)
{
    if (is_empty(other))
        return;
    if (is_empty(box))
        *box = *other;
    for (int i = 0; i < box->rank; i++) {
        Range *range = &box->ranges[i];
        range->first = clamp(range->first, INT64_MIN, other->ranges[i].first);
        range->end = clamp(range->end, other->ranges[i].end, INT64_MAX);
    }
}

/* A range that sticks out becomes the whole dimension if it would meet itself. */
static void fold(Box *box, const Box *shape)
{
    for (int i = 0; i < box->rank; i++) {
        Range range = box->ranges[i];
        int64_t extent = shape->ranges[i].end;
        if ((range.first < 0 || range.end > extent) &&
            (range.end - range.first >= extent || range.first <= -extent ||
             range.end >= 2 * extent))
            box->ranges[i] = shape->ranges[i];
    }
}

/* Inner dimensions that do not move with the iterations are held whole, so rows stay dense. */
static Box held_box(const ArrayReach *array, Box touched)
{
    bool is_unused = is_empty(&touched);
    for (int i = 0; i < touched.rank; i++) {
        bool moves = i == 0;
        for (int j = 0; j < array->touches.count; j++)
            moves |= array->touches.items[j].stretches[i].step != 0;
        if (!moves || array->has_view)
            touched.ranges[i] = array->shape.ranges[i];
        else if (is_unused)
            touched.ranges[i] = within((Range){0, 1}, array->shape.ranges[i]);
    }
    fold(&touched, &array->shape);
    return touched;
}

static void gather(const Reach *reach, const ArrayReach *array, Range range, Footprint *footprint)
{
    footprint->held = footprint->read = footprint->written = (Box){.rank = array->shape.rank};
    for (int i = 0; i < array->touches.count; i++) {
        const Touch *touch = &array->touches.items[i];
        Range iterations = reach_iterations(reach, touch->statement, range);
        if (iterations.first >= iterations.end)
            continue;
        Box box = {.rank = array->shape.rank};
        for (int j = 0; j < box.rank; j++)
            box.ranges[j] = range_of(&touch->stretches[j], iterations, array->shape.ranges[j]);
        include(&footprint->held, &box);
        if (touch->is_store)
            include(&footprint->written, &box);
        if ((!touch->is_store || touch->update) && array->array->kind != ARRAY_OUTPUT)
            include(&footprint->read, &box);
    }
}

Footprint reach_footprint(const Reach *reach, int index, Range range)
{
    const ArrayReach *array = &reach->arrays.items[index];
    Footprint footprint = {0};
    if (!array->array)
        return footprint;
    bool is_whole = reach_is_whole(reach, range);
    Range counted = array->reduction ? reach->range : range;
    gather(reach, array, counted, &footprint);
    footprint.is_exact = reach_covers(reach, array, counted, &footprint.written);
    /* A staged copy holds the hull of the two, and goes back in full. */
    if (!footprint.is_exact || !is_empty(&footprint.read))
        include(&footprint.read, &footprint.written);
    footprint.held = is_whole ? array->shape : held_box(array, footprint.held);

    /* Where the dimension is held whole, its subscripts wrap as they were written. */
    for (int i = 0; i < array->shape.rank; i++) {
        Range *read = &footprint.read.ranges[i], held = footprint.held.ranges[i];
        if (!is_empty(&footprint.read) && (read->first < held.first || read->end > held.end))
            *read = held;
    }
    footprint.reduction = is_whole ? UPDATE_NONE : array->reduction;
    if (footprint.reduction && range.first != reach->range.first) {
        footprint.read = (Box){.rank = array->shape.rank};
        footprint.is_exact = true;
    }
    return footprint;
}
