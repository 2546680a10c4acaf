#include "apps/whet/tuning.h"

#include "apps/whet/export_native.h"
#include "apps/whet/export_project.h"
#include "autotune/export/export.h"
#include "autotune/tuning/settings.h"
#include "autotune/tuning/words.h"

#include <stdio.h>

static json_t *sizes_object(Call *call, const ExportPart *part, const int64_t *sizes)
{
    return sizes ? json_loads(sizes_json(&call->arena, part->setup.kernel, sizes), 0, NULL)
                 : json_null();
}

/* Adds those that the array lacks. */
static void add_sizes(Call *call, json_t *array, const ExportPart *part, SizesList list)
{
    for (int i = 0; i < list.count; i++) {
        json_t *sizes = sizes_object(call, part, list.items[i]);
        bool is_new = true;
        for (size_t k = 0; k < json_array_size(array); k++)
            is_new &= !json_equal(json_array_get(array, k), sizes);
        if (is_new)
            json_array_append(array, sizes);
        json_decref(sizes);
    }
}

static json_t *version_object(Call *call, const ExportPart *part, const Version *version)
{
    return json_pack("{so so? sb so ss? sb}", "sizes", sizes_object(call, part, version->sizes),
                     "knobs", version->knobs ? json_loads(version->knobs, 0, NULL) : NULL, "tuned",
                     version->tuned, "seconds",
                     version->seconds > 0 ? json_real(version->seconds) : json_null(), "isa",
                     part->set ? part->set->name : NULL, "validated", !part->only_built);
}

static json_t *kernel_object(Call *call, const ExportKernel *kernel)
{
    json_t *versions = json_array(), *validated = json_array(), *skipped = json_array();
    for (int i = 0; i < kernel->parts.count; i++) {
        const ExportPart *part = &kernel->parts.items[i];
        for (int k = 0; k < part->versions.count; k++)
            json_array_append_new(versions, version_object(call, part, &part->versions.items[k]));
        add_sizes(call, validated, part, part->validated);
        add_sizes(call, skipped, part, part->skipped);
    }
    return json_pack("{ss ss so so so}", "kernel", kernel->setup->kernel->name, "function",
                     kernel->function, "versions", versions, "validated", validated, "skipped",
                     skipped);
}

static const char *path_of(Call *call, const ExportFile *file)
{
    return arena_format(&call->arena, "%s/%s", call->arguments.out, file->name);
}

static void print_json(Call *call, const Export *export)
{
    json_t *files = json_array(), *kernels = json_array();
    for (int i = 0; i < export->files.count; i++)
        json_array_append_new(files, json_from_text(path_of(call, &export->files.items[i])));
    for (int i = 0; i < export->kernels.count; i++)
        json_array_append_new(kernels, kernel_object(call, &export->kernels.items[i]));
    json_t *object =
        json_pack("{ss ss so so so}", "library", export->name, "target", call->arguments.target,
                  "device", json_from_text(export->kernels.items[0].setup->device.model), "files",
                  files, "build", json_from_text(export->build));
    if (export->kernels.count == 1)
        json_object_update(object, json_array_get(kernels, 0));
    else
        json_object_set(object, "kernels", kernels);
    json_decref(kernels);
    command_print_json(object);
}

static void print_part(Call *call, const ExportPart *part)
{
    printf("%s\n", part->function);
    for (int i = 0; i < part->versions.count; i++)
        printf("  %s\n", version_describe(&call->arena, &part->setup, &part->versions.items[i]));
    if (part->only_built)
        printf("  built, but not validated: this processor lacks %s\n", part->set->name);
    else
        printf("  validated at %d set%s of sizes, with aligned and misaligned pointers\n",
               part->validated.count, words_plural(part->validated.count));
    for (int i = 0; i < part->skipped.count; i++)
        printf("  not validated at %s, where the algorithm itself does not run\n",
               sizes_words(&call->arena, part->setup.kernel, part->skipped.items[i]));
}

static void print_summary(Call *call, const Export *export)
{
    for (int i = 0; i < export->kernels.count; i++)
        for (int k = 0; k < export->kernels.items[i].parts.count; k++)
            print_part(call, &export->kernels.items[i].parts.items[k]);
    for (int i = 0; i < export->files.count; i++)
        printf("wrote %s\n", path_of(call, &export->files.items[i]));
    printf("build it with CMake, or with: %s\n", export->build);
    printf("a Fortran program also builds %s, and uses its module\n", export->module);
}

