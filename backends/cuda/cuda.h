/* NVIDIA GPUs, through NVRTC and the driver API. */
#ifndef WHET_BACKENDS_CUDA_H
#define WHET_BACKENDS_CUDA_H

#include "backends/backend.h"

extern const Backend backend_cuda;

#endif
