/* Runs `k:data`, which fills a kernel's inputs with structured values. */
#ifndef WHET_DSL_DATA_H
#define WHET_DSL_DATA_H

#include "dsl/state/sources.h"

/* As kernel_file_make_data, for a kernel that has the function. */
bool data_make(Sources *sources, const int64_t *sizes, uint64_t seed, void *const *buffers,
               Diagnostic *diagnostic);

/* The same for buffers that hold the windows of the sources' restriction. */
bool data_make_windows(Sources *sources, const int64_t *sizes, uint64_t seed, void *const *buffers,
                       Diagnostic *diagnostic);

#endif
