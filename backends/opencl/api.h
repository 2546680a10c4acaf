/* The part of OpenCL 1.2 that whet uses, declared here so that building needs no OpenCL headers.
 * Each constant is the Khronos one with CL_ in place of OPENCL_; a test compares them. */
#ifndef WHET_BACKENDS_OPENCL_API_H
#define WHET_BACKENDS_OPENCL_API_H

#include "backends/device.h"

enum {
    OPENCL_OUT_OF_RESOURCES = -5,
    OPENCL_INVALID_WORK_GROUP_SIZE = -54,
    OPENCL_TRUE = 1,
    OPENCL_MEM_READ_WRITE = 1,
    OPENCL_QUEUE_PROFILING_ENABLE = 2,
    OPENCL_DEVICE_TYPE_CPU = 2,
    OPENCL_DEVICE_TYPE_GPU = 4,
    OPENCL_PLATFORM_NAME = 0x0902,
    OPENCL_DEVICE_TYPE = 0x1000,
    OPENCL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    OPENCL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    OPENCL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
    OPENCL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 0x101D,
    OPENCL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E,
    OPENCL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    OPENCL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
    OPENCL_DEVICE_NAME = 0x102B,
    OPENCL_DRIVER_VERSION = 0x102D,
    OPENCL_DEVICE_EXTENSIONS = 0x1030,
    OPENCL_DEVICE_PLATFORM = 0x1031,
    OPENCL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A,
    OPENCL_PROGRAM_BINARY_SIZES = 0x1165,
    OPENCL_PROGRAM_BINARIES = 0x1166,
    OPENCL_PROGRAM_BUILD_LOG = 0x1183,
    OPENCL_KERNEL_NUM_ARGS = 0x1191,
    OPENCL_BUFFER_CREATE_TYPE_REGION = 0x1220,
    OPENCL_PROFILING_COMMAND_START = 0x1282,
    OPENCL_PROFILING_COMMAND_END = 0x1283,
    OPENCL_DEVICE_UUID_KHR = 0x106A,
    OPENCL_DEVICE_WARP_SIZE_NV = 0x4003,
};

typedef void *Handle; /* any of OpenCL's objects */
typedef int32_t OpenclQuery(Handle object, uint32_t name, size_t size, void *value, size_t *needed);
typedef int32_t OpenclRectangle(Handle queue, Handle buffer, uint32_t block, const size_t *origin,
                                const size_t *host_origin, const size_t *region, size_t pitch,
                                size_t plane, size_t host_pitch, size_t host_plane, void *host,
                                uint32_t waits, const Handle *after, Handle *event);

typedef struct {
    int32_t (*GetPlatformIDs)(uint32_t room, Handle *platforms, uint32_t *count);
    int32_t (*GetDeviceIDs)(Handle platform, uint64_t types, uint32_t room, Handle *devices,
                            uint32_t *count);
    OpenclQuery *GetPlatformInfo, *GetDeviceInfo, *GetProgramInfo, *GetKernelInfo,
        *GetEventProfilingInfo;
    Handle (*CreateContext)(const intptr_t *properties, uint32_t count, const Handle *devices,
                            void *notify, void *data, int32_t *error);
    Handle (*CreateCommandQueue)(Handle context, Handle device, uint64_t properties,
                                 int32_t *error);
    Handle (*CreateBuffer)(Handle context, uint64_t flags, size_t size, void *host, int32_t *error);
    Handle (*CreateSubBuffer)(Handle buffer, uint64_t flags, uint32_t kind, const void *region,
                              int32_t *error);
    Handle (*CreateProgramWithSource)(Handle context, uint32_t count, const char **texts,
                                      const size_t *lengths, int32_t *error);
    Handle (*CreateProgramWithBinary)(Handle context, uint32_t count, const Handle *devices,
                                      const size_t *lengths, const void **binaries, int32_t *status,
                                      int32_t *error);
    int32_t (*BuildProgram)(Handle program, uint32_t count, const Handle *devices,
                            const char *options, void *notify, void *data);
    int32_t (*GetProgramBuildInfo)(Handle program, Handle device, uint32_t name, size_t size,
                                   void *value, size_t *needed);
    Handle (*CreateKernel)(Handle program, const char *name, int32_t *error);
    int32_t (*SetKernelArg)(Handle kernel, uint32_t index, size_t size, const void *value);
    int32_t (*EnqueueNDRangeKernel)(Handle queue, Handle kernel, uint32_t rank,
                                    const size_t *offset, const size_t *global, const size_t *local,
                                    uint32_t waits, const Handle *after, Handle *event);
    int32_t (*EnqueueWriteBuffer)(Handle queue, Handle buffer, uint32_t block, size_t offset,
                                  size_t size, const void *from, uint32_t waits,
                                  const Handle *after, Handle *event);
    int32_t (*EnqueueReadBuffer)(Handle queue, Handle buffer, uint32_t block, size_t offset,
                                 size_t size, void *to, uint32_t waits, const Handle *after,
                                 Handle *event);
    int32_t (*EnqueueCopyBuffer)(Handle queue, Handle from, Handle to, size_t from_offset,
                                 size_t to_offset, size_t size, uint32_t waits, const Handle *after,
                                 Handle *event);
    OpenclRectangle *EnqueueWriteBufferRect, *EnqueueReadBufferRect;
    int32_t (*EnqueueCopyBufferRect)(Handle queue, Handle from, Handle to,
                                     const size_t *from_origin, const size_t *to_origin,
                                     const size_t *region, size_t from_pitch, size_t from_plane,
                                     size_t to_pitch, size_t to_plane, uint32_t waits,
                                     const Handle *after, Handle *event);
    int32_t (*EnqueueFillBuffer)(Handle queue, Handle buffer, const void *pattern,
                                 size_t pattern_size, size_t offset, size_t size, uint32_t waits,
                                 const Handle *after, Handle *event);
    int32_t (*Flush)(Handle queue);
    int32_t (*Finish)(Handle queue);
    int32_t (*WaitForEvents)(uint32_t count, const Handle *events);
    int32_t (*ReleaseEvent)(Handle event);
    int32_t (*ReleaseKernel)(Handle kernel);
    int32_t (*ReleaseProgram)(Handle program);
    int32_t (*ReleaseMemObject)(Handle buffer);
    int32_t (*ReleaseCommandQueue)(Handle queue);
    int32_t (*ReleaseContext)(Handle context);
} Opencl;

enum { LIMIT_OPENCL_DEVICES = 64 };

/* Loads the library and lists the devices of every platform. Returns their number, or 0 with the
 * diagnostic set. */
int opencl_start(Opencl *api, Handle devices[LIMIT_OPENCL_DEVICES], Diagnostic *diagnostic);

Device opencl_describe_device(const Opencl *api, Handle handle, int index);

/* Whether `error` is success. Otherwise the diagnostic says "cannot ACTION" and why. */
bool opencl_check(int32_t error, const char *action, Diagnostic *diagnostic);

#endif
