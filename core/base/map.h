/* A table from pointers or strings to pointers, in an arena. It has no order and no iteration, so
 * addresses never reach the output. */
#ifndef WHET_CORE_MAP_H
#define WHET_CORE_MAP_H

#include "core/base/arena.h"

#include <stdbool.h>

typedef struct {
    const void *key, *value;
} MapEntry;

/* Start with `Map map = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    MapEntry *entries;
    size_t count, capacity;
    bool by_text; /* the keys are strings, which it does not copy */
} Map;

/* NULL when the key is absent. */
const void *map_get(const Map *map, const void *key);
void map_put(Map *map, const void *key, const void *value);

#endif
