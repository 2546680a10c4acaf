#include "apps/whet/command.h"

#include "autotune/export/export.h"
#include "autotune/tuning/sizes.h"
#include "autotune/tuning/words.h"

#include <stdio.h>
#include <string.h>

static json_t *sizes_object(Call *call, const int64_t *sizes)
{
    return sizes ? json_loads(sizes_json(&call->arena, call->setup.kernel, sizes), 0, NULL)
                 : json_null();
}

static json_t *sizes_array(Call *call, SizesList list)
{
    json_t *array = json_array();
    for (int i = 0; i < list.count; i++)
        json_array_append_new(array, sizes_object(call, list.items[i]));
    return array;
}

static void print_json(Call *call, const Export *export)
{
    json_t *files = json_array(), *versions = json_array();
    for (int i = 0; i < export->files.count; i++)
        json_array_append_new(files, json_from_text(export->files.items[i].path));
    for (int i = 0; i < export->versions.count; i++) {
        const Version *version = &export->versions.items[i];
        json_array_append_new(
            versions,
            json_pack("{so so? sb so}", "sizes", sizes_object(call, version->sizes), "knobs",
                      version->knobs ? json_loads(version->knobs, 0, NULL) : NULL, "tuned",
                      version->tuned, "seconds",
                      version->seconds > 0 ? json_real(version->seconds) : json_null()));
    }
    command_print_json(json_pack(
        "{ss ss so so so so so so}", "kernel", call->setup.kernel->name, "target",
        call->arguments.target, "device", json_from_text(call->setup.device.model), "files", files,
        "build", json_from_text(export->build), "versions", versions, "validated",
        sizes_array(call, export->validated), "skipped", sizes_array(call, export->skipped)));
}

static void print_summary(Call *call, const Export *export)
{
    for (int i = 0; i < export->files.count; i++)
        printf("wrote %s\n", export->files.items[i].path);
    for (int i = 0; i < export->versions.count; i++)
        printf("  %s\n", version_describe(&call->arena, &call->setup, &export->versions.items[i]));
    printf("  validated at %d set%s of sizes, with aligned and misaligned pointers\n",
           export->validated.count, words_plural(export->validated.count));
    for (int i = 0; i < export->skipped.count; i++)
        printf("  not validated at %s, where the algorithm itself does not run\n",
               sizes_words(&call->arena, call->setup.kernel, export->skipped.items[i]));
    printf("  build it with: %s\n", export->build);
}

static ExitStatus run_export(Call *call)
{
    const char *language = call->arguments.language;
    if (language && strcmp(language, "c") != 0) {
        diagnose(&call->diagnostic, NO_POSITION, "--lang cannot be '%s'; give c", language);
        return EXIT_MISTAKE;
    }
    if (!call_open_setup(call) || !call_open_database(call, DATABASE_CONSULT))
        return EXIT_MISTAKE;
    call_note_schedule(call);

    Export export = {0};
    ExportStatus status = export_kernel(&export, &call->setup, call->database, call->arguments.out);
    progress_clear(&call->progress);
    if (status == EXPORT_WRITTEN) {
        if (!export.versions.items[0].tuned)
            call_note(call,
                      "%s is not tuned for these sizes, threads and target; for faster code, run "
                      "`whet tune` with the same options and export again",
                      call->setup.kernel->name);
        (call->json ? print_json : print_summary)(call, &export);
    }
    export_release(&export);
    if (status == EXPORT_WRITTEN)
        return EXIT_OK;
    return status == EXPORT_INVALID ? EXIT_INVALID : EXIT_MISTAKE;
}

const Command export_command = {
    .name = "export",
    .operand = "KERNEL",
    .synopsis = "--out DIR",
    .summary = "write the tuned kernel as NAME.h and NAME.c, needing nothing of whet",
    .description =
        "Writes one C function that holds a version for each size tuned on this target with\n"
        "these threads, or for --size alone, and a general version for any other size. For a\n"
        "device it also writes the device's source. The files are built and validated first, at\n"
        "awkward sizes too; if that fails, nothing is written and the status is 1.",
    .example = "whet export gemm_f32 --threads 1 --out generated",
    .options =
        OPTIONS_VARIANTS | OPTION_OUT | OPTION_LANG | OPTION_TIMEOUT | OPTION_DB | OPTION_JSON,
    .required = OPTION_OUT,
    .run = run_export,
};
