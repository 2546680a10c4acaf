/* Any OpenCL 1.2 device, through the ICD loader. */
#ifndef WHET_BACKENDS_OPENCL_H
#define WHET_BACKENDS_OPENCL_H

#include "backends/backend.h"

extern const Backend backend_opencl;

#endif
