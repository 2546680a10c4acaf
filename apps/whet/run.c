#include "apps/whet/command.h"

#include "autotune/fpga/run.h"
#include "autotune/tuning/recall.h"
#include "autotune/tuning/words.h"
#include "autotune/tuning/workload.h"

#include <stdio.h>

static bool call_design(Call *call, Workload *workload, const Choice *choice,
                        const Generated *generated, DesignRun *run)
{
    const SetupOptions *options = &call->setup.options;
    run->basis = options->has_basis                                 ? options->basis
                 : choice->tuned && choice->basis == BASIS_MEASURED ? BASIS_MEASURED
                                                                    : BASIS_MODEL;
    bool called = design_run(workload, generated, &call->arena, run);
    if (run->note)
        call_note(call, "%s", run->note);
    return called;
}

static bool call_once(Call *call, Workload *workload, const Choice *choice,
                      const Generated *generated, DesignRun *run)
{
    Outcome *outcome = &run->outcome;
    if (!generated->code) {
        *outcome = (Outcome){.status = STATUS_REJECTED};
        snprintf(outcome->message, sizeof outcome->message, "%s", generated->refusal);
        return true;
    }
    const Setup *setup = &call->setup;
    return workload_open(workload, setup, setup->sizes, setup->options.data) &&
           workload_expect(workload) &&
           (setup->device.target.family == FAMILY_FPGA
                ? call_design(call, workload, choice, generated, run)
                : workload_start(workload, &setup->device, call_watch(call)) &&
                      tester_run(workload->tester, generated->code, outcome, &call->diagnostic)) &&
           setup_continues(setup, "writing the outputs") &&
           (outcome->status != STATUS_OK ||
            problem_write_results(&workload->problem, call->arguments.out, &call->diagnostic));
}

static json_t *describe_run(const DesignRun *run)
{
    const Outcome *outcome = &run->outcome;
    bool ok = outcome->status == STATUS_OK;
    json_t *object = json_pack(
        "{ss ss so sb so* ss*}", "status", status_name(outcome->status), "basis",
        basis_name(run->basis), "seconds",
        ok && outcome->timing.seconds > 0 ? json_real(outcome->timing.seconds) : json_null(),
        "validated", ok, "message", ok ? NULL : json_from_text(outcome->message), "ran_on",
        run->ran_on);
    if (ok && outcome->transfer_seconds > 0)
        json_object_set_new(object, "transfer_seconds", json_real(outcome->transfer_seconds));
    if (ok && run->design.resources)
        json_object_update_new(object,
                               json_pack("{sI sf so}", "cycles", (json_int_t)run->design.cycles,
                                         "clock_mhz", run->design.clock_mhz, "resources",
                                         json_loads(run->design.resources, 0, NULL)));
    return object;
}

static const char *describe_time(Arena *arena, const DesignRun *run)
{
    double seconds = run->outcome.timing.seconds;
    if (run->basis == BASIS_MEASURED)
        return arena_format(arena, "%s for one call, measured, validated",
                            words_time(arena, seconds));
    if (seconds == 0)
        return arena_format(arena, "ran in %s, validated", run->ran_on);
    return arena_format(arena, "ran in %s, validated; %s on the board, by the %s", run->ran_on,
                        words_time(arena, seconds), basis_name(run->basis));
}

static void print_outcome(Call *call, const Choice *choice, const DesignRun *run)
{
    const Outcome *outcome = &run->outcome;
    Arena *arena = &call->arena;
    const char *knobs = variants_knobs(&call->variants, arena, &choice->point);
    const char *settings = words_settings_of_text(arena, knobs);
    bool ok = outcome->status == STATUS_OK;
    ProblemRecord problem = workload_outline(&call->setup, arena, call->setup.sizes);
    progress_clear(&call->progress);
    if (call->json) {
        json_t *object =
            json_pack("{ss so so so so sb}", "kernel", problem.kernel, "target",
                      json_from_text(call->arguments.target), "device",
                      json_from_text(problem.device), "sizes", json_loads(problem.sizes, 0, NULL),
                      "knobs", json_loads(knobs, 0, NULL), "tuned", choice->tuned);
        json_object_update_new(object, describe_run(run));
        command_print_json(object);
    } else if (ok) {
        printf("%s (%s%s%s): %s; the outputs are in %s\n", problem.kernel,
               choice->tuned ? "tuned" : "not tuned", *settings ? ": " : "", settings,
               describe_time(arena, run), call->arguments.out);
    }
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
    DesignRun run = {.basis = BASIS_MEASURED};
    if (generated.estimate)
        run.basis = BASIS_MODEL;
    bool called = call_once(call, &workload, &choice, &generated, &run);
    if (called && workload.reference != REFERENCE_ALGORITHM)
        call_note(call, "the reference is %s", words_reference(workload.reference));
    workload_close(&workload);
    if (!called)
        return EXIT_MISTAKE;
    print_outcome(call, &choice, &run);
    return run.outcome.status == STATUS_OK ? EXIT_OK : EXIT_INVALID;
}

const Command run_command = {
    .name = "run",
    .operand = "KERNEL",
    .synopsis = "--out DIR",
    .summary = "run the best known variant once, and write its outputs",
    .description =
        "Runs the recorded winner among the variants that --knob allows, or else the schedule's\n"
        "first guess, on the inputs of --data or on generated ones. Writes NAME.npy for each\n"
        "output and NAME_out.npy for each in-out array, once they have been validated.\n"
        "An FPGA design runs in software emulation; with --basis report in hardware emulation;\n"
        "and on the card with --basis measured, or if it won there.",
    .example = "whet run laplace --data images --out sharpened",
    .options =
        OPTIONS_VARIANTS | OPTION_OBJECTIVE | OPTION_OUT | OPTION_TIMEOUT | OPTION_DB | OPTION_JSON,
    .required = OPTION_OUT,
    .run = run_variant,
};
