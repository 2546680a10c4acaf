/* Shared libraries that may be absent, loaded when first needed. */
#ifndef WHET_CORE_LIBRARY_H
#define WHET_CORE_LIBRARY_H

#include "core/base/diagnostic.h"

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the table */
} LibraryFunction;

/* For a table whose members are named as the library's functions are, less their prefix. */
#define LIBRARY_FUNCTION(prefix, Table, name)                                                      \
    {                                                                                              \
        prefix #name, offsetof(Table, name) /* NOLINT(bugprone-macro-parentheses): a literal */    \
    }

typedef struct {
    const char *title, *remedy;
    const char *const *files; /* to try in order, up to a NULL */
    const LibraryFunction *functions;
    int function_count;
    bool may_be_preloaded; /* another that the process already has takes its place */
} Library;

/* Fills a table of function pointers. The library stays loaded, as drivers leave threads behind. */
bool library_load(const Library *library, void *table, Diagnostic *diagnostic);

/* Whether the C library, its mathematics included, defines the name. */
bool library_of_c_has(const char *name);

#endif
