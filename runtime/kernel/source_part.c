/* A part of a call of existing OpenCL C. The items keep their numbers, by a global offset, and so
 * the source keeps its subscripts; where a buffer holds only some rows, an entry of whet's own
 * moves the pointers back to where row 0 would be. */
#include "core/base/text.h"
#include "core/print/dialect.h"
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/queue.h"

#include <string.h>

/* The address space of a pointer parameter, as the entry's declaration reads. If macros hide it and
 * this is wrong, the build fails. */
static const char *space_of(Arena *arena, const Code *code, int parameter)
{
    const char *text = code->source.code;
    for (const char *at = strstr(text, code->entry); at; at = strstr(at, code->entry)) {
        at += strlen(code->entry);
        at += strspn(at, " \t\r\n");
        const char *own = "";
        int count = 0;
        for (; *at == (count ? ',' : '('); count++) {
            int length = (int)strcspn(++at, ",)");
            own = count == parameter ? arena_format(arena, "%.*s", (int)strcspn(at, ",)*"), at) : own;
            at += length;
        }
        if (count == code->bindings.count && strstr(own, "constant") && !strstr(own, "global"))
            return "__constant";
    }
    return "__global";
}

static const char *shifting_entry(Arena *arena, const Code *code, const Kernel *signature)
{
    const char *const *types = dialect_of(LANGUAGE_OPENCL)->types;
    Text parameters = {.arena = arena}, arguments = {.arena = arena};
    for (int i = 0; i < code->bindings.count; i++) {
        const ParameterBinding *binding = &code->bindings.items[i];
        const char *comma = i ? ", " : "";
        if (binding->kind == BINDING_LOCAL) {
            text_append(&parameters, "%s__local void *whet_%d", comma, i);
            text_append(&arguments, "%swhet_%d", comma, i);
        } else if (binding->type == PARAMETER_ARRAY) {
            const char *space = space_of(arena, code, i);
            text_append(&parameters, "%s%s char *whet_%d", comma, space, i);
            text_append(&arguments, "%s(%s void *)(whet_%d + %d * whet_start_%d)", comma, space, i,
                        type_bytes(signature->arguments.items[binding->index].type),
                        (int)binding->index);
        } else {
            text_append(&parameters, "%s%s whet_%d", comma, types[binding->type], i);
            text_append(&arguments, "%swhet_%d", comma, i);
        }
    }
    for (int i = 0; i < code->parameters.count; i++)
        if (code->parameters.items[i] == PARAMETER_ARRAY)
            text_append(&parameters, ", long whet_start_%d", i);
    return arena_format(arena, "%s\n__kernel void " CODE_ENTRY "(%s)\n{\n    %s(%s);\n}\n",
                        code->source.code, text_string(&parameters), code->entry,
                        text_string(&arguments));
}

const Code *source_for_part(Arena *arena, const Code *whole, const PreparedKernel *prepared)
{
    const LoadedKernel *kernel = prepared->part->sized->kernel;
    Code *code = (Code *)code_copy(arena, whole);
    Launch *launch = &code->launches.items[0];
    Range range = prepared->part->range;
    launch->first[kernel->split_axis] = range.first;
    launch->groups[kernel->split_axis] =
        (range.end - range.first + kernel->granule - 1) / kernel->granule;
    if (prepared->layout.takes_offsets) {
        code->source.code = shifting_entry(arena, code, kernel->signature);
        code->entry = code->passes.items[0].name = CODE_ENTRY;
        code->takes_offsets = true;
    }
    code_set_key(code, &prepared->engine->device);
    return code;
}
