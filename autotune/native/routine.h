/* How a Fortran procedure is called, as its own declarations tell. */
#ifndef WHET_AUTOTUNE_ROUTINE_H
#define WHET_AUTOTUNE_ROUTINE_H

#include "core/ir/kernel.h"

typedef struct {
    const char *name;
    bool by_value, assumes_shape;
} Dummy;

typedef struct {
    const char *module; /* or NULL */
    const char *symbol; /* as GNU Fortran names it for the linker */
    bool is_function;
    LIST(Dummy) dummies;
} Routine;

/* False if the text defines no subroutine or function of that name. */
bool routine_find(Arena *arena, const char *text, bool is_fixed_form, const char *name,
                  Routine *routine);

#endif
