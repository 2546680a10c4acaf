/* Reading what a kernel file passes to whet. A misfit raises a mistake, in which `what` names the
 * thing wanted: "a loop's name". */
#ifndef WHET_DSL_READ_H
#define WHET_DSL_READ_H

#include "dsl/state/session.h"

enum { LIMIT_NAME = 63 };

/* For messages: nil, 2.5, "text", a table. */
const char *read_describe(lua_State *lua, int index);
_Noreturn void read_fail(lua_State *lua, int index, const char *what, const char *wanted);

/* A name that every generated language can spell, copied into the unit. */
const char *read_name(lua_State *lua, int index, const char *what);

/* Accepts 8.0, which Lua's `/` and `^` give. */
int64_t read_integer(lua_State *lua, int index, const char *what, int64_t lowest);
bool read_boolean(lua_State *lua, int index, const char *what);
void read_function(lua_State *lua, int index, const char *what);

/* The length of a table that has the keys 1 to n, and no other. */
int read_list(lua_State *lua, int index, const char *what);

/* Lists of words end with NULL. This returns the index of the one given. */
int read_choice(lua_State *lua, int index, const char *what, const char *const *choices);

/* Checks a table of options, or nil, against the keys that `owner` knows. */
void read_options(lua_State *lua, int index, const char *owner, const char *const *keys);

/* Pushes an option and returns true, if it is given. */
bool read_option(lua_State *lua, int index, const char *key);

/* The keys of a table, which must be names, sorted. */
NameList read_keys(lua_State *lua, int index, const char *what);

/* Refuses arguments past the first `count`, which Lua would drop in silence. */
void read_at_most(lua_State *lua, int count, const char *usage);

/* Makes reading an absent key of the table on top a mistake: "there is no NOUN 'key'". */
void read_make_strict(lua_State *lua, const char *noun);

/* Defines a kind of userdata whose methods are the table on top, made strict, and pops that. */
void read_define_methods(lua_State *lua, const char *type, const char *noun);

#endif
