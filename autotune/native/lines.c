#include "autotune/native/lines.h"

#include "core/base/letters.h"
#include "core/base/text.h"

#include <string.h>

const char *line_skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

size_t line_name_length(const char *at)
{
    size_t length = 0;
    while (letter_is_in_name(at[length]))
        length++;
    return length;
}

const char *line_after_directive(const char *line, const char *word)
{
    line = line_skip_blanks(line);
    if (*line != '#')
        return NULL;
    line = line_skip_blanks(line + 1);
    size_t length = line_name_length(line);
    return length == strlen(word) && !strncmp(line, word, length) ? line_skip_blanks(line + length)
                                                                  : NULL;
}

const char *line_next(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

bool line_ends_in_comment(const char *at, bool in_comment)
{
    for (char quote = 0; *at && *at != '\n'; at++) {
        if (in_comment) {
            in_comment = strncmp(at, "*/", 2) != 0;
            at += !in_comment;
        } else if (quote) {
            if (*at == '\\' && at[1] && at[1] != '\n')
                at++;
            else if (*at == quote)
                quote = 0;
        } else if (!strncmp(at, "//", 2)) {
            break;
        } else if (!strncmp(at, "/*", 2)) {
            in_comment = true;
            at++;
        } else if (*at == '"' || *at == '\'') {
            quote = *at;
        }
    }
    return in_comment;
}

static bool names_macro(const Native *native, const char *at)
{
    size_t length = at ? line_name_length(at) : 0;
    for (int i = 0; length && at[length] != '(' && i < native->macros.count; i++)
        if (strlen(native->macros.items[i].name) == length &&
            !strncmp(native->macros.items[i].name, at, length))
            return true;
    return false;
}

const char *native_define(Arena *arena, const Native *native, const char *text)
{
    Text defined = {.arena = arena};
    for (int i = 0; i < native->macros.count; i++)
        text_append(&defined, "#define %s %s\n", native->macros.items[i].name,
                    native->macros.items[i].text);
    const char *copied = text;
    bool in_comment = false, dropping = false;
    for (const char *line = text; *line; line = line_next(line)) {
        bool was_in_comment = in_comment;
        in_comment = native->language != NATIVE_FORTRAN && line_ends_in_comment(line, in_comment);
        dropping |= !was_in_comment && (names_macro(native, line_after_directive(line, "define")) ||
                                        names_macro(native, line_after_directive(line, "undef")));
        if (!dropping)
            continue;
        text_append(&defined, "%.*s%s\n", (int)(line - copied), copied, in_comment ? "/*" : "");
        copied = line_next(line);
        dropping = copied - line >= 2 && copied[-2] == '\\';
    }
    text_append(&defined, "%s", copied);
    return text_string(&defined);
}

const char *native_readable(Arena *arena, const char *text)
{
    Text readable = {.arena = arena};
    for (const char *line = text; *line; line = line_next(line))
        if (strncmp(line, "#line ", 6) != 0)
            text_append(&readable, "%.*s", (int)(line_next(line) - line), line);
    return text_string(&readable);
}
