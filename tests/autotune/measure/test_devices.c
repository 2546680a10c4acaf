/* Faults on real devices: OpenCL's first, and CUDA's first where there is one. */
#include "tests/autotune/measure/bench.h"

#include "autotune/measure/targets.h"

#include <dlfcn.h>
#include <string.h>

static void faults_get_their_status(void **target)
{
    static const Case cases[] = {
        {"if (i <= n) y[i] = 2 * x[i];", STATUS_WRONG, "writes past the end of 'y': element 1001"},
        {"RIGHT if (!i) y[-1] = 0;", STATUS_WRONG, "writes before the start of 'y': element -1"},
        {"RIGHT if (i == 5) x[i] = 0;", STATUS_WRONG, "changes an input, at x[5]"},
        {"if (i != 9) RIGHT", STATUS_WRONG, "y[9] was not written"},
        {"RIGHT y[n << 34] = 0;", STATUS_CRASHED, ""},
        {"RIGHT nonsense;", STATUS_BUILD_FAILED, "nonsense"},
    };
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = *target, .size = 1001});
    bench_try_all(&bench, cases, COUNT_OF(cases));
    bench_close(&bench);
}

static void large_arrays_are_compared_on_the_device(void **target)
{
    static const Case cases[] = {
        {"RIGHT if (i == n - 1) y[i] += 1e-3f;", STATUS_WRONG, "y[300000] is"},
        {"RIGHT if (i == 77777) x[i] = -x[i];", STATUS_WRONG, "changes an input, at x[77777]"},
        {"RIGHT if (i < n) y[i] += 1e-6f;", STATUS_OK, ""},
    };
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = *target, .size = 300001, .in_place = true});
    bench_try_all(&bench, cases, COUNT_OF(cases));
    Outcome outcome = bench_time(&bench, bench_variant(&bench, "RIGHT"), 0);
    assert_true(outcome.timing.seconds > 0 && outcome.transfer_seconds > 0);
    bench_close(&bench);
}

static void a_hung_kernel_costs_only_itself(void **target)
{
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = *target, .size = 10, .tester.timeout = 100});
    bool cuda = !strcmp(*target, "cuda");
    const Code *hung =
        bench_variant(&bench, cuda ? "while (*(volatile float *)x != 9) {}"
                                   : "while (*(volatile __global float *)x != 9) {}");
    Outcome outcome;
    assert_true(tester_build(bench.tester, &hung, 1, &outcome, &bench.diagnostic));
    Tester *hasty = tester_open(&bench.device, &bench.problem, &(TesterOptions){.timeout = 0.5},
                                &bench.diagnostic);
    assert_true(tester_time(hasty, hung, 0, &outcome, &bench.diagnostic));
    assert_outcome(&outcome, STATUS_TIMEOUT, "did not finish");
    tester_close(hasty);
    assert_int_equal(bench_check(&bench, bench_variant(&bench, "RIGHT")).status, STATUS_OK);
    bench_close(&bench);
}

/* One pass runs twice: first it fills the temporary, up to `end`, and then it empties it. */
static const Code *two_steps(Bench *bench, const char *end)
{
    Code *code = bench_variant(bench, arena_format(&bench->unit.arena,
                                                   "if (step == 0 && i < %s) t[i] = x[i];\n"
                                                   "if (step == 1 && i < n) y[i] = 2 * t[i];",
                                                   end));
    const char *text = code->source.code, *close = strchr(text, ')');
    code->source.code =
        arena_format(&bench->unit.arena, "%.*s, %s float *t, long step%s", (int)(close - text),
                     text, strstr(text, "__kernel") ? "__global" : "", close);
    code->passes.items[0].counter_count = 1;
    Launch second = code->launches.items[0];
    second.counters[0] = 1;
    UNIT_PUSH(&bench->unit, code->launches, second);
    UNIT_PUSH(&bench->unit, code->temporaries, bench->size * (int64_t)sizeof(float));
    code_set_key(code, &bench->device);
    return code;
}

static void temporaries_are_guarded_and_start_afresh(void **target)
{
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = *target, .size = 100});
    Outcome outcome = bench_time(&bench, two_steps(&bench, "n"), 0);
    assert_outcome(&outcome, STATUS_OK, "");
    outcome = bench_check(&bench, two_steps(&bench, "n - 1"));
    assert_outcome(&outcome, STATUS_WRONG, "y[99] is NaN");
    outcome = bench_check(&bench, two_steps(&bench, "n + 1"));
    assert_outcome(&outcome, STATUS_WRONG, "past the end of 'the bytes of temporary 1'");
    bench_close(&bench);
}

static void a_device_without_f64_is_refused(void **target)
{
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = *target, .size = 10});
    bench.device.target.fp64 = false;
    assert_true(target_suits(&bench.device, &bench.kernel, &bench.diagnostic));
    const Array *variable = array_new(&bench.unit, ARRAY_TEMPORARY, TYPE_F64, "v", 0, NULL);
    bench.kernel.body = stmt_store(&bench.unit, NO_POSITION, variable, NULL, UPDATE_NONE,
                                   expr_real(&bench.unit, TYPE_F64, 1));
    assert_false(target_suits(&bench.device, &bench.kernel, &bench.diagnostic));
    assert_contains(bench.diagnostic.text, "twice uses f64, which opencl:0");
    assert_contains(bench.diagnostic.text, "with f64 are cpu (");
    bench_close(&bench);
}

static void a_wrong_name_lists_what_is_there(void **state)
{
    (void)state;
    const char *names[][2] = {{"opencl:99", "there is no target 'opencl:99'"},
                              {"cuda:99", "there is no target 'cuda:99'"},
                              {"opencl:", "unknown target"},
                              {"gpu", "unknown target 'gpu'"}};
    scratch_path("");
    for (int i = 0; i < COUNT_OF(names); i++) {
        Device device;
        Diagnostic diagnostic = {0};
        assert_false(target_find(names[i][0], 0, &device, &diagnostic));
        assert_contains(diagnostic.text, names[i][1]);
        assert_contains(diagnostic.text, "the targets here are cpu (");
    }
    assert_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
    assert_null(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(faults_get_their_status),
        ON_BOTH(large_arrays_are_compared_on_the_device),
        ON_BOTH(a_hung_kernel_costs_only_itself),
        ON_BOTH(temporaries_are_guarded_and_start_afresh),
        cmocka_unit_test_prestate(a_device_without_f64_is_refused, "opencl"),
        cmocka_unit_test(a_wrong_name_lists_what_is_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
