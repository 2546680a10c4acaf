/* An open device, for any thread: its memory, and one queue that works in order. */
#ifndef WHET_RUNTIME_ENGINE_H
#define WHET_RUNTIME_ENGINE_H

#include "backends/backend.h"

typedef struct Engine Engine;

/* Adds the processor, then the CUDA devices and the OpenCL ones; a missing driver adds none. Name
 * one with device_target_name. */
void engine_list(Arena *arena, DeviceList *devices);

/* `target` is "cpu", "opencl[:N]", "cuda[:N]", "fpga:BOARD", or "fpga:BOARD/N" for compute unit N
 * alone. `threads` is how many a call runs on, on the processor; 0 for all. For tasks that run side
 * by side, open the processor once with 1 thread: its workers can share that engine. */
Engine *engine_open(const char *target, int threads, Diagnostic *diagnostic);
void engine_close(Engine *engine); /* accepts NULL; release its buffers first */

const Device *engine_device(const Engine *engine);

/* On the processor, any address of the host serves as a buffer too. NULL on failure. */
Buffer engine_allocate(Engine *engine, size_t bytes, Diagnostic *diagnostic);
void engine_release(Engine *engine, Buffer buffer); /* queued work may still use it */
bool engine_fill(Engine *engine, Buffer buffer, size_t offset, uint8_t byte, size_t bytes,
                 Diagnostic *diagnostic);

/* One end of a copy. `offset` and `strides` count elements. */
typedef struct {
    Buffer buffer; /* or an address of the host */
    bool is_host;
    int64_t offset;         /* of the box's first element */
    const int64_t *strides; /* for each dimension; positive */
    bool is_lent; /* a source on the host that stays as it is until engine_await_uploads */
} CopyEnd;

/* Copies a box of `rank` extents, in as few of the driver's copies as its shape allows. It follows
 * what is queued. With an end on the host that is not lent, it is complete on return. */
bool engine_copy(Engine *engine, CopyEnd to, CopyEnd from, int rank, const int64_t *extents,
                 int element_bytes, Diagnostic *diagnostic);

bool engine_await_uploads(Engine *engine, Diagnostic *diagnostic);

/* Until the queue is empty. Launches and copies on one engine need no wait between them. */
bool engine_wait(Engine *engine, Diagnostic *diagnostic);

#endif
