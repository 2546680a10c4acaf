/* A table from lists of numbers to pointers. Entries are never removed, so finding takes no lock.
 */
#ifndef WHET_RUNTIME_TABLE_H
#define WHET_RUNTIME_TABLE_H

#include "core/base/arena.h"

#include <stdatomic.h>
#include <stdint.h>

enum { TABLE_BUCKETS = 256 };

/* A zeroed Table is empty. */
typedef struct {
    _Atomic(const struct TableEntry *) buckets[TABLE_BUCKETS];
} Table;

/* NULL if it is absent. */
void *table_find(Table *table, const int64_t *key, int count);

/* One thread at a time may add. It copies the key. */
void table_add(Table *table, Arena *arena, const int64_t *key, int count, void *value);

#endif
