/* whet's own declarations of OpenCL against the Khronos headers, where those are installed. */
#include "backends/opencl/api.h"

#include "tests/support/support.h"

#if __has_include(<CL/cl_ext.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#define SAME(name) assert_int_equal(OPENCL_##name, CL_##name)
#else
#define SAME(name) skip()
#endif

static void constants_match(void **state)
{
    (void)state;
    SAME(OUT_OF_RESOURCES);
    SAME(INVALID_WORK_GROUP_SIZE);
    SAME(TRUE);
    SAME(MEM_READ_WRITE);
    SAME(QUEUE_PROFILING_ENABLE);
    SAME(DEVICE_TYPE_CPU);
    SAME(DEVICE_TYPE_GPU);
    SAME(PLATFORM_NAME);
    SAME(DEVICE_TYPE);
    SAME(DEVICE_MAX_COMPUTE_UNITS);
    SAME(DEVICE_MAX_WORK_GROUP_SIZE);
    SAME(DEVICE_MAX_WORK_ITEM_SIZES);
    SAME(DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
    SAME(DEVICE_GLOBAL_MEM_CACHE_SIZE);
    SAME(DEVICE_GLOBAL_MEM_SIZE);
    SAME(DEVICE_LOCAL_MEM_SIZE);
    SAME(DEVICE_NAME);
    SAME(DRIVER_VERSION);
    SAME(DEVICE_EXTENSIONS);
    SAME(DEVICE_PLATFORM);
    SAME(DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    SAME(PROGRAM_BINARY_SIZES);
    SAME(PROGRAM_BINARIES);
    SAME(PROGRAM_BUILD_LOG);
    SAME(BUFFER_CREATE_TYPE_REGION);
    SAME(PROFILING_COMMAND_START);
    SAME(PROFILING_COMMAND_END);
    SAME(DEVICE_UUID_KHR);
    SAME(DEVICE_WARP_SIZE_NV);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(constants_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
