/* Each mistake that an application can make has its message, and leaves the runtime working. */
#include "tests/runtime/harness.h"

#include <stdlib.h>
#include <unistd.h>

static void test_devices(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open(" mock:1 ,\tmock\r\n");
    assert_int_equal(whet_device_count(whet), 2);
    assert_string_equal(whet_device_name(whet, 0), "mock:1");
    assert_string_equal(whet_device_name(whet, 1), "mock:0");
    assert_non_null(whet_device_model(whet, 1));
    assert_null(whet_device_name(whet, 2));
    assert_null(whet_device_name(whet, -1));
    assert_int_equal(whet_counter(whet, "calls", "mock:2"), -1);
    assert_contains(whet_error(), "'mock:2' is not open; name it in whet_open, or use one of cpu, "
                                  "mock:1, mock:0");
    assert_int_equal(whet_counter(whet, "bytes", NULL), -1);
    assert_contains(whet_error(), "no counter 'bytes'; the counters are calls, ");
    assert_fails(whet_close(whet), WHET_UNAVAILABLE, "'mock:2' is not open");

    assert_refused(whet_open("cpu,gpu"), "gpu");
    assert_refused(whet_open("cpu,,mock"), "an empty name");
    assert_refused(whet_open("mock,mock:0"), "mock:0 is named twice");
    setenv("WHET_DEVICES", "mock:3", 1);
    whet = whet_open(NULL);
    unsetenv("WHET_DEVICES");
    assert_string_equal(whet_device_name(whet, 0), "mock:3");
    assert_done(whet_close(whet));
}

static void test_options(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu");
    assert_fails(whet_set(whet, "colour", "red"), WHET_INVALID, "the options are budget");
    assert_fails(whet_set(whet, "threads", "0"), WHET_INVALID, "give a count from 1 to 4096");
    assert_fails(whet_set(whet, "budget", "5 fortnights"), WHET_INVALID, "such as 5s");
    assert_fails(whet_set(whet, "device_memory", "-1G"), WHET_INVALID, "such as 512M");
    assert_fails(whet_set(whet, NULL, NULL), WHET_INVALID, "no option ''");
    assert_done(whet_set(whet, "trace", scratch_path("no folder/trace.json")));
    assert_refused(whet_new(whet, WHET_F32, 0, NULL), "trace.json: cannot write the trace");
    assert_done(whet_set(whet, "trace", ""));
    assert_made(whet_new(whet, WHET_F32, 0, NULL));
    assert_fails(whet_set(whet, "threads", "1"), WHET_INVALID, "before the first array");
    assert_fails(whet_close(whet), WHET_INVALID, "no option 'colour'");

    setenv("WHET_SPLIT", "uneven", 1);
    assert_refused(whet_open("cpu"), "WHET_SPLIT is 'uneven'; give speed or even");
    unsetenv("WHET_SPLIT");
}

