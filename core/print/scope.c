#include "core/print/scope.h"

struct ScopedName {
    int place, number;
    const ScopedName *earlier; /* of the same stem */
};

Scope scope_new(Arena *arena)
{
    Map empty = {.arena = arena, .by_text = true};
    return (Scope){.by_name = empty, .by_stem = empty};
}

static bool is_visible(const Scope *scope, const ScopedName *entry)
{
    return entry && entry->place < scope->names.count && scope->names.items[entry->place] == entry;
}

static const ScopedName *last_of_stem(const Scope *scope, const char *stem)
{
    const ScopedName *entry = map_get(&scope->by_stem, stem);
    while (entry && !is_visible(scope, entry))
        entry = entry->earlier;
    return entry;
}

void scope_add(Scope *scope, const char *name, const char *stem, int number)
{
    Arena *arena = scope->by_name.arena;
    ScopedName *entry = ARENA_NEW(arena, ScopedName, 1);
    *entry = (ScopedName){scope->names.count, number, last_of_stem(scope, stem)};
    LIST_PUSH(arena, scope->names, entry);
    map_put(&scope->by_name, name, entry);
    map_put(&scope->by_stem, stem, entry);
}

bool scope_has(const Scope *scope, const char *name)
{
    return is_visible(scope, map_get(&scope->by_name, name));
}

int scope_last_number(const Scope *scope, const char *stem)
{
    const ScopedName *entry = last_of_stem(scope, stem);
    return entry ? entry->number : -1;
}
