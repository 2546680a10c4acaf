#include "backends/backend.h"

#include "backends/cpu/cpu.h"
#include "backends/cuda/cuda.h"
#include "backends/fpga/fpga.h"
#include "backends/opencl/opencl.h"

#include <string.h>

static const Backend *const backends[] = {&backend_cpu, &backend_opencl, &backend_cuda,
                                          &backend_fpga};

const Backend *backend_at(int index)
{
    return index < COUNT_OF(backends) ? backends[index] : NULL;
}

const Backend *backend_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(backends); i++)
        if (!strcmp(backends[i]->name, name))
            return backends[i];
    return NULL;
}
