/* Every way in which a CPU variant can misbehave gets its status, and the run goes on. */
#include "tests/autotune/measure/bench.h"

#include "backends/system/cache.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void faults_get_their_status(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"*(volatile int *)8 = 1;", STATUS_CRASHED, "SIGSEGV"},
        {"fputs(\"last words\\n\", stderr); abort();", STATUS_CRASHED, "printing: last words"},
        {"RIGHT exit(0);", STATUS_CRASHED, "exited with status 0"},
        {"RIGHT raise(SIGKILL);", STATUS_CRASHED, "SIGKILL"},
        {"RIGHT return 7;", STATUS_WRONG, "returned 7"},
        {"return 1;", STATUS_REJECTED, "does not accept these sizes"},
        {"RIGHT y[n] = 0;", STATUS_WRONG, "writes past the end of 'y': element 1000"},
        {"RIGHT y[-1] = 0;", STATUS_WRONG, "writes before the start of 'y': element -1"},
        {"RIGHT y[-100000] = 0;", STATUS_WRONG, "before the start of 'y': element -100000"},
        {"RIGHT *(volatile float *)&x[n];", STATUS_WRONG, "past the end of 'x': element 1000"},
        {"RIGHT y[0] += 0 * x[-1];", STATUS_WRONG, "y[0] is NaN"},
        {"RIGHT x[5] = 0;", STATUS_WRONG, "changes an input, at x[5]"},
        {"n--; RIGHT", STATUS_WRONG, "y[999] was not written"},
        {"", STATUS_WRONG, "1000 of 1000 elements are wrong"},
        {"RIGHT y[7] = __builtin_nanf(\"\");", STATUS_WRONG, "y[7] is NaN"},
        {"RIGHT y[300] += 1e-3f;", STATUS_WRONG, "error 0.0005, tolerance 1e-05"},
        {"RIGHT y[300] += 1e-6f;", STATUS_OK, ""},
        {"static int calls; if (calls++) return 0; RIGHT", STATUS_WRONG, "on a later call"},
        {"static int calls; if (calls++ > 3) return 0; RIGHT", STATUS_WRONG, "on a later call"},
        {"RIGHT for (int i = 0; i < 20000; i++) puts(\"chatter chatter chatter\");", STATUS_OK, ""},
        {"RIGHT this is not C;", STATUS_BUILD_FAILED, "error"},
        {"extern void nowhere(void); nowhere();", STATUS_BUILD_FAILED, "nowhere"},
    };
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 1000});
    bench_try_all(&bench, cases, COUNT_OF(cases));
    bench_close(&bench);
}

static void in_place_calls_start_from_the_same_data(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"static float seen; if (seen != 0 && seen != y[0]) abort(); seen = y[0]; RIGHT", STATUS_OK,
         ""},
        {"", STATUS_WRONG, "should be"},
        {"RIGHT RIGHT", STATUS_WRONG, "should be"},
    };
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 37, .in_place = true});
    bench_try_all(&bench, cases, COUNT_OF(cases));
    bench_close(&bench);
}

static const Code *fortran_variant(Bench *bench, const char *body)
{
    const char *text =
        arena_format(&bench->unit.arena,
                     "module twice\n use iso_c_binding\ncontains\n"
                     "integer(c_int) function k(n, x, y) bind(c)\n"
                     " integer(c_int64_t), value :: n\n real(c_float) :: x(n), y(n)\n"
                     " %s\n k = 0\nend function\nend module\n",
                     body);
    return code_from_fortran(&bench->unit.arena, &bench->device, &bench->kernel, text, "k",
                             (NameList){0});
}

static void fortran_builds_and_runs(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 100});
    bool has_fortran = device_compiler(&bench.device, FORTRAN_COMPILER);
    static const Case cases[] = {
        {"y = 2 * x", STATUS_OK, ""},
        {"y(2:) = 2 * x(2:)", STATUS_WRONG, "y[0] was not written"},
        {"y = = x", STATUS_BUILD_FAILED, "Error"},
    };
    for (int i = 0; has_fortran && i < COUNT_OF(cases); i++) {
        Outcome outcome = bench_check(&bench, fortran_variant(&bench, cases[i].body));
        assert_outcome(&outcome, cases[i].status, cases[i].message_part);
    }
    bench_close(&bench);
    if (!has_fortran)
        skip();
}

static Tester *with_timeout(Bench *bench, double seconds)
{
    tester_close(bench->tester);
    return tester_open(&bench->device, &bench->problem, &(TesterOptions){.timeout = seconds},
                       &bench->diagnostic);
}

