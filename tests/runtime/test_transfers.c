/* Data moves when it must and no more, and scarce memory never changes an answer. */
#include "backends/cpu/cpu.h"
#include "runtime/call/balance.h"
#include "runtime/kernel/queue.h"
#include "runtime/runtime.h"
#include "tests/runtime/harness.h"

#include <jansson.h>
#include <string.h>

enum { ROWS = 18, COLUMNS = 64, ELEMENTS = ROWS * COLUMNS };
enum { ROW_BYTES = COLUMNS * sizeof(uint32_t), BYTES = ROWS * ROW_BYTES };

typedef struct {
    whet_runtime *whet;
    whet_array *x, *y;
    uint32_t xs[ELEMENTS], ys[ELEMENTS], expected_x[ELEMENTS], expected_y[ELEMENTS];
    int64_t to_device, from_device;
} Pair;

static void open_pair(Pair *pair, const char *devices, const char *option, const char *value)
{
    *pair = (Pair){harness_open(devices)};
    if (option)
        assert_done(whet_set(pair->whet, option, value));
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        pair->xs[i] = pair->expected_x[i] = i * i;
        pair->ys[i] = pair->expected_y[i] = 7 * i;
    }
    pair->x = whet_wrap(pair->whet, WHET_U32, 2, LONGS(ROWS, COLUMNS), pair->xs);
    pair->y = whet_wrap(pair->whet, WHET_U32, 2, LONGS(ROWS, COLUMNS), pair->ys);
}

static void close_pair(Pair *pair)
{
    assert_done(whet_close(pair->whet));
    assert_memory_equal(pair->xs, pair->expected_x, BYTES);
    assert_memory_equal(pair->ys, pair->expected_y, BYTES);
}

static void mix(Pair *pair, whet_kernel *kernel, const char *where)
{
    assert_done(WHET_CALL(kernel, where, 9, pair->x, pair->y));
    sample_apply(SAMPLE_MIX, ROWS, COLUMNS, COLUMNS, 9, pair->expected_x, pair->expected_y);
}

/* Since it was last asked. */
#define assert_moved(pair, to, from)                                                               \
    do {                                                                                           \
        assert_done(whet_wait((pair)->whet));                                                      \
        (pair)->to_device += (to), (pair)->from_device += (from);                                  \
        assert_int_equal(whet_counter((pair)->whet, "bytes_to_device", NULL), (pair)->to_device);  \
        assert_int_equal(whet_counter((pair)->whet, "bytes_from_device", NULL),                    \
                         (pair)->from_device);                                                     \
    } while (0)

static void test_only_what_is_needed_moves(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock", NULL, NULL);
    whet_kernel *kernel = sample_load(pair.whet, SAMPLE_MIX);
    mix(&pair, kernel, WHET_ANY);
    mix(&pair, kernel, WHET_ANY);
    assert_moved(&pair, 2 * BYTES, 0);
    assert_int_equal(pair.ys[5], UINT32_MAX); /* poison */

    assert_made(whet_access(pair.x, WHET_READ));
    assert_moved(&pair, 0, 0);
    const uint32_t *column = whet_access(whet_view(pair.y, LONGS(0, 5), LONGS(ROWS, 1)), WHET_READ);
    assert_moved(&pair, 0, ROWS * sizeof *column);
    assert_int_equal(column[COLUMNS], pair.expected_y[COLUMNS + 5]);

    uint32_t *row = whet_access(whet_view(pair.y, LONGS(3, 0), LONGS(1, COLUMNS)), WHET_WRITE);
    memset(row, 1, ROW_BYTES);
    memset(pair.expected_y + 3 * COLUMNS, 1, ROW_BYTES);
    mix(&pair, kernel, "mock:0");
    assert_moved(&pair, ROW_BYTES, 0);

    int64_t transfers = whet_counter(pair.whet, "transfers", "mock");
    mix(&pair, kernel, "cpu");
    assert_moved(&pair, 0, BYTES);
    assert_int_equal(whet_counter(pair.whet, "transfers", "mock"), transfers + 1);
    close_pair(&pair);
}

