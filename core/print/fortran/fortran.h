/* Fortran 2008, from a program that was lowered for it, and interfaces to kernels of any language.
 * Kinds are named as whet's types are: `real(f64)`. */
#ifndef WHET_CORE_FORTRAN_H
#define WHET_CORE_FORTRAN_H

#include "core/print/print.h"

/* `name`, unless Fortran or generated code has a claim on it, or it is too long. */
const char *fortran_identifier(Arena *arena, const char *name);

/* A function of a module, which returns a RETURN_ value. With a `binding` it has that name in C. */
Source fortran_function(Unit *unit, const Program *program, const char *name, const char *binding);

/* The function `binding`, which calls the first of the functions whose program serves the sizes.
 * The last program serves all, and is the unit's. */
Source fortran_dispatcher(Unit *unit, const char *binding, const Program *const *programs,
                          const char *const *functions, int count);

/* The module BINDING_code, in which only the function of that binding is public. */
const char *fortran_module(Arena *arena, const char *binding, const Source *sources, int count);

/* A kernel that follows the calling convention. */
typedef struct {
    Unit *unit;
    const Kernel *kernel;
    const char *binding;
} FortranEntry;

/* The module LIBRARY_module. For each entry it has an interface, and a subroutine run_BINDING that
 * takes default integers for sizes, and stops the program on failure unless given `stat`. */
const char *fortran_bindings(Arena *arena, const char *library, const FortranEntry *entries,
                             int count);

#endif
