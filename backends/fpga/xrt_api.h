/* The part of XRT's C interface that whet uses, declared here so that building needs no XRT. */
#ifndef WHET_BACKENDS_FPGA_XRT_API_H
#define WHET_BACKENDS_FPGA_XRT_API_H

#include "backends/device.h"

enum { XRT_SYNC_TO_DEVICE = 0, XRT_SYNC_FROM_DEVICE = 1, XRT_RUN_COMPLETED = 4 };

/* Devices, kernels, buffers and runs are pointers. Failure is NULL or a negative number. */
typedef struct {
    void *(*DeviceOpen)(unsigned index);
    int (*DeviceClose)(void *device);
    int (*DeviceLoadXclbin)(void *device, const void *xclbin);
    int (*DeviceGetXclbinUUID)(void *device, unsigned char uuid[16]);
    void *(*PLKernelOpen)(void *device, const unsigned char uuid[16], const char *name);
    int (*KernelClose)(void *kernel);
    int (*KernelArgGroupId)(void *kernel, int parameter);
    void *(*BOAlloc)(void *device, size_t bytes, uint64_t flags, uint32_t group);
    int (*BOFree)(void *buffer);
    void *(*BOMap)(void *buffer);
    int (*BOSync)(void *buffer, int direction, size_t bytes, size_t offset);
    void *(*RunOpen)(void *kernel);
    int (*RunSetArg)(void *run, int parameter, ...);
    int (*RunStart)(void *run);
    int (*RunWait)(void *run);
    int (*RunClose)(void *run);
} Xrt;

/* Loads the library, and sets the environment by which it chooses its shim for the mode. XRT makes
 * that choice once, so one process serves one mode. */
bool xrt_start(Xrt *api, FpgaMode mode, Diagnostic *diagnostic);

/* Whether xrt_start should succeed, found without loading anything: the folder of XRT's libraries,
 * or NULL with a diagnostic that says what to install. */
const char *xrt_find(Arena *arena, FpgaMode mode, Diagnostic *diagnostic);

#endif
