#include "core/knob.h"

#include "core/base/map.h"

#include <inttypes.h>
#include <string.h>

static bool knob_value_equal(KnobValue first, KnobValue second)
{
    if (first.kind != second.kind)
        return false;
    return first.kind == KNOB_STRING ? strcmp(first.string, second.string) == 0
                                     : first.integer == second.integer;
}

const char *knob_value_text(Arena *arena, KnobValue value)
{
    if (value.kind == KNOB_INTEGER)
        return arena_format(arena, "%" PRId64, value.integer);
    if (value.kind == KNOB_BOOLEAN)
        return value.integer ? "true" : "false";
    return value.string;
}

int knob_drop_repeats(KnobValue *values, int count)
{
    Arena arena = {0};
    Map seen = {.arena = &arena, .by_text = true};
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const char *key =
            arena_format(&arena, "%d%s", (int)values[i].kind, knob_value_text(&arena, values[i]));
        if (!map_get(&seen, key))
            values[kept++] = values[i];
        map_put(&seen, key, key);
    }
    arena_release(&arena);
    return kept;
}

int knob_find(KnobList knobs, const char *name)
{
    for (int i = 0; i < knobs.count; i++)
        if (strcmp(knobs.items[i].name, name) == 0)
            return i;
    return -1;
}

int knob_find_value(const Knob *knob, KnobValue value)
{
    for (int i = 0; i < knob->count; i++)
        if (knob_value_equal(knob->values[i], value))
            return i;
    return -1;
}
