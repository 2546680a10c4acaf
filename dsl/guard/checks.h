/* The functions that a rewritten source calls (dsl/guard/rewrite.h). */
#ifndef WHET_DSL_CHECKS_H
#define WHET_DSL_CHECKS_H

#include <lua.h>

/* The source knows each as `_whet_NAME`. NULL past the last. */
const char *guard_check_name(int index);

void guard_open(lua_State *lua);

/* Pushes them in order, and returns how many. */
int guard_push_checks(lua_State *lua);

#endif
