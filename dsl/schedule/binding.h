/* What the bindings of the primitives share. Each is a method of `s`, which is at index 1.
 * A family of primitives is a file with a table of methods, and a row in dsl/schedule/apply.c. */
#ifndef WHET_DSL_BINDING_H
#define WHET_DSL_BINDING_H

#include "dsl/state/read.h"

#define SCHEDULE_TYPE "schedule"

extern const luaL_Reg inquiries[], loop_primitives[], memory_primitives[], concurrency_primitives[],
    hardware_primitives[];

/* Pushes an `s` that resolves names in `scope`: "" or "pass1.". */
void binding_push_schedule(lua_State *lua, const char *scope);
const char *binding_scope(lua_State *lua);

/* Starts a primitive that takes `count` arguments after `s`, or any number if that is negative. */
Schedule *binding_begin(lua_State *lua, int count, const char *usage);

/* Raises the core's refusal unless `accepted`. */
void binding_check(lua_State *lua, bool accepted);

/* The full name that a name or a handle stands for. */
const char *binding_loop(lua_State *lua, int index);
const char *binding_array(lua_State *lua, int index);

/* A list of loops, or else the arguments from `index` on. */
NameList binding_loops(lua_State *lua, int index);

/* Any integer: the core refuses one that is out of range, as other knob values may be in it. */
int64_t binding_integer(lua_State *lua, int index, const char *what);

/* The same, held within an `int`. For the second, one below 1 is a mistake. */
int binding_small(lua_State *lua, int index, const char *what);
int binding_positive(lua_State *lua, int index, const char *what);

/* These set a field of the table on top. */
void binding_set_text(lua_State *lua, const char *field, const char *text);
void binding_set_integer(lua_State *lua, const char *field, int64_t integer);
void binding_set_flag(lua_State *lua, const char *field, bool flag);

/* The option `reduce`, from the table of options at that index. */
ReduceChoices binding_reduce(lua_State *lua, int options);

/* These push handles, and return how many. */
int binding_push_loop(lua_State *lua, const char *name);
int binding_push_loops(lua_State *lua, NameList names);
int binding_push_array(lua_State *lua, const char *name);

void binding_open_handles(lua_State *lua);

#endif
