/* The Lua files of one kernel: found, read and compiled once, and then run by many states. */
#ifndef WHET_DSL_SOURCES_H
#define WHET_DSL_SOURCES_H

#include "dsl/kernel_file.h"

enum { LIMIT_SOURCE_BYTES = 4 << 20 };

/* Made by the build from dsl/lua/ and kernels/. A row of zeros ends it. */
extern const SourceFile embedded_files[];

typedef struct {
    SourceFile file;
    bool is_embedded;
    bool is_library;  /* part of `whet`, so that messages look past it for the author's line */
    const char *code; /* Lua's binary form of the guarded text */
    size_t code_length;
} Script;

typedef struct {
    const char *name;
    const Script *script;
} Module;

/* A zeroed Sources is ready. */
typedef struct {
    Arena arena;
    LIST(const Script *) loaded; /* the kernel's own file is the first */
    LIST(Module) modules;
    KernelUse use;
} Sources;

/* These return NULL, with the diagnostic set, if the file is missing or is not Lua. */
const Script *sources_load_kernel(Sources *sources, const char *kernel, Diagnostic *diagnostic);
const Script *sources_load_path(Sources *sources, const char *path, Diagnostic *diagnostic);
const Script *sources_load_text(Sources *sources, const char *name, const char *text,
                                Diagnostic *diagnostic);
const Script *sources_load_embedded(Sources *sources, const SourceFile *file,
                                    Diagnostic *diagnostic);
const Script *sources_load_module(Sources *sources, const char *name, Position request,
                                  Diagnostic *diagnostic);

/* What Lua's parser gets of a text: all but a byte-order mark and a first line such as "#!whet". */
const char *sources_code_start(const char *text);

/* Makes another file's kernel the module `name`, and its modules ours. All stay in its arena. */
bool sources_adopt(Sources *sources, const char *name, const Sources *other,
                   Diagnostic *diagnostic);

/* "gemm_f32" for the embedded file "kernels/blas/gemm_f32.lua"; NULL for one outside kernels/. */
const char *sources_shipped_name(Arena *arena, const SourceFile *file);
const SourceFile *sources_find_shipped(Arena *arena, const char *name); /* or NULL */

#endif
