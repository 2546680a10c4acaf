/* The Lua that a kernel file sees: the same in every run, and with no way to the outside. */
#ifndef WHET_DSL_ENVIRONMENT_H
#define WHET_DSL_ENVIRONMENT_H

#include "dsl/state/session.h"

void environment_open(lua_State *lua);

/* Runs a file, unless it has run already, and pushes what it returned. */
void environment_run(lua_State *lua, const Script *script);

#endif
