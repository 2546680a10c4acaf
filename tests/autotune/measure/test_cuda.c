/* The CUDA backend with the real NVRTC and a stand-in driver, for machines without a GPU. */
#include "tests/autotune/measure/subject.h"

#include "autotune/measure/targets.h"
#include "autotune/worker/screen.h"
#include "backends/system/process.h"
#include "tests/support/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void the_device_is_described(void **state)
{
    (void)state;
    cuda_use_stand_in();
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = "cuda", .size = 1});
    const Target *target = &bench.device.target;
    assert_string_equal(bench.device.model, "Stand-in 0");
    assert_contains(bench.device.driver, "NVRTC");
    assert_int_equal(bench.device.architecture, 90);
    assert_int_equal(target->threads, 132);
    assert_int_equal(target->local_memory, 48 * 1024);
    assert_int_equal(target->group_extent[2], 64);
    assert_int_equal(target->grid_extent[1], 65535);
    bench_close(&bench);
}

#define ACTS(marker) "static __device__ volatile int acts_" marker "; acts_" marker " = 1; RIGHT"

static void faults_cost_one_variant(void **state)
{
    (void)state;
    cuda_use_stand_in();
    static const Case cases[] = {
        {"RIGHT", STATUS_OK, ""},
        {ACTS("faulty"), STATUS_CRASHED, "illegal memory access (CUDA error 700)"},
        {ACTS("overrun"), STATUS_WRONG, "past the end of 'y': element 1001"},
        {ACTS("greedy"), STATUS_REJECTED, "room for 32 items in a group, not 64"},
        {"nonsense;", STATUS_BUILD_FAILED, "nonsense"},
    };
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = "cuda", .size = 1001});
    bench_try_all(&bench, cases, COUNT_OF(cases));
    bench_close(&bench);
}

static void the_comparing_kernel_builds(void **state)
{
    (void)state;
    cuda_use_stand_in();
    Bench bench;
    bench_open(&bench, (BenchOptions){.target = "cuda", .size = 1});
    Code screen = screen_code(&bench.unit.arena, &bench.device);
    Outcome outcome;
    assert_true(
        tester_build(bench.tester, (const Code *[]){&screen}, 1, &outcome, &bench.diagnostic));
    assert_outcome(&outcome, STATUS_OK, "");
    bench_close(&bench);
}

static void the_exported_launcher_runs(void **state)
{
    (void)state;
    cuda_use_stand_in();
    Subject subject;
    subject_open(&subject,
                 "local n = k:size('n', 9)\n"
                 "local x, y = k:input('x', whet.f32, {n}), k:output('y', whet.f32, {n})\n"
                 "k:algorithm(function() for i in loop('i', 0, n) do y[i] = 2 * x[i] end end)\n"
                 "k:schedule('gpu', {apply = function(s)\n"
                 "  local group, item = s:split('i', 32)\n"
                 "  s:bind(group, 'group.x') s:bind(item, 'item.x')\n"
                 "end})");
    Device device;
    assert_true(target_find("cuda", 0, &device, &subject.diagnostic));
    assert_true(subject_pose(&subject, (int64_t[]){77}, NULL));
    Outcome outcome = subject_check_launcher(&subject, &device, (int64_t[]){100});
    assert_outcome(&outcome, STATUS_OK, "");
    subject_close(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_is_described),
        cmocka_unit_test(faults_cost_one_variant),
        cmocka_unit_test(the_comparing_kernel_builds),
        cmocka_unit_test(the_exported_launcher_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
