/* Keeps the calls that a schedule makes as lines of Lua, which would make it again. */
#ifndef WHET_DSL_JOURNAL_H
#define WHET_DSL_JOURNAL_H

#include <lauxlib.h>

/* Sets the primitives in the table on top. Each is recorded when it succeeds. */
void journal_set_primitives(lua_State *lua, const luaL_Reg *primitives);

/* s:note(text), which records a comment. */
int journal_note(lua_State *lua);

#endif
