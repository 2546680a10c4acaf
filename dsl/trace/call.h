/* Runs an algorithm: the file's own, or another kernel's, inlined by whet.call with its arguments
 * standing for what the caller passed. */
#ifndef WHET_DSL_CALL_H
#define WHET_DSL_CALL_H

#include "dsl/declare/declaration.h"
#include "dsl/trace/slice.h"

/* Sets whet.call in the table on top. */
void call_open(lua_State *lua);

/* Gives the declaration's kernel its body. `values` has one for each of its knobs, or is NULL for
 * their first values. */
void call_trace_kernel(lua_State *lua, Declaration *declaration, const KnobValue *values);

const Expr *call_resolve_value(lua_State *lua, const Expr *expr);
Slice call_resolve_array(lua_State *lua, const Slice *formal);

#endif
