#include "core/base/quote.h"

#include "core/base/text.h"

#include <stdio.h>
#include <string.h>

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == 0x7F;
}

const char *quote_word_for_shell(Arena *arena, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+.,/:";
    if (*word && !word[strspn(word, plain)])
        return word;
    Text text = {.arena = arena};
    for (; *word; word++)
        text_append(&text, *word == '\'' ? "'\\'%c" : "%c", *word);
    return arena_format(arena, "'%s'", text_string(&text));
}

const char *quote_for_shell(Arena *arena, NameList words)
{
    Text text = {.arena = arena};
    for (int i = 0; i < words.count; i++)
        text_append(&text, "%s%s", i ? " " : "", quote_word_for_shell(arena, words.items[i]));
    return text_string(&text);
}

/* C numbers a byte in octal and Lua in decimal, and only C has trigraphs. */
static const char *literal(Arena *arena, const char *text, bool is_c)
{
    char *quoted = arena_allocate(arena, 4 * strlen(text) + sizeof "\"\""), *end = quoted;
    *end++ = '"';
    for (const char *at = text; *at; at++) {
        if (*at == '"' || *at == '\\' || (is_c && *at == '?' && at > text && at[-1] == '?'))
            *end++ = '\\';
        if (*at == '\n')
            end = stpcpy(end, "\\n");
        else if (is_control(*at))
            end += snprintf(end, sizeof "\\000", is_c ? "\\%03o" : "\\%03u", *at & 0x7FU);
        else
            *end++ = *at;
    }
    *end = '"';
    return quoted;
}

const char *quote_for_c(Arena *arena, const char *text)
{
    return literal(arena, text, true);
}

const char *quote_for_lua(Arena *arena, const char *text)
{
    return literal(arena, text, false);
}

const char *quote_for_comment(Arena *arena, const char *text)
{
    char *safe = arena_format(arena, "%s", text);
    for (char *byte = safe; *byte; byte++)
        if (strchr("*\\?", *byte) || is_control(*byte))
            *byte = '_';
    return safe;
}

char *quote_for_terminal(char *text)
{
    for (char *byte = text; *byte; byte++) {
        bool is_wide_control = (unsigned char)byte[0] == 0xC2 && (byte[1] & 0xE0) == 0x80;
        if (is_wide_control)
            byte[1] = '?';
        if (*byte == '\r')
            *byte = ' ';
        else if (is_wide_control || (is_control(*byte) && *byte != '\n' && *byte != '\t'))
            *byte = '?';
    }
    return text;
}
