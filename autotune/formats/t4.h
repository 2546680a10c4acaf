/* T4, the JSON format in which autotuners exchange results. recording_read reads it. */
#ifndef WHET_AUTOTUNE_T4_H
#define WHET_AUTOTUNE_T4_H

#include "autotune/measure/outcome.h"

#include <jansson.h>

/* A document with no results yet. */
json_t *t4_create(void);

/* Adds a result and returns it, for the caller to add facts to. `knobs` is an object, which the
 * document shares. `seconds` counts only if the status is ok. */
json_t *t4_append(json_t *document, json_t *knobs, Status status, double seconds);

#endif
