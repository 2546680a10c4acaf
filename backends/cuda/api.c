#include "backends/cuda/api.h"

#include "core/base/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER(name) LIBRARY_FUNCTION("cu", Driver, name)
#define NVRTC(name) LIBRARY_FUNCTION("nvrtc", Nvrtc, name)

static const LibraryFunction driver_functions[] = {
    DRIVER(Init),
    DRIVER(GetErrorString),
    DRIVER(DriverGetVersion),
    DRIVER(DeviceGetCount),
    DRIVER(DeviceGet),
    DRIVER(DeviceGetName),
    DRIVER(DeviceGetUuid),
    DRIVER(DeviceGetAttribute),
    DRIVER(DeviceTotalMem_v2),
    DRIVER(DevicePrimaryCtxRetain),
    DRIVER(DevicePrimaryCtxRelease_v2),
    DRIVER(CtxSetCurrent),
    DRIVER(CtxPushCurrent_v2),
    DRIVER(CtxPopCurrent_v2),
    DRIVER(Memcpy2DUnaligned_v2),
    DRIVER(StreamSynchronize),
    DRIVER(MemAlloc_v2),
    DRIVER(MemFree_v2),
    DRIVER(MemcpyHtoD_v2),
    DRIVER(MemcpyDtoH_v2),
    DRIVER(MemcpyDtoD_v2),
    DRIVER(MemsetD8_v2),
    DRIVER(ModuleLoadData),
    DRIVER(ModuleGetFunction),
    DRIVER(ModuleGetGlobal_v2),
    DRIVER(ModuleUnload),
    DRIVER(FuncSetAttribute),
    DRIVER(FuncGetAttribute),
    DRIVER(LaunchKernel),
    DRIVER(EventCreate),
    DRIVER(EventRecord),
    DRIVER(EventElapsedTime),
    DRIVER(EventDestroy_v2),
};

static const LibraryFunction nvrtc_functions[] = {
    NVRTC(Version),           NVRTC(GetErrorString), NVRTC(CreateProgram),  NVRTC(CompileProgram),
    NVRTC(GetProgramLogSize), NVRTC(GetProgramLog),  NVRTC(GetCUBINSize),   NVRTC(GetCUBIN),
    NVRTC(AddNameExpression), NVRTC(GetLoweredName), NVRTC(DestroyProgram),
};

static const Library driver_library = {
    .title = "the CUDA driver",
    .remedy = "install NVIDIA's driver, for CUDA 11.2 or later",
    .files = (const char *const[]){"libcuda.so.1", NULL},
    .functions = driver_functions,
    .function_count = COUNT_OF(driver_functions),
};

static const Library nvrtc_library = {
    .title = "NVRTC",
    .remedy = "install the CUDA toolkit, 11.2 or later, and add its libraries to LD_LIBRARY_PATH",
    .files = (const char *const[]){"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12",
                                   "libnvrtc.so.11.2", "/usr/local/cuda/lib64/libnvrtc.so", NULL},
    .functions = nvrtc_functions,
    .function_count = COUNT_OF(nvrtc_functions),
};

bool driver_check(const Driver *driver, int error, const char *action, Diagnostic *diagnostic)
{
    if (!error)
        return true;
    const char *text = NULL;
    driver->GetErrorString(error, &text);
    return diagnose(diagnostic, NO_POSITION, "cannot %s: %s (CUDA error %d)", action,
                    text ? text : "unknown cause", error);
}

bool driver_start(Driver *driver, Diagnostic *diagnostic)
{
    return library_load(&driver_library, driver, diagnostic) &&
           driver_check(driver, driver->Init(0), "start CUDA", diagnostic);
}

bool nvrtc_start(Nvrtc *nvrtc, Diagnostic *diagnostic)
{
    return library_load(&nvrtc_library, nvrtc, diagnostic);
}

static int attribute(const Driver *driver, int device, int name)
{
    int value = 0;
    driver->DeviceGetAttribute(&value, name, device);
    return value;
}

static Target describe_target(const Driver *driver, int device)
{
    Target target = {
        .family = FAMILY_GPU,
        .language = LANGUAGE_CUDA,
        .threads = attribute(driver, device, DRIVER_MULTIPROCESSOR_COUNT),
        .vector_bytes = 16,
        .registers = 255,
        .cache_line = 128,
        .l1_bytes = attribute(driver, device, DRIVER_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .l2_bytes = attribute(driver, device, DRIVER_L2_CACHE_SIZE),
        .fp64 = true,
        .local_memory = attribute(driver, device, DRIVER_MAX_SHARED_MEMORY_PER_BLOCK),
        .group_size = attribute(driver, device, DRIVER_MAX_THREADS_PER_BLOCK),
        .warp_size = attribute(driver, device, DRIVER_WARP_SIZE),
        .atomics_64 = true,
    };
    for (int axis = 0; axis < 3; axis++) {
        target.group_extent[axis] = attribute(driver, device, DRIVER_MAX_BLOCK_DIM_X + axis);
        target.grid_extent[axis] = attribute(driver, device, DRIVER_MAX_GRID_DIM_X + axis);
    }
    return target;
}

/* Only the name of the driver's file, libcuda.so.580.65.06, tells its release. */
static void describe_driver(const Driver *driver, const Nvrtc *nvrtc, char *text, size_t size)
{
    int version = 0, major = 0, minor = 0;
    driver->DriverGetVersion(&version);
    nvrtc->Version(&major, &minor);
    Dl_info library;
    char path[PATH_MAX];
    const char *release =
        dladdr((void *)driver->Init, &library) && realpath(library.dli_fname, path)
            ? strstr(strrchr(path, '/'), ".so.")
            : NULL;
    snprintf(text, size, "CUDA %d.%d (driver %.40s), NVRTC %d.%d", version / 1000,
             version % 1000 / 10, release ? release + 4 : "unknown", major, minor);
}

bool cuda_describe(Arena *arena, DeviceList *devices, Diagnostic *diagnostic)
{
    Driver driver;
    Nvrtc nvrtc;
    int count = 0;
    if (!driver_start(&driver, diagnostic) || !nvrtc_start(&nvrtc, diagnostic) ||
        !driver_check(&driver, driver.DeviceGetCount(&count), "list CUDA devices", diagnostic))
        return false;
    for (int i = 0; i < count; i++) {
        int handle;
        if (!driver_check(&driver, driver.DeviceGet(&handle, i), "list CUDA devices", diagnostic))
            return false;
        Device device = {.backend = "cuda", .index = i, .target = describe_target(&driver, handle)};
        driver.DeviceGetName(device.model, sizeof device.model, handle);
        driver.DeviceGetUuid(device.uuid, handle);
        describe_driver(&driver, &nvrtc, device.driver, sizeof device.driver);
        size_t bytes = 0;
        driver.DeviceTotalMem_v2(&bytes, handle);
        device.memory_bytes = (int64_t)bytes;
        device.architecture = 10 * attribute(&driver, handle, DRIVER_COMPUTE_CAPABILITY_MAJOR) +
                              attribute(&driver, handle, DRIVER_COMPUTE_CAPABILITY_MINOR);
        LIST_PUSH(arena, *devices, device);
    }
    return count > 0 ||
           diagnose(diagnostic, NO_POSITION, "CUDA has no device; see CUDA_VISIBLE_DEVICES");
}
