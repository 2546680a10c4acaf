/* What the readers of exchanged files have in common. */
#ifndef WHET_DSL_INPUT_H
#define WHET_DSL_INPUT_H

#include "core/knob.h"

#include <jansson.h>

/* The whole file, without a byte-order mark. NULL, with the diagnostic set, if it is not text. */
char *input_text(Arena *arena, const char *path, Diagnostic *diagnostic);

/* The caller releases the result. NULL, with the diagnostic set, if it is not JSON. */
json_t *input_json(const char *path, Diagnostic *diagnostic);

/* Knobs hold no fractions, so a whole number becomes an integer, and any other its shortest text.
 */
KnobValue input_number(Arena *arena, double number);

#endif
