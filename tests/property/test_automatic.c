/* A random kernel gets an automatic schedule without a mistake, some guess of which can be lowered.
 * Each variant keeps the meaning, and its journal makes the same loops again. */
#include "autotune/space/space.h"
#include "core/ir/dump.h"
#include "core/lower/lower.h"
#include "tests/property/trial.h"
#include "tests/support/fixture.h"

#include <stdlib.h>
#include <string.h>

enum { TRIALS = 40, BATCH = 20 };

static Schedule *trace_point(Trial *trial, KernelFile *file, const KernelSpace *space,
                             const Point *point)
{
    KnobValue values[POINT_MAX_KNOBS];
    point_values(space->knobs, point, values);
    Schedule *schedule;
    if (kernel_file_trace(file, &trial->unit, space, values, &schedule) != TRACE_OK)
        trial_fail(trial, trial->unit.diagnostic.text);
    return schedule;
}

static int compare_letters(const void *first, const void *second)
{
    return *(const char *)first - *(const char *)second;
}

/* The terms of an index come in the order in which they were made, which undone steps can change.
 */
static const char *sorted_lines(Unit *unit, const Schedule *schedule)
{
    char *text = arena_format(&unit->arena, "%s", dump_stmt(unit, schedule->kernel->body));
    for (char *line = text; *line; line += strcspn(line, "\n") + 1)
        qsort(line, strcspn(line, "\n"), 1, compare_letters);
    return text;
}

static void replay_journal(Trial *trial)
{
    Unit *unit = &trial->unit;
    const Target *target = trial->schedule->target;
    const char *path = scratch_write(
        "pasted.lua",
        arena_format(&unit->arena, "%sk:schedule(\"%s\", {apply = function(s)\n%send})\nreturn k\n",
                     trial->source, family_names[target->family], text_string(&trial->steps)));
    KernelFile *file = kernel_file_open(path, &unit->diagnostic);
    KernelSpace *space =
        file ? kernel_file_space(file, target, trial_pretended_sizes, &unit->diagnostic) : NULL;
    Schedule *pasted = space ? trace_point(trial, file, space, &(Point){0}) : NULL;
    if (!pasted || strcmp(sorted_lines(unit, pasted), sorted_lines(unit, trial->schedule)) != 0)
        trial_fail(trial, "the journal makes other loops");
    kernel_space_release(space);
    kernel_file_close(file);
}

static void check_point(Trial *trial, const KernelSpace *space, const Point *point)
{
    trial->schedule = trace_point(trial, trial->file, space, point);
    if (!trial->schedule)
        return;
    trial_adopt_journal(trial);
    trial->tally->accepted[STEP_SPLIT] += strstr(text_string(&trial->steps), "s:split") != NULL;
    if (trial_verify(trial))
        replay_journal(trial);
}

static bool some_guess_lowers(Trial *trial, const KernelSpace *space)
{
    for (int i = 0; i < space->starts.count; i++) {
        Point guess = {0};
        for (int knob = 0; knob < space->knobs.count; knob++)
            guess.choice[knob] = space->starts.items[i][knob];
        check_point(trial, space, &guess);
        if (trial->schedule &&
            lower(trial->schedule, &(LowerOptions){.sizes = trial_pretended_sizes})) {
            trial->tally->lowered += i == 0;
            return true;
        }
        trial->unit.diagnostic = (Diagnostic){0};
    }
    return false;
}

static void run_batch(Tally *tally, uint64_t first_seed, int count, const void *target)
{
    for (int i = 0; i < count; i++) {
        Trial trial;
        KernelSpace *knobs = NULL;
        if (trial_open(&trial, tally, first_seed + (uint64_t)i, target, false)) {
            Diagnostic *diagnostic = &trial.unit.diagnostic;
            knobs = kernel_file_space(trial.file, target, trial_pretended_sizes, diagnostic);
            Space *space = knobs ? space_create(&trial.unit.arena, knobs->knobs, knobs->constraints,
                                                diagnostic)
                                 : NULL;
            if (!space || !some_guess_lowers(&trial, knobs)) {
                trial_fail(&trial, space ? "no guess can be lowered" : diagnostic->text);
            } else {
                Point point = space_sample(space, &trial.random);
                check_point(&trial, knobs, &point);
            }
        }
        kernel_space_release(knobs);
        trial_close(&trial);
    }
}

static void check_target(const Target *target)
{
    Tally tally = trial_campaign(TRIALS, BATCH, run_batch, target);
    if (tally.trials >= TRIALS)
        assert_true(tally.lowered > 0.8 * tally.trials &&
                    tally.accepted[STEP_SPLIT] > tally.trials / 2);
}

static void for_a_processor(void **state)
{
    (void)state;
    check_target(&fixture_cpu);
}

static void for_a_gpu(void **state)
{
    (void)state;
    check_target(&fixture_gpu);
}

static void for_an_fpga(void **state)
{
    (void)state;
    Target target = fixture_board("u280");
    check_target(&target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(for_a_processor),
                                       cmocka_unit_test(for_a_gpu), cmocka_unit_test(for_an_fpga)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
