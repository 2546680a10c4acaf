/* One choice of a value for every knob, and sets of such choices. */
#ifndef WHET_AUTOTUNE_POINT_H
#define WHET_AUTOTUNE_POINT_H

#include "core/knob.h"

/* `choice[k]` indexes the values of knob k. Entries past the last knob are 0. */
typedef struct {
    uint16_t choice[POINT_MAX_KNOBS];
} Point;

/* Writes one value for each knob. */
void point_values(KnobList knobs, const Point *point, KnobValue *values);

/* Distinct points, numbered in the order added. Start with `PointSet set = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    LIST(uint16_t) choices; /* of each point, up to its last that is not 0 */
    LIST(int) ends;         /* of each point, among those */
    int *slots;             /* a point's number plus one */
    size_t slot_count;
} PointSet;

Point point_set_at(const PointSet *set, int number);

/* The point's number, or -1. */
int point_set_find(const PointSet *set, const Point *point);

/* False if the point is there already. */
bool point_set_add(PointSet *set, const Point *point);

#endif
