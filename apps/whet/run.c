#include "apps/whet/command.h"

#include "autotune/tuning/recall.h"
#include "autotune/tuning/words.h"
#include "autotune/tuning/workload.h"

#include <stdio.h>

static bool call_once(Call *call, Workload *workload, const Generated *generated, Outcome *outcome)
{
    if (!generated->code) {
        *outcome = (Outcome){.status = STATUS_REJECTED};
        snprintf(outcome->message, sizeof outcome->message, "%s", generated->refusal);
        return true;
    }
    const Setup *setup = &call->setup;
    return workload_open(workload, setup, setup->sizes, setup->options.data) &&
           workload_expect(workload) &&
           workload_start(workload, &setup->device, call_watch(call)) &&
           tester_run(workload->tester, generated->code, outcome, &call->diagnostic) &&
           setup_continues(setup, "writing the outputs") &&
           (outcome->status != STATUS_OK ||
            problem_write_results(&workload->problem, call->arguments.out, &call->diagnostic));
}

static void print_outcome(Call *call, const Choice *choice, const Outcome *outcome)
{
    Arena *arena = &call->arena;
    const char *knobs = variants_knobs(&call->variants, arena, &choice->point);
    const char *settings = words_settings_of_text(arena, knobs);
    bool ok = outcome->status == STATUS_OK;
    ProblemRecord problem = workload_outline(&call->setup, arena, call->setup.sizes);
    progress_clear(&call->progress);
    if (call->json)
        command_print_json(
            json_pack("{ss ss so so so sb ss ss so sb so*}", "kernel", problem.kernel, "target",
                      call->arguments.target, "device", json_from_text(problem.device), "sizes",
                      json_loads(problem.sizes, 0, NULL), "knobs", json_loads(knobs, 0, NULL),
                      "tuned", choice->tuned, "status", status_name(outcome->status), "basis",
                      "measured", "seconds", ok ? json_real(outcome->timing.seconds) : json_null(),
                      "validated", ok, "message", ok ? NULL : json_from_text(outcome->message)));
    else if (ok)
        printf("%s (%s%s%s): %s for one call, measured, validated; the outputs are in %s\n",
               problem.kernel, choice->tuned ? "tuned" : "not tuned", *settings ? ": " : "",
               settings, words_time(arena, outcome->timing.seconds), call->arguments.out);
    if (!ok)
        diagnose(&call->diagnostic, NO_POSITION, "nothing is written, as %s (%s) is `%s`: %s",
                 problem.kernel, settings, status_name(outcome->status), outcome->message);
}

static ExitStatus run_variant(Call *call)
{
    Choice choice;
    Generated generated;
    if (!call_open_variants(call) || !call_open_database(call, DATABASE_CONSULT) ||
        !recall_choice(call->database, &call->variants, &choice) ||
        !variants_generate(&call->variants, &call->arena, &choice.point, &generated))
        return EXIT_MISTAKE;
    call_note_schedule(call);

    Workload workload = {0};
    Outcome outcome;
    bool called = call_once(call, &workload, &generated, &outcome);
    if (called && workload.reference != REFERENCE_ALGORITHM)
        call_note(call, "the reference is %s", words_reference(workload.reference));
    workload_close(&workload);
    if (!called)
        return EXIT_MISTAKE;
    print_outcome(call, &choice, &outcome);
    return outcome.status == STATUS_OK ? EXIT_OK : EXIT_INVALID;
}

const Command run_command = {
    .name = "run",
    .operand = "KERNEL",
    .synopsis = "--out DIR",
    .summary = "run the best known variant once, and write its outputs",
    .description =
        "Runs the recorded winner among the variants that --knob allows, or else the schedule's\n"
        "first guess, on the inputs of --data or on generated ones. Writes NAME.npy for each\n"
        "output and NAME_out.npy for each in-out array, once they have been validated.",
    .example = "whet run laplace --data images --out sharpened",
    .options = OPTIONS_VARIANTS | OPTION_OUT | OPTION_TIMEOUT | OPTION_DB | OPTION_JSON,
    .required = OPTION_OUT,
    .run = run_variant,
};
