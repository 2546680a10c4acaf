/* OpenCL C whose arguments are marked becomes two kernel files. */
#ifndef WHET_RUNTIME_MARKS_H
#define WHET_RUNTIME_MARKS_H

#include "runtime/kernel/kernel.h"

typedef struct {
    const char *lua;     /* with the source as its k:native */
    const char *pattern; /* with an algorithm that touches the corners of each region */
    int split_axis;
    int64_t granule;
} Marked;

bool marks_read(Arena *arena, const KernelSource *source, Marked *marked, Diagnostic *diagnostic);

#endif
