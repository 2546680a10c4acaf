/* Between Jansson's values and whet's strings. */
#ifndef WHET_AUTOTUNE_JSON_H
#define WHET_AUTOTUNE_JSON_H

#include "core/base/arena.h"

#include <jansson.h>

/* How whet prints JSON. Recorded figures have fewer digits than this, so none is lost. */
#define JSON_STYLE (JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

/* A string, never NULL: where the text is not UTF-8, its bytes beyond ASCII become '?'. */
json_t *json_from_text(const char *text);

/* The value as compact text. Takes over the caller's reference. */
const char *json_to_text(Arena *arena, json_t *value);

#endif
