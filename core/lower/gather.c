/* Lanes that load from constant distances, as a stride or a permutation makes them, are shuffled
 * out of a few whole vectors: windows on the array. */
#include "core/lower/vector.h"

/* Where windows may start and end, as distances from the first lane's element. */
typedef struct {
    int64_t first, end;
} Room;

typedef struct {
    Unit *unit;
    const Array *array;
    const Expr *origin; /* the first lane's offset */
    int64_t *distances;
    int lanes;
} Gather;

/* A window also reads elements that no lane wants, which another thread must not be writing. */
static bool is_quiet(const Facts *facts, const Array *array)
{
    for (const Facts *link = facts; link && array->kind != ARRAY_INPUT; link = link->outer)
        if (link->loop && link->loop->plan.mode >= LOOP_PARALLEL &&
            !stmt_declares(link->loop, array) && stmt_writes(link->loop, array))
            return false;
    return true;
}

/* How many elements from the first may be read, or -1. The rows of a call's part lie in another's
 * buffer, which may end with the last of them. */
static int64_t readable_elements(Unit *unit, const Array *array)
{
    int64_t elements = constant_elements(unit, array);
    if (elements < 1 || array->kind > ARRAY_INOUT)
        return elements;
    const Expr **last = UNIT_NEW(unit, const Expr *, array->rank);
    for (int i = 0; i < array->rank; i++)
        last[i] = index_plus(unit, array->shape[i], -1);
    return index_normal(unit, array_offset(unit, array, last))->integer + 1;
}

bool window_is_inside(Unit *unit, const Facts *facts, const Array *array, const Expr *offset,
                      int lanes)
{
    Interval start = facts_interval(facts, offset);
    array = array_storage(array);
    return start.low >= 0 && start.high <= readable_elements(unit, array) - lanes &&
           is_quiet(facts, array);
}

static bool measure(Gather *gather, const Facts *facts, const Expr *vector)
{
    for (int i = 0; i < gather->lanes; i++) {
        const Expr *load = vector->operands[i];
        if (load->kind != EXPR_LOAD || (i && array_storage(load->array) != gather->array))
            return false;
        const Expr *offset = flat_offset(gather->unit, facts, load->array, load->operands);
        gather->array = array_storage(load->array);
        gather->origin = i ? gather->origin : offset;
        if (!index_distance(gather->unit, offset, gather->origin, &gather->distances[i]))
            return false;
    }
    return gather->array->type != TYPE_BOOL && is_quiet(facts, gather->array);
}

/* What lies between two of the elements is in the array, and so is whatever intervals prove. */
static Room find_room(const Gather *gather, const Facts *facts)
{
    Room room = {0, 1};
    for (int i = 0; i < gather->lanes; i++) {
        room.first = gather->distances[i] < room.first ? gather->distances[i] : room.first;
        room.end = gather->distances[i] >= room.end ? gather->distances[i] + 1 : room.end;
    }
    Interval origin = facts_interval(facts, gather->origin);
    int64_t elements = readable_elements(gather->unit, gather->array);
    if (origin.low > 0 && -origin.low < room.first)
        room.first = -origin.low;
    if (origin.high < elements && origin.high >= 0 && elements - origin.high > room.end)
        room.end = elements - origin.high;
    return room;
}

typedef LIST(int64_t) Starts;

static int window_of(const Gather *gather, Starts starts, int lane)
{
    for (int i = 0; i < starts.count; i++)
        if (starts.items[i] <= gather->distances[lane] &&
            gather->distances[lane] < starts.items[i] + gather->lanes)
            return i;
    return -1;
}

/* Adds windows from the lowest element up, until each lane has one. */
static Starts cover(const Gather *gather, Room room, Starts starts)
{
    for (starts.capacity = 0;;) {
        int64_t start = room.end - gather->lanes;
        bool covered = true;
        for (int i = 0; i < gather->lanes; i++)
            if (window_of(gather, starts, i) < 0) {
                start = gather->distances[i] < start ? gather->distances[i] : start;
                covered = false;
            }
        if (covered)
            return starts;
        UNIT_PUSH(gather->unit, starts, start);
    }
}

/* The whole vectors of a temporary that hold the lanes, if those are one or two. */
static Starts aligned_windows(const Gather *gather, Room room)
{
    Starts starts = {0};
    int64_t lanes = gather->lanes, skew = polynomial_of(gather->unit, gather->origin).constant;
    if (gather->array->kind != ARRAY_TEMPORARY || lanes * type_bytes(gather->array->type) < 64 ||
        index_term_divisor(gather->unit, gather->origin) % lanes)
        return starts;
    for (int i = 0; i < lanes; i++) {
        int64_t start =
            gather->distances[i] - ((gather->distances[i] + skew) % lanes + lanes) % lanes;
        if (window_of(gather, starts, i) >= 0)
            continue;
        if (starts.count == 2 || start < room.first || start + lanes > room.end)
            return (Starts){0};
        UNIT_PUSH(gather->unit, starts, start);
    }
    return starts;
}

/* One shuffle joins two windows, so within that it pays to use those that are loaded anyway. */
static Starts choose_windows(const Gather *gather, Room room, ExprList loaded)
{
    Starts known = {0}, best = cover(gather, room, known);
    for (int i = 0; i < loaded.count; i++) {
        int64_t start = 0;
        if (loaded.items[i]->array == gather->array &&
            index_distance(gather->unit, loaded.items[i]->operands[0], gather->origin, &start) &&
            start >= room.first && start + gather->lanes <= room.end)
            UNIT_PUSH(gather->unit, known, start);
    }
    for (int i = 0, fewest = best.count; i < known.count; i++)
        for (int j = i; j < known.count; j++) {
            int reused = i == j ? 1 : 2;
            Starts tried = {UNIT_NEW(gather->unit, int64_t, 2), reused, 2};
            tried.items[0] = known.items[i];
            tried.items[1] = known.items[j];
            tried = cover(gather, room, tried);
            int fresh = tried.count - reused;
            if (tried.count <= 2 &&
                (fresh < fewest || (fresh == fewest && tried.count < best.count))) {
                best = tried;
                fewest = fresh;
            }
        }
    return best;
}

const Expr *gather_by_windows(Unit *unit, const Facts *facts, const Expr *vector, ExprList *loaded)
{
    int lanes = vector->lanes;
    Gather gather = {.unit = unit, .distances = UNIT_NEW(unit, int64_t, lanes), .lanes = lanes};
    if (vector->kind != EXPR_VECTOR || !measure(&gather, facts, vector))
        return vector;
    Room room = find_room(&gather, facts);
    if (room.end - room.first < lanes)
        return vector;
    Starts starts = aligned_windows(&gather, room);
    starts = starts.count ? starts : choose_windows(&gather, room, *loaded);
    if (2 * starts.count > lanes)
        return vector;

    const Expr *result = NULL;
    int *indices = UNIT_NEW(unit, int, lanes);
    for (int i = 0; i < starts.count; i++) {
        const Expr *window = vector_load(
            unit, gather.array, index_plus(unit, gather.origin, starts.items[i]), lanes, NULL);
        expr_list_add(unit, loaded, window);
        for (int lane = 0; lane < lanes; lane++)
            if (window_of(&gather, starts, lane) == i)
                indices[lane] = (int)(gather.distances[lane] - starts.items[i]) + (i ? lanes : 0);
            else if (i > 1)
                indices[lane] = lane;
        result = i || starts.count == 1
                     ? vector_shuffle(unit, i ? result : window, window, indices, lanes)
                     : window;
    }
    return result;
}
