/* A part of a call of existing OpenCL C. The items keep their numbers, by a global offset, and so
 * the source keeps its subscripts. Where a buffer holds only some rows, the entry gains parameters
 * and first lines that move its pointers back to where row 0 would be. A second entry that called
 * it would need no editing, but OpenCL leaves open what then becomes of its local variables. */
#include "core/base/letters.h"
#include "core/base/text.h"
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/queue.h"

#include <string.h>

#define BLANKS " \t\r\n"

/* A copy with blanks for the comments. */
static char *without_comments(Arena *arena, const char *source)
{
    char *text = arena_format(arena, "%s", source);
    for (char *at = strchr(text, '/'); at; at = strchr(at + 1, '/')) {
        const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        memset(at, ' ', close ? (size_t)(close + 2 - at) : at[1] == '/' ? strcspn(at, "\n") : 0);
    }
    return text;
}

typedef struct {
    NameList parameters;
    const char *close, *body; /* at its last parenthesis, and just inside its brace */
} Definition;

/* `at` follows a name. */
static bool read_definition(Arena *arena, const char *at, Definition *definition)
{
    *definition = (Definition){0};
    at += strspn(at, BLANKS);
    while (*at == (definition->parameters.count ? ',' : '(')) {
        int length = (int)strcspn(++at, ",)");
        LIST_PUSH(arena, definition->parameters, arena_format(arena, "%.*s", length, at));
        at += length;
    }
    if (*at != ')' || !definition->parameters.count)
        return false;
    definition->close = at++;
    at += strspn(at, BLANKS);
    definition->body = at + 1;
    return *at == '{';
}

static void append_shift(Text *text, const char *parameter, int argument, int element_bytes)
{
    int end = (int)strcspn(parameter, "[");
    while (end && !letter_is_in_name(parameter[end - 1]))
        end--;
    int first = end;
    while (first && letter_is_in_name(parameter[first - 1]))
        first--;
    const char *name = arena_format(text->arena, "%.*s", end - first, parameter + first);
    const char *type = arena_format(text->arena, "%.*s", first, parameter);
    const char *space = strstr(type, "constant") && !strstr(type, "global") ? "constant" : "global";
    text_append(text, " %s = (__%s void *)((__%s char *)%s + %d * whet_start_%d);", name, space,
                space, name, element_bytes, argument);
}

/* Every definition is changed, as the preprocessor may choose among several. Lines keep their
 * numbers. NULL if there is none. */
static const char *shifting_source(Arena *arena, const Code *code, const Kernel *signature)
{
    const char *source = code->source.code, *plain = without_comments(arena, source), *done = plain;
    Text text = {.arena = arena};
    for (const char *at = strstr(plain, code->entry); at; at = strstr(at + 1, code->entry)) {
        Definition definition;
        if (at < done || (at > plain && letter_is_in_name(at[-1])) ||
            !read_definition(arena, at + strlen(code->entry), &definition) ||
            definition.parameters.count != code->bindings.count)
            continue;
        text_append(&text, "%.*s", (int)(definition.close - done), source + (done - plain));
        for (int i = 0; i < code->parameters.count; i++)
            if (code->parameters.items[i] == PARAMETER_ARRAY)
                text_append(&text, ", long whet_start_%d", i);
        text_append(&text, "%.*s", (int)(definition.body - definition.close), definition.close);
        for (int i = 0; i < code->bindings.count; i++) {
            const ParameterBinding *binding = &code->bindings.items[i];
            if (binding->kind == BINDING_ARGUMENT && binding->type == PARAMETER_ARRAY)
                append_shift(&text, definition.parameters.items[i], (int)binding->index,
                             type_bytes(signature->arguments.items[binding->index].type));
        }
        done = definition.body;
    }
    return text.length ? arena_format(arena, "%s%s", text_string(&text), source + (done - plain))
                       : NULL;
}

const Code *source_for_part(Arena *arena, const Code *whole, const PreparedKernel *prepared,
                            const char **refusal)
{
    const LoadedKernel *kernel = prepared->part->sized->kernel;
    Code *code = (Code *)code_copy(arena, whole);
    Launch *launch = &code->launches.items[0];
    Range range = prepared->part->range;
    launch->first[kernel->split_axis] = range.first;
    launch->groups[kernel->split_axis] =
        (range.end - range.first + kernel->granule - 1) / kernel->granule;
    code->takes_offsets = prepared->layout.takes_offsets;
    if (code->takes_offsets)
        code->source.code = shifting_source(arena, code, kernel->signature);
    if (!code->source.code) {
        *refusal = "to be split, the entry must be defined without macros or parentheses among its "
                   "parameters, and with as many as are marked";
        return NULL;
    }
    code_set_key(code, &prepared->engine->device);
    return code;
}
