#include "autotune/fpga/template.h"

#include "core/base/text.h"
#include "dsl/kernel_file.h"

#include <assert.h>
#include <string.h>

extern const SourceFile project_templates[];

void template_set(Filling *filling, const char *name, const char *format, ...)
{
    Text value = {.arena = filling->arena};
    va_list arguments;
    va_start(arguments, format);
    text_append_list(&value, format, arguments);
    va_end(arguments);
    LIST_PUSH(filling->arena, filling->blanks, (Blank){name, text_string(&value)});
}

static const char *value_of(const Filling *filling, const char *name, size_t length)
{
    for (int i = 0; i < filling->blanks.count; i++) {
        const Blank *blank = &filling->blanks.items[i];
        if (strlen(blank->name) == length && strncmp(blank->name, name, length) == 0)
            return blank->value;
    }
    assert(!"a template's blank has no value");
    return "";
}

const char *template_fill(const Filling *filling, const char *name)
{
    const SourceFile *file = project_templates;
    while (strcmp(file->name, arena_format(filling->arena, "%s.in", name)) != 0)
        file++;
    Text text = {.arena = filling->arena};
    for (const char *rest = file->text; *rest;) {
        size_t length = *rest == '@' ? strspn(rest + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;
        if (length > 0 && rest[length + 1] == '@') {
            text_append(&text, "%s", value_of(filling, rest + 1, length));
            rest += length + 2;
        } else {
            length = 1 + strcspn(rest + 1, "@");
            text_append(&text, "%.*s", (int)length, rest);
            rest += length;
        }
    }
    return text_string(&text);
}
