#include "backends/fpga/model/table.h"

static TableEntry *find_entry(const Table *table, uint64_t hash)
{
    for (size_t slot = hash >> 1;; slot++) {
        TableEntry *entry = &table->entries[slot & (table->capacity - 1)];
        if (!entry->hash || entry->hash == hash)
            return entry;
    }
}

int *table_at(Table *table, uint64_t hash)
{
    if (2 * table->count >= table->capacity) {
        Table old = *table;
        table->capacity = old.capacity ? 4 * old.capacity : 16;
        table->entries = ARENA_NEW(table->arena, TableEntry, table->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].hash)
                *find_entry(table, old.entries[i].hash) = old.entries[i];
    }
    TableEntry *entry = find_entry(table, hash | 1);
    table->count += !entry->hash;
    entry->hash = hash | 1;
    return &entry->number;
}
