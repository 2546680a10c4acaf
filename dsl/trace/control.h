/* whet.loop, when, repeat_while and scope. */
#ifndef WHET_DSL_CONTROL_H
#define WHET_DSL_CONTROL_H

#include <lua.h>

/* Sets the functions in the table on top. */
void control_open(lua_State *lua);

#endif
