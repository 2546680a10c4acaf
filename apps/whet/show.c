#include "apps/whet/command.h"

#include "autotune/native/native.h"
#include "autotune/tuning/recall.h"
#include "autotune/tuning/words.h"
#include "backends/fpga/vendor/steps.h"
#include "core/base/text.h"
#include "core/ir/dump.h"

#include <stdio.h>
#include <string.h>

/* After an FPGA's passes: what the model makes of the design, and what the vendor's tools get. */
static bool is_design_stage(const Call *call, const char *stage)
{
    return call->setup.device.target.family == FAMILY_FPGA &&
           (!stage || strcmp(stage, "model") == 0 || strcmp(stage, "link") == 0);
}

static bool check_stage(Call *call, const char *stage)
{
    if (stage && call->setup.native_files &&
        !(is_design_stage(call, stage) && strcmp(stage, "link") == 0) &&
        (strcmp(stage, "algorithm") != 0 || !kernel_file_has_algorithm(call->setup.file)))
        return diagnose(&call->diagnostic, NO_POSITION,
                        "--stage: existing source has no stage '%s'; leave the option out", stage);
    if (!stage || strcmp(stage, "algorithm") == 0 || strcmp(stage, "schedule") == 0 ||
        is_design_stage(call, stage))
        return true;
    if (strcmp(stage, "model") == 0 || strcmp(stage, "link") == 0)
        return diagnose(&call->diagnostic, NO_POSITION,
                        "--stage: only FPGA designs have a %s; add a target such as --target "
                        "fpga:u280",
                        stage);
    Text names = {.arena = &call->arena};
    const char *pass;
    for (int i = 0; (pass = lower_pass_name(&call->setup.device.target, i)); i++) {
        if (strcmp(stage, pass) == 0)
            return true;
        text_append(&names, ", %s", pass);
    }
    return diagnose(&call->diagnostic, NO_POSITION,
                    "--stage: there is no stage '%s'; in order, they are algorithm, schedule%s%s",
                    stage, text_string(&names), is_design_stage(call, NULL) ? ", model, link" : "");
}

static const char *schedule_as_lua(Unit *unit, const Schedule *schedule)
{
    Text text = {.arena = &unit->arena};
    text_append(&text, "k:schedule(\"%s\", {\n  apply = function(s)\n",
                family_names[schedule->target->family]);
    for (int i = 0; i < schedule->journal.count; i++)
        text_append(&text, "    %s\n", schedule->journal.items[i]);
    text_append(&text, "  end,\n})\n\n--[==[ The loops, so scheduled:\n%s]==]\n",
                dump_stmt(unit, schedule->kernel->body));
    return text_string(&text);
}

static const char *render_design(Call *call, Unit *unit, Schedule *schedule, const char *stage)
{
    const Device *device = &call->setup.device;
    const Program *program = lower(schedule, &(LowerOptions){.sizes = call->setup.sizes});
    if (!program)
        return NULL;
    const char *explanation;
    Estimate estimate = estimate_design(unit, program, &explanation);
    if (!estimate.fits)
        call_note(call, "by the model, this design does not fit: %s", estimate.refusal);
    if (stage && strcmp(stage, "model") == 0)
        return explanation;
    const Code *code = code_emit(&call->arena, device, unit, program, call->setup.sizes, NULL);
    if (!code)
        return NULL;
    return stage ? vendor_link_configuration(&call->arena, device, code)
                 : print_file(&call->arena, &code->source, 1);
}

/* NULL, with the unit's diagnostic set, if the variant is rejected. */
static const char *render(Call *call, Unit *unit, Schedule *schedule, const char *stage)
{
    if (stage && strcmp(stage, "schedule") == 0)
        return schedule_as_lua(unit, schedule);
    if (is_design_stage(call, stage))
        return render_design(call, unit, schedule, stage);
    const Program *program =
        lower(schedule, &(LowerOptions){.sizes = call->setup.sizes, .stop_after = stage});
    if (!program || stage)
        return program ? program_dump(unit, program) : NULL;
    Source source = print_program(unit, program, call->setup.kernel->name);
    return print_file(&unit->arena, &source, 1);
}

