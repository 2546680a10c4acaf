/* Parts and views of calls, compiled and run, against whole calls on the processor. */
#include "tests/runtime/kernel/trial.h"

#include <string.h>

static const char periodic[] =
    "local m, n = k:size('m', 9), k:size('n', 9) "
    "local u, v = k:input('u', f32, {m, n}), k:output('v', f32, {m, n}) "
    "local total = k:output('total', f32, {}) "
    "k:algorithm(function() local sum = whet.var(f32, 1) "
    "for i in loop('i', 0, m) do for j in loop('j', 1, n - 1) do "
    "v[i][j] = u[(i - 1) % m][j] + 2 * u[(i + 1) % m][j + 1] + i sum.v = sum.v + u[i][j] end end "
    "total.v = sum.v end)";

static const char row_sums[] = "local m, n = k:size('m', 9), k:size('n', 9) "
                               "local u, v = k:input('u', f32, {m, n}), k:inout('v', f32, {m, n}) "
                               "k:algorithm(function() local flat = whet.view(u, {m * n}) "
                               "for i in loop('i', 0, m) do for j in loop('j', 0, n) do "
                               "v[i][j] = v[i][j] * flat[i * n + j] end end end)";

static void expect_same(LoadedKernel *kernel, const int64_t *sizes, const char *target,
                        const int64_t *cuts, Lodging lodging)
{
    Engine *processor = trial_engine("cpu", 1), *engine = trial_engine(target, 2);
    const SizedKernel *sized = trial_bind(kernel, sizes);
    Arrays whole = trial_arrays(sized), parts = trial_arrays(sized);
    trial_run(&whole, processor, sized->range, &(Lodging){.policy.skip_validation = true});
    trial_run_parts(&parts, engine, cuts, &lodging);
    trial_expect_same(&whole, &parts);
    trial_free(&whole);
    trial_free(&parts);
    engine_close(processor);
    engine_close(engine);
    kernel_release(kernel);
}

static LoadedKernel *shipped(const char *name)
{
    LoadedKernel *kernel = kernel_load(&(KernelSource){.name = name}, &(Diagnostic){0});
    assert_non_null(kernel);
    return kernel;
}

static void parts_with_ghosts_and_sums_equal_the_whole(void **target)
{
    expect_same(trial_load("periodic", periodic), (int64_t[]){20, 11}, *target, (int64_t[]){7, 0},
                (Lodging){.margin = 1, .has_ghosts = true});
}

static void a_schedule_applies_to_strided_parts(void **target)
{
    expect_same(shipped("gemm_f32"), (int64_t[]){26, 19, 17}, *target, (int64_t[]){13, 0},
                (Lodging){.margin = 3, .policy.skip_validation = true});
}

static void an_array_with_a_view_is_packed(void **target)
{
    expect_same(trial_load("row_sums", row_sums), (int64_t[]){6, 5}, *target, (int64_t[]){0},
                (Lodging){.margin = 2, .policy.skip_validation = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(parts_with_ghosts_and_sums_equal_the_whole, "cpu"),
        cmocka_unit_test_prestate(parts_with_ghosts_and_sums_equal_the_whole, "opencl"),
        cmocka_unit_test_prestate(a_schedule_applies_to_strided_parts, "cpu"),
        cmocka_unit_test_prestate(a_schedule_applies_to_strided_parts, "opencl"),
        cmocka_unit_test_prestate(an_array_with_a_view_is_packed, "opencl"),
        cmocka_unit_test_prestate(an_array_with_a_view_is_packed, "fpga:u280"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
