/* Existing OpenCL C whose arguments are marked. */
#include "runtime/array/box.h"
#include "tests/runtime/kernel/trial.h"

#include <stdlib.h>
#include <string.h>

static const KernelSource smooth = {
    .opencl = "// it's \\ quoted ]]\r\n"
              "kernel void smooth(global float *end, constant float *unused_weights, int m, // "
              "(rows, all)\n"
              "                   global const float *x, float a, long n, local float *spare)\n"
              "{\n"
              "    local float own[16];\n"
              "    int j = get_global_id(0), i = get_global_id(1) + 1;\n"
              "    own[4 * get_local_id(1) + get_local_id(0)] = a;\n"
              "    barrier(CLK_LOCAL_MEM_FENCE);\n"
              "    if (i < m - 1 && j < n)\n"
              "        end[i * n + j] = own[15] * x[(i - 1) * n + j] + x[(i + 1) * n + j] + i;\n"
              "}\n",
    .entry = "smooth",
    .arguments =
        "out float end[m][n], in f32 weights[2], size m, in f32 x[m * n], f32 a, size long n,\n"
        "local f32 spare[4],",
    .global = "n, m - 2",
    .local = "4, 4",
    .regions = "end[i + 1], x[i * n : (i + 3) * n - 1]",
};

static void a_split_call_equals_the_formula(void **state)
{
    (void)state;
    Engine *engine = trial_engine("opencl", 0);
    LoadedKernel *kernel;
    assert_works(kernel = kernel_load(&smooth, &diagnostic));
    enum { M = 12, N = 6 };
    const SizedKernel *sized = trial_bind(kernel, (int64_t[]){M, N});
    assert_null(sized->indivisible);
    assert_int_equal(sized->granule, 4);
    const Footprint *footprints = kernel_part(sized, (Range){4, 10})->footprints;
    assert_string_equal(box_text(&footprints[0].written).text, "[5:11, 0:6]");
    assert_true(box_is_empty(&footprints[0].read));
    assert_string_equal(box_text(&footprints[3].held).text, "[24:72]");

    for (int cut = support_full() ? 0 : 4; cut <= 4; cut += 4) {
        Arrays arrays = trial_arrays(sized), expected = trial_arrays(sized);
        float *end = (float *)expected.arrays[0], *x = (float *)expected.arrays[3];
        for (int i = N; i < (M - 1) * N; i++) {
            int row = i / N;
            end[i] = 3 * x[i - N] + x[i + N] + (float)row;
        }
        trial_run_parts(&arrays, engine, (int64_t[]){cut, 0}, &(Lodging){.margin = 1});
        trial_expect_same(&expected, &arrays);
        trial_free(&arrays);
        trial_free(&expected);
    }
    kernel_release(kernel);
    engine_close(engine);
}

static void mistakes_name_their_field_and_place(void **state)
{
    (void)state;
    static const struct {
        const char *arguments, *global, *local, *regions, *refusal;
    } cases[] = {
        {"size n, in x[n]", "n", NULL, NULL, "`arguments`, at \"x[n]\": expected a type"},
        {"size n, f32 x[n]", "n", NULL, NULL, "mark an array in, out or inout"},
        {"size n, out f32 *x", "n", NULL, NULL, "at \"*x\": expected a name"},
        {"size n, out f32 x", "n", NULL, NULL, "at its end: expected the array's shape"},
        {"size n, out f32 n[n]", "n", NULL, NULL, "a name that no other argument has"},
        {"int n, out f32 x[n]", "n", NULL, NULL, "'n', which is no size; mark it as in \"size n\""},
        {"size n out f32 x[n]", "n", NULL, NULL, "expected a comma"},
        {"size n, out f32 x[n]", NULL, NULL, NULL, "`global`, at its end"},
        {"size n, out f32 x[n]", "n) os.exit(", NULL, NULL, "`global`, at \") os.exit(\""},
        {"size n, out f32 x[n]", "n, n, n, n", NULL, NULL, "three axes at most"},
        {"size n, out f32 x[n]", "n, 2", "8", NULL, "a number of items for each axis"},
        {"size n, out f32 x[n]", "n", "0", NULL, "a number of items for each axis"},
        {"size n, out f32 x[n]", "n", NULL, "y[i]", "the name of an array"},
        {"size n, out f32 x[n]", "n", NULL, "x[j]", "'j', which is no size"},
        {"size n, out f32 x[n / 0]", "n", NULL, NULL, "zero"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Diagnostic diagnostic = {0};
        assert_null(
            kernel_load(&(KernelSource){NULL, NULL, "kernel void f() {}", "f", cases[i].arguments,
                                        cases[i].global, cases[i].local, cases[i].regions},
                        &diagnostic));
        assert_contains(diagnostic.text, cases[i].refusal);
    }
    KernelSource source = smooth;
    source.opencl = scratch_write("groups.cl", "kernel void smooth() { get_group_id(0); }");
    Diagnostic diagnostic = {0};
    assert_null(kernel_load(&source, &diagnostic));
    assert_contains(diagnostic.text, "uses get_group_id, so a call cannot be split");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_split_call_equals_the_formula),
                                       cmocka_unit_test(mistakes_name_their_field_and_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
