/* The code of a variant of existing source, which then goes the way of all code. */
#ifndef WHET_AUTOTUNE_NATIVE_H
#define WHET_AUTOTUNE_NATIVE_H

#include "autotune/native/lines.h"
#include "autotune/tuning/variants.h"

typedef struct {
    const Native *native;
    const char *text; /* the source with its macros and headers, and nothing of whet's */
    bool is_whole;    /* it needs no other file of the user's */
    bool fixes_sizes; /* it holds for these sizes alone */
    const Code *code;
} NativeVariant;

/* As variants_trace. On a cpu, `entry` names the function that follows the calling convention. The
 * result lives in the unit. */
TraceStatus native_generate(const Variants *variants, Unit *unit, const Point *point,
                            const char *entry, NativeVariant *variant);

#endif
