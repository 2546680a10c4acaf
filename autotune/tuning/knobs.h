/* Knob values as JSON, which is how they are recorded and reported. */
#ifndef WHET_AUTOTUNE_KNOBS_H
#define WHET_AUTOTUNE_KNOBS_H

#include "autotune/database/json.h"
#include "autotune/space/point.h"

/* The caller owns what these return. */
json_t *knobs_value_json(KnobValue value);
json_t *knobs_json(KnobList knobs, const Point *point);

/* The index of that value among the knob's; -1 if it is not there, or is NULL. */
int knobs_find_json(const Knob *knob, const json_t *json);

/* False unless the object gives exactly these knobs, each with one of its values. */
bool knobs_point(KnobList knobs, const json_t *object, Point *point);

#endif