static void test_zeros_and_outputs_are_not_sent(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock", NULL, NULL);
    whet_array *zeros = whet_new(pair.whet, WHET_U32, 2, LONGS(ROWS, COLUMNS));
    assert_done(WHET_CALL(sample_load(pair.whet, SAMPLE_ROLL), WHET_ANY, zeros, pair.y));
    assert_done(whet_free(zeros));
    assert_moved(&pair, 0, 0);
    assert_int_equal(whet_counter(pair.whet, "bytes_held", NULL), BYTES);
    memset(pair.expected_y, 0, BYTES);
    close_pair(&pair);
}

static void test_a_split_exchanges_only_its_edges(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock:0, mock:1", NULL, NULL);
    whet_kernel *blur = sample_load(pair.whet, SAMPLE_BLUR);
    for (int step = 0; step < 4; step++) {
        assert_done(WHET_CALL(blur, WHET_ALL, pair.x, pair.y));
        assert_done(WHET_CALL(blur, WHET_ALL, pair.y, pair.x));
        sample_apply(SAMPLE_BLUR, ROWS, COLUMNS, COLUMNS, 0, pair.expected_x, pair.expected_y);
        sample_apply(SAMPLE_BLUR, ROWS, COLUMNS, COLUMNS, 0, pair.expected_y, pair.expected_x);
        if (step) {
            assert_moved(&pair, 4 * (COLUMNS - 2) * 4, 4 * (COLUMNS - 2) * 4);
            continue;
        }
        assert_done(whet_wait(pair.whet));
        pair.to_device = whet_counter(pair.whet, "bytes_to_device", NULL);
        pair.from_device = whet_counter(pair.whet, "bytes_from_device", NULL);
        assert_in_range(pair.to_device, BYTES, 2 * BYTES + 4 * ROW_BYTES);
    }
    assert_int_equal(whet_counter(pair.whet, "calls", "mock:0"), 8);
    assert_int_equal(whet_counter(pair.whet, "calls", "mock:1"), 8);
    close_pair(&pair);
}

static void test_new_shares_move_only_the_rows_between(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock:0,mock:1", "split", "speed");
    whet_kernel *kernel = sample_load(pair.whet, SAMPLE_MIX);
    mix(&pair, kernel, WHET_ALL);
    assert_moved(&pair, 2 * BYTES, 0);
    Balance *balance = pair.whet->balances;
    assert_int_equal(balance->samples, 1);
    balance_start(balance, 2, (double[]){1, 2});
    mix(&pair, kernel, WHET_ALL);
    assert_moved(&pair, 2 * 3 * ROW_BYTES, 3 * ROW_BYTES);
    close_pair(&pair);
}

static void test_arrays_too_large_for_one_device(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock:0,mock:1", "device_memory", "5K");
    whet_kernel *kernel = sample_load(pair.whet, SAMPLE_MIX);
    mix(&pair, kernel, WHET_ALL);
    mix(&pair, kernel, WHET_ALL);
    assert_moved(&pair, 2 * BYTES, 0);

    whet_array *result = whet_new(pair.whet, WHET_U32, 2, LONGS(ROWS, COLUMNS));
    assert_done(WHET_CALL(kernel, "mock:1", 9, pair.x, result));
    assert_fails(whet_wait(pair.whet), WHET_NO_MEMORY,
                 "mix on mock:1: the arrays need 9216 bytes, and the device has 5120");
    assert_refused(whet_access(result, WHET_READ), "spoiled");
    assert_int_equal(whet_wait(pair.whet), WHET_FAILED);
    close_pair(&pair);
}

static void test_any_device_means_one_with_room(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock:0,mock:1", "device_memory", "5K");
    mix(&pair, sample_load(pair.whet, SAMPLE_MIX), WHET_ANY);
    assert_done(whet_wait(pair.whet));
    assert_int_equal(whet_counter(pair.whet, "calls", "cpu"), 1);
    close_pair(&pair);
}

