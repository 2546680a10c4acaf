/* Existing OpenCL C and CUDA, as one launch with parameters of its own. */
#ifndef WHET_AUTOTUNE_NATIVE_LAUNCH_H
#define WHET_AUTOTUNE_NATIVE_LAUNCH_H

#include "backends/code.h"
#include "dsl/native.h"

/* `code` holds the source with its macros. False, with the unit's diagnostic set, rejects a variant
 * whose grid is beyond the device. */
bool native_plan_launch(Code *code, Unit *unit, const Native *native, const Target *target,
                        const int64_t *sizes);

/* Sets the entry and what each of its parameters is given, and no more. */
void native_bind_parameters(Code *code, Unit *unit, const Native *native);

#endif
