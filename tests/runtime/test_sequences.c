/* Recording, replaying and fusing. */
#include "tests/runtime/harness.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { M = 12, N = 10, COUNT = M * N };

typedef struct {
    whet_runtime *runtime;
    uint32_t memory[3][COUNT], expected[3][COUNT];
    whet_array *arrays[3];
} Scene;

static void open_scene(Scene *scene, const char *devices)
{
    scene->runtime = harness_open(devices);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < COUNT; j++)
            scene->memory[i][j] = scene->expected[i][j] = 2654435761U * (uint32_t)(i * COUNT + j);
        scene->arrays[i] = whet_wrap(scene->runtime, WHET_U32, 2, LONGS(M, N), scene->memory[i]);
    }
}

static void close_scene(Scene *scene)
{
    assert_done(whet_close(scene->runtime));
    assert_memory_equal(scene->memory, scene->expected, sizeof scene->memory);
}

static void expect(Scene *scene, Sample sample, uint32_t a, int x, int y)
{
    sample_apply(sample, M, N, N, a, scene->expected[x], scene->expected[y]);
}

static int64_t count_replay(Scene *scene, whet_sequence *sequence, const char *counter)
{
    assert_done(whet_wait(scene->runtime));
    int64_t before = whet_counter(scene->runtime, counter, NULL);
    assert_done(whet_replay(sequence, 2));
    assert_done(whet_wait(scene->runtime));
    return (whet_counter(scene->runtime, counter, NULL) - before) / 2;
}

static void fused_equals_unfused_with_fewer_launches(void **devices)
{
    Scene scene;
    open_scene(&scene, *devices);
    whet_kernel *mix = sample_load(scene.runtime, SAMPLE_MIX);
    whet_array **arrays = scene.arrays;
    assert_done(whet_record(scene.runtime));
    WHET_CALL(mix, WHET_ALL, 7, arrays[0], arrays[1]);
    WHET_CALL(mix, WHET_ALL, 4000000000U, arrays[1], arrays[2]);
    WHET_CALL(mix, WHET_ALL, 0, arrays[2], arrays[0]);
    whet_sequence *sequence = whet_record_end(scene.runtime);
    assert_int_equal(whet_counter(scene.runtime, "calls", NULL), 0);
    int64_t apart = count_replay(&scene, sequence, "launches");
    assert_done(whet_finalise(sequence));
    assert_int_equal(whet_sequence_length(sequence), 1);
    assert_int_equal(3 * count_replay(&scene, sequence, "launches"), apart);
    for (int i = 0; i < 4; i++) {
        expect(&scene, SAMPLE_MIX, 7, 0, 1);
        expect(&scene, SAMPLE_MIX, 4000000000U, 1, 2);
        expect(&scene, SAMPLE_MIX, 0, 2, 0);
    }
    close_scene(&scene);
}

/* The second blur needs rows that another part of the first writes. */
static void a_split_sequence_fuses_only_what_can_still_be_split(void **state)
{
    (void)state;
    Scene scene;
    open_scene(&scene, "mock:0,mock:1");
    whet_kernel *blur = sample_load(scene.runtime, SAMPLE_BLUR);
    whet_array **arrays = scene.arrays;
    whet_record(scene.runtime);
    WHET_CALL(blur, WHET_ALL, arrays[0], arrays[1]);
    WHET_CALL(blur, WHET_ALL, arrays[1], arrays[0]);
    WHET_CALL(sample_load(scene.runtime, SAMPLE_MIX), WHET_ALL, 1, arrays[0], arrays[2]);
    whet_sequence *sequence = whet_record_end(scene.runtime);
    assert_done(whet_finalise(sequence));
    assert_int_equal(whet_sequence_length(sequence), 2);
    assert_int_equal(count_replay(&scene, sequence, "calls"), 4);
    for (int i = 0; i < 2; i++) {
        expect(&scene, SAMPLE_BLUR, 0, 0, 1);
        expect(&scene, SAMPLE_BLUR, 0, 1, 0);
        expect(&scene, SAMPLE_MIX, 1, 0, 2);
    }
    close_scene(&scene);
}

