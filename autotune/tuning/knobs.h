/* Knob values as JSON, which is how they are recorded and reported. */
#ifndef WHET_AUTOTUNE_KNOBS_H
#define WHET_AUTOTUNE_KNOBS_H

#include "autotune/database/json.h"
#include "autotune/space/point.h"

/* The caller owns what these return. */
json_t *knobs_value_json(KnobValue value);
json_t *knobs_json(KnobList knobs, const Point *point);

/* False unless the object gives exactly these knobs, each with one of its values. */
bool knobs_point(KnobList knobs, const json_t *object, Point *point);

#endif
