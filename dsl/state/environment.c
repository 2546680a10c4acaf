#include "dsl/state/environment.h"

#include "dsl/guard/checks.h"
#include "dsl/state/order.h"
#include "dsl/state/read.h"

#include <lualib.h>
#include <stdio.h>
#include <string.h>

void environment_run(lua_State *lua, const Script *script)
{
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, script) == LUA_TLIGHTUSERDATA)
        session_fail(lua,
                     "%s requires itself, through this line; move what is shared into a module",
                     script->file.name);
    if (!lua_isnil(lua, -1))
        return;
    lua_pop(lua, 1);
    lua_pushlightuserdata(lua, NULL);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, script);

    /* A module outlives the loop in which it happens to be first required. */
    Tracer *tracer = tracer_of(lua);
    Block *block = tracer->block;
    tracer->block = NULL;
    if (luaL_loadbufferx(lua, script->code, script->code_length, "=", "b") != LUA_OK)
        lua_error(lua);
    lua_call(lua, guard_push_checks(lua), 1);
    lua_call(lua, 0, 1);
    tracer->block = block;

    if (lua_isnil(lua, -1)) {
        lua_pop(lua, 1);
        lua_pushboolean(lua, true);
    }
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, script);
}

static int require_module(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(lua, -1, name) != LUA_TNIL)
        return 1;
    const Script *script = sources_load_module(session_of(lua)->sources, name,
                                               session_position(lua), &unit_of(lua)->diagnostic);
    if (!script)
        session_raise_diagnostic(lua, false);
    environment_run(lua, script);
    return 1;
}

/* The author asked for this output. Standard output belongs to the results. */
static int print_to_standard_error(lua_State *lua)
{
    int count = lua_gettop(lua);
    for (int i = 1; i <= count; i++) {
        fprintf(stderr, "%s%s", i > 1 ? "\t" : "", luaL_tolstring(lua, i, NULL));
        lua_pop(lua, 1);
    }
    fputc('\n', stderr);
    return 0;
}

static int read_global(lua_State *lua)
{
    static const char *const withheld[] = {"io",   "os",       "debug", "package",
                                           "load", "loadfile", "dofile"};
    const char *name = luaL_tolstring(lua, 2, NULL);
    for (int i = 0; i < COUNT_OF(withheld); i++)
        if (strcmp(name, withheld[i]) == 0)
            session_fail(lua,
                         "a kernel file cannot use '%s', as it must give the same kernel in every "
                         "run; put data in a module and require it",
                         name);
    session_fail(lua, "'%s' is not declared; check its spelling, or declare it with 'local'", name);
}

static int write_global(lua_State *lua)
{
    session_fail(lua, "'%s' is assigned but not declared; write 'local' before it",
                 luaL_tolstring(lua, 2, NULL));
}

/* Without an argument, Lua would seed from the clock. */
static int seed_random(lua_State *lua)
{
    if (lua_gettop(lua) == 0)
        lua_pushinteger(lua, 0);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
    return lua_gettop(lua);
}

static void fix_random_seed(lua_State *lua)
{
    lua_getglobal(lua, LUA_MATHLIBNAME);
    lua_getfield(lua, -1, "randomseed");
    lua_pushcclosure(lua, seed_random, 1);
    lua_pushvalue(lua, -1);
    lua_call(lua, 0, 0);
    lua_setfield(lua, -2, "randomseed");
    lua_pop(lua, 1);
}

/* Lua runs finalisers when it likes, and with no count of their instructions. */
static int set_metatable(lua_State *lua)
{
    if (read_option(lua, 2, "__gc"))
        session_fail(lua,
                     "a kernel file cannot use '__gc', as it must give the same kernel in every "
                     "run; call that function yourself");
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

void environment_open(lua_State *lua)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8}, {LUA_COLIBNAME, luaopen_coroutine},
    };
    for (int i = 0; i < COUNT_OF(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
    fix_random_seed(lua);
    order_open(lua);
    guard_open(lua);

    static const luaL_Reg replacements[] = {{"print", print_to_standard_error},
                                            {"pairs", order_pairs},
                                            {"next", order_next},
                                            {"require", require_module},
                                            {0}};
    static const char *const removed[] = {"load", "loadfile", "dofile"};
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, replacements, 0);
    lua_getfield(lua, -1, "setmetatable");
    lua_pushcclosure(lua, set_metatable, 1);
    lua_setfield(lua, -2, "setmetatable");
    for (int i = 0; i < COUNT_OF(removed); i++) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, removed[i]);
    }
    lua_createtable(lua, 0, 2);
    luaL_setfuncs(
        lua, (const luaL_Reg[]){{"__index", read_global}, {"__newindex", write_global}, {0}}, 0);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
