/* A device's facts, as schedules see them. */
#ifndef WHET_DSL_TARGET_H
#define WHET_DSL_TARGET_H

#include "core/target.h"

#include <lua.h>

void target_push(lua_State *lua, const Target *target);

#endif
