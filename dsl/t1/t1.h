/* T1, the JSON format in which autotuners exchange tuning problems. whet reads its space. */
#ifndef WHET_DSL_T1_H
#define WHET_DSL_T1_H

#include "core/knob.h"

/* The results live in `arena`. The constraints take any values of their knobs, listed or not. */
bool t1_read(Arena *arena, const char *path, KnobList *knobs, ConstraintList *constraints,
             Diagnostic *diagnostic);

#endif