static void test_arrays(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu");
    double memory[12];
    assert_refused(whet_new(whet, (whet_type)0, 1, LONGS(1)), "0 is no type");
    assert_refused(whet_new(whet, WHET_F32, 9, LONGS(1)), "the rank is 9; give from 0 to 8");
    assert_refused(whet_new(whet, WHET_F32, 1, NULL), "the shape is NULL");
    assert_refused(whet_new(whet, WHET_F32, 2, LONGS(1, -4)),
                   "dimension 1 has the negative extent");
    assert_refused(whet_new(whet, WHET_F32, 2, LONGS(INT64_MAX, 4)), "more than 2^56 bytes");
    assert_refused(whet_new(whet, WHET_U8, 1, LONGS(INT64_C(1) << 56)), "the host has no memory");
    assert_refused(whet_wrap(whet, WHET_F64, 1, LONGS(1), NULL), "the memory is NULL");
    assert_refused(whet_wrap(whet, WHET_F64, 1, LONGS(1), (char *)memory + 4), "not aligned");

    whet_array *array = whet_wrap(whet, WHET_F64, 2, LONGS(2, 3), memory);
    assert_made(whet_wrap(whet, WHET_F64, 1, LONGS(6), memory + 6));
    assert_refused(whet_wrap(whet, WHET_F64, 1, LONGS(1), memory + 5), "array 1 already wraps");
    assert_refused(whet_view(array, LONGS(0, 2), LONGS(1, 2)),
                   "2 elements from 2 are outside dimension 1, which has 3");
    assert_refused(whet_view(array, LONGS(-1, 0), LONGS(1, 1)), "outside dimension 0");
    assert_refused(whet_view(array, LONGS(INT64_MAX, 0), LONGS(2, 1)), "outside dimension 0");
    assert_refused(whet_access(array, (whet_mode)4), "the mode is 4");
    assert_int_equal(whet_extent(array, 2), -1);
    assert_contains(whet_error(), "an array of rank 2 has no dimension 2");

    whet_array *view = whet_view(array, LONGS(1, 1), LONGS(1, 2));
    assert_ptr_equal(whet_access(view, WHET_WRITE), memory + 4);
    assert_int_equal(whet_extent(view, 1), 2);
    assert_int_equal(whet_stride(view, 0), 3);
    assert_int_equal(whet_rank(view), 2);
    assert_int_equal(whet_element_type(view), WHET_F64);
    assert_made(whet_access(whet_new(whet, WHET_I8, 2, LONGS(0, 5)), WHET_READ_WRITE));
    assert_done(whet_free(array));
    assert_made(whet_wrap(whet, WHET_F64, 1, LONGS(1), memory + 5));
    assert_fails(whet_close(whet), WHET_INVALID, "0 is no type");
}

static void test_calls(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu"), *other = harness_open("cpu");
    whet_kernel *mix = sample_load(whet, SAMPLE_MIX);
    whet_array *x = whet_new(whet, WHET_U32, 2, LONGS(4, 4));
    whet_array *y = whet_new(whet, WHET_U32, 2, LONGS(4, 4));
    assert_fails(WHET_CALL(mix, NULL, x, y), WHET_INVALID,
                 "mix was given 2 arguments, and takes (m, n, a, x, y) or (a, x, y)");
    assert_fails(WHET_CALL(mix, NULL, x, x, y), WHET_INVALID, "mix: 'a' is a number");
    assert_fails(WHET_CALL(mix, NULL, 1, 2, y), WHET_INVALID, "'x' is an array");
    assert_fails(WHET_CALL(mix, NULL, 1.5, x, y), WHET_INVALID, "is an integer, and was given 1.5");
    assert_fails(WHET_CALL(mix, NULL, -1, x, y), WHET_INVALID, "'a' is u32, which cannot hold -1");
    assert_fails(WHET_CALL(mix, NULL, 0, 4, 1, x, y), WHET_INVALID, "sizes start at 1");
    assert_fails(WHET_CALL(mix, NULL, 5, 4, 1, x, y), WHET_INVALID, "'x'");
    assert_fails(WHET_CALL(mix, NULL, 1, x, whet_new(whet, WHET_U32, 2, LONGS(4, 5))), WHET_INVALID,
                 "'y'");
    assert_fails(WHET_CALL(mix, NULL, 1, x, whet_new(whet, WHET_F32, 2, LONGS(4, 4))), WHET_INVALID,
                 "'y' is an array of u32, and was given one of f32");
    assert_fails(WHET_CALL(mix, NULL, 1, x, whet_new(whet, WHET_U32, 1, LONGS(16))), WHET_INVALID,
                 "'y' has rank 2, and was given an array of rank 1");
    assert_fails(WHET_CALL(mix, NULL, 1, x, whet_new(other, WHET_U32, 2, LONGS(4, 4))),
                 WHET_INVALID, "another runtime");
    assert_fails(WHET_CALL(mix, NULL, 1, whet_view(x, LONGS(0, 0), LONGS(3, 4)),
                           whet_view(x, LONGS(1, 0), LONGS(3, 4))),
                 WHET_INVALID, "'y' is written, and shares elements with 'x'");
    whet_array *empty = whet_view(x, LONGS(0, 0), LONGS(0, 4));
    assert_fails(WHET_CALL(mix, NULL, 1, empty, empty), WHET_INVALID, "'x' has no elements");
    assert_fails(WHET_CALL(mix, "cuda:7", 1, x, y), WHET_UNAVAILABLE, "'cuda:7' is not open");
    assert_fails(whet_task(other, "t", harness_fail, NULL, 0, 1, &(whet_use){x, WHET_READ}),
                 WHET_INVALID, "array 1 belongs to another runtime");
    assert_fails(whet_task(whet, "t", harness_fail, NULL, 0, 1, &(whet_use){x}), WHET_INVALID,
                 "array 1 has the mode 0");
    assert_fails(whet_task(whet, "t", NULL, NULL, 0, 0, NULL), WHET_INVALID, "function is NULL");
    assert_int_equal(whet_wait(whet), WHET_INVALID);

    assert_done(WHET_CALL(mix, NULL, 4, 4, 6.0F, x, y));
    assert_int_equal(((const uint32_t *)whet_access(y, WHET_READ))[15], 6);
    assert_done(whet_close(whet));
    assert_int_equal(whet_close(other), WHET_INVALID);
}

