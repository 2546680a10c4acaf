#include "dsl/state/order.h"

#include "dsl/state/read.h"

#include <string.h>

enum { RANK_NUMBER, RANK_STRING, RANK_BOOLEAN, RANK_OBJECT };

static int key_rank(lua_State *lua, int index)
{
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
        return RANK_NUMBER;
    case LUA_TSTRING:
        return RANK_STRING;
    case LUA_TBOOLEAN:
        return RANK_BOOLEAN;
    default:
        return RANK_OBJECT;
    }
}

static const char *push_object_name(lua_State *lua, int index)
{
    if (!luaL_callmeta(lua, index, "__tostring"))
        session_fail(lua,
                     "this table has %s as a key, so its order would differ between runs; keep the "
                     "keys in a list and use ipairs",
                     read_describe(lua, index));
    return luaL_checkstring(lua, -1);
}

/* The indices are absolute. */
static bool comes_before(lua_State *lua, int first, int second)
{
    int rank = key_rank(lua, first);
    if (rank != key_rank(lua, second) || lua_rawequal(lua, first, second))
        return rank < key_rank(lua, second);
    if (rank == RANK_BOOLEAN)
        return lua_toboolean(lua, second);
    if (rank != RANK_OBJECT)
        return lua_compare(lua, first, second, LUA_OPLT);
    const char *name = push_object_name(lua, first);
    int order = strcmp(name, push_object_name(lua, second));
    if (!order)
        session_fail(lua,
                     "two keys of this table are called '%s', so it has no order; keep the "
                     "keys in a list and use ipairs",
                     name);
    lua_pop(lua, 2);
    return order < 0;
}

int order_next(lua_State *lua)
{
    enum { TABLE = 1, PREVIOUS, BEST, KEY };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, PREVIOUS);
    lua_settop(lua, KEY);
    while (lua_next(lua, TABLE)) {
        lua_pop(lua, 1);
        if ((lua_isnil(lua, PREVIOUS) || comes_before(lua, PREVIOUS, KEY)) &&
            (lua_isnil(lua, BEST) || comes_before(lua, KEY, BEST)))
            lua_copy(lua, KEY, BEST);
    }
    if (lua_isnil(lua, BEST))
        return 1;
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, TABLE);
    return 2;
}

/* Its upvalues are the table, its sorted keys and how many of them have been passed. */
static int next_sorted(lua_State *lua)
{
    lua_Integer passed = lua_tointeger(lua, lua_upvalueindex(3));
    while (lua_rawgeti(lua, lua_upvalueindex(2), ++passed) != LUA_TNIL) {
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            lua_pushinteger(lua, passed);
            lua_replace(lua, lua_upvalueindex(3));
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 1;
}

static int compare_keys(lua_State *lua)
{
    lua_pushboolean(lua, comes_before(lua, 1, 2));
    return 1;
}

int order_pairs(lua_State *lua)
{
    enum { TABLE = 1, KEYS };
    lua_settop(lua, TABLE);
    if (luaL_getmetafield(lua, TABLE, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, TABLE);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, TABLE);) {
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, KEYS, ++count);
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(lua, -1, "table");
    lua_getfield(lua, -1, "sort");
    lua_pushvalue(lua, KEYS);
    lua_pushcfunction(lua, compare_keys);
    lua_call(lua, 2, 0);

    lua_pushvalue(lua, TABLE);
    lua_pushvalue(lua, KEYS);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_sorted, 3);
    lua_pushvalue(lua, TABLE);
    lua_pushnil(lua);
    return 3;
}
