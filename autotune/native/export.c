#include "autotune/native/export.h"

#include "autotune/native/native.h"
#include "autotune/tuning/recall.h"
#include "autotune/tuning/words.h"
#include "autotune/tuning/workload.h"
#include "backends/backend.h"
#include "core/base/letters.h"
#include "core/base/quote.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <string.h>

static void add_file(NativeExport *export, const char *ending, const char *text)
{
    Arena *arena = &export->arena;
    LIST_PUSH(arena, export->files,
              (ExportFile){arena_format(arena, "%s.%s", export->function, ending),
                           native_readable(arena, text)});
}

static void append_word(Text *text, const char *word)
{
    text_append(text, "%s%s", text->length ? " " : "", quote_word_for_shell(text->arena, word));
}

/* The options are those that it was timed with, but for what only a shared library needs. */
static const char *build_command(NativeExport *export, const Device *device, const Code *code)
{
    static const char *const dropped[] = {"-shared", "-pipe", "-w", "--disable-warnings",
                                          "-Wl,-Bsymbolic"};
    bool is_host = device->target.family == FAMILY_CPU;
    NameList flags = {0};
    for (const char *const *flag = backend_named(device->backend)->flags; *flag; flag++)
        if (!*code->ending || strncmp(*flag, "-std=", 5) != 0)
            LIST_PUSH(&export->arena, flags, *flag);
    if (code->glue.count)
        LIST_PUSH(&export->arena, flags, "-ffree-line-length-none");
    for (int i = 0; i < code->flags.count; i++)
        LIST_PUSH(&export->arena, flags, code->flags.items[i]);

    Text text = {.arena = &export->arena};
    if (is_host)
        append_word(&text, strrchr(device_compiler(device, code->compiler)->path, '/') + 1);
    else if (*code->compiler)
        append_word(&text, code->compiler);
    for (int i = 0; i < flags.count; i++) {
        bool kept = strncmp(flags.items[i], "-l", 2) != 0;
        for (int k = 0; k < COUNT_OF(dropped); k++)
            kept &= strcmp(flags.items[i], dropped[k]) != 0;
        if (kept)
            append_word(&text, flags.items[i]);
    }
    for (int i = 0; is_host && i < export->files.count; i++)
        text_append(&text, "%s %s", i ? "" : " -c", export->files.items[i].name);
    return text_string(&text);
}

static void append_launch(Text *text, const char *prefix, const Native *native)
{
    text_append(text, "#define %s_ENTRY \"%s\"\n", prefix, native->entry);
    for (int axis = 0; axis < 3; axis++) {
        int64_t items = native->items[axis], groups = native->groups[axis];
        text_append(text, "#define %s_GLOBAL_%c %" PRId64 "\n", prefix, "XYZ"[axis],
                    groups * (items ? items : 1));
        if (items)
            text_append(text, "#define %s_GROUPS_%c %" PRId64 "\n#define %s_ITEMS_%c %" PRId64 "\n",
                        prefix, "XYZ"[axis], groups, prefix, "XYZ"[axis], items);
    }
    if (native->language == NATIVE_CUDA)
        text_append(text, "#define %s_SHARED_BYTES %" PRId64 "\n", prefix, native->shared_bytes);
}

static const char *header_text(NativeExport *export, const Setup *setup, Unit *unit,
                               const Native *native)
{
    Text text = {.arena = &export->arena};
    const char *prefix = letters_upper(text.arena, export->function);
    text_append(
        &text, "/* Written by whet, and validated at %s. */\n#ifndef %s_H\n#define %s_H\n\n",
        kernel_size_count(setup->kernel) ? sizes_words(text.arena, setup->kernel, setup->sizes)
                                         : "its fixed sizes",
        prefix, prefix);
    if (setup->device.target.family == FAMILY_GPU) {
        text_append(&text, "/* The launch at those sizes. */\n");
        append_launch(&text, prefix, native);
    } else {
        text_append(&text, "#include <stdint.h>\n\n/* Returns 0%s.",
                    export->fixes_sizes ? ", or 1 for any other sizes" : "");
        if (native->alignment)
            text_append(&text, " Arrays must be aligned to %" PRId64 " bytes.", native->alignment);
        text_append(&text, " */\n#ifdef __cplusplus\nextern \"C\"\n#endif\nint %s(%s);\n",
                    export->function, print_parameters(unit, native->kernel));
    }
    text_append(&text, "\n#endif\n");
    return text_string(&text);
}

