/* The host's compilers, and the translation units that they get. */
#ifndef WHET_BACKENDS_COMPILERS_H
#define WHET_BACKENDS_COMPILERS_H

#include "backends/code.h"

extern const char *const compiler_flags[];

/* Sets the device's compilers, and its `missing`: $WHET_CC alone if that is set, and otherwise the
 * newest Clang and the GCC that can build OpenMP code. For Fortran it is $WHET_FC or gfortran. */
void compilers_find(Device *device);

/* A backend's `command`. The library defines compiler_symbol for each code, and COMPILER_CALL. */
const char *const *compiler_command(Arena *arena, const Device *device, const Code *const *codes,
                                    int count, const char *folder, const char *output,
                                    Diagnostic *diagnostic);

/* A type as C spells it without any header. */
const char *compiler_type(Type type);

const char *compiler_symbol(Arena *arena, const Code *code);

/* `int whet_call(void *entry, const Value *arguments)`, as C cannot make a call of a signature that
 * it learns at run time. */
#define COMPILER_CALL "whet_call"

#endif