static void a_freed_intermediate_takes_no_memory(void **state)
{
    (void)state;
    Scene scene;
    open_scene(&scene, "mock");
    whet_array *between = whet_new(scene.runtime, WHET_U32, 2, LONGS(M, N));
    whet_record(scene.runtime);
    WHET_CALL(sample_load(scene.runtime, SAMPLE_ROLL), "mock", scene.arrays[0], between);
    WHET_CALL(sample_load(scene.runtime, SAMPLE_MIX), "mock", 5, between, scene.arrays[1]);
    whet_sequence *sequence = whet_record_end(scene.runtime);
    whet_free(between);
    assert_done(whet_finalise(sequence));
    assert_int_equal(count_replay(&scene, sequence, "calls"), 1);
    assert_int_equal(whet_counter(scene.runtime, "bytes_held", NULL), 2 * sizeof scene.memory[0]);
    uint32_t rolled[COUNT];
    sample_apply(SAMPLE_ROLL, M, N, N, 0, scene.expected[0], rolled);
    for (int i = 0; i < 2; i++)
        sample_apply(SAMPLE_MIX, M, N, N, 5, rolled, scene.expected[1]);
    close_scene(&scene);
}

static void calls_that_fit_their_device_only_apart_stay_there(void **state)
{
    (void)state;
    Scene scene;
    setenv("WHET_DEVICE_MEMORY", "1000", 1);
    open_scene(&scene, "mock");
    unsetenv("WHET_DEVICE_MEMORY");
    whet_kernel *mix = sample_load(scene.runtime, SAMPLE_MIX);
    whet_record(scene.runtime);
    for (int i = 0; i < 2; i++)
        WHET_CALL(mix, "mock", 1, scene.arrays[i], scene.arrays[i + 1]);
    whet_sequence *sequence = whet_record_end(scene.runtime);
    assert_done(whet_finalise(sequence));
    assert_int_equal(count_replay(&scene, sequence, "calls"), 2);
    assert_int_equal(whet_counter(scene.runtime, "calls", "cpu"), 0);
    for (int i = 0; i < 4; i++)
        expect(&scene, SAMPLE_MIX, 1, i % 2, i % 2 + 1);
    close_scene(&scene);
}

static void existing_source_and_overlapping_views_stay_apart(void **state)
{
    (void)state;
    Scene scene;
    open_scene(&scene, "cpu");
    whet_kernel *mix = sample_load(scene.runtime, SAMPLE_MIX);
    whet_kernel *native = whet_load_lua(
        scene.runtime, "local whet = require 'whet' local k = whet.kernel 'flip' "
                       "local y = k:inout('y', whet.u32, {12, 10}) "
                       "k:algorithm(function() y[0][0] = ~y[0][0] end) "
                       "k:native('c', {source = 'void flip(unsigned *y) { *y = ~*y; }'}) return k");
    whet_array *upper = whet_view(scene.arrays[2], LONGS(0, 0), LONGS(M - 1, N));
    whet_array *lower = whet_view(scene.arrays[2], LONGS(1, 0), LONGS(M - 1, N));
    whet_array *other = whet_view(scene.arrays[1], LONGS(0, 0), LONGS(M - 1, N));
    whet_record(scene.runtime);
    WHET_CALL(mix, WHET_ANY, 1, scene.arrays[0], scene.arrays[1]);
    WHET_CALL(native, WHET_ANY, scene.arrays[1]);
    WHET_CALL(mix, WHET_ANY, 2, other, upper);
    WHET_CALL(mix, WHET_ANY, 3, other, lower);
    whet_sequence *sequence = whet_record_end(scene.runtime);
    assert_done(whet_finalise(sequence));
    assert_int_equal(whet_sequence_length(sequence), 4);
    assert_done(whet_replay(sequence, 1));
    expect(&scene, SAMPLE_MIX, 1, 0, 1);
    scene.expected[1][0] = ~scene.expected[1][0];
    sample_apply(SAMPLE_MIX, M - 1, N, N, 2, scene.expected[1], scene.expected[2]);
    sample_apply(SAMPLE_MIX, M - 1, N, N, 3, scene.expected[1], scene.expected[2] + N);
    close_scene(&scene);
}

static whet_kernel *load_beside_module(whet_runtime *runtime, const char *folder,
                                       const char *factor)
{
    char name[64];
    snprintf(name, sizeof name, "%s/factor.lua", folder);
    scratch_write(name, factor);
    snprintf(name, sizeof name, "%s/scale.lua", folder);
    return whet_load(
        runtime,
        scratch_write(name, "local whet = require 'whet' local k = whet.kernel 'scale' "
                            "local a, y = k:scalar('a', whet.f64, 1), k:inout('y', whet.f64, {1}) "
                            "k:algorithm(function() for i in whet.loop('i', 0, 1) do "
                            "y[i] = y[i] * a * require 'factor' end end) return k"));
}

