/* The parts of CUDA's driver API and of NVRTC that whet uses, declared here so that building needs
 * no toolkit. A test compares the constants with cuda.h. */
#ifndef WHET_BACKENDS_CUDA_API_H
#define WHET_BACKENDS_CUDA_API_H

#include "backends/device.h"

enum {
    DRIVER_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,
    DRIVER_MAX_THREADS_PER_BLOCK = 1,
    DRIVER_MAX_BLOCK_DIM_X = 2, /* y and z follow */
    DRIVER_MAX_GRID_DIM_X = 5,  /* likewise */
    DRIVER_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    DRIVER_WARP_SIZE = 10,
    DRIVER_MULTIPROCESSOR_COUNT = 16,
    DRIVER_L2_CACHE_SIZE = 38,
    DRIVER_COMPUTE_CAPABILITY_MAJOR = 75,
    DRIVER_COMPUTE_CAPABILITY_MINOR = 76,
    DRIVER_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
    DRIVER_FUNCTION_MAX_THREADS_PER_BLOCK = 0,
    DRIVER_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    DRIVER_MEMORYTYPE_HOST = 1,
    DRIVER_MEMORYTYPE_DEVICE = 2,
};

/* Contexts, modules, functions, streams and events are pointers. So is a CUdeviceptr here: on a
 * 64-bit host the two are passed alike. */
_Static_assert(sizeof(void *) == sizeof(unsigned long long), "CUDA needs a 64-bit host");

/* CUDA_MEMCPY2D */
typedef struct {
    struct DriverRowsEnd {
        size_t x, y;
        int memory_type;
        void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t bytes, count;
} DriverRows;

typedef struct {
    int (*Init)(unsigned flags);
    int (*GetErrorString)(int error, const char **text);
    int (*DriverGetVersion)(int *version);
    int (*DeviceGetCount)(int *count);
    int (*DeviceGet)(int *device, int ordinal);
    int (*DeviceGetName)(char *name, int room, int device);
    int (*DeviceGetUuid)(void *sixteen_bytes, int device);
    int (*DeviceGetAttribute)(int *value, int attribute, int device);
    int (*DeviceTotalMem_v2)(size_t *bytes, int device);
    int (*DevicePrimaryCtxRetain)(void **context, int device);
    int (*DevicePrimaryCtxRelease_v2)(int device);
    int (*CtxSetCurrent)(void *context);
    int (*CtxPushCurrent_v2)(void *context);
    int (*CtxPopCurrent_v2)(void **context);
    int (*StreamSynchronize)(void *stream);
    int (*MemAlloc_v2)(void **memory, size_t bytes);
    int (*MemFree_v2)(void *memory);
    int (*MemcpyHtoD_v2)(void *to, const void *from, size_t bytes);
    int (*MemcpyDtoH_v2)(void *to, void *from, size_t bytes);
    int (*MemcpyDtoD_v2)(void *to, void *from, size_t bytes);
    int (*Memcpy2DUnaligned_v2)(const DriverRows *rows);
    int (*MemsetD8_v2)(void *to, unsigned char byte, size_t bytes);
    int (*ModuleLoadData)(void **module, const void *image);
    int (*ModuleGetFunction)(void **function, void *module, const char *name);
    int (*ModuleGetGlobal_v2)(void **memory, size_t *bytes, void *module, const char *name);
    int (*ModuleUnload)(void *module);
    int (*FuncGetAttribute)(int *value, int attribute, void *function);
    int (*FuncSetAttribute)(void *function, int attribute, int value);
    int (*LaunchKernel)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        void *stream, void **parameters, void **extra);
    int (*EventCreate)(void **event, unsigned flags);
    int (*EventRecord)(void *event, void *stream);
    int (*EventElapsedTime)(float *milliseconds, void *start, void *end);
    int (*EventDestroy_v2)(void *event);
} Driver;

typedef struct {
    int (*Version)(int *major, int *minor);
    const char *(*GetErrorString)(int error);
    int (*CreateProgram)(void **program, const char *text, const char *name, int header_count,
                         const char *const *headers, const char *const *header_names);
    int (*CompileProgram)(void *program, int option_count, const char *const *options);
    int (*GetProgramLogSize)(void *program, size_t *size);
    int (*GetProgramLog)(void *program, char *log);
    int (*GetCUBINSize)(void *program, size_t *size);
    int (*GetCUBIN)(void *program, char *cubin);
    int (*AddNameExpression)(void *program, const char *expression);
    int (*GetLoweredName)(void *program, const char *expression, const char **name);
    int (*DestroyProgram)(void **program);
} Nvrtc;

/* Loads and initialises the driver. */
bool driver_start(Driver *driver, Diagnostic *diagnostic);
bool nvrtc_start(Nvrtc *nvrtc, Diagnostic *diagnostic);

/* Whether `error` is success. Otherwise the diagnostic says "cannot ACTION" and why. */
bool driver_check(const Driver *driver, int error, const char *action, Diagnostic *diagnostic);

bool cuda_describe(Arena *arena, DeviceList *devices, Diagnostic *diagnostic);

#endif
