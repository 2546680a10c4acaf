/* Runs a schedule's `apply`. */
#ifndef WHET_DSL_APPLY_H
#define WHET_DSL_APPLY_H

#include "dsl/declare/declaration.h"
#include "dsl/kernel_file.h"

/* The session's schedule must hold the traced kernel. */
void apply_schedule(lua_State *lua, const Declaration *declaration, const KernelSpace *space,
                    const KnobValue *values);

#endif
