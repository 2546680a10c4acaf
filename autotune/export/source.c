#include "autotune/export/source.h"

#include "autotune/export/comments.h"
#include "autotune/export/fortran.h"
#include "backends/launcher.h"
#include "core/base/letters.h"
#include "core/base/text.h"

#include <inttypes.h>

/* Fused multiply-adds were part of what was timed, and -std=c11 alone would turn them off. */
static const char contraction[] = "#if defined(__clang__)\n"
                                  "#pragma clang fp contract(fast)\n"
                                  "#elif defined(__GNUC__)\n"
                                  "#pragma GCC optimize(\"fp-contract=fast\")\n"
                                  "#endif\n";

/* Without AVX, GCC warns of vector helpers that it has cloned, at no line that a pragma covers. */
static const char quietness[] =
    "#if defined(__x86_64__) && !defined(__AVX__) && !defined(__clang__)\n"
    "#pragma GCC optimize(\"no-ipa-cp\", \"no-ipa-sra\")\n"
    "#endif\n"
    "#ifndef _OPENMP\n"
    "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n"
    "#endif\n";

static const char *arguments_of(Arena *arena, const ExportKernel *kernel)
{
    return name_list_join(arena, print_argument_names(kernel->unit, kernel->kernel));
}

static const char *prototype(Arena *arena, const ExportKernel *kernel, const char *function)
{
    return arena_format(arena, "int %s(%s)", function,
                        print_parameters(kernel->unit, kernel->kernel));
}

static const char *dispatcher(Arena *arena, const ExportKernel *kernel, const ExportPart *part)
{
    NameList names = print_argument_names(kernel->unit, kernel->kernel);
    Text text = {.arena = arena};
    if (kernel->chooser)
        text_append(&text, "%s;\n", prototype(arena, kernel, part->function));
    text_append(&text, "%s\n{\n", prototype(arena, kernel, part->function));
    for (int i = 0; i < part->versions.count; i++) {
        const Version *version = &part->versions.items[i];
        const Argument *size;
        for (int k = 0; version->sizes && (size = sizes_argument(kernel->kernel, k)); k++)
            text_append(&text, "%s%s == %" PRId64, k ? " && " : "    if (",
                        names.items[size - kernel->kernel->arguments.items], version->sizes[k]);
        text_append(&text, "%s    return %s(%s);\n", version->sizes ? ")\n    " : "",
                    version_entry(arena, version, part->function), arguments_of(arena, kernel));
    }
    text_append(&text, "}\n");
    return text_string(&text);
}

static const char *cpu_definitions(Arena *arena, const ExportKernel *kernel, const ExportPart *part)
{
    Source *sources = ARENA_NEW(arena, Source, part->versions.count);
    for (int i = 0; i < part->versions.count; i++) {
        const Version *version = &part->versions.items[i];
        const char *entry = version_entry(arena, version, part->function);
        sources[i] = print_program(version->unit, version->program, entry);

        /* The definition takes its linkage from this declaration. */
        sources[i].code =
            arena_format(arena, "static %s;\n%s", prototype(arena, kernel, entry), sources[i].code);
    }
    return arena_format(arena, "%s%s\n%s\n%s", contraction, quietness,
                        print_file(arena, sources, part->versions.count),
                        dispatcher(arena, kernel, part));
}

static const char *describe_arrays(Arena *arena, const ExportKernel *kernel)
{
    static const char *const roles[] = {
        [ARRAY_INPUT] = "input", [ARRAY_OUTPUT] = "output", [ARRAY_INOUT] = "input and output"};
    NameList names = print_argument_names(kernel->unit, kernel->kernel), helpers = {0};
    Text text = {.arena = arena};
    for (int i = 0; i < names.count; i++) {
        const Array *array = kernel->kernel->arguments.items[i].array;
        if (!array)
            continue;
        text_append(&text, "%s%s", text.length ? "\n * " : "/* ", names.items[i]);
        for (int d = 0; d < array->rank; d++)
            text_append(&text, "[%s]",
                        print_host_expr(kernel->unit, kernel->kernel, array->shape[d], &helpers));
        text_append(&text, ": %s", roles[array->kind]);
    }
    text_append(&text, " */\n");
    return text_string(&text);
}

static const char *for_cplusplus(Arena *arena, const char *declarations)
{
    return arena_format(arena,
                        "#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%s\n"
                        "#ifdef __cplusplus\n}\n#endif\n",
                        declarations);
}

