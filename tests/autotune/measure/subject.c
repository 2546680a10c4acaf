#include "tests/autotune/measure/subject.h"

#include "autotune/measure/reference.h"
#include "autotune/measure/targets.h"
#include "backends/launcher.h"
#include "backends/system/process.h"

void subject_open(Subject *subject, const char *text)
{
    *subject = (Subject){0};
    const char *path =
        scratch_write("k.lua", arena_format(&subject->unit.arena,
                                            "local whet = require 'whet'\nlocal loop = whet.loop\n"
                                            "local k = whet.kernel 'k'\n%s\nreturn k\n",
                                            text));
    subject->file = kernel_file_open(path, &subject->diagnostic);
    if (!subject->file || !target_find("cpu", 0, &subject->cpu, &subject->diagnostic))
        fail_msg("%s", subject->diagnostic.text);
    Schedule *schedule;
    assert_int_equal(
        kernel_file_trace_reference(subject->file, &subject->unit, &subject->cpu.target, &schedule),
        TRACE_OK);
    subject->kernel = schedule->kernel;
}

void subject_close(Subject *subject)
{
    problem_close(&subject->problem);
    unit_release(&subject->unit);
    kernel_file_close(subject->file);
}

bool subject_pose(Subject *subject, const int64_t *sizes, const char *folder)
{
    problem_close(&subject->problem);
    subject->diagnostic = (Diagnostic){0};
    if (!problem_open(&subject->problem, &subject->unit, subject->kernel,
                      &(ProblemOptions){.sizes = sizes, .folder = folder}, &subject->diagnostic))
        fail_msg("%s", subject->diagnostic.text);
    return reference_compute(&subject->problem, &subject->unit, subject->kernel, (Watch){0},
                             &subject->diagnostic);
}

Outcome subject_check_c(Subject *subject, const char *text, NameList flags)
{
    if (subject->diagnostic.failed)
        fail_msg("%s", subject->diagnostic.text);
    const Device *cpu = &subject->cpu;
    const Code *code = code_from_c(&subject->unit.arena, cpu, subject->kernel, text, "k",
                                   cpu->compilers[cpu->compiler_count - 1].name, flags);
    Tester *tester = tester_open(cpu, &subject->problem, &(TesterOptions){0}, &subject->diagnostic);
    Outcome outcome = {0};
    if (!tester || !tester_check(tester, code, &outcome, &subject->diagnostic))
        fail_msg("%s", subject->diagnostic.text);
    tester_close(tester);
    return outcome;
}

const Program *subject_lower(Subject *subject, Unit *unit, const Device *device,
                             const int64_t *sizes)
{
    KernelSpace *space = kernel_file_space(
        subject->file, &device->target, sizes ? sizes : (int64_t[]){64, 64}, &subject->diagnostic);
    assert_non_null(space);
    KnobValue *values = UNIT_NEW(unit, KnobValue, space->knobs.count);
    for (int i = 0; i < space->knobs.count; i++)
        values[i] = space->knobs.items[i].values[0];
    Schedule *schedule;
    const Program *program =
        kernel_file_trace(subject->file, unit, space, values, &schedule) == TRACE_OK
            ? lower(schedule, &(LowerOptions){.sizes = sizes})
            : NULL;
    kernel_space_release(space);
    if (!program)
        fail_msg("%s", unit->diagnostic.text);
    return program;
}

static void assert_no_warning(Subject *subject, const char *text, NameList flags)
{
    const char *start[] = {subject->cpu.compilers[0].path,
                           "-std=c11",
                           "-Wall",
                           "-Wextra",
                           "-Werror",
                           "-fsyntax-only",
                           scratch_write("launcher.c", text)};
    NameList line = {0};
    for (int i = 0; i < COUNT_OF(start); i++)
        UNIT_PUSH(&subject->unit, line, start[i]);
    for (int i = 0; i < flags.count; i++)
        if (flags.items[i][1] == 'I')
            UNIT_PUSH(&subject->unit, line, flags.items[i]);
    UNIT_PUSH(&subject->unit, line, NULL);
    Process process;
    assert_true(process_start(&process, &(Command){.arguments = line.items}, &subject->diagnostic));
    if (!process_finish(&process, 100))
        fail_msg("%s", process.text);
}

Outcome subject_check_launcher(Subject *subject, const Device *device, const int64_t *sizes)
{
    Unit fixed = {0}, general = {0};
    LauncherVersion versions[] = {{&fixed, subject_lower(subject, &fixed, device, sizes)},
                                  {&general, subject_lower(subject, &general, device, NULL)}};
    Launcher launcher = launcher_write(&subject->unit.arena, device, "k", versions, 2);
    unit_release(&fixed);
    unit_release(&general);
    assert_contains(launcher.device_source, ") groups of (");
    const char *text =
        arena_format(&subject->unit.arena, "%s%s", launcher.declarations, launcher.definitions);
    assert_no_warning(subject, text, launcher.flags);
    return subject_check_c(subject, text, launcher.flags);
}
