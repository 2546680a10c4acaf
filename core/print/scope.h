/* The names that are visible at a place in generated code. */
#ifndef WHET_CORE_SCOPE_H
#define WHET_CORE_SCOPE_H

#include "core/base/map.h"

typedef struct ScopedName ScopedName;

typedef struct {
    LIST(const ScopedName *) names; /* shorten it to leave a block */
    Map by_name, by_stem;           /* the latest of each, which may have been left since */
} Scope;

Scope scope_new(Arena *arena);

/* `name` is `stem`, with the number -1, or is made of both. */
void scope_add(Scope *scope, const char *name, const char *stem, int number);
bool scope_has(const Scope *scope, const char *name);

/* The latest number that a visible name has with this stem, or -1. */
int scope_last_number(const Scope *scope, const char *stem);

#endif
