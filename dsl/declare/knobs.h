/* Knobs between Lua and C. */
#ifndef WHET_DSL_KNOBS_H
#define WHET_DSL_KNOBS_H

#include "core/ir/kernel.h"
#include "core/knob.h"

#include <lua.h>

/* Appends the knobs of a table `{name = {values}}`, sorted by name. */
void knobs_read(lua_State *lua, int index, KnobList *knobs);
KnobValue knobs_read_value(lua_State *lua, int index, const char *knob);

/* Raises a mistake if a key of the table is not a knob. */
void knobs_check_names(lua_State *lua, int index, KnobList knobs);

/* A constraint names knobs, sizes and `target` alike, so their names must differ. */
void knobs_check_clashes(lua_State *lua, const Kernel *kernel, KnobList knobs);

void knobs_push_value(lua_State *lua, KnobValue value);

/* Pushes the values by name. NULL stands for each knob's first. */
void knobs_push_table(lua_State *lua, KnobList knobs, const KnobValue *values);

#endif
