#include "apps/whet/export_project.h"

#include "apps/whet/export_json.h"
#include "apps/whet/tuning.h"
#include "autotune/fpga/project.h"
#include "autotune/fpga/run.h"
#include "autotune/tuning/recall.h"
#include "autotune/tuning/words.h"
#include "core/base/library.h"

#include <stdio.h>

static bool check_call(Call *call, int count)
{
    unsigned unheeded = OPTION_NAME | OPTION_SUFFIX | OPTION_PLAIN | OPTION_ISA;
    if (count > 1)
        return diagnose(&call->diagnostic, NO_POSITION,
                        "an FPGA project holds one kernel; export each to a folder of its own");
    if (call->arguments.given & unheeded)
        return diagnose(&call->diagnostic, NO_POSITION,
                        "an FPGA project takes no --name, --suffix, --plain or --isa, and its host "
                        "is in C; leave the option out");
    return true;
}

static bool choose(Call *call, const Setup *setup, const TuneOptions *tuning, Choice *choice)
{
    if (print_is_reserved(&call->arena, setup->kernel->name) ||
        library_of_c_has(setup->kernel->name))
        return diagnose(&call->diagnostic, setup->kernel->position,
                        "C has a claim on the name '%s', so no host function can have it; rename "
                        "the kernel",
                        setup->kernel->name);
    History history = {0};
    bool tuned = variants_open(&call->variants, setup, setup->sizes) &&
                 (!tuning || tuning_run(call, tuning, &history));
    history_release(&history);
    return tuned && recall_choice(call->database, &call->variants, choice);
}

static void print_result(Call *call, const Choice *choice, const DesignRun *run, ProjectFiles files)
{
    Arena *arena = &call->arena;
    const Setup *setup = call->variants.setup;
    const char *name = setup->kernel->name, *folder = call->arguments.out;
    const char *knobs = variants_knobs(&call->variants, arena, &choice->point);
    progress_clear(&call->progress);
    if (!choice->tuned)
        call_note(call,
                  "%s is not tuned for these sizes and this board; for a faster design, run "
                  "`whet tune` with the same options and export again",
                  name);
    if (!call->json) {
        printf("%s for the %s, with %s\n  validated by %s\n", name, setup->device.model,
               words_settings_of_text(arena, knobs), run->ran_on);
        for (int i = 0; i < files.count; i++)
            printf("wrote %s/%s\n", folder, files.items[i].name);
        puts("test it with `make csim`; the Makefile lists the vendor's steps");
        return;
    }
    NameList names = {0};
    for (int i = 0; i < files.count; i++)
        LIST_PUSH(arena, names, files.items[i].name);
    Version version = {setup->sizes, .knobs = knobs, .tuned = choice->tuned};
    command_print_json(export_json_of_version(call, setup, name, version, names, "make"));
}

static ExitStatus export_choice(Call *call, const Choice *choice, Workload *workload)
{
    Arena *arena = &call->arena;
    const Setup *setup = call->variants.setup;
    const char *knobs =
        words_settings_of_text(arena, variants_knobs(&call->variants, arena, &choice->point));
    Generated generated;
    DesignRun run = {.basis = BASIS_MODEL, .avoids_xrt = true};
    if (!variants_generate(&call->variants, arena, &choice->point, &generated))
        return EXIT_MISTAKE;
    if (!generated.code)
        outcome_fail(&run.outcome, STATUS_REJECTED, "%s", generated.refusal);
    else if (!workload_open(workload, setup, setup->sizes, setup->options.data) ||
             !workload_expect(workload) || !design_run(workload, &generated, arena, &run))
        return EXIT_MISTAKE;
    if (run.outcome.status != STATUS_OK) {
        diagnose(&call->diagnostic, NO_POSITION, "nothing is written, as %s (%s) is `%s`: %s",
                 setup->kernel->name, knobs, status_name(run.outcome.status), run.outcome.message);
        return EXIT_INVALID;
    }
    ProjectFiles files = project_files(arena, workload, generated.code, setup->kernel->name, knobs);
    if (!project_write(files, call->arguments.out, &call->diagnostic))
        return EXIT_MISTAKE;
    print_result(call, choice, &run, files);
    return EXIT_OK;
}

ExitStatus export_project(Call *call, const Setup *setups, int count, const TuneOptions *tuning)
{
    Choice choice;
    Workload workload = {0};
    ExitStatus status = check_call(call, count) && choose(call, setups, tuning, &choice)
                            ? export_choice(call, &choice, &workload)
                            : EXIT_MISTAKE;
    workload_close(&workload);
    variants_close(&call->variants);
    call->variants = (Variants){0};
    return status;
}
