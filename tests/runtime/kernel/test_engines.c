/* Copies of boxes on each kind of device, and a call through CUDA's stand-in driver. */
#include "runtime/array/box.h"
#include "tests/runtime/kernel/trial.h"
#include "tests/support/cuda.h"

#include <dlfcn.h>
#include <string.h>

enum { SIDE = 5, VOLUME = SIDE * SIDE * SIDE * SIDE, BOXES = 60 };

static Engine *open_engine(const char *target)
{
    if (!strcmp(target, "cuda")) {
        cuda_use_stand_in();
        assert_non_null(dlopen(scratch_path("libcuda.so.1"), RTLD_NOW));
    }
    return trial_engine(target, 1);
}

static Range pick_range(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    int64_t first = (int64_t)(*seed >> 40) % SIDE;
    return *seed >> 63 ? (Range){0, SIDE}
                       : (Range){first, first + 1 + (int64_t)(*seed >> 20) % (SIDE - first)};
}

/* To the device, packed into a second buffer there, and back into place. */
static void a_box_travels_and_nothing_else_does(void **target)
{
    Engine *engine = open_engine(*target);
    int16_t source[VOLUME], found[VOLUME], expected[VOLUME];
    for (int i = 0; i < VOLUME; i++)
        source[i] = (int16_t)(i + 1);
    Buffer spread, packed;
    assert_works(spread = engine_allocate(engine, sizeof source, &diagnostic));
    assert_works(packed = engine_allocate(engine, sizeof source, &diagnostic));
    Box frame = box_of_shape(4, (int64_t[]){SIDE, SIDE, SIDE, SIDE});
    uint64_t seed = 1;
    for (int round = 0; round < BOXES; round++) {
        Box box = {4};
        int64_t extents[4], wide[LIMIT_RANK], dense[LIMIT_RANK];
        for (int i = 0; i < 4; i++) {
            box.ranges[i] = pick_range(&seed);
            extents[i] = box.ranges[i].end - box.ranges[i].first;
        }
        box_strides(&frame, wide);
        box_strides(&box, dense);
        int64_t at = box_offset(&box, &frame);
        const CopyEnd stops[] = {{source, true, at, wide},
                                 {spread, false, at, wide},
                                 {packed, false, 0, dense},
                                 {found, true, at, wide}};
        memset(found, 0, sizeof found);
        memset(expected, 0, sizeof expected);
        assert_works(engine_fill(engine, spread, 0, 0xFF, sizeof source, &diagnostic));
        for (int i = 1; i < COUNT_OF(stops); i++)
            assert_works(engine_copy(engine, stops[i], stops[i - 1], 4, extents, 2, &diagnostic));
        box_copy(expected, &frame, source, &frame, &box, 2);
        assert_memory_equal(found, expected, sizeof found);
    }
    engine_release(engine, spread);
    engine_release(engine, packed);
    engine_close(engine);
}

/* The stand-in doubles whatever it is given, and fails outside a context. */
static void cuda_runs_a_call_and_leaves_no_context_current(void **state)
{
    (void)state;
    Engine *engine = open_engine("cuda");
    LoadedKernel *kernel = trial_load(
        "twice",
        "local n = k:size('n', 8) local x, y = k:input('x', f32, {n}), k:output('y', f32, {n}) "
        "k:algorithm(function() for i in loop('i', 0, n) do y[i] = 2 * x[i] end end) "
        "k:schedule('gpu', {apply = function(s) local group, item = s:split('i', 32) "
        "s:bind(group, 'group.x') s:bind(item, 'item.x') end})");
    Arrays arrays = trial_arrays(trial_bind(kernel, (int64_t[]){100}));
    trial_run(&arrays, engine, arrays.sized->range, &(Lodging){0});
    for (int i = 0; i < 100; i++)
        assert_true(((float *)arrays.arrays[2])[i] == 2 * ((float *)arrays.arrays[1])[i]);
    int (*synchronize)(void *) =
        (int (*)(void *))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuStreamSynchronize");
    assert_int_not_equal(synchronize(NULL), 0);
    trial_free(&arrays);
    kernel_release(kernel);
    engine_close(engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_box_travels_and_nothing_else_does, "cpu"),
        cmocka_unit_test_prestate(a_box_travels_and_nothing_else_does, "opencl"),
        cmocka_unit_test_prestate(a_box_travels_and_nothing_else_does, "cuda"),
        cmocka_unit_test(cuda_runs_a_call_and_leaves_no_context_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