static void note_untuned(Call *call, const ExportKernel *kernel)
{
    for (int i = 0; i < kernel->parts.count; i++) {
        const ExportPart *part = &kernel->parts.items[i];
        if (!part->versions.items[0].tuned)
            call_note(call,
                      "%s is not tuned for these sizes, threads and target; for faster code, run "
                      "`whet tune` with the same options%s and export again",
                      part->function,
                      kernel->chooser
                          ? arena_format(&call->arena, " but --isa %s,", part->set->name)
                          : "");
    }
}

static ExitStatus export_setups(Call *call, const Setup *setups, int count)
{
    const Arguments *arguments = &call->arguments;
    TuneOptions tuning =
        tuning_options(call, (TuneOptions){.budget.seconds = USUAL_TUNING_SECONDS});
    if (setups->device.target.family == FAMILY_FPGA)
        return export_project(call, setups, count, arguments->given & OPTION_TUNE ? &tuning : NULL);
    if (export_is_native(call, setups, count))
        return export_native(call, setups, count, arguments->given & OPTION_TUNE ? &tuning : NULL);
    Export export = {.options = {.name = arguments->name,
                                 .suffix = arguments->suffix,
                                 .instruction_sets = arguments->instruction_sets,
                                 .plain = arguments->given & OPTION_PLAIN,
                                 .tuning = arguments->given & OPTION_TUNE ? &tuning : NULL}};
    ExportStatus status = export_library(&export, setups, count, call->database, arguments->out);
    progress_clear(&call->progress);
    if (status == EXPORT_DONE) {
        for (int i = 0; i < count && !export.options.plain; i++)
            note_untuned(call, &export.kernels.items[i]);
        (call->json ? print_json : print_summary)(call, &export);
    }
    export_release(&export);
    if (status == EXPORT_DONE)
        return EXIT_OK;
    return status == EXPORT_INVALID ? EXIT_INVALID : EXIT_MISTAKE;
}

static bool open_setups(Call *call, Setup *setups)
{
    NameList kernels = call->arguments.operands;
    SetupOptions options = call_setup_options(call);
    options.instruction_set = NULL;
    if (kernels.count == 1)
        return setup_open(setups, &options, &call->diagnostic);
    if (options.data)
        return diagnose(&call->diagnostic, NO_POSITION,
                        "--data holds one kernel's files; for several kernels, give --size");
    Settings settings = {.arena = &call->arena};
    for (int i = 0; i < kernels.count; i++) {
        options.kernel = kernels.items[i];
        if (!settings_open_setup(&settings, &setups[i], &options, &call->diagnostic))
            return false;
    }
    return settings_check_used(&settings, &call->diagnostic);
}

static ExitStatus run_export(Call *call)
{
    int count = call->arguments.operands.count;
    Setup *setups = ARENA_NEW(&call->arena, Setup, count);
    DatabaseUse use = call->arguments.given & OPTION_TUNE ? DATABASE_RECORD : DATABASE_CONSULT;
    ExitStatus status = open_setups(call, setups) && call_open_database(call, use)
                            ? export_setups(call, setups, count)
                            : EXIT_MISTAKE;
    for (int i = 0; i < count; i++)
        setup_close(&setups[i]);
    return status;
}

const Command export_command = {
    .name = "export",
    .operand = "KERNEL...",
    .synopsis = "--out DIR",
    .summary = "write tuned kernels as a library that needs nothing of whet",
    .description =
        "Writes a function for each kernel, with a header, a Fortran module and a CMake file. It\n"
        "holds a version for each size tuned with this target, threads and language, or for "
        "--size\n"
        "alone, and a general version for any other size. A device's source is written too.\n"
        "The files are built and validated first, at awkward sizes too; if that fails, nothing\n"
        "is written and the status is 1. With several kernels, a size or knob applies where it\n"
        "exists, and KERNEL.NAME restricts it.",
    .example = "whet export gemm_f32 gemm_f64 --name products --threads 1 --out generated",
    .options = OPTIONS_VARIANTS | OPTION_OBJECTIVE | OPTION_OUT | OPTION_NAME | OPTION_SUFFIX |
               OPTION_PLAIN | OPTION_TUNE | OPTIONS_SEARCH | OPTION_TIMEOUT | OPTION_DB |
               OPTION_JSON,
    .required = OPTION_OUT,
    .run = run_export,
};
