#include "dsl/import/read/outline.h"

#include <ctype.h>
#include <string.h>

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static const char *token_end(const char *token)
{
    const char *end = token + 1;
    if (*token == '"' || *token == '\'') {
        while (*end && *end != *token)
            end += *end == '\\' && end[1] ? 2 : 1;
        return end + (*end != 0);
    }
    bool is_number = isdigit((unsigned char)*token);
    while (is_in_word(*token) && (is_in_word(*end) || (is_number && *end == '.')))
        end++;
    return end + (*token == '-' && *end == '>');
}

static int loop_parts(const char *inside)
{
    int parts = 0, part = 0;
    for (int depth = 0; *inside && (depth || *inside != ')'); inside = token_end(inside)) {
        depth += (*inside == '(') - (*inside == ')');
        if (*inside == ';' && !depth && part < 2)
            part++;
        else if (*inside != ' ')
            parts |= 1 << part;
    }
    return parts;
}

Outline outline_of(Arena *arena, const char *text)
{
    Outline outline = {0};
    for (const char *end; *text; text = end) {
        end = token_end(text);
        if (strncmp(text, "for (", 5) == 0)
            LIST_PUSH(arena, outline.loops, loop_parts(text + 5));
        else if ((*text == '.' || strncmp(text, "->", 2) == 0) && is_in_word(*end))
            LIST_PUSH(arena, outline.members,
                      arena_format(arena, "%.*s", (int)(token_end(end) - end), end));
    }
    return outline;
}

int outline_take_loop(Outline *outline)
{
    int index = outline->next_loop++;
    return index < outline->loops.count ? outline->loops.items[index] : -1;
}

const char *outline_take_member(Outline *outline)
{
    int index = outline->next_member++;
    return index < outline->members.count ? outline->members.items[index] : NULL;
}
