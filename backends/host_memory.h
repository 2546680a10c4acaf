/* A backend's functions for buffers that are the host's own memory. They use no context. */
#ifndef WHET_BACKENDS_HOST_MEMORY_H
#define WHET_BACKENDS_HOST_MEMORY_H

#include "backends/backend.h"

/* Aligned to 64 bytes, and for free(). */
void *host_memory_allocate(size_t bytes, Diagnostic *diagnostic);

void host_memory_release(Context *context, Buffer buffer);
Buffer host_memory_view(Context *context, Buffer buffer, size_t offset, size_t bytes);
void host_memory_release_view(Context *context, Buffer view);
bool host_memory_upload(Context *context, Buffer to, size_t offset, const void *from, size_t bytes);
bool host_memory_download(Context *context, void *to, Buffer from, size_t offset, size_t bytes);
bool host_memory_copy(Context *context, Buffer to, size_t offset, Buffer from, size_t bytes);
bool host_memory_fill(Context *context, Buffer to, size_t offset, uint8_t byte, size_t bytes);
bool host_memory_copy_rows(Context *context, Rows to, Rows from, size_t bytes, size_t count);

/* For a Backend's initialiser. */
#define HOST_MEMORY_FUNCTIONS                                                                      \
    .release = host_memory_release, .view = host_memory_view,                                      \
    .release_view = host_memory_release_view, .upload = host_memory_upload,                        \
    .download = host_memory_download, .copy = host_memory_copy, .fill = host_memory_fill,          \
    .copy_rows = host_memory_copy_rows

#endif
