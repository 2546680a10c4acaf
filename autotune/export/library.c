#include "autotune/export/library.h"

#include "autotune/tuning/sizes.h"
#include "autotune/tuning/words.h"
#include "backends/backend.h"
#include "backends/launcher.h"
#include "core/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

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

typedef struct {
    Arena *arena;
    const Setup *setup;
    VersionList versions;
    const char *name;
    Unit *unit; /* of the general version, whose signature is that of all */
    const Kernel *kernel;
} Writer;

/* Keeps a device's name or a knob's value from ending the comment that it stands in. */
static const char *for_comment(Arena *arena, const char *text)
{
    char *safe = arena_format(arena, "%s", text);
    for (char *byte = safe; *byte; byte++)
        if (*byte == '*' || *byte == '\\' || *byte == '?' || iscntrl((unsigned char)*byte))
            *byte = '_';
    return safe;
}

static const char *version_entry(const Writer *writer, const Version *version)
{
    Text entry = {.arena = writer->arena};
    text_append(&entry, "%s_%s", writer->name, version->sizes ? "at" : "general");
    for (int i = 0; version->sizes && i < kernel_size_count(writer->kernel); i++)
        text_append(&entry, "%c%" PRId64, i ? 'x' : '_', version->sizes[i]);
    return text_string(&entry);
}

static const char *dispatcher(const Writer *writer)
{
    NameList names = print_argument_names(writer->unit, writer->kernel);
    Text text = {.arena = writer->arena}, arguments = {.arena = writer->arena};
    for (int i = 0; i < names.count; i++)
        text_append(&arguments, "%s%s", i ? ", " : "", names.items[i]);

    text_append(&text, "int %s(%s)\n{\n", writer->name,
                print_parameters(writer->unit, writer->kernel));
    for (int i = 0; i < writer->versions.count; i++) {
        const Version *version = &writer->versions.items[i];
        const Argument *size;
        for (int k = 0; version->sizes && (size = sizes_argument(writer->kernel, k)); k++)
            text_append(&text, "%s%s == %" PRId64, k ? " && " : "    if (",
                        names.items[size - writer->kernel->arguments.items], version->sizes[k]);
        text_append(&text, "%s    return %s(%s);\n", version->sizes ? ")\n    " : "",
                    version_entry(writer, version), text_string(&arguments));
    }
    text_append(&text, "}\n");
    return text_string(&text);
}

static const char *cpu_definitions(const Writer *writer)
{
    Source *sources = ARENA_NEW(writer->arena, Source, writer->versions.count);
    for (int i = 0; i < writer->versions.count; i++) {
        const Version *version = &writer->versions.items[i];
        const char *entry = version_entry(writer, version);
        sources[i] = print_program(version->unit, version->program, entry);

        /* The definition takes its linkage from this declaration. */
        sources[i].code =
            arena_format(writer->arena, "static int %s(%s);\n%s", entry,
                         print_parameters(writer->unit, writer->kernel), sources[i].code);
    }
    return arena_format(writer->arena, "%s%s\n%s\n%s", contraction, quietness,
                        print_file(writer->arena, sources, writer->versions.count),
                        dispatcher(writer));
}

static const char *describe_arrays(const Writer *writer)
{
    static const char *const roles[] = {
        [ARRAY_INPUT] = "input", [ARRAY_OUTPUT] = "output", [ARRAY_INOUT] = "input and output"};
    NameList names = print_argument_names(writer->unit, writer->kernel), helpers = {0};
    Text text = {.arena = writer->arena};
    for (int i = 0; i < names.count; i++) {
        const Array *array = writer->kernel->arguments.items[i].array;
        if (!array)
            continue;
        text_append(&text, " *   %s", names.items[i]);
        for (int d = 0; d < array->rank; d++)
            text_append(&text, "[%s]",
                        print_host_expr(writer->unit, writer->kernel, array->shape[d], &helpers));
        text_append(&text, ": %s\n", roles[array->kind]);
    }
    return text_string(&text);
}

