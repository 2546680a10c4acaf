#include "dsl/state/read.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *read_describe(lua_State *lua, int index)
{
    Arena *arena = &unit_of(lua)->arena;
    int type = lua_type(lua, index), top = lua_gettop(lua);
    const char *text = NULL;
    if (type == LUA_TNONE || type == LUA_TNIL)
        text = "nil";
    else if (type == LUA_TSTRING)
        text = arena_format(arena, "\"%.80s\"", lua_tostring(lua, index));
    else if (type == LUA_TNUMBER || type == LUA_TBOOLEAN)
        text = arena_format(arena, "%s", luaL_tolstring(lua, index, NULL));
    else if (luaL_getmetafield(lua, index, "__name") == LUA_TSTRING)
        text = arena_format(arena, "%s %s", strchr("aeiou", *lua_tostring(lua, -1)) ? "an" : "a",
                            lua_tostring(lua, -1));
    else
        text = arena_format(arena, "a %s", lua_typename(lua, type));
    lua_settop(lua, top);
    return text;
}

void read_fail(lua_State *lua, int index, const char *what, const char *wanted)
{
    session_fail(lua, "%s must be %s, not %s", what, wanted, read_describe(lua, index));
}

const char *read_name(lua_State *lua, int index, const char *what)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    if (lua_type(lua, index) != LUA_TSTRING)
        read_fail(lua, index, what, "a string");
    size_t length = 0;
    const char *name = lua_tolstring(lua, index, &length);
    if (!length || length > LIMIT_NAME || strspn(name, letters) != length ||
        isdigit((unsigned char)name[0]))
        read_fail(lua, index, what,
                  "up to 63 letters, digits and underscores, with no digit first");
    return arena_copy(&unit_of(lua)->arena, name, length + 1);
}

int64_t read_integer(lua_State *lua, int index, const char *what, int64_t lowest)
{
    int is_integer = false;
    int64_t value =
        lua_type(lua, index) == LUA_TNUMBER ? lua_tointegerx(lua, index, &is_integer) : 0;
    if (!is_integer)
        read_fail(lua, index, what, "a plain Lua integer");
    if (value < lowest)
        session_fail(lua, "%s must be at least %" PRId64 ", not %" PRId64, what, lowest, value);
    return value;
}

bool read_boolean(lua_State *lua, int index, const char *what)
{
    if (!lua_isboolean(lua, index))
        read_fail(lua, index, what, "true or false");
    return lua_toboolean(lua, index);
}

void read_function(lua_State *lua, int index, const char *what)
{
    if (!lua_isfunction(lua, index))
        read_fail(lua, index, what, "a function");
}

int read_list(lua_State *lua, int index, const char *what)
{
    index = lua_absindex(lua, index);
    if (!lua_istable(lua, index))
        read_fail(lua, index, what, "a list in braces");
    lua_Integer count = 0, highest = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        if (!lua_isinteger(lua, -2) || lua_tointeger(lua, -2) < 1)
            session_fail(lua, "%s must be a plain list, with no keys", what);
        highest = lua_tointeger(lua, -2) > highest ? lua_tointeger(lua, -2) : highest;
        count++;
    }
    if (count != highest)
        session_fail(lua, "%s must be a list with no nil in it", what);
    return (int)count;
}

static const char *join_words(lua_State *lua, const char *const *words)
{
    NameList names = {0};
    for (; *words; words++)
        UNIT_PUSH(unit_of(lua), names, *words);
    return name_list_text(&unit_of(lua)->arena, names);
}

static int find_word(lua_State *lua, int index, const char *const *words)
{
    for (int i = 0; words[i] && lua_type(lua, index) == LUA_TSTRING; i++)
        if (strcmp(words[i], lua_tostring(lua, index)) == 0)
            return i;
    return -1;
}

int read_choice(lua_State *lua, int index, const char *what, const char *const *choices)
{
    int choice = find_word(lua, index, choices);
    if (choice < 0)
        session_fail(lua, "%s cannot be %s; the choices are %s", what, read_describe(lua, index),
                     join_words(lua, choices));
    return choice;
}

void read_options(lua_State *lua, int index, const char *owner, const char *const *keys)
{
    index = lua_absindex(lua, index);
    if (lua_isnoneornil(lua, index))
        return;
    if (!lua_istable(lua, index))
        session_fail(lua, "the options of %s must be a table such as {%s = ...}, not %s", owner,
                     keys[0], read_describe(lua, index));
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
        if (find_word(lua, -2, keys) < 0)
            session_fail(lua, "%s has no option %s; it has %s", owner, read_describe(lua, -2),
                         join_words(lua, keys));
}

bool read_option(lua_State *lua, int index, const char *key)
{
    if (!lua_istable(lua, index))
        return false;
    index = lua_absindex(lua, index);
    lua_pushstring(lua, key);
    if (lua_rawget(lua, index) != LUA_TNIL)
        return true;
    lua_pop(lua, 1);
    return false;
}

NameList read_keys(lua_State *lua, int index, const char *what)
{
    index = lua_absindex(lua, index);
    NameList names = {0};
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        const char *name = read_name(lua, -2, what);
        UNIT_PUSH(unit_of(lua), names, name);
    }
    name_list_sort(names);
    return names;
}

void read_at_most(lua_State *lua, int count, const char *usage)
{
    if (lua_gettop(lua) > count)
        session_fail(lua, "too many arguments; write %s", usage);
    lua_settop(lua, count);
}

static int fail_absent(lua_State *lua)
{
    const char *noun = lua_tostring(lua, lua_upvalueindex(1));
    const char *key = read_describe(lua, 2);
    session_fail(lua, "there is no %s %s; there are: %s", noun, key,
                 name_list_text(&unit_of(lua)->arena, read_keys(lua, 1, "a key")));
}

void read_make_strict(lua_State *lua, const char *noun)
{
    lua_createtable(lua, 0, 1);
    lua_pushstring(lua, noun);
    lua_pushcclosure(lua, fail_absent, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

void read_define_methods(lua_State *lua, const char *type, const char *noun)
{
    read_make_strict(lua, noun);
    session_define_type(lua, type, (const luaL_Reg[]){{0}});
    luaL_getmetatable(lua, type);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);
}
