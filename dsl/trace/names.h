/* Keeps the names of a kernel's loops, and those of its arrays, unique. */
#ifndef WHET_DSL_NAMES_H
#define WHET_DSL_NAMES_H

#include "dsl/trace/tracer.h"

/* Reserves the arguments' names, and names the arrays that were made before the algorithm. */
void names_start(lua_State *lua);

/* Puts the scope before the array's name and, if that is taken, a number after it. */
void names_give_array(lua_State *lua, Array *array);

/* A name that is taken is a mistake, as a schedule could not tell the loops apart. */
const Symbol *names_new_counter(lua_State *lua, const char *stem);

#endif
