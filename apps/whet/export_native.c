#include "apps/whet/export_native.h"

#include "apps/whet/export_json.h"
#include "autotune/native/export.h"
#include "autotune/native/lines.h"
#include "autotune/tuning/words.h"

#include <stdio.h>

bool export_is_native(const Call *call, const Setup *setups, int count)
{
    bool is_native = false;
    for (int i = 0; i < count; i++)
        is_native |= setups[i].native_files && (!(call->arguments.given & OPTION_PLAIN) ||
                                                !kernel_file_has_algorithm(setups[i].file));
    return is_native;
}

static void print_export(Call *call, const Setup *setup, const NativeExport *export)
{
    Arena *arena = &call->arena;
    NameList files = {0};
    for (int i = 0; i < export->files.count; i++)
        LIST_PUSH(arena, files, export->files.items[i].name);
    if (call->json) {
        Version version = {export->fixes_sizes ? setup->sizes : NULL, .knobs = export->knobs,
                           .tuned = export->tuned};
        json_t *object =
            export_json_of_version(call, setup, export->function, version, files, export->build);
        json_object_set_new(object, "reference", json_string(reference_name(export->reference)));
        command_print_json(object);
        return;
    }
    const char *sizes = sizes_words(arena, setup->kernel, setup->sizes);
    printf("%s\n  %s: %s\n", export->function, export->tuned ? "tuned" : "not tuned",
           words_settings_of_text(arena, export->knobs));
    printf("  validated%s%s%s against %s\n", *sizes ? " at " : "", sizes,
           *sizes && export->fixes_sizes ? ", which alone it serves," : "",
           words_reference(export->reference));
    for (int i = 0; i < files.count; i++)
        printf("wrote %s/%s\n", call->arguments.out, files.items[i]);
    printf("build it with: %s\n", export->build);
}

ExitStatus export_native(Call *call, const Setup *setups, int count, const TuneOptions *tuning)
{
    const Arguments *arguments = &call->arguments;
    const char *suffix = arguments->suffix ? arguments->suffix : "";
    if (count > 1 || arguments->given & (OPTION_PLAIN | OPTION_NAME | OPTION_LANG) ||
        arguments->instruction_sets) {
        diagnose(&call->diagnostic, NO_POSITION,
                 "existing source is exported by itself and in its own language; name one kernel, "
                 "without --lang, --name, --isa or --plain");
        return EXIT_MISTAKE;
    }
    if (suffix[line_name_length(suffix)]) {
        diagnose(&call->diagnostic, NO_POSITION,
                 "--suffix cannot be '%s'; use letters, digits and underscores", suffix);
        return EXIT_MISTAKE;
    }
    NativeExport export = {arena_format(&call->arena, "%s%s", setups->kernel->name, suffix),
                           tuning};
    ExportStatus status = native_export(&export, setups, call->database, arguments->out);
    progress_clear(&call->progress);
    if (status == EXPORT_DONE)
        print_export(call, setups, &export);
    arena_release(&export.arena);
    if (status == EXPORT_DONE)
        return EXIT_OK;
    return status == EXPORT_INVALID ? EXIT_INVALID : EXIT_MISTAKE;
}