static void test_any_device_means_one_that_can_build(void **state)
{
    (void)state;
    static const char source[] = "local whet = require 'whet'\n"
                                 "local k = whet.kernel 'ones'\n"
                                 "local y = k:output('y', whet.u32, {1})\n"
                                 "k:algorithm(function() y[0] = 1 end)\n"
                                 "k:native('c', {file = 'broken.c', entry = 'ones'})\n"
                                 "return k\n";
    scratch_write("broken.c", "this is not C\n");
    whet_runtime *whet = harness_open("cpu,opencl");
    whet_kernel *ones = whet_load(whet, scratch_write("ones.lua", source));
    whet_array *y = whet_new(whet, WHET_U32, 1, LONGS(1));
    assert_done(WHET_CALL(ones, "cpu", y));
    assert_fails(whet_wait(whet), WHET_FAILED, "ones on cpu: ");
    assert_done(WHET_CALL(ones, WHET_ANY, y));
    assert_done(whet_wait(whet));
    assert_int_equal(*(const uint32_t *)whet_access(y, WHET_READ), 1);
    assert_int_equal(whet_counter(whet, "calls", "opencl"), 1);
    assert_done(whet_close(whet));
}

static void test_eviction_takes_the_buffer_used_longest_ago(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock", "device_memory", "10000");
    whet_kernel *kernel = sample_load(pair.whet, SAMPLE_MIX);
    whet_array *third = whet_new(pair.whet, WHET_U32, 2, LONGS(ROWS, COLUMNS));
    mix(&pair, kernel, WHET_ANY);
    assert_moved(&pair, 2 * BYTES, 0);
    assert_done(WHET_CALL(kernel, WHET_ANY, 9, pair.x, third));
    assert_moved(&pair, 0, BYTES);
    mix(&pair, kernel, WHET_ANY);
    assert_moved(&pair, BYTES, BYTES);
    assert_int_equal(whet_counter(pair.whet, "evictions", NULL), 2);
    assert_int_equal(((const uint32_t *)whet_access(third, WHET_READ))[4], 16 + 9);
    close_pair(&pair);
}

static int buffers_left;

static Buffer allocate_if_any_is_left(Context *context, size_t bytes)
{
    if (!buffers_left)
        return NULL;
    buffers_left--;
    return backend_cpu.allocate(context, bytes);
}

static void release_and_count(Context *context, Buffer buffer)
{
    buffers_left++;
    backend_cpu.release(context, buffer);
}

/* Existing source gets a dense copy of a view with gaps, which the device has no room for. */
static void test_kept_arrays_give_way_to_a_launch(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock", NULL, NULL);
    Backend scarce = backend_cpu;
    scarce.allocate = allocate_if_any_is_left;
    scarce.release = release_and_count;
    pair.whet->places[1].engine->backend = &scarce;
    buffers_left = 2;
    whet_kernel *mark = whet_load_lua(
        pair.whet, "local whet = require 'whet' local k = whet.kernel 'mark' "
                   "k:inout('y', whet.u32, {2, 1}) "
                   "k:native('c', {source = 'void mark(unsigned *y) { y[1]++; }'}) return k");
    mix(&pair, sample_load(pair.whet, SAMPLE_MIX), "mock");
    assert_done(WHET_CALL(mark, "mock", whet_view(pair.x, LONGS(0, 0), LONGS(2, 1))));
    pair.expected_x[COLUMNS]++;
    assert_done(whet_wait(pair.whet));
    assert_int_equal(whet_counter(pair.whet, "evictions", NULL), 1);
    close_pair(&pair);
}

static void test_a_lost_device_gives_no_answer(void **state)
{
    (void)state;
    Pair pair;
    open_pair(&pair, "mock:0,mock:1", NULL, NULL);
    whet_kernel *kernel = sample_load(pair.whet, SAMPLE_MIX);
    mix(&pair, kernel, "mock:0");
    assert_done(whet_wait(pair.whet));
    pair.whet->places[1].is_lost = true;
    assert_refused(whet_access(pair.y, WHET_READ), "mock:0 failed earlier");
    assert_int_equal(whet_wait(pair.whet), WHET_FAILED);

    memset(whet_access(pair.y, WHET_WRITE), 0, BYTES);
    memset(pair.expected_y, 0, BYTES);
    mix(&pair, kernel, WHET_ANY);
    mix(&pair, kernel, WHET_ALL);
    close_pair(&pair);
}