static void hangs_end_at_the_time_limit(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 10});
    const Code *codes[] = {
        bench_variant(&bench, "for (;;) pause();"),
        bench_variant(&bench, "for (;;) puts(\"flood\");"),
        bench_variant(&bench, "static int calls; if (calls++) for (;;) pause(); RIGHT"),
        bench_variant(&bench, "close(1), close(2), close(3); for (;;) pause();"),
    };
    Outcome outcomes[COUNT_OF(codes)];
    assert_true(tester_build(bench.tester, codes, COUNT_OF(codes), outcomes, &bench.diagnostic));
    bench.tester = with_timeout(&bench, 0.3);
    for (int i = 0; i < 3; i++) {
        Outcome outcome = bench_time(&bench, codes[i], 0);
        assert_outcome(&outcome, STATUS_TIMEOUT, "did not finish in 0.3 s");
        assert_false(outcome.cut_off);
    }
    assert_int_equal(bench_time(&bench, codes[3], 0).status, STATUS_CRASHED);
    bench_close(&bench);
}

static void a_far_slower_variant_is_cut_off(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 10, .tester.timeout = 100});
    Outcome outcome = bench_time(&bench, bench_variant(&bench, "sleep(50); RIGHT"), 1e-3);
    assert_outcome(&outcome, STATUS_TIMEOUT, "it may be correct");
    assert_true(outcome.cut_off);
    bench_close(&bench);
}

static void pointers_are_aligned_for_timing_and_misaligned_for_checking(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 1024});
    const Code *needs_alignment =
        bench_variant(&bench, "if ((uintptr_t)x % 64 || (uintptr_t)y % 64) abort(); RIGHT");
    assert_int_equal(bench_time(&bench, needs_alignment, 0).status, STATUS_OK);
    Outcome outcome = bench_check(&bench, needs_alignment);
    assert_outcome(&outcome, STATUS_CRASHED, "aligned to one element only");

    outcome = bench_time(
        &bench,
        bench_variant(&bench,
                      "static int calls; if (calls++ && (y - x) % 1024 == 0) abort(); RIGHT"),
        0);
    assert_outcome(&outcome, STATUS_OK, "");
    bench_close(&bench);
}

static void a_damaged_binary_is_built_again(void **state)
{
    (void)state;
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 10});
    const Code *code = bench_variant(&bench, "RIGHT /* damaged */");
    Cache cache;
    assert_true(cache_open(&cache, &bench.diagnostic));
    assert_true(cache_write(&cache, &code->key, &(Bytes){"torn", 4}, 1, &bench.diagnostic));
    assert_int_equal(bench_check(&bench, code).status, STATUS_OK);
    bench_close(&bench);
}

static bool until_running_a_while(void *context, const char *activity)
{
    int *calls = context;
    return *activity != 'r' || ++*calls < 15;
}

static void an_interruption_leaves_no_child(void **state)
{
    (void)state;
    Bench bench;
    int calls = 0;
    bench_open(&bench, (BenchOptions){.size = 10, .tester.watch = {until_running_a_while, &calls}});
    Outcome outcome;
    assert_false(tester_time(bench.tester, bench_variant(&bench, "for (;;) pause();"), 0, &outcome,
                             &bench.diagnostic));
    assert_string_equal(bench.diagnostic.text, "interrupted");
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    bench_close(&bench);
}

static int open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void replacing_workers_leaks_no_descriptor(void **state)
{
    (void)state;
    int before = open_descriptors();
    Bench bench;
    bench_open(&bench, (BenchOptions){.threads = 1, .size = 10});
    const Code *code = bench_variant(&bench, "abort();");
    for (int i = 0; i < 5; i++)
        assert_int_equal(bench_check(&bench, code).status, STATUS_CRASHED);
    bench_close(&bench);
    assert_int_equal(open_descriptors(), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_get_their_status),
        cmocka_unit_test(in_place_calls_start_from_the_same_data),
        cmocka_unit_test(fortran_builds_and_runs),
        cmocka_unit_test(hangs_end_at_the_time_limit),
        cmocka_unit_test(a_far_slower_variant_is_cut_off),
        cmocka_unit_test(pointers_are_aligned_for_timing_and_misaligned_for_checking),
        cmocka_unit_test(a_damaged_binary_is_built_again),
        cmocka_unit_test(an_interruption_leaves_no_child),
        cmocka_unit_test(replacing_workers_leaks_no_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
