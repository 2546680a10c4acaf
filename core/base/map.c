#include "core/base/map.h"

#include <stdint.h>
#include <string.h>

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hash * 131 + (unsigned char)*text;
    return hash;
}

static MapEntry *find_slot(const Map *map, const void *key)
{
    uint64_t hash = map->by_text ? hash_text(key) : (uintptr_t)key;
    for (size_t slot = (size_t)((hash * 0x9E3779B97F4A7C15U) >> 32);; slot++) {
        MapEntry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->key || entry->key == key || (map->by_text && !strcmp(entry->key, key)))
            return entry;
    }
}

const void *map_get(const Map *map, const void *key)
{
    return map->capacity ? find_slot(map, key)->value : NULL;
}

void map_put(Map *map, const void *key, const void *value)
{
    if (2 * map->count >= map->capacity) {
        Map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 8;
        map->entries = ARENA_NEW(map->arena, MapEntry, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *find_slot(map, old.entries[i].key) = old.entries[i];
    }
    MapEntry *entry = find_slot(map, key);
    map->count += !entry->key;
    *entry = (MapEntry){key, value};
}
