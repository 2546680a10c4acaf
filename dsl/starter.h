/* What a new kernel's folder starts with. */
#ifndef WHET_DSL_STARTER_H
#define WHET_DSL_STARTER_H

#include "dsl/kernel_file.h"

/* The kernel's name for a file called `stem`: that, with underscores for what a name cannot hold.
 * NULL, with the diagnostic set, if it cannot serve. */
const char *starter_name(Arena *arena, const char *stem, Diagnostic *diagnostic);

/* dsl/lua/whet/starter.lua, with this name. */
const char *starter_text(Arena *arena, const char *name);

/* The modules of the library that a kernel may require, and the annotations of the rest, for an
 * editor to read. They are named as "whet/init.lua". */
typedef LIST(SourceFile) SourceFiles;
SourceFiles starter_library(Arena *arena);

#endif