static void fused_kernels_keep_their_own_modules_and_every_bit_of_a_scalar(void **state)
{
    (void)state;
    whet_runtime *runtime = harness_open("cpu");
    whet_kernel *twice = load_beside_module(runtime, "one", "return 2");
    whet_kernel *four_times = load_beside_module(runtime, "other", "return 4");
    double value = 1, third = -1.0 / 3;
    whet_array *y = whet_wrap(runtime, WHET_F64, 1, LONGS(1), &value);
    whet_record(runtime);
    WHET_CALL(twice, WHET_ANY, third, y);
    WHET_CALL(twice, WHET_ANY, 1, y);
    WHET_CALL(four_times, WHET_ANY, 1, y);
    whet_sequence *sequence = whet_record_end(runtime);
    assert_done(whet_finalise(sequence));
    assert_int_equal(whet_sequence_length(sequence), 2);
    whet_replay(sequence, 1);
    assert_done(whet_close(runtime));
    assert_true(value == 16 * third);
}

static void *mix_once(void *context)
{
    Scene *scene = context;
    WHET_CALL(sample_load(scene->runtime, SAMPLE_MIX), WHET_ANY, 9, scene->arrays[0],
              scene->arrays[2]);
    return NULL;
}

static void only_the_recording_thread_is_recorded(void **state)
{
    (void)state;
    Scene scene;
    open_scene(&scene, "cpu");
    whet_record(scene.runtime);
    WHET_CALL(sample_load(scene.runtime, SAMPLE_MIX), WHET_ANY, 1, scene.arrays[0],
              scene.arrays[1]);
    pthread_t thread;
    pthread_create(&thread, NULL, mix_once, &scene);
    pthread_join(thread, NULL);
    whet_sequence *inner = whet_record_end(scene.runtime);
    whet_record(scene.runtime);
    whet_replay(inner, 3);
    whet_sequence_free(inner);
    whet_sequence *outer = whet_record_end(scene.runtime);
    assert_int_equal(whet_sequence_length(outer), 3);
    assert_done(whet_replay(outer, 1));
    expect(&scene, SAMPLE_MIX, 9, 0, 2);
    for (int i = 0; i < 3; i++)
        expect(&scene, SAMPLE_MIX, 1, 0, 1);
    close_scene(&scene);
}

static void mistakes_are_told(void **state)
{
    (void)state;
    Scene scene;
    open_scene(&scene, "cpu");
    whet_runtime *runtime = scene.runtime;
    whet_kernel *mix = sample_load(runtime, SAMPLE_MIX);
    assert_refused(whet_record_end(runtime), "not recording");
    whet_record(runtime);
    assert_fails(whet_record(runtime), WHET_INVALID, "is recording");
    assert_refused(whet_access(scene.arrays[0], WHET_READ), "whet_record_end first");
    assert_fails(whet_task(runtime, "late", harness_fail, NULL, 0, 0, NULL), WHET_INVALID,
                 "is recording");
    assert_fails(WHET_CALL(mix, WHET_ANY, 1, scene.arrays[0]), WHET_INVALID, "was given 2");
    assert_refused(whet_record_end(runtime), "was given 2");
    assert_fails(whet_replay(NULL, 1), WHET_INVALID, "was given 2");

    whet_record(runtime);
    WHET_CALL(mix, WHET_ANY, 1, scene.arrays[0], scene.arrays[1]);
    whet_sequence *sequence = whet_record_end(runtime);
    assert_fails(whet_replay(sequence, -1), WHET_INVALID, "-1 times");
    whet_free(scene.arrays[0]);
    assert_fails(whet_replay(sequence, 1), WHET_INVALID, "has been freed");
    whet_wait(runtime);
    whet_record(runtime);
    close_scene(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(fused_equals_unfused_with_fewer_launches, "cpu"),
        cmocka_unit_test_prestate(fused_equals_unfused_with_fewer_launches, "opencl"),
        cmocka_unit_test(a_split_sequence_fuses_only_what_can_still_be_split),
        cmocka_unit_test(a_freed_intermediate_takes_no_memory),
        cmocka_unit_test(calls_that_fit_their_device_only_apart_stay_there),
        cmocka_unit_test(existing_source_and_overlapping_views_stay_apart),
        cmocka_unit_test(fused_kernels_keep_their_own_modules_and_every_bit_of_a_scalar),
        cmocka_unit_test(only_the_recording_thread_is_recorded),
        cmocka_unit_test(mistakes_are_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
