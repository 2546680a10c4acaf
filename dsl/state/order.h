/* Lua's `pairs` and `next` follow addresses, which differ between runs. These go in order: numbers,
 * strings, booleans, then whet's objects by name. */
#ifndef WHET_DSL_ORDER_H
#define WHET_DSL_ORDER_H

#include <lua.h>

void order_open(lua_State *lua); /* after Lua's own libraries */
int order_pairs(lua_State *lua);
int order_next(lua_State *lua);

#endif
