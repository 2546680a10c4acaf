#include "core/print/fortran/writer.h"

#include <string.h>

/* No line passes the standard's 132 columns. */
enum { WIDTH = 100, DEEPEST_INDENT = 50, LEAST_ROOM = 70 };

/* Where to continue a long line: after an operator or comma in the fewest brackets, and then the
 * last of those; else after any space or bracket. */
static size_t find_break(const char *line, size_t room)
{
    size_t best = 0, last = 0;
    int depth = 0, best_depth = INT32_MAX;
    for (size_t i = 1; line[i] && (i <= room || !last); i++) {
        depth += (line[i - 1] == '(') - (line[i - 1] == ')');
        if (line[i] == ' ' || line[i - 1] == '(')
            last = i;
        if (line[i] == ' ' && strchr(",+-.=", line[i - 1]) && i >= room / 3 &&
            depth <= best_depth) {
            best = i;
            best_depth = depth;
        }
    }
    return best ? best : last;
}

void writer_line(Writer *writer, const char *format, ...)
{
    Text text = {.arena = &writer->unit->arena};
    va_list arguments;
    va_start(arguments, format);
    text_append_list(&text, format, arguments);
    va_end(arguments);
    const char *line = text_string(&text), *end = line + text.length, *lead = "";
    const char *continued = !strncmp(line, "!$omp", strlen("!$omp")) ? "!$omp& " : "    ";
    int indent = 2 * writer->indent < DEEPEST_INDENT ? 2 * writer->indent : DEEPEST_INDENT;
    for (;; lead = continued) {
        size_t used = (size_t)indent + strlen(lead) + strlen(" &");
        size_t room = used + LEAST_ROOM < WIDTH ? WIDTH - used : LEAST_ROOM;
        size_t length = (size_t)(end - line) > room ? find_break(line, room) : 0;
        text_append(&writer->text, "%*s%s%.*s%s\n", *line ? indent : 0, "", lead,
                    (int)(length ? length : (size_t)(end - line)), line, length ? " &" : "");
        if (!length)
            return;
        line += length + (line[length] == ' ');
    }
}
