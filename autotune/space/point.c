#include "autotune/space/point.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

void point_values(KnobList knobs, const Point *point, KnobValue *values)
{
    for (int k = 0; k < knobs.count; k++)
        values[k] = knobs.items[k].values[point->choice[k]];
}

static int used_choices(const Point *point)
{
    int count = POINT_MAX_KNOBS;
    while (count > 1 && !point->choice[count - 1])
        count--;
    return count;
}

static const uint16_t *choices_at(const PointSet *set, int number, int *count)
{
    int start = number ? set->ends.items[number - 1] : 0;
    *count = set->ends.items[number] - start;
    return set->choices.items + start;
}

Point point_set_at(const PointSet *set, int number)
{
    Point point = {0};
    int count;
    const uint16_t *choices = choices_at(set, number, &count);
    memcpy(point.choice, choices, (size_t)count * sizeof *choices);
    return point;
}

/* The slot that holds the point, or the empty one where it belongs. */
static int *find_slot(const PointSet *set, const uint16_t *choices, int count)
{
    size_t mask = set->slot_count - 1, bytes = (size_t)count * sizeof *choices;
    for (size_t slot = XXH3_64bits(choices, bytes) & mask;; slot = (slot + 1) & mask) {
        int held_count = 0;
        const uint16_t *held =
            set->slots[slot] ? choices_at(set, set->slots[slot] - 1, &held_count) : NULL;
        if (!held || (held_count == count && memcmp(held, choices, bytes) == 0))
            return &set->slots[slot];
    }
}

int point_set_find(const PointSet *set, const Point *point)
{
    return set->slot_count ? *find_slot(set, point->choice, used_choices(point)) - 1 : -1;
}

bool point_set_add(PointSet *set, const Point *point)
{
    int count;
    if (2 * (size_t)set->ends.count >= set->slot_count) {
        set->slot_count = set->slot_count ? 4 * set->slot_count : 256;
        set->slots = ARENA_NEW(set->arena, int, set->slot_count);
        for (int i = 0; i < set->ends.count; i++) {
            const uint16_t *choices = choices_at(set, i, &count);
            *find_slot(set, choices, count) = i + 1;
        }
    }
    count = used_choices(point);
    int *slot = find_slot(set, point->choice, count);
    if (*slot)
        return false;
    for (int k = 0; k < count; k++)
        LIST_PUSH(set->arena, set->choices, point->choice[k]);
    LIST_PUSH(set->arena, set->ends, set->choices.count);
    *slot = set->ends.count;
    return true;
}
