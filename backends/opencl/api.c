#include "backends/opencl/api.h"

#include "core/base/library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(name) LIBRARY_FUNCTION("cl", Opencl, name)

static const LibraryFunction functions[] = {
    FUNCTION(GetPlatformIDs),
    FUNCTION(GetDeviceIDs),
    FUNCTION(GetPlatformInfo),
    FUNCTION(GetDeviceInfo),
    FUNCTION(GetProgramInfo),
    FUNCTION(GetKernelInfo),
    FUNCTION(GetEventProfilingInfo),
    FUNCTION(CreateContext),
    FUNCTION(CreateCommandQueue),
    FUNCTION(CreateBuffer),
    FUNCTION(CreateSubBuffer),
    FUNCTION(CreateProgramWithSource),
    FUNCTION(CreateProgramWithBinary),
    FUNCTION(BuildProgram),
    FUNCTION(GetProgramBuildInfo),
    FUNCTION(CreateKernel),
    FUNCTION(SetKernelArg),
    FUNCTION(EnqueueNDRangeKernel),
    FUNCTION(EnqueueWriteBuffer),
    FUNCTION(EnqueueReadBuffer),
    FUNCTION(EnqueueCopyBuffer),
    FUNCTION(EnqueueWriteBufferRect),
    FUNCTION(EnqueueReadBufferRect),
    FUNCTION(EnqueueCopyBufferRect),
    FUNCTION(EnqueueFillBuffer),
    FUNCTION(Flush),
    FUNCTION(Finish),
    FUNCTION(WaitForEvents),
    FUNCTION(ReleaseEvent),
    FUNCTION(ReleaseKernel),
    FUNCTION(ReleaseProgram),
    FUNCTION(ReleaseMemObject),
    FUNCTION(ReleaseCommandQueue),
    FUNCTION(ReleaseContext),
};

static const Library loader = {
    .title = "OpenCL",
    .remedy = "install ocl-icd-libopencl1, and pocl-opencl-icd or your device's driver",
    .files = (const char *const[]){"libOpenCL.so.1", "libOpenCL.so", NULL},
    .functions = functions,
    .function_count = COUNT_OF(functions),
    /* As under `oclgrind whet`, where another driver's calls of its own functions would reach
     * Oclgrind's, and crash. */
    .may_be_preloaded = true,
};

/* Some builds of Khronos's loader cut this list at its colons where it stands in the environment,
 * and then the processes that we start find only the first driver. */
static int32_t list_platforms(const Opencl *api, Handle *platforms, uint32_t *count)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    char *drivers = getenv("OCL_ICD_FILENAMES"), *whole = drivers ? strdup(drivers) : NULL;
    int32_t error = api->GetPlatformIDs(LIMIT_OPENCL_DEVICES, platforms, count);
    if (whole && strcmp(drivers, whole) != 0)
        memcpy(drivers, whole, strlen(whole) + 1);
    free(whole);
    pthread_mutex_unlock(&lock);
    return error;
}

int opencl_start(Opencl *api, Handle devices[LIMIT_OPENCL_DEVICES], Diagnostic *diagnostic)
{
    if (!library_load(&loader, api, diagnostic))
        return 0;
    Handle platforms[LIMIT_OPENCL_DEVICES];
    uint32_t platform_count = 0, count = 0;
    if (list_platforms(api, platforms, &platform_count))
        platform_count = 0;
    for (uint32_t i = 0; i < platform_count && i < LIMIT_OPENCL_DEVICES; i++) {
        uint32_t room = LIMIT_OPENCL_DEVICES - count, found = 0;
        if (room && !api->GetDeviceIDs(platforms[i], UINT32_MAX, room, devices + count, &found))
            count += found < room ? found : room;
    }
    if (!count)
        diagnose(diagnostic, NO_POSITION,
                 "OpenCL has no device; install pocl-opencl-icd to run on the processor, or your "
                 "device's driver");
    return (int)count;
}

/* Any integer fact; 0 if the device has none. Narrower ones fill the low bytes. */
static int64_t number(const Opencl *api, Handle device, uint32_t name)
{
    int64_t value = 0;
    return api->GetDeviceInfo(device, name, sizeof value, &value, NULL) ? 0 : value;
}

static const char *words(Arena *arena, OpenclQuery *query, Handle object, uint32_t name)
{
    size_t size = 0;
    query(object, name, 0, NULL, &size);
    char *text = arena_allocate(arena, size + 1);
    query(object, name, size, text, NULL);
    return text;
}

