/* Runs a schedule's `apply`. */
#ifndef WHET_DSL_APPLY_H
#define WHET_DSL_APPLY_H

#include "dsl/declare/declaration.h"
#include "dsl/kernel_file.h"

/* Traces the kernel into the session's schedule. `values` is as for call_trace_kernel. */
void apply_begin(lua_State *lua, Declaration *declaration, const Target *target,
                 const KnobValue *values);

/* Pushes the `s` of the session's schedule, once in a session. */
void apply_push_schedule(lua_State *lua, const int64_t *sizes);

/* Gives a family that has no schedule the one of the Lua module whet.automatic, and says so. */
bool apply_adopt_automatic(lua_State *lua, Declaration *declaration, Family family);

/* The session's schedule must hold the traced kernel. */
void apply_schedule(lua_State *lua, Declaration *declaration, const KernelSpace *space,
                    const KnobValue *values);

#endif
