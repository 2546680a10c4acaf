#include "backends/host_memory.h"

#include <stdlib.h>
#include <string.h>

void *host_memory_allocate(size_t bytes, Diagnostic *diagnostic)
{
    void *memory = aligned_alloc(64, (bytes / 64 + 1) * 64);
    if (!memory)
        diagnose(diagnostic, NO_POSITION, "out of memory");
    return memory;
}

void host_memory_release(Context *context, Buffer buffer)
{
    (void)context;
    free(buffer);
}

Buffer host_memory_view(Context *context, Buffer buffer, size_t offset, size_t bytes)
{
    (void)context, (void)bytes;
    return (char *)buffer + offset;
}

void host_memory_release_view(Context *context, Buffer view)
{
    (void)context, (void)view;
}

bool host_memory_upload(Context *context, Buffer to, size_t offset, const void *from, size_t bytes)
{
    (void)context;
    memcpy((char *)to + offset, from, bytes);
    return true;
}

bool host_memory_download(Context *context, void *to, Buffer from, size_t offset, size_t bytes)
{
    return host_memory_upload(context, to, 0, (char *)from + offset, bytes);
}

bool host_memory_copy(Context *context, Buffer to, size_t offset, Buffer from, size_t bytes)
{
    return host_memory_upload(context, to, offset, from, bytes);
}

bool host_memory_fill(Context *context, Buffer to, size_t offset, uint8_t byte, size_t bytes)
{
    (void)context;
    memset((char *)to + offset, byte, bytes);
    return true;
}

bool host_memory_copy_rows(Context *context, Rows to, Rows from, size_t bytes, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        memcpy((char *)to.buffer + to.offset + i * to.pitch,
               (const char *)from.buffer + from.offset + i * from.pitch, bytes);
    return true;
}
