#include "runtime/kernel/table.h"

#include <string.h>

typedef struct TableEntry {
    const struct TableEntry *next;
    void *value;
    uint64_t hash;
    int count;
    int64_t key[];
} TableEntry;

static uint64_t hash_of(const int64_t *key, int count)
{
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = (hash + (uint64_t)key[i] + (hash >> 29)) * 0x9E3779B97F4A7C15U;
    return hash >> 32;
}

void *table_find(Table *table, const int64_t *key, int count)
{
    uint64_t hash = hash_of(key, count);
    const TableEntry *entry = atomic_load(&table->buckets[hash % TABLE_BUCKETS]);
    for (; entry; entry = entry->next)
        if (entry->hash == hash && entry->count == count &&
            !memcmp(entry->key, key, (size_t)count * sizeof *key))
            return entry->value;
    return NULL;
}

void table_add(Table *table, Arena *arena, const int64_t *key, int count, void *value)
{
    uint64_t hash = hash_of(key, count);
    TableEntry *entry = arena_allocate(arena, sizeof *entry + (size_t)count * sizeof *key);
    *entry = (TableEntry){atomic_load(&table->buckets[hash % TABLE_BUCKETS]), value, hash, count};
    memcpy(entry->key, key, (size_t)count * sizeof *key);
    atomic_store(&table->buckets[hash % TABLE_BUCKETS], entry);
}