static void add_files(NativeExport *export, const Setup *setup, Unit *unit,
                      const NativeVariant *variant)
{
    const Code *code = variant->code;
    NativeLanguage language = variant->native->language;
    export->fixes_sizes = variant->fixes_sizes;
    add_file(export,
             language == NATIVE_OPENCL ? "cl"
             : language == NATIVE_CUDA ? "cu"
             : *code->ending           ? code->ending
                                       : "c",
             code->source.code);
    if (code->glue.count)
        add_file(export, "call.c", code->glue.items[0]);
    export->build = build_command(export, &setup->device, code);
    add_file(export, "h", header_text(export, setup, unit, variant->native));
}

static ExportStatus refuse(const NativeExport *export, const Setup *setup, Status status,
                           const char *message)
{
    diagnose(setup->diagnostic, setup->kernel->position,
             "nothing is exported, as the variant %s is `%s`: %s", export->knobs,
             status_name(status), message);
    return EXPORT_INVALID;
}

static ExportStatus validate(NativeExport *export, const Setup *setup, const Code *code)
{
    Workload workload;
    Outcome outcome;
    bool ran = workload_open(&workload, setup, setup->sizes, setup->options.data) &&
               workload_expect(&workload) &&
               workload_start(&workload, &setup->device, setup->options.watch) &&
               tester_check(workload.tester, code, &outcome, setup->diagnostic) &&
               setup_continues(setup, "validating");
    export->reference = workload.reference;
    workload_close(&workload);
    if (!ran)
        return EXPORT_FAILED;
    return outcome.status == STATUS_OK ? EXPORT_DONE
                                       : refuse(export, setup, outcome.status, outcome.message);
}

static ExportStatus prepare(NativeExport *export, Variants *variants, Database *database,
                            Unit *unit)
{
    const Setup *setup = variants->setup;
    History history = {0};
    bool tuned = !export->tuning || tune(variants, database, export->tuning, &history);
    history_release(&history);
    Choice choice;
    if (!tuned || !recall_choice(database, variants, &choice))
        return EXPORT_FAILED;
    export->tuned = choice.tuned;
    export->knobs = variants_knobs(variants, &export->arena, &choice.point);

    NativeVariant variant;
    TraceStatus traced = native_generate(variants, unit, &choice.point, export->function, &variant);
    if (traced != TRACE_OK)
        return traced == TRACE_MISTAKE
                   ? EXPORT_FAILED
                   : refuse(export, setup, STATUS_REJECTED, unit->diagnostic.text);
    ExportStatus status = validate(export, setup, variant.code);
    if (status == EXPORT_DONE)
        add_files(export, setup, unit, &variant);
    return status;
}

/* The exported source has the name that the original is likely to have. */
static bool check_folder(NativeExport *export, const Setup *setup, const char *folder)
{
    for (int i = 0; i < export->files.count; i++) {
        const char *path =
            arena_format(&export->arena, "%s/%s", folder, export->files.items[i].name);
        if (native_files_hold(setup->native_files, path))
            return diagnose(setup->diagnostic, (Position){path, 0},
                            "this is one of the kernel's own sources; name another folder with "
                            "--out");
    }
    return folder_make(folder, setup->diagnostic);
}

ExportStatus native_export(NativeExport *export, const Setup *setup, Database *database,
                           const char *folder)
{
    Variants variants;
    Unit unit = {0};
    ExportStatus status = variants_open(&variants, setup, setup->sizes)
                              ? prepare(export, &variants, database, &unit)
                              : EXPORT_FAILED;
    unit_release(&unit);
    variants_close(&variants);
    if (status != EXPORT_DONE)
        return status;
    bool written = check_folder(export, setup, folder);
    for (int i = 0; written && i < export->files.count; i++) {
        const ExportFile *file = &export->files.items[i];
        written = file_write_text(arena_format(&export->arena, "%s/%s", folder, file->name),
                                  file->text, setup->diagnostic);
    }
    return written ? EXPORT_DONE : EXPORT_FAILED;
}