static const char *header(const Writer *writer, const char *includes, const char *declarations)
{
    char *guard = arena_format(writer->arena, "WHET_EXPORT_%s_H", writer->name);
    for (char *byte = guard; *byte; byte++)
        *byte = (char)toupper((unsigned char)*byte);
    return arena_format(
        writer->arena,
        "/* %s, generated by whet " WHET_VERSION ".\n *\n%s *\n"
        " * The last index is contiguous. Arrays must not overlap, and need only their element's\n"
        " * alignment. The result is 0; or %d for a size out of range, %d if memory ran out%s. */\n"
        "#ifndef %s\n#define %s\n\n%s%s\n#endif\n",
        writer->name, describe_arrays(writer), RETURN_BAD_SIZE, RETURN_NO_MEMORY,
        writer->setup->device.target.family == FAMILY_CPU ? "" : ",\n * 3 if the device failed",
        guard, guard, includes, declarations);
}

static const char *cpu_header(const Writer *writer)
{
    return header(writer, "#include <stdint.h>\n\n",
                  arena_format(writer->arena,
                               "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\nint %s(%s);\n\n"
                               "#ifdef __cplusplus\n}\n#endif\n",
                               writer->name, print_parameters(writer->unit, writer->kernel)));
}

/* The compiler that the first version was timed with, and the flags that bear on its speed. */
static const char *cpu_build(const Writer *writer)
{
    const Device *device = &writer->setup->device;
    const Compiler *compiler = device_compiler(device, writer->versions.items[0].compiler);
    Text text = {.arena = writer->arena};
    text_append(&text, "%s", compiler ? basename(compiler->path) : "cc");
    for (const char *const *flag = backend_named(device->backend)->flags; *flag; flag++)
        if (strchr("Omf", (*flag)[1]) && strcmp(*flag, "-fPIC") != 0)
            text_append(&text, " %s", *flag);
    text_append(&text, " -c %s.c", writer->name);
    return text_string(&text);
}

static const char *device_build(const Writer *writer, NameList flags)
{
    Text text = {.arena = writer->arena};
    text_append(&text, "cc -O2 PROGRAM.c %s.c", writer->name);
    for (int i = 0; i < flags.count; i++)
        text_append(&text, " %s", flags.items[i]);
    return text_string(&text);
}

static const char *opening_comment(const Writer *writer, const char *build)
{
    Arena *arena = writer->arena;
    const Device *device = &writer->setup->device;
    Text text = {.arena = arena};
    text_append(&text, "/* %s, generated by whet " WHET_VERSION " for %s", writer->name,
                for_comment(arena, device->model));
    if (device->target.family == FAMILY_CPU)
        text_append(&text, ", on %d thread%s", device->target.threads,
                    words_plural(device->target.threads));
    text_append(&text, ".\n *\n * Versions:\n");
    for (int i = 0; i < writer->versions.count; i++)
        text_append(
            &text, " *   %s\n",
            for_comment(arena, version_describe(arena, writer->setup, &writer->versions.items[i])));
    text_append(&text, " *\n * Build it with:\n *   %s\n", for_comment(arena, build));
    if (device->target.family == FAMILY_CPU)
        text_append(&text, " * Link with -fopenmp -lm. Without -fopenmp it runs on one thread.\n");
    text_append(&text, " */\n");
    return text_string(&text);
}

Library library_write(Arena *arena, const Setup *setup, VersionList versions)
{
    const Version *general = &versions.items[versions.count - 1];
    Writer writer = {
        arena, setup, versions, setup->kernel->name, general->unit, general->program->kernel};
    Library library = {0};
    const char *definitions;
    if (setup->device.target.language == LANGUAGE_C) {
        library.header = cpu_header(&writer);
        library.build = cpu_build(&writer);
        definitions = cpu_definitions(&writer);
    } else {
        LauncherVersion *parts = ARENA_NEW(arena, LauncherVersion, versions.count);
        for (int i = 0; i < versions.count; i++)
            parts[i] = (LauncherVersion){versions.items[i].unit, versions.items[i].program};
        Launcher launcher =
            launcher_write(arena, &setup->device, writer.name, parts, versions.count);
        library.header = header(&writer, "", launcher.declarations);
        library.build = device_build(&writer, launcher.flags);
        library.device_source = launcher.device_source;
        library.device_extension = launcher.device_extension;
        library.flags = launcher.flags;
        definitions = launcher.definitions;
    }
    const char *comment = opening_comment(&writer, library.build);
    library.source =
        arena_format(arena, "%s#include \"%s.h\"\n\n%s", comment, writer.name, definitions);
    library.whole = arena_format(arena, "%s%s\n%s", comment, library.header, definitions);
    return library;
}
