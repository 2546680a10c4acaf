#include "dsl/state/order.h"

#include "dsl/state/read.h"

#include <string.h>

#define WALKS_KEY "whet.walks"
#define SORT_KEY "whet.sort"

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

static int compare_keys(lua_State *lua)
{
    lua_pushboolean(lua, comes_before(lua, 1, 2));
    return 1;
}

enum { TABLE = 1, PREVIOUS };

/* A walk is a list of the table's keys in order, with the number that have been passed at 0. */
static void push_walk(lua_State *lua)
{
    lua_newtable(lua);
    int walk = lua_gettop(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, TABLE);) {
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, walk, ++count);
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, SORT_KEY);
    lua_pushvalue(lua, walk);
    lua_pushcfunction(lua, compare_keys);
    lua_call(lua, 2, 0);
}

static lua_Integer keys_passed(lua_State *lua, int walk)
{
    lua_rawgeti(lua, walk, 0);
    lua_Integer passed = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return passed;
}

/* Returns the first key after so many that the table still has, and its value. */
static int advance(lua_State *lua, int table, int walk, lua_Integer passed)
{
    while (lua_rawgeti(lua, walk, ++passed) != LUA_TNIL) {
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) != LUA_TNIL) {
            lua_pushinteger(lua, passed);
            lua_rawseti(lua, walk, 0);
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 1;
}

static int push_first(lua_State *lua)
{
    enum { BEST = PREVIOUS, KEY };
    for (lua_pushnil(lua); lua_next(lua, TABLE); lua_settop(lua, KEY))
        if (lua_isnil(lua, BEST) || comes_before(lua, KEY, BEST))
            lua_copy(lua, KEY, BEST);
    if (lua_isnil(lua, BEST))
        return 1;
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, TABLE);
    return 2;
}

/* Each table's latest walk is kept, so that going through it with `next` sorts it once. */
int order_next(lua_State *lua)
{
    enum { WALKS = PREVIOUS + 1, WALK, KEY };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, PREVIOUS);
    lua_getfield(lua, LUA_REGISTRYINDEX, WALKS_KEY);
    lua_pushvalue(lua, TABLE);
    if (lua_isnil(lua, PREVIOUS)) {
        lua_pushnil(lua);
        lua_rawset(lua, WALKS);
        lua_settop(lua, PREVIOUS);
        return push_first(lua);
    }
    lua_Integer passed = lua_rawget(lua, WALKS) == LUA_TTABLE ? keys_passed(lua, WALK) : 0;
    if (passed && lua_rawgeti(lua, WALK, passed) && lua_rawequal(lua, KEY, PREVIOUS))
        return advance(lua, TABLE, WALK, passed);

    lua_settop(lua, WALKS);
    push_walk(lua);
    lua_pushvalue(lua, TABLE);
    lua_pushvalue(lua, WALK);
    lua_rawset(lua, WALKS);
    for (passed = 0; lua_rawgeti(lua, WALK, passed + 1) && !comes_before(lua, PREVIOUS, KEY);
         lua_pop(lua, 1))
        passed++;
    return advance(lua, TABLE, WALK, passed);
}

/* Its upvalues are the table and its walk. */
static int next_of_walk(lua_State *lua)
{
    int walk = lua_upvalueindex(2);
    return advance(lua, lua_upvalueindex(1), walk, keys_passed(lua, walk));
}

int order_pairs(lua_State *lua)
{
    lua_settop(lua, TABLE);
    if (luaL_getmetafield(lua, TABLE, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, TABLE);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_pushvalue(lua, TABLE);
    push_walk(lua);
    lua_pushcclosure(lua, next_of_walk, 2);
    lua_pushvalue(lua, TABLE);
    lua_pushnil(lua);
    return 3;
}

void order_open(lua_State *lua)
{
    session_keep_weak_table(lua, WALKS_KEY);
    lua_getglobal(lua, "table");
    lua_getfield(lua, -1, "sort");
    lua_setfield(lua, LUA_REGISTRYINDEX, SORT_KEY);
    lua_pop(lua, 1);
}
