#include "core/base/text.h"

#include <stdio.h>
#include <string.h>

void text_append_list(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    size_t added =
        (size_t)vsnprintf(room ? text->bytes + text->length : NULL, room, format, arguments);
    if (added >= room) {
        text->capacity = 2 * (text->length + added) + 64;
        char *larger = arena_allocate(text->arena, text->capacity);
        if (text->length)
            memcpy(larger, text->bytes, text->length);
        text->bytes = larger;
        vsnprintf(larger + text->length, added + 1, format, again);
    }
    va_end(again);
    text->length += added;
}

void text_append(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_append_list(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}
