/* Figures and settings as people read them. */
#ifndef WHET_AUTOTUNE_WORDS_H
#define WHET_AUTOTUNE_WORDS_H

#include "autotune/data/outcome.h"
#include "autotune/database/json.h"

/* "1.83 ms" */
const char *words_time(Arena *arena, double seconds);

/* A counter's figure: "1.83 mJ", "20480" or, for null, "missing". */
const char *words_count(Arena *arena, const char *counter, json_t *count);

/* Three digits or more, and no exponent for the figures that speeds have: "0.412", "1250". */
const char *words_figure(Arena *arena, double figure);

/* A string as it is, null as nothing, and any other value as JSON. */
const char *words_value(Arena *arena, json_t *value);

/* An object of sizes or knobs as the options take it: "n=124,ndat=17160". */
const char *words_settings(Arena *arena, json_t *object);
const char *words_settings_of_text(Arena *arena, const char *json);

const char *words_plural(int count); /* "s" or "" */

/* "the expected files" */
const char *words_reference(ReferenceKind kind);

#endif