static bool is_on_cpu(const ExportKernel *kernel)
{
    return kernel->setup->device.target.family == FAMILY_CPU;
}

const char *source_declaration(Arena *arena, const ExportKernel *kernel)
{
    return arena_format(arena, "%s%s;\n", describe_arrays(arena, kernel),
                        prototype(arena, kernel, kernel->function));
}

const char *source_header(Export *export)
{
    Arena *arena = &export->arena;
    Text declarations = {.arena = arena};
    for (int i = 0; i < export->kernels.count; i++)
        text_append(&declarations, "%s%s", i ? "\n" : "", export->kernels.items[i].declarations);
    const char *guard = arena_format(arena, "WHET_EXPORT_%s_H", letters_upper(arena, export->name));
    const ExportKernel *first = export->kernels.items;
    return arena_format(arena, "%s#ifndef %s\n#define %s\n\n%s\n#endif\n",
                        comment_in_c(arena, comment_on_library(export)), guard, guard,
                        is_on_cpu(first) ? for_cplusplus(arena, text_string(&declarations))
                                         : text_string(&declarations));
}

static const char *launcher_definitions(Arena *arena, ExportKernel *kernel, ExportPart *part,
                                        PartSource *source)
{
    LauncherVersion *versions = ARENA_NEW(arena, LauncherVersion, part->versions.count);
    for (int i = 0; i < part->versions.count; i++)
        versions[i] =
            (LauncherVersion){part->versions.items[i].unit, part->versions.items[i].program};
    Launcher launcher =
        launcher_write(arena, &part->setup.device, part->function, versions, part->versions.count);
    kernel->declarations =
        arena_format(arena, "%s%s", describe_arrays(arena, kernel), launcher.declarations);
    part->flags = launcher.flags;
    source->device_source = launcher.device_source;
    source->device_extension = launcher.device_extension;
    return launcher.definitions;
}

PartSource source_of_part(Export *export, ExportKernel *kernel, ExportPart *part)
{
    Arena *arena = &export->arena;
    PartSource source = {0};
    if (export_part_is_fortran(part)) {
        source.text = source.whole = fortran_of_part(arena, part);
        return source;
    }
    const char *definitions = is_on_cpu(kernel)
                                  ? cpu_definitions(arena, kernel, part)
                                  : launcher_definitions(arena, kernel, part, &source);
    const char *comment = comment_in_c(arena, comment_on_part(arena, part));
    source.text =
        arena_format(arena, "%s#include \"%s.h\"\n\n%s", comment, export->name, definitions);
    source.whole =
        arena_format(arena, "#include <stdint.h>\n%s%s", kernel->declarations, definitions);
    return source;
}

const char *source_chooser(Export *export, const ExportKernel *kernel)
{
    Arena *arena = &export->arena;
    Text text = {.arena = arena};
    text_append(&text,
                "/* %s, generated by whet " WHET_VERSION ".\n *\n"
                " * Calls the code for the widest instruction set that the processor has. Define\n"
                " * WHET_VECTOR_BYTES to pass over those with wider vectors than that. */\n"
                "#include \"%s.h\"\n\n"
                "#ifndef WHET_VECTOR_BYTES\n#define WHET_VECTOR_BYTES %d\n#endif\n\n",
                kernel->function, export->name, kernel->parts.items[0].set->vector_bytes);
    for (int i = 0; i < kernel->parts.count; i++)
        text_append(&text, "%s;\n", prototype(arena, kernel, kernel->parts.items[i].function));
    text_append(&text, "\n%s\n{\n", prototype(arena, kernel, kernel->function));
    for (int i = 0; i < kernel->parts.count; i++) {
        const ExportPart *part = &kernel->parts.items[i];
        text_append(&text, "    if (WHET_VECTOR_BYTES >= %d", part->set->vector_bytes);
        for (int k = 0; part->set->features[k]; k++)
            text_append(&text, " &&%s__builtin_cpu_supports(\"%s\")", k % 2 ? "\n        " : " ",
                        part->set->features[k]);
        text_append(&text, ")\n        return %s(%s);\n", part->function,
                    arguments_of(arena, kernel));
    }
    text_append(&text, "    return %d;\n}\n", RETURN_NO_DEVICE);
    return text_string(&text);
}
