/* Finding devices by name. A worker asks the drivers, so none is loaded into this process. */
#ifndef WHET_AUTOTUNE_TARGETS_H
#define WHET_AUTOTUNE_TARGETS_H

#include "backends/backend.h"

/* `name` is "cpu", "opencl[:N]", "cuda[:N]" or "fpga:BOARD". `threads` is for the cpu; 0 takes
 * every usable core. A failure's message lists what is there. */
bool target_find(const char *name, int threads, Device *device, Diagnostic *diagnostic);

/* The same for a process that will run kernels itself, and so does load the driver. */
bool target_find_here(const char *name, int threads, Device *device, Diagnostic *diagnostic);

/* Adds the backend's devices. With none, it fails and says what to install. */
bool target_list(const Backend *backend, Arena *arena, DeviceList *devices, Diagnostic *diagnostic);

/* Fails for a kernel that uses f64 on a device without it, and lists the targets that have it. */
bool target_suits(const Device *device, const Kernel *kernel, Diagnostic *diagnostic);

#endif
