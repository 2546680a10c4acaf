/* T4, the JSON format in which autotuners exchange results. recording_read reads it. */
#ifndef WHET_AUTOTUNE_T4_H
#define WHET_AUTOTUNE_T4_H

#include <jansson.h>

/* A file is the opening, results with commas between them, and the closing. */
#define T4_OPENING                                                                                 \
    "{\"schema_version\": \"1.0.0\", \"metadata\": {\"timeunit\": \"milliseconds\"}, "             \
    "\"results\": ["
#define T4_CLOSING "]}"

/* The result for a row of the view `results`. The caller owns it. */
json_t *t4_from_row(const json_t *row);

#endif
