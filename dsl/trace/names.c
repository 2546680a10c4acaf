#include "dsl/trace/names.h"

#include "dsl/state/session.h"

/* Tables in the registry. For an array's name, the last number tried; for a loop's, its line. */
#define ARRAYS_KEY "whet.arrays"
#define LOOPS_KEY "whet.loops"

static int look_up(lua_State *lua, const char *table, const char *name)
{
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, table);
    int number = lua_getfield(lua, -1, name) == LUA_TNIL ? -1 : (int)lua_tointeger(lua, -1);
    lua_pop(lua, 2);
    return number;
}

static void record(lua_State *lua, const char *table, const char *name, int number)
{
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, table);
    lua_pushinteger(lua, number);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

void names_start(lua_State *lua)
{
    Tracer *tracer = tracer_of(lua);
    tracer->scope = "";
    for (int i = 0; i < tracer->kernel->arguments.count; i++)
        record(lua, ARRAYS_KEY, tracer->kernel->arguments.items[i].name, 1);
    for (int i = 0; i < tracer->unnamed.count; i++)
        names_give_array(lua, tracer->unnamed.items[i]);
}

void names_give_array(lua_State *lua, Array *array)
{
    Tracer *tracer = tracer_of(lua);
    Unit *unit = unit_of(lua);
    if (!tracer->kernel) {
        UNIT_PUSH(unit, tracer->unnamed, array);
        return;
    }
    const char *wanted = arena_format(&unit->arena, "%s%s", tracer->scope, array->name);
    int number = look_up(lua, ARRAYS_KEY, wanted);
    array->name = wanted;
    while (look_up(lua, ARRAYS_KEY, array->name) >= 0) {
        array->name = arena_format(&unit->arena, "%s_%d", wanted, ++number);
        record(lua, ARRAYS_KEY, wanted, number);
    }
    record(lua, ARRAYS_KEY, array->name, 1);
}

const Symbol *names_new_counter(lua_State *lua, const char *stem)
{
    Unit *unit = unit_of(lua);
    Symbol *counter = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, stem);
    counter->name = arena_format(&unit->arena, "%s%s", tracer_of(lua)->scope, stem);
    int line = look_up(lua, LOOPS_KEY, counter->name);
    if (line >= 0)
        session_fail(lua,
                     "there is already a loop '%s' (line %d); give this one another name, or put "
                     "it in whet.scope(\"name\", function() ... end)",
                     counter->name, line);
    record(lua, LOOPS_KEY, counter->name, session_position(lua).line);
    return counter;
}
