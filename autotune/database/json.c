#include "autotune/database/json.h"

json_t *json_from_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    Arena arena = {0};
    char *plain = arena_format(&arena, "%s", text);
    for (char *byte = plain; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    value = json_string(plain);
    arena_release(&arena);
    return value;
}

const char *json_to_text(Arena *arena, json_t *value)
{
    size_t length = json_dumpb(value, NULL, 0, JSON_STYLE | JSON_COMPACT);
    char *text = arena_allocate(arena, length + 1);
    json_dumpb(value, text, length, JSON_STYLE | JSON_COMPACT);
    json_decref(value);
    return text;
}
