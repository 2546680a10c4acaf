/* A table from hashes to numbers. Things with equal hashes count as equal: a collision would only
 * bend an estimate. */
#ifndef WHET_BACKENDS_FPGA_MODEL_TABLE_H
#define WHET_BACKENDS_FPGA_MODEL_TABLE_H

#include "core/base/arena.h"

#include <stdint.h>

typedef struct {
    uint64_t hash;
    int number;
} TableEntry;

/* Start with `Table table = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    TableEntry *entries;
    size_t count, capacity;
} Table;

/* The number for a hash, 0 at first. The pointer lasts until the next call. */
int *table_at(Table *table, uint64_t hash);

static inline uint64_t hash_mix(uint64_t hash, uint64_t more)
{
    hash = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9U + (more + 1) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

#endif
