#include "autotune/native/design.h"

#include "autotune/native/launch.h"
#include "autotune/native/lines.h"
#include "backends/fpga/fpga.h"
#include "core/base/letters.h"

#include <string.h>

static const char *skip_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n");
        const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (strncmp(at, "//", 2) == 0 || *at == '#')
            at = line_next(at);
        else
            return at;
    }
}

/* Reads a parameter list from after its opening. Each name is the last word outside brackets.
 * Gives what follows the list. */
static const char *read_names(Arena *arena, const char *at, NameList *names)
{
    const char *name = "";
    for (int brackets = 0, parentheses = 0; *(at = skip_comments(at)); at++) {
        size_t length = line_name_length(at);
        if (length && !brackets)
            name = arena_format(arena, "%.*s", (int)length, at);
        at += length ? length - 1 : 0;
        brackets += (*at == '[' || (*at == '<' && at[1] != '<' && at[-1] != '<')) -
                    (*at == ']' || (*at == '>' && brackets));
        parentheses += (*at == '(') - (*at == ')');
        if (parentheses < 0 || (*at == ',' && !brackets && !parentheses))
            LIST_PUSH(arena, *names, name);
        if (parentheses < 0)
            return skip_comments(at + 1);
    }
    return at;
}

/* The linker knows ports by the names in the function's definition. Where macros hide that, they
 * are taken to be the kernel's. */
static NameList name_ports(Arena *arena, const char *text, const Native *native)
{
    size_t length = strlen(native->entry);
    for (const char *at = text; (at = strstr(at, native->entry)); at++) {
        const char *opening = skip_comments(at + length);
        NameList names = {0};
        if (*opening == '(' && (at == text || !letter_is_in_name(at[-1])) &&
            *read_names(arena, opening + 1, &names) == '{' &&
            names.count == native->parameters.count)
            return names;
    }
    NameList names = {0};
    for (int i = 0; i < native->parameters.count; i++) {
        const NativeParameter *parameter = &native->parameters.items[i];
        LIST_PUSH(arena, names,
                  parameter->kind == PASS_ARGUMENT
                      ? native->kernel->arguments.items[parameter->argument].name
                      : arena_format(arena, "parameter%d", i + 1));
    }
    return names;
}

bool native_wire_design(Code *code, Unit *unit, const Native *native, const Device *device,
                        const int64_t *sizes, Diagnostic *diagnostic)
{
    if (native->entry[line_name_length(native->entry)])
        return diagnose(
            diagnostic, native->position,
            "'%s' cannot be a design's top function; call it from a plain one, and name "
            "that with `entry`",
            native->entry);
    /* They go into a line of hls.cfg and one of a Makefile, and Vitis hands them on to Tcl. */
    for (int i = 0; i < code->flags.count; i++)
        if (strpbrk(code->flags.items[i], "[]{}$\\\"';#\r\n"))
            return diagnose(diagnostic, native->position,
                            "the flag '%s' holds a character that the vendor's scripts would "
                            "obey; give such a macro in `defines`",
                            code->flags.items[i]);
    native_bind_parameters(code, unit, native);
    fpga_wire_source(code, unit, device, native->kernel, sizes,
                     name_ports(&unit->arena, code->source.code, native));
    return true;
}