static const char *render_native(Call *call, const NativeVariant *native)
{
    return call->arguments.stage
               ? vendor_link_configuration(&call->arena, &call->setup.device, native->code)
               : native_readable(&call->arena, native->text);
}

static void print_text(Call *call, const char *knobs, const char *text)
{
    const char *stage = call->arguments.stage;
    progress_clear(&call->progress);
    if (call->json)
        command_print_json(json_pack("{ss so so? ss so}", "kernel", call->setup.kernel->name,
                                     "target", json_from_text(call->arguments.target), "knobs",
                                     knobs ? json_loads(knobs, 0, NULL) : NULL, "stage",
                                     stage ? stage : "source", "text", json_from_text(text)));
    else
        fputs(text, stdout);
}

static ExitStatus show_algorithm(Call *call, Unit *unit)
{
    const Schedule *reference = setup_trace_reference(&call->setup, unit);
    if (!reference)
        return EXIT_MISTAKE;
    print_text(call, NULL, dump_stmt(unit, reference->kernel->body));
    return EXIT_OK;
}

static ExitStatus show_variant(Call *call, Unit *unit)
{
    Choice choice;
    if (!call_open_database(call, DATABASE_CONSULT) ||
        !recall_choice(call->database, &call->variants, &choice))
        return EXIT_MISTAKE;
    Schedule *schedule;
    NativeVariant native = {0};
    TraceStatus status =
        call->setup.native_files
            ? native_generate(&call->variants, unit, &choice.point, CODE_ENTRY, &native)
            : variants_trace(&call->variants, unit, &choice.point, &schedule);
    if (status == TRACE_MISTAKE)
        return EXIT_MISTAKE;

    const char *knobs = variants_knobs(&call->variants, &call->arena, &choice.point);
    const char *settings = words_settings_of_text(&call->arena, knobs);
    const char *text = status != TRACE_OK ? NULL
                       : native.text      ? render_native(call, &native)
                                          : render(call, unit, schedule, call->arguments.stage);
    if (!text) {
        diagnose(&call->diagnostic, NO_POSITION, "%s", unit->diagnostic.text);
        diagnose_note(&call->diagnostic, NO_POSITION, "so the variant %s is rejected", settings);
        return EXIT_INVALID;
    }
    call_note_schedule(call);
    if (*settings && !call->json)
        call_note(call, "%s: %s", choice.tuned ? "the recorded winner" : "not tuned", settings);
    print_text(call, knobs, text);
    return EXIT_OK;
}

static ExitStatus run_show(Call *call)
{
    const char *stage = call->arguments.stage;
    if (!call_open_variants(call) || !check_stage(call, stage))
        return EXIT_MISTAKE;
    Unit unit = {0};
    ExitStatus status = stage && strcmp(stage, "algorithm") == 0 ? show_algorithm(call, &unit)
                                                                 : show_variant(call, &unit);
    unit_release(&unit);
    return status;
}

const Command show_command = {
    .name = "show",
    .operand = "KERNEL",
    .summary = "print a variant's source, or its IR after any pass",
    .description =
        "Prints the source of the recorded winner among the variants that --knob allows, or else\n"
        "of the schedule's first guess. It builds nothing and needs no database. An unknown\n"
        "--stage lists the stages. For an FPGA, `model` explains the estimate and `link` gives\n"
        "the units' dies and banks.",
    .example = "whet show magic_per --knob lines=16 --stage schedule",
    .options = OPTIONS_VARIANTS | OPTION_OBJECTIVE | OPTION_STAGE | OPTION_DB | OPTION_JSON,
    .run = run_show,
};