/* The device is kept busy, so that an upload which nobody waited for would still be in its queue.
 */
static void test_an_input_may_change_once_its_call_has_finished(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("opencl");
    assert_done(whet_set(whet, "poison", "0"));
    whet_kernel *add =
        whet_load_opencl(whet,
                         "kernel void add(global const int *x, global int *y)"
                         "{ for (volatile int i = 0; i < 2000000; i++); y[0] += x[0]; }",
                         "add", "in i32 x[1], inout i32 y[1]", "1", NULL, NULL);
    whet_array *x = whet_new(whet, WHET_I32, 1, LONGS(1)),
               *y = whet_new(whet, WHET_I32, 1, LONGS(1));
    for (int32_t bit = 1; bit < 256; bit *= 2) {
        *(int32_t *)whet_access(x, WHET_WRITE) = bit;
        assert_done(WHET_CALL(add, WHET_ANY, x, y));
    }
    assert_int_equal(*(const int32_t *)whet_access(y, WHET_READ), 255);
    assert_done(whet_close(whet));
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int do_nothing(void *context, void *const *data)
{
    (void)context, (void)data;
    return 0;
}

static void test_the_trace_tells_all(void **state)
{
    (void)state;
    Pair pair;
    const char *path = scratch_path("a trace.json");
    open_pair(&pair, "mock:0,mock:1", "trace", path);
    mix(&pair, sample_load(pair.whet, SAMPLE_MIX), WHET_ALL);
    whet_task(pair.whet, "\"é\"\\\n", do_nothing, NULL, 0, 1, &(whet_use){pair.y, WHET_READ});
    whet_task(pair.whet, "\xff", do_nothing, NULL, 0, 0, NULL);
    close_pair(&pair);

    json_t *events = json_load_file(path, 0, NULL), *event;
    int64_t bytes = 0, calls = 0, names = 0;
    double calls_end = 0, task_start = 0;
    size_t index;
    json_array_foreach(events, index, event)
    {
        const json_t *details = json_object_get(event, "args");
        double start = json_number_value(json_object_get(event, "ts"));
        double end = start + json_number_value(json_object_get(event, "dur"));
        bytes += json_integer_value(json_object_get(details, "bytes"));
        names += !strcmp(text_at(details, "name"), "mock:1") + !strcmp(text_at(event, "name"), "?");
        if (!strcmp(text_at(event, "name"), "\"é\"\\\n"))
            task_start = start;
        if (strcmp(text_at(event, "name"), "mix") != 0)
            continue;
        calls++;
        calls_end = end > calls_end ? end : calls_end;
        assert_string_equal(text_at(details, "region"),
                            strcmp(text_at(details, "device"), "mock:0") ? "[9:18]" : "[0:9]");
    }
    json_decref(events);
    assert_int_equal(bytes, 3 * BYTES);
    assert_int_equal(calls, 2);
    assert_int_equal(names, 2);
    assert_true(calls_end > 0 && task_start >= calls_end);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_what_is_needed_moves),
        cmocka_unit_test(test_zeros_and_outputs_are_not_sent),
        cmocka_unit_test(test_a_split_exchanges_only_its_edges),
        cmocka_unit_test(test_new_shares_move_only_the_rows_between),
        cmocka_unit_test(test_arrays_too_large_for_one_device),
        cmocka_unit_test(test_any_device_means_one_with_room),
        cmocka_unit_test(test_any_device_means_one_that_can_build),
        cmocka_unit_test(test_eviction_takes_the_buffer_used_longest_ago),
        cmocka_unit_test(test_kept_arrays_give_way_to_a_launch),
        cmocka_unit_test(test_a_lost_device_gives_no_answer),
        cmocka_unit_test(test_an_input_may_change_once_its_call_has_finished),
        cmocka_unit_test(test_the_trace_tells_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
