/* A growing string in an arena. */
#ifndef WHET_CORE_TEXT_H
#define WHET_CORE_TEXT_H

#include "core/base/arena.h"

#include <stdarg.h>

/* Start with `Text text = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_append_list(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
const char *text_string(const Text *text);

#endif
