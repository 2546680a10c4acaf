/* A stand-in for libcuda.so.1 with one H100, built by test_cuda.c against the toolkit's cuda.h,
 * which thereby checks every prototype and symbol name. Its memory is the host's. It cannot run a
 * cubin, so it acts out y = 2 x, or the fault that a marker in the cubin names. */
#include <cuda.h>

#include "backends/cuda/api.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SAME(name) _Static_assert((int)DRIVER_##name == (int)CU_DEVICE_ATTRIBUTE_##name, #name)
SAME(MAX_THREADS_PER_BLOCK);
SAME(MAX_BLOCK_DIM_X);
SAME(MAX_GRID_DIM_X);
SAME(MAX_SHARED_MEMORY_PER_BLOCK);
SAME(WARP_SIZE);
SAME(MULTIPROCESSOR_COUNT);
SAME(L2_CACHE_SIZE);
SAME(COMPUTE_CAPABILITY_MAJOR);
SAME(COMPUTE_CAPABILITY_MINOR);
SAME(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
_Static_assert(sizeof(DriverRows) == sizeof(CUDA_MEMCPY2D) &&
                   offsetof(DriverRows, to.device) == offsetof(CUDA_MEMCPY2D, dstDevice) &&
                   (int)DRIVER_MEMORYTYPE_HOST == (int)CU_MEMORYTYPE_HOST &&
                   (int)DRIVER_MEMORYTYPE_DEVICE == (int)CU_MEMORYTYPE_DEVICE,
               "rows");
_Static_assert((int)DRIVER_ERROR_LAUNCH_OUT_OF_RESOURCES == (int)CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
               "");
_Static_assert((int)DRIVER_FUNCTION_MAX_THREADS_PER_BLOCK ==
                   (int)CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
               "");

_Static_assert((int)DRIVER_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES ==
                   (int)CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
               "");

struct CUmod_st {
    char *image;
    size_t size;
};

struct CUevent_st {
    struct timespec time;
};

static _Thread_local int context_depth;
static CUresult sticky; /* as on a real device, every call fails after a fault */

static CUresult usable(void)
{
    return context_depth ? sticky : CUDA_ERROR_INVALID_CONTEXT;
}

static void *at(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

CUresult cuInit(unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

/* NVRTC asks for this, to reach the driver's cache. */
CUresult cuGetExportTable(const void **table, const CUuuid *name)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access" : "an error";
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = 0;
    return ordinal ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device)
{
    snprintf(name, (size_t)room, "Stand-in %d", device);
    return CUDA_SUCCESS;
}

/* The first version, which names the whole board even for a slice of it. */
#undef cuDeviceGetUuid
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device);
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    for (int i = 0; i < 16; i++)
        uuid->bytes[i] = (char)(17 * i + device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 49152,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 52428800,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 233472,
    };
    *value = values[attribute];
    return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = (size_t)80 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = (CUcontext)&context_depth;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    context_depth = context != NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    context_depth += context != NULL;
    return usable();
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    return context_depth-- ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = 0;
    return usable();
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return usable();
}

CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes)
{
    *memory = (uintptr_t)aligned_alloc(256, (bytes + 255) / 256 * 256);
    return bytes ? usable() : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr memory)
{
    free(at(memory));
    return usable();
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
    memcpy(at(to), from, bytes);
    return usable();
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
    memcpy(to, at(from), bytes);
    return usable();
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    memcpy(at(to), at(from), bytes);
    return usable();
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *rows)
{
    char *to = rows->dstMemoryType == CU_MEMORYTYPE_HOST ? rows->dstHost : at(rows->dstDevice);
    const char *from =
        rows->srcMemoryType == CU_MEMORYTYPE_HOST ? rows->srcHost : at(rows->srcDevice);
    if (rows->WidthInBytes > rows->srcPitch || rows->WidthInBytes > rows->dstPitch)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < rows->Height; i++)
        memcpy(to + (rows->dstY + i) * rows->dstPitch + rows->dstXInBytes,
               from + (rows->srcY + i) * rows->srcPitch + rows->srcXInBytes, rows->WidthInBytes);
    return usable();
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char byte, size_t bytes)
{
    memset(at(to), byte, bytes);
    return usable();
}

static int holds(CUmodule module, const char *text)
{
    return memmem(module->image, module->size, text, strlen(text)) != NULL;
}

/* A cubin is an ELF file, which ends with one of its two tables of headers. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    const Elf64_Ehdr *header = image;
    if (memcmp(image, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_CUDA)
        return CUDA_ERROR_INVALID_IMAGE;
    size_t size = header->e_shoff > header->e_phoff ? header->e_shoff : header->e_phoff;
    *module = malloc(sizeof **module);
    **module = (struct CUmod_st){memcpy(malloc(size), image, size), size};
    return holds(*module, "sm_90") ? usable() : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    char section[256];
    snprintf(section, sizeof section, ".text.%s", name);
    *function = (CUfunction)module;
    return holds(module, section) ? usable() : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *memory, size_t *bytes, CUmodule module, const char *name)
{
    static char constants[256];
    *memory = (uintptr_t)constants;
    *bytes = sizeof constants;
    return holds(module, name) ? usable() : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    return value > 232448 ? CUDA_ERROR_INVALID_VALUE : usable();
}

CUresult cuModuleUnload(CUmodule module)
{
    free(module->image);
    free(module);
    return usable();
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    *value = holds((CUmodule)function, "acts_greedy") ? 32 : 1024;
    return attribute ? CUDA_ERROR_INVALID_VALUE : usable();
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    CUmodule module = (CUmodule)function;
    CUresult before = usable();
    long long n = *(long long *)parameters[0] + holds(module, "acts_overrun");
    float *x = *(float **)parameters[1], *y = *(float **)parameters[2];
    if (!grid_y || !grid_z || !block_y || !block_z || shared_bytes || extra || (uintptr_t)x % 256 ||
        (uintptr_t)y % 256)
        return CUDA_ERROR_INVALID_VALUE;
    if (holds(module, "acts_faulty"))
        sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    for (long long i = 0; i < n && i < (long long)grid_x * block_x; i++)
        y[i] = 2 * x[i];
    return before;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = calloc(1, sizeof **event);
    return flags & CU_EVENT_DISABLE_TIMING ? CUDA_ERROR_INVALID_VALUE : usable();
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return usable();
}

/* Since 12.8 the header asks for a second version, but drivers keep the first, which older ones
 * have too. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    *milliseconds = 1e3f * (float)(end->time.tv_sec - start->time.tv_sec) +
                    1e-6f * (float)(end->time.tv_nsec - start->time.tv_nsec);
    return usable();
}

CUresult cuEventDestroy(CUevent event)
{
    free(event);
    return CUDA_SUCCESS;
}
