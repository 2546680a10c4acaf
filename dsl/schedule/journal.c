#include "dsl/schedule/journal.h"

#include "core/base/quote.h"
#include "core/base/text.h"
#include "core/ir/dump.h"
#include "dsl/schedule/binding.h"
#include "dsl/state/order.h"
#include "dsl/trace/slice.h"
#include "dsl/trace/value.h"

#include <string.h>

enum { DEEPEST_TABLE = 3 };

static void write_value(lua_State *lua, Text *text, int index, int depth);

static bool is_identifier(lua_State *lua, int index)
{
    const char *key = lua_type(lua, index) == LUA_TSTRING ? lua_tostring(lua, index) : ".";
    return !strchr(key, '.');
}

static void write_table(lua_State *lua, Text *text, int index, int depth)
{
    text_append(text, "{");
    lua_pushnil(lua);
    for (int count = 0;; count++) {
        lua_pushcfunction(lua, order_next);
        lua_pushvalue(lua, index);
        lua_rotate(lua, -3, 2);
        lua_call(lua, 2, 2);
        if (lua_isnil(lua, -2))
            break;
        text_append(text, "%s", count ? ", " : "");
        if (is_identifier(lua, -2)) {
            text_append(text, "%s = ", lua_tostring(lua, -2));
        } else if (!lua_isinteger(lua, -2) || lua_tointeger(lua, -2) != count + 1) {
            text_append(text, "[");
            write_value(lua, text, -2, depth + 1);
            text_append(text, "] = ");
        }
        write_value(lua, text, -1, depth + 1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 2);
    text_append(text, "}");
}

/* What no primitive accepts may come out as anything, since its line is never kept. */
static void write_value(lua_State *lua, Text *text, int index, int depth)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    index = lua_absindex(lua, index);
    const Value *value = value_test(lua, index);
    const Slice *slice = slice_test(lua, index);
    if (lua_istable(lua, index) && depth < DEEPEST_TABLE) {
        write_table(lua, text, index, depth);
    } else if (lua_isfunction(lua, index)) {
        text_append(text, "nil --[[ the function of line %d ]]",
                    session_function_position(lua, index).line);
    } else if (value && !value_counter(value)) {
        text_append(text, "nil --[=[ %s ]=]", dump_expr(unit_of(lua), value->expr));
    } else if (value || slice) {
        text_append(text, "\"%s\"", value ? value_counter(value)->name : slice->array->name);
    } else {
        bool is_name = lua_type(lua, index) == LUA_TSTRING || lua_isuserdata(lua, index);
        const char *spelling = luaL_tolstring(lua, index, NULL);
        text_append(text, "%s", is_name ? quote_for_lua(text->arena, spelling) : spelling);
        lua_pop(lua, 1);
    }
}

static bool is_omitted(lua_State *lua, int index)
{
    if (!lua_istable(lua, index))
        return lua_isnil(lua, index);
    lua_pushnil(lua);
    bool has_entry = lua_next(lua, index);
    lua_pop(lua, has_entry ? 2 : 0);
    return !has_entry;
}

static int call_and_record(lua_State *lua)
{
    const luaL_Reg *primitive = lua_touserdata(lua, lua_upvalueindex(1));
    const char *scope = binding_scope(lua);
    Text line = {.arena = &unit_of(lua)->arena};
    text_append(&line, "s");
    if (*scope)
        text_append(&line, ":scope(\"%.*s\")", (int)strlen(scope) - 1, scope);
    text_append(&line, ":%s(", primitive->name);
    int count = lua_gettop(lua);
    while (is_omitted(lua, count))
        count--;
    for (int i = 2; i <= count; i++) {
        text_append(&line, "%s", i > 2 ? ", " : "");
        write_value(lua, &line, i, 0);
    }
    text_append(&line, ")");
    int results = primitive->func(lua);
    UNIT_PUSH(unit_of(lua), session_of(lua)->schedule->journal, text_string(&line));
    return results;
}

void journal_set_primitives(lua_State *lua, const luaL_Reg *primitives)
{
    for (const luaL_Reg *primitive = primitives; primitive->name; primitive++) {
        lua_pushlightuserdata(lua, (void *)primitive);
        lua_pushcclosure(lua, call_and_record, 1);
        lua_setfield(lua, -2, primitive->name);
    }
}

int journal_note(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:note(text)");
    if (lua_type(lua, 2) != LUA_TSTRING)
        read_fail(lua, 2, "a note", "a string");
    char *line = (char *)arena_format(&schedule->unit->arena, "-- %s", lua_tostring(lua, 2));
    for (char *end = line; (end = strpbrk(end, "\r\n"));)
        *end = ' ';
    UNIT_PUSH(schedule->unit, schedule->journal, quote_for_terminal(line));
    return 0;
}