static Target describe_target(const Opencl *api, Handle device, const char *extensions)
{
    int64_t type = number(api, device, OPENCL_DEVICE_TYPE); /* a simulator claims every type */
    Target target = {
        .family = FAMILY_GPU,
        .language = LANGUAGE_OPENCL,
        .is_cpu = (type & OPENCL_DEVICE_TYPE_CPU) && !(type & OPENCL_DEVICE_TYPE_GPU),
        .threads = (int)number(api, device, OPENCL_DEVICE_MAX_COMPUTE_UNITS),
        .vector_bytes = 16,
        .registers = 255,
        .cache_line = (int)number(api, device, OPENCL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
        .l2_bytes = number(api, device, OPENCL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
        .fp64 = strstr(extensions, "cl_khr_fp64"),
        .local_memory = number(api, device, OPENCL_DEVICE_LOCAL_MEM_SIZE),
        .group_size = (int)number(api, device, OPENCL_DEVICE_MAX_WORK_GROUP_SIZE),
        .grid_extent = {INT32_MAX, 65535, 65535}, /* which OpenCL does not tell, but GPUs have */
        .warp_size = (int)number(api, device, OPENCL_DEVICE_WARP_SIZE_NV),
        .atomics_64 = strstr(extensions, "cl_khr_int64_base_atomics"),
    };
    size_t extents[16] = {1, 1, 1};
    api->GetDeviceInfo(device, OPENCL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    for (int axis = 0; axis < 3; axis++)
        target.group_extent[axis] = (int)extents[axis];
    if (target.is_cpu) {
        int bytes = 4 * (int)number(api, device, OPENCL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
        target.vector_bytes = bytes > 16 ? bytes : 16;
        target.registers = bytes == 64 ? 32 : 16;
        target.grid_extent[1] = target.grid_extent[2] = INT32_MAX;
    }
    if (!target.warp_size)
        target.warp_size = target.is_cpu ? 1 : 32;
    if (!target.cache_line)
        target.cache_line = 64;
    return target;
}

Device opencl_describe_device(const Opencl *api, Handle handle, int index)
{
    Arena arena = {0};
    Device device = {.backend = "opencl", .index = index};
    Handle platform = NULL;
    api->GetDeviceInfo(handle, OPENCL_DEVICE_PLATFORM, sizeof platform, (void *)&platform, NULL);
    snprintf(device.model, sizeof device.model, "%s",
             words(&arena, api->GetDeviceInfo, handle, OPENCL_DEVICE_NAME));
    snprintf(device.driver, sizeof device.driver, "%s %s",
             words(&arena, api->GetPlatformInfo, platform, OPENCL_PLATFORM_NAME),
             words(&arena, api->GetDeviceInfo, handle, OPENCL_DRIVER_VERSION));
    device.memory_bytes = number(api, handle, OPENCL_DEVICE_GLOBAL_MEM_SIZE);
    api->GetDeviceInfo(handle, OPENCL_DEVICE_UUID_KHR, sizeof device.uuid, device.uuid, NULL);
    device.target = describe_target(
        api, handle, words(&arena, api->GetDeviceInfo, handle, OPENCL_DEVICE_EXTENSIONS));
    device.slow_to_open = !device.target.is_cpu;
    arena_release(&arena);
    return device;
}

bool opencl_check(int32_t error, const char *action, Diagnostic *diagnostic)
{
    static const char *const names[] = {
        [2] = "CL_DEVICE_NOT_AVAILABLE",
        [3] = "CL_COMPILER_NOT_AVAILABLE",
        [4] = "CL_MEM_OBJECT_ALLOCATION_FAILURE",
        [5] = "CL_OUT_OF_RESOURCES",
        [6] = "CL_OUT_OF_HOST_MEMORY",
        [11] = "CL_BUILD_PROGRAM_FAILURE",
        [36] = "CL_INVALID_COMMAND_QUEUE",
        [42] = "CL_INVALID_BINARY",
        [46] = "CL_INVALID_KERNEL_NAME",
        [49] = "CL_INVALID_ARG_INDEX",
        [51] = "CL_INVALID_ARG_SIZE",
        [52] = "CL_INVALID_KERNEL_ARGS",
        [54] = "CL_INVALID_WORK_GROUP_SIZE",
        [55] = "CL_INVALID_WORK_ITEM_SIZE",
        [61] = "CL_INVALID_BUFFER_SIZE",
        [63] = "CL_INVALID_GLOBAL_WORK_SIZE",
    };
    if (!error)
        return true;
    if (error < 0 && error > -COUNT_OF(names) && names[-error])
        return diagnose(diagnostic, NO_POSITION, "cannot %s: %s", action, names[-error]);
    return diagnose(diagnostic, NO_POSITION, "cannot %s: OpenCL error %d", action, error);
}