static void test_one_check_at_the_end_is_enough(void **state)
{
    (void)state;
    whet_runtime *whet = whet_open("abacus");
    whet_array *x = whet_new(whet, WHET_F32, 1, LONGS(4));
    WHET_CALL(whet_load(whet, "gemm_f32"), WHET_ANY, whet_view(x, LONGS(0), LONGS(1)));
    assert_null(whet_access(x, WHET_READ));
    assert_done(whet_free(x));
    assert_fails(whet_close(whet), WHET_UNAVAILABLE, "abacus");

    whet = harness_open("cpu");
    WHET_CALL(whet_load(whet, "no such kernel.lua"), WHET_ANY,
              whet_new(whet, WHET_F32, 1, LONGS(4)));
    assert_refused(whet_load_lua(whet, "\nreturn +"), ":2:");
    assert_fails(whet_close(whet), WHET_INVALID, "no such kernel.lua");
}

static void test_a_change_of_folder_is_none(void **state)
{
    (void)state;
    scratch_write("first/five.c", "void five(int *y) { *y = 5; }\n");
    scratch_write("second/five.c", "void five(int *y) { *y = 6; }\n");
    scratch_write("second/results.db", "this is no database, and must not be taken for it\n");
    scratch_write("first/five.lua", "local whet = require 'whet' local k = whet.kernel 'five' "
                                    "k:output('y', whet.i32, {1}) "
                                    "k:native('c', {file = 'five.c'}) return k");
    assert_int_equal(chdir(scratch_path("first")), 0);
    whet_runtime *whet = harness_open("cpu");
    assert_done(whet_set(whet, "database", "results.db"));
    whet_kernel *five = whet_load(whet, "five.lua");
    assert_int_equal(chdir(scratch_path("second")), 0);
    int32_t y = 0;
    WHET_CALL(five, WHET_ANY, whet_wrap(whet, WHET_I32, 1, LONGS(1), &y));
    assert_done(whet_close(whet));
    assert_int_equal(y, 5);
    assert_int_equal(chdir(TEST_SOURCE_DIR), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_devices),
        cmocka_unit_test(test_options),
        cmocka_unit_test(test_arrays),
        cmocka_unit_test(test_calls),
        cmocka_unit_test(test_one_check_at_the_end_is_enough),
        cmocka_unit_test(test_a_change_of_folder_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
