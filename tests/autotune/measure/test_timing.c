/* The variants here wait on the clock, which gives each a least time whatever else the machine
 * does. */
#include "tests/autotune/measure/bench.h"

#include "autotune/measure/lock.h"

#include <string.h>

static void times_are_of_one_call_and_have_an_interval(void **state)
{
    (void)state;
    for (int in_place = 0; in_place < 2; in_place++) {
        Bench bench;
        bench_open(&bench, (BenchOptions){.threads = 1, .size = 4, .in_place = in_place});
        const char *bodies[] = {"RIGHT spin(2e-5);", "RIGHT usleep(6000);"};
        const double least[] = {1.9e-5, 6e-3};
        for (int i = 0; i < COUNT_OF(bodies); i++) {
            Timing timing = bench_time(&bench, bench_variant(&bench, bodies[i]), 0).timing;
            assert_true(timing.samples >= 2 && timing.seconds >= least[i]);
            assert_true(timing.low > 0 && timing.low <= timing.seconds);
            assert_true(timing.high >= timing.seconds);
        }
        bench_close(&bench);
    }
}

static void a_tiny_kernel_is_called_in_batches(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 1});
    Outcome outcome = bench_time(
        &bench, bench_variant(&bench, "static int calls; if (++calls > 100) return 9; RIGHT"), 0);
    assert_outcome(&outcome, STATUS_WRONG, "returned 9");
    bench_close(&bench);
}

static void large_arrays_are_timed_at_one_offset_in_their_pages(void **state)
{
    (void)state;
    /* The first call is on guarded arrays, and the later ones are timed. */
    const char *body =
        "static int calls; if (calls++ && ((long)x - (long)y) % 4096 != 0) return 9; RIGHT";
    for (int large = 0; large < 2; large++) {
        Bench bench;
        bench_open(&bench, (BenchOptions){.threads = 1, .size = large ? 40000 : 40});
        Outcome outcome = bench_time(&bench, bench_variant(&bench, body), 0);
        assert_int_equal(outcome.status, large ? STATUS_OK : STATUS_WRONG);
        bench_close(&bench);
    }
}

static void clear_losers_get_few_samples(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 4});
    const char *bodies[] = {"RIGHT spin(1e-4);", "RIGHT usleep(6000);", "RIGHT usleep(110000);"};
    for (int i = 0; i < COUNT_OF(bodies); i++) {
        Outcome outcome = bench_time(&bench, bench_variant(&bench, bodies[i]), 1e-6);
        assert_int_equal(outcome.status, STATUS_OK);
        assert_in_range(outcome.timing.samples, 1, i < 2 ? 3 : 1);
    }
    bench_close(&bench);
}

static void finalists_of_both_compilers_are_ranked_and_faults_drop_out(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 4});
    Code *codes[] = {
        bench_variant(&bench, "RIGHT spin(4e-4);"),
        bench_variant(&bench, "RIGHT spin(1e-4);"),
        bench_variant(&bench, "static int calls; if (++calls > 30) abort(); RIGHT"),
        bench_variant(&bench, "static int calls; if (++calls > 30) return 0; RIGHT"),
    };
    codes[1]->compiler = bench.device.compilers[bench.device.compiler_count - 1].name;
    code_set_key(codes[1], &bench.device);
    Outcome outcomes[COUNT_OF(codes)];
    assert_true(tester_compare(bench.tester, (const Code *const *)codes, COUNT_OF(codes), 0.5,
                               outcomes, &bench.diagnostic));
    assert_outcome(&outcomes[2], STATUS_CRASHED, "SIGABRT");
    assert_outcome(&outcomes[3], STATUS_WRONG, "was not written");
    assert_true(outcomes[1].timing.seconds < outcomes[0].timing.seconds);
    assert_false(outcomes[0].tied);
    assert_true(outcomes[1].timing.samples >= 5);
    assert_true(outcomes[1].tied);
    bench_close(&bench);
}

static void threads_outlive_their_variant(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 3, .size = 100});
    enum { COUNT = 20 }; /* more than a worker holds */
    for (int compiler = 0; compiler < bench.device.compiler_count; compiler++) {
        const Code *codes[COUNT];
        for (int i = 0; i < COUNT; i++) {
            const char *threaded = "int count = 0;\n#pragma omp parallel reduction(+ : count)\n"
                                   "count++;\nif (count != 3) return 9;";
            Code *code = bench_variant(
                &bench, arena_format(&bench.unit.arena, "%s RIGHT /* %d */", i ? "" : threaded, i));
            code->compiler = bench.device.compilers[compiler].name;
            code->alone = i == 0;
            if (code->alone)
                code->source.code = print_file(&bench.unit.arena, &code->source, 1);
            code_set_key(code, &bench.device);
            codes[i] = code;
        }
        Outcome outcomes[COUNT];
        assert_true(tester_build(bench.tester, codes, COUNT, outcomes, &bench.diagnostic));
        for (int i = 0; i <= COUNT; i++) {
            Outcome outcome = bench_check(&bench, codes[i % COUNT]);
            assert_outcome(&outcome, STATUS_OK, "");
        }
    }
    bench_close(&bench);
}

static bool unless_waiting(void *context, const char *activity)
{
    (void)context;
    return !strstr(activity, "waiting");
}

static void timing_waits_for_builds_and_builds_for_timing(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.size = 4, .tester.watch = {unless_waiting, NULL}});
    const Code *code = bench_variant(&bench, "RIGHT");
    Outcome outcome;
    Lock other;
    assert_true(lock_open(&other, &bench.diagnostic));

    assert_true(lock_share(&other, NULL, (Watch){0}, &bench.diagnostic));
    assert_true(tester_build(bench.tester, &code, 1, &outcome, &bench.diagnostic));
    assert_false(tester_time(bench.tester, code, 0, &outcome, &(Diagnostic){0}));
    lock_release(&other);

    assert_true(lock_take(&other, NULL, (Watch){0}, &bench.diagnostic));
    assert_false(tester_build(bench.tester, &code, 1, &outcome, &(Diagnostic){0}));
    lock_release(&other);

    assert_true(lock_take(&other, &(Device){.model = "a GPU"}, (Watch){0}, &bench.diagnostic));
    assert_int_equal(bench_time(&bench, code, 0).status, STATUS_OK);
    lock_close(&other);
    bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_of_one_call_and_have_an_interval),
        cmocka_unit_test(a_tiny_kernel_is_called_in_batches),
        cmocka_unit_test(large_arrays_are_timed_at_one_offset_in_their_pages),
        cmocka_unit_test(clear_losers_get_few_samples),
        cmocka_unit_test(finalists_of_both_compilers_are_ranked_and_faults_drop_out),
        cmocka_unit_test(threads_outlive_their_variant),
        cmocka_unit_test(timing_waits_for_builds_and_builds_for_timing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
