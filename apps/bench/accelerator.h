/* An open device as an application holds it. Unlike a backend, it shows its queue, which exported
 * launchers and vendors' libraries need. It lasts until the process ends. */
#ifndef WHET_BENCH_ACCELERATOR_H
#define WHET_BENCH_ACCELERATOR_H

#include "backends/device.h"

typedef struct Accelerator Accelerator;

/* Functions that fail return false or NULL, and set the diagnostic. */
struct Accelerator {
    Diagnostic *diagnostic;
    void *queue; /* an OpenCL queue, or a CUDA stream */
    void *(*upload)(Accelerator *self, const void *from, size_t bytes); /* to a new buffer */
    bool (*download)(Accelerator *self, void *to, void *from, size_t bytes);
    bool (*copy)(Accelerator *self, void *to, void *from, size_t bytes);
    void *(*build)(Accelerator *self, const char *source); /* its kernel `peer` */
    bool (*launch)(Accelerator *self, void *kernel, size_t groups, size_t items,
                   void **two_buffers);
    bool (*finish)(Accelerator *self);
};

Accelerator *accelerator_opencl(Arena *arena, const Device *device, Diagnostic *diagnostic);
Accelerator *accelerator_cuda(Arena *arena, const Device *device, Diagnostic *diagnostic);

#endif
