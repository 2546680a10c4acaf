#include "autotune/tuning/pace.h"
#include "tests/support/support.h"

typedef struct {
    int rounds, largest, idle_rounds;
    double seconds;
} Run;

/* Spends 30 s where a round takes `start`, and `each` for every variant that a core builds. */
static Run simulate(int cores, double start, double each)
{
    Pace pace = {.budget = 30, .cores = cores, .largest = 16 * cores};
    Run run = {0};
    for (int count; (count = pace_batch(&pace, 8, pace.budget - run.seconds)); run.rounds++) {
        int turns = (count + cores - 1) / cores;
        pace_note_batch(&pace, count, start + each * turns);
        run.seconds += start + each * turns;
        run.idle_rounds += count % cores != 0;
        run.largest = count > run.largest ? count : run.largest;
    }
    return run;
}

static void slow_builds_still_give_feedback(void **state)
{
    (void)state;
    Run run = simulate(2, 0.1, 1);
    assert_in_range(run.rounds, 8, 30);
    assert_true(run.seconds > 28 && run.seconds < 31);
}

static void many_cores_stay_busy(void **state)
{
    (void)state;
    Run run = simulate(16, 0.1, 1);
    assert_in_range(run.rounds, 8, 30);
    assert_true(run.idle_rounds <= 2 && run.seconds < 31.5);
}

static void quick_builds_share_a_compiler(void **state)
{
    (void)state;
    assert_int_equal(simulate(2, 0.1, 0.01).largest, 32);
}

static void slow_kernels_have_few_finalists(void **state)
{
    (void)state;
    Pace pace = {.budget = 30, .validation = 0.01};
    FinalsPlan quick = pace_finals(&pace, 1e-3), slow = pace_finals(&pace, 1);
    assert_int_equal(quick.finalists, PACE_MOST_FINALISTS);
    assert_true(quick.seconds < 3);
    assert_int_equal(slow.finalists, 2);
    assert_true(slow.seconds > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_builds_still_give_feedback),
        cmocka_unit_test(many_cores_stay_busy),
        cmocka_unit_test(quick_builds_share_a_compiler),
        cmocka_unit_test(slow_kernels_have_few_finalists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
