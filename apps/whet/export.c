#include "apps/whet/tuning.h"

#include "apps/whet/export_json.h"
#include "apps/whet/export_native.h"
#include "apps/whet/export_project.h"
#include "autotune/export/export.h"
#include "autotune/tuning/settings.h"
#include "autotune/tuning/words.h"

#include <stdio.h>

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
        printf("wrote %s/%s\n", call->arguments.out, export->files.items[i].name);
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
        (call->json ? export_print_json : print_summary)(call, &export);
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
