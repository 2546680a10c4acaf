/* whet.var, array, constant, view and padded. */
#ifndef WHET_DSL_STORAGE_H
#define WHET_DSL_STORAGE_H

#include "dsl/trace/shape.h"
#include "dsl/trace/slice.h"

/* Sets the functions in the table on top. */
void storage_open(lua_State *lua);

/* The memory of `base` in another shape. */
Slice storage_view(lua_State *lua, Slice base, Shape shape, const char *name, Position position);

/* Raises a mistake if a view is larger than its base. */
void storage_check_view(lua_State *lua, const Array *view);

#endif
