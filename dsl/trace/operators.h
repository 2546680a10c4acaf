/* Arithmetic, comparisons and mathematical functions. Given plain Lua numbers alone, each gives a
 * plain Lua value. */
#ifndef WHET_DSL_OPERATORS_H
#define WHET_DSL_OPERATORS_H

#include <lua.h>

/* Defines traced values, and sets the functions in the table on top. */
void operators_open(lua_State *lua);

/* Sets Lua's operators in the metatable on top. */
void operators_set_metamethods(lua_State *lua);

#endif
