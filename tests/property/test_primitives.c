/* Random schedules keep the meaning of random kernels, by the interpreter. It needs no compiler, so
 * it covers many. */
#include "core/schedule/concurrency.h"
#include "tests/property/trial.h"
#include "tests/support/support.h"

enum { TRIALS = 400, BATCH = 50, FEWEST_TO_JUDGE = 400 };

static void interpret_batch(Tally *tally, uint64_t first_seed, int count, const void *target)
{
    for (int i = 0; i < count; i++) {
        Trial trial;
        if (trial_open(&trial, tally, first_seed + (uint64_t)i, target, false) &&
            trial_schedule(&trial, false))
            tally->compared += trial.expected[0] != NULL;
        trial_close(&trial);
    }
}

static void check_family(Family family, StepKind foreign)
{
    Target target = {.family = family, .vector_bytes = 32, .cache_line = 64, .threads = 3};
    Tally tally = trial_campaign(TRIALS, BATCH, interpret_batch, &target);
    if (tally.trials < FEWEST_TO_JUDGE)
        return;
    assert_true(tally.compared > tally.trials * 3 / 4);
    int rare = 0;
    for (StepKind kind = 0; kind <= STEP_BIND; kind++) {
        print_message("%s %d%s", step_name(kind), tally.accepted[kind],
                      kind < STEP_BIND ? ", " : "\n");
        rare += kind != foreign && tally.accepted[kind] < tally.trials / 80;
    }
    assert_int_equal(rare, 0);
}

static void cpu_schedules(void **state)
{
    (void)state;
    check_family(FAMILY_CPU, STEP_BIND);
}

static void gpu_schedules(void **state)
{
    (void)state;
    check_family(FAMILY_GPU, STEP_PARALLEL);
}

static void quicken_batch(Tally *tally, uint64_t first_seed, int count, const void *target)
{
    for (int i = 0; i < count; i++) {
        Trial trial;
        if (trial_open(&trial, tally, first_seed + (uint64_t)i, target, false)) {
            schedule_quicken_reference(trial.schedule);
            const Stmt *body = trial.schedule->kernel->body;
            tally->accepted[STEP_PARALLEL] += stmt_find_mode(body, LOOP_PARALLEL) != NULL;
            if (concurrency_check(trial.schedule, body))
                trial_verify(&trial);
            else
                trial_fail(&trial, trial.unit.diagnostic.text);
        }
        trial_close(&trial);
    }
}

static void quickened_references(void **state)
{
    (void)state;
    Tally tally = trial_campaign(2 * BATCH, BATCH, quicken_batch, &(Target){.threads = 3});
    assert_true(tally.accepted[STEP_PARALLEL] >= tally.trials / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cpu_schedules),
                                       cmocka_unit_test(gpu_schedules),
                                       cmocka_unit_test(quickened_references)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
