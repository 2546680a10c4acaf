/* The fixed parts of a launcher, in which @ stands for the kernel's name. */
#ifndef WHET_BACKENDS_LAUNCHER_TEXT_H
#define WHET_BACKENDS_LAUNCHER_TEXT_H

#include "backends/code.h"

typedef struct {
    const char *extension;
    const char *includes;
    const char *buffer_type;
    const char *queue_type, *queue; /* what @_open takes, and its name there */
    const char *open_comment;

    /* Defines `struct @_state`, with `whet_buffer temporaries[WHET_TEMPORARIES]` and as many
     * `size_t temporary_bytes`; whet_build and whet_discard, which fill and empty it; and
     * whet_allocate, whet_release, whet_upload, whet_download, whet_launch, whet_enter and
     * whet_leave. */
    const char *const *helpers; /* up to a NULL */

    void (*add_flags)(Arena *arena, NameList *flags);
} LauncherText;

extern const LauncherText launcher_opencl, launcher_cuda;

#endif
