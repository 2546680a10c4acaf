/* Parts and views of calls, compiled and run, against whole calls on the processor. */
#include "dsl/kernel_file.h"
#include "tests/runtime/kernel/trial.h"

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

static void parts_that_wrap_and_sum_equal_the_whole(void **target)
{
    expect_same(trial_load("periodic", periodic), (int64_t[]){20, 11}, *target, (int64_t[]){7, 0},
                (Lodging){1, {.skip_validation = !support_full()}});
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

/* Sizes that are no multiple of a tile, and large enough to cut. */
static const SizedKernel *bind_small(LoadedKernel *kernel)
{
    const Kernel *signature = kernel_signature(kernel);
    int64_t sizes[TRIAL_ARGUMENTS];
    for (int i = 0, count = 0; i < signature->arguments.count; i++) {
        const Argument *size = &signature->arguments.items[i];
        if (size->kind == ARGUMENT_SIZE)
            sizes[count++] = size->default_value->integer < 44 ? size->default_value->integer : 44;
    }
    return trial_bind(kernel, sizes);
}

/* Views that are aligned for a GPU's widest loads and views that are not. */
static void every_shipped_kernel_that_can_be_split_is(void **target)
{
    if (!support_full())
        skip();
    Engine *processor = trial_engine("cpu", 1), *engine = trial_engine(*target, 2);
    Arena arena = {0};
    NameList names = kernel_file_shipped(&arena);
    for (int i = 0; i < names.count; i++) {
        LoadedKernel *kernel = shipped(names.items[i]);
        const SizedKernel *sized = bind_small(kernel);
        VariantFacts facts = {sized->indivisible};
        if (!sized->indivisible) {
            Arrays whole = trial_arrays(sized), parts = trial_arrays(sized);
            Lodging lodging = {i % 2 ? 4 : 1, {.skip_validation = true}};
            trial_run(&whole, processor, sized->range, &(Lodging){.policy = lodging.policy});
            facts = trial_run_parts(&parts, engine, (int64_t[]){sized->range.end / 2, 0}, &lodging);
            trial_expect_same(&whole, &parts);
            trial_free(&whole);
            trial_free(&parts);
        }
        print_message("%s: %s\n", names.items[i], facts.knobs);
        kernel_release(kernel);
    }
    arena_release(&arena);
    engine_close(processor);
    engine_close(engine);
}

/* With a target as its argument, it tries that device alone, in every way. */
int main(int count, char **arguments)
{
    void *target = arguments[count - 1];
    const struct CMUnitTest on_one[] = {
        cmocka_unit_test_prestate(parts_that_wrap_and_sum_equal_the_whole, target),
        cmocka_unit_test_prestate(a_schedule_applies_to_strided_parts, target),
        cmocka_unit_test_prestate(an_array_with_a_view_is_packed, target),
        cmocka_unit_test_prestate(every_shipped_kernel_that_can_be_split_is, target),
    };
    if (count > 1)
        return cmocka_run_group_tests(on_one, NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(parts_that_wrap_and_sum_equal_the_whole, "cpu"),
        cmocka_unit_test_prestate(parts_that_wrap_and_sum_equal_the_whole, "opencl"),
        cmocka_unit_test_prestate(a_schedule_applies_to_strided_parts, "cpu"),
        cmocka_unit_test_prestate(an_array_with_a_view_is_packed, "opencl"),
        cmocka_unit_test_prestate(every_shipped_kernel_that_can_be_split_is, "cpu"),
        cmocka_unit_test_prestate(every_shipped_kernel_that_can_be_split_is, "opencl"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
