#include "dsl/t1/input.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LIMIT_EXCHANGED_MB = 1000 };

char *input_text(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    Position position = {path, 0};
    FILE *file = fopen(path, "r");
    char *bytes = NULL, *text = NULL;
    size_t capacity = 0;
    struct stat facts = {0};
    bool is_huge = stat(path, &facts) == 0 && facts.st_size > (off_t)LIMIT_EXCHANGED_MB << 20;
    ssize_t length = file && !is_huge ? getdelim(&bytes, &capacity, '\0', file) : -1;
    if (!file || ferror(file)) {
        diagnose(diagnostic, position, "cannot read it: %s; check the path", strerror(errno));
    } else if (is_huge) {
        diagnose(diagnostic, position,
                 "such a file may hold %d MB at most; keep the results of one kernel and size",
                 LIMIT_EXCHANGED_MB);
    } else if (length <= 0) {
        diagnose(diagnostic, position, "the file is empty; check that it was saved whole");
    } else if (bytes[length - 1] == '\0') {
        diagnose(diagnostic, position,
                 "it is UTF-16, a workbook or compressed; save it as plain UTF-8 text");
    } else {
        text = arena_copy(arena, bytes, (size_t)length + 1);
        text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    }
    free(bytes);
    if (file)
        fclose(file);
    return text;
}

json_t *input_json(const char *path, Diagnostic *diagnostic)
{
    Arena arena = {0};
    json_error_t error;
    const char *text = input_text(&arena, path, diagnostic);
    json_t *root = text ? json_loads(text, JSON_REJECT_DUPLICATES, &error) : NULL;
    if (text && !root)
        diagnose(diagnostic, (Position){path, error.line}, "%s; correct the JSON", error.text);
    arena_release(&arena);
    return root;
}

KnobValue input_number(Arena *arena, double number)
{
    if (number == floor(number) && fabs(number) < 0x1p63)
        return (KnobValue){.kind = KNOB_INTEGER, .integer = (int64_t)number};
    const char *text = arena_format(arena, "%.15g", number);
    if (strtod(text, NULL) != number)
        text = arena_format(arena, "%.17g", number);
    return (KnobValue){.kind = KNOB_STRING, .string = text};
}
