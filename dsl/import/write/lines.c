#include "dsl/import/write/writer.h"

#include <string.h>

enum { WIDTH = 100, INDENT = 2, CONTINUATION = 4 };

/* How bad a break is before the space at `at`; -1 where there can be none. */
static int penalty_of(const char *at, int depth)
{
    if (at[-1] == ',')
        return 4 * depth;
    if (!strchr("+-*/", at[1]) || at[2] != ' ')
        return at[-1] == '=' ? 4 * depth + 3 : -1;
    return 4 * depth + (strchr("+-", at[1]) ? 1 : 2);
}

/* The length of the first piece: the last of the shallowest places that fit. */
static int first_piece(const char *text, int room, int *depth)
{
    int best = -1, least = INT32_MAX, level = *depth;
    for (int i = 1; text[i] && (i <= room || best < 0); i++) {
        level += !!strchr("([{", text[i - 1]) - !!strchr(")]}", text[i - 1]);
        int penalty = text[i] == ' ' ? penalty_of(text + i, level) : -1;
        if (penalty >= 0 && i >= room / 3 && penalty <= least) {
            best = i;
            least = penalty;
            *depth = level;
        }
    }
    return best;
}

void write_line(Writer *writer, const char *format, ...)
{
    Text line = {.arena = &writer->unit->arena};
    va_list values;
    va_start(values, format);
    text_append_list(&line, format, values);
    va_end(values);
    const char *text = text_string(&line);
    int indent = INDENT * writer->depth, depth = 0;
    for (int length; indent + (int)strnlen(text, WIDTH + 1) > WIDTH &&
                     (length = first_piece(text, WIDTH - indent, &depth)) > 0;
         text += length + 1) {
        text_append(&writer->text, "%*s%.*s\n", indent, "", length, text);
        indent = INDENT * writer->depth + CONTINUATION;
    }
    text_append(&writer->text, "%*s%s\n", indent, "", text);
}
