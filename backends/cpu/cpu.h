/* The host's processor: C with OpenMP, built by Clang or GCC into shared libraries. */
#ifndef WHET_BACKENDS_CPU_H
#define WHET_BACKENDS_CPU_H

#include "backends/backend.h"

extern const Backend backend_cpu;

/* The hardware threads that this process may use, within its affinity and its CPU quota. */
int cpu_usable_threads(void);

/* Sets the model, the driver, the memory and the target. */
void cpu_describe_host(Device *device);

#endif
