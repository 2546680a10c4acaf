/* Existing HLS C++ as an FPGA's design: one compute unit, whose top function is the entry. */
#ifndef WHET_AUTOTUNE_NATIVE_DESIGN_H
#define WHET_AUTOTUNE_NATIVE_DESIGN_H

#include "backends/code.h"
#include "dsl/native.h"

/* The code's source must be set. Fails for a mistake in the kernel file. */
bool native_wire_design(Code *code, Unit *unit, const Native *native, const Device *device,
                        const int64_t *sizes, Diagnostic *diagnostic);

#endif
