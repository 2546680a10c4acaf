/* Existing C, C++ and Fortran, behind a function that follows the calling convention. */
#ifndef WHET_AUTOTUNE_NATIVE_HOST_H
#define WHET_AUTOTUNE_NATIVE_HOST_H

#include "backends/code.h"
#include "dsl/native.h"

/* `code` holds the source with its macros, and `code->entry` names the function to add, in the
 * source or as glue. If the variant holds only for its `sizes`, that function refuses others. Fails
 * if the source has no such entry as the kernel file describes. */
bool native_wrap_host(Code *code, Unit *unit, const Native *native, const int64_t *sizes,
                      bool *fixes_sizes, Diagnostic *diagnostic);

#endif
