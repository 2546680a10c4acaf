/* Reads a schedule's `knobs`, `where` and `start`. */
#ifndef WHET_DSL_SPACE_H
#define WHET_DSL_SPACE_H

#include "dsl/state/sources.h"

/* As kernel_file_space. */
KernelSpace *space_read(Sources *sources, const Target *target, const int64_t *sizes,
                        Diagnostic *diagnostic);

#endif
