#include "autotune/space/point.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

bool point_equal(const Point *first, const Point *second)
{
    return memcmp(first, second, sizeof *first) == 0;
}

void point_values(KnobList knobs, const Point *point, KnobValue *values)
{
    for (int k = 0; k < knobs.count; k++)
        values[k] = knobs.items[k].values[point->choice[k]];
}

/* The slot that holds the point, or the empty one where it belongs. */
static int *find_slot(const PointSet *set, const Point *point)
{
    size_t mask = set->slot_count - 1;
    size_t slot = XXH3_64bits(point, sizeof *point) & mask;
    while (set->slots[slot] && !point_equal(&set->points.items[set->slots[slot] - 1], point))
        slot = (slot + 1) & mask;
    return &set->slots[slot];
}

int point_set_find(const PointSet *set, const Point *point)
{
    return set->slot_count ? *find_slot(set, point) - 1 : -1;
}

bool point_set_add(PointSet *set, const Point *point)
{
    if (2 * (size_t)set->points.count >= set->slot_count) {
        set->slot_count = set->slot_count ? 4 * set->slot_count : 256;
        set->slots = ARENA_NEW(set->arena, int, set->slot_count);
        for (int i = 0; i < set->points.count; i++)
            *find_slot(set, &set->points.items[i]) = i + 1;
    }
    int *slot = find_slot(set, point);
    if (*slot)
        return false;
    LIST_PUSH(set->arena, set->points, *point);
    *slot = set->points.count;
    return true;
}
