/* Exported device code: its source, and a C launcher that needs nothing of whet. */
#ifndef WHET_BACKENDS_LAUNCHER_H
#define WHET_BACKENDS_LAUNCHER_H

#include "backends/code.h"

typedef struct {
    Unit *unit;
    const Program *program; /* lowered for fixed sizes, or for any */
} LauncherVersion;

typedef struct {
    /* For NAME.h, between its guards: the includes and the prototypes of NAME (on host arrays, by
     * the calling convention), NAME_open, NAME_enqueue (on device buffers) and NAME_close. */
    const char *declarations;

    /* For NAME.c, after its `#include "NAME.h"`. It holds the device source as a string. */
    const char *definitions;

    /* For NAME.cl or NAME.cu: the kernels, under comments with their launch geometry. */
    const char *device_source;
    const char *device_extension; /* "cl" */

    /* What building NAME.c on this machine, to run on this device, needs: see code_from_c. */
    NameList flags;
} Launcher;

/* A call runs the first version that accepts its sizes, so a general one goes last. */
Launcher launcher_write(Arena *arena, const Device *device, const char *name,
                        const LauncherVersion *versions, int count);

#endif
