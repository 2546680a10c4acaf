/* Knob values that won on other machines. They are results/knobs.jsonl, which is part of the
 * binary.
 */
#ifndef WHET_AUTOTUNE_SHIPPED_H
#define WHET_AUTOTUNE_SHIPPED_H

#include "autotune/database/json.h"
#include "autotune/tuning/variants.h"

/* A line of that file. Takes over the references to the sizes and the knobs. */
const char *shipped_line(Arena *arena, const char *kernel, const Device *device, int threads,
                         json_t *sizes, json_t *knobs);

/* Adds to the author's guesses the winner on a like device at the nearest sizes, taken from
 * `lines`, or from those shipped if that is NULL. It comes first if the sizes are near, and else
 * second. */
PointList shipped_guesses(Variants *variants, Arena *arena, const char *lines, PointList authors);

#endif
