#include "backends/device.h"

#include <string.h>

const Compiler *device_compiler(const Device *device, const char *name)
{
    for (int i = 0; i < device->compiler_count; i++)
        if (!name || !strcmp(device->compilers[i].name, name))
            return &device->compilers[i];
    return name && *name && !strcmp(device->fortran.name, name) ? &device->fortran : NULL;
}

const char *device_target_name(Arena *arena, const Device *device)
{
    if (device->target.family == FAMILY_FPGA)
        return arena_format(arena, "%s:%s", device->backend, device->target.board.name);
    return arena_format(arena, device->index ? "%s:%d" : "%s", device->backend, device->index);
}
