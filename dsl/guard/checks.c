#include "dsl/guard/checks.h"

#include "dsl/state/session.h"
#include "dsl/trace/slice.h"
#include "dsl/trace/value.h"

#include <string.h>

#define SLOT_TYPE "assignment"
#define BIRTHS_KEY "whet.births"

/* In a schedule a loop's counter is a handle, which is tested and compared like any object. */
static const Value *test_traced(lua_State *lua, int index)
{
    const Value *value = value_test(lua, index);
    return value && value_counter(value) && !tracer_of(lua)->block ? NULL : value;
}

_Noreturn static void fail_truth(lua_State *lua, const char *keyword)
{
    static const char *const remedies[][2] = {
        {"if", "whet.when(condition, function() ... end)"},
        {"and", "whet.all(a, b) or whet.select(condition, a, b)"},
        {"or", "whet.any(a, b) or whet.select(condition, a, b)"},
        {"not", "whet.none(condition)"},
    };
    const char *remedy = "whet.repeat_while(condition, body)";
    for (int i = 0; i < COUNT_OF(remedies); i++)
        if (strcmp(keyword, remedies[i][0]) == 0)
            remedy = remedies[i][1];
    session_fail(lua,
                 "Lua's '%s' cannot test a value that is known only when the kernel runs; use %s, "
                 "or '~= nil' to ask whether a variable is set",
                 keyword, remedy);
}

static int check_truth(lua_State *lua)
{
    const Slice *slice = slice_test(lua, 1);
    bool is_variable = slice && !slice_shape(slice).rank && tracer_of(lua)->block;
    if (is_variable || test_traced(lua, 1))
        fail_truth(lua, lua_tostring(lua, 2));
    lua_settop(lua, 1);
    return 1;
}

/* In `value or default` and `plain and value or other`, any number is true, as Lua has it. */
static int check_choice(lua_State *lua)
{
    lua_settop(lua, 1);
    const Value *value = value_test(lua, 1);
    if (value && value->expr->type == TYPE_BOOL)
        fail_truth(lua, "or");
    return 1;
}

static bool could_equal_traced(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TNUMBER || lua_isboolean(lua, index) ||
           value_is_traced(lua, index);
}

static int check_equal(lua_State *lua)
{
    lua_settop(lua, 2);
    for (int side = 1; side <= 2; side++) {
        int other = 3 - side;
        bool is_number = lua_type(lua, other) == LUA_TNUMBER;
        if (is_number ? value_is_traced(lua, side)
                      : test_traced(lua, side) && could_equal_traced(lua, other))
            session_fail(lua, "Lua's '==' and '~=' cannot compare a value that is known only when "
                              "the kernel runs; use whet.eq(a, b) or whet.ne(a, b)");
    }
    lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPEQ));
    return 1;
}

_Noreturn static void fail_key(lua_State *lua)
{
    session_fail(lua, "a Lua table cannot be indexed by a value that is known only when the kernel "
                      "runs; use whet.constant or whet.array, or a plain Lua 'for'");
}

static int check_key(lua_State *lua)
{
    lua_settop(lua, 1);
    if (test_traced(lua, 1))
        fail_key(lua);
    return 1;
}

/* Arguments: the container, the key, the container's name. */
static void check_container(lua_State *lua)
{
    int type = lua_type(lua, 1);
    if (type != LUA_TTABLE && type != LUA_TUSERDATA && type != LUA_TSTRING)
        session_fail(lua, "attempt to index a %s value ('%s')", lua_typename(lua, type),
                     lua_tostring(lua, 3));
}

static int check_get(lua_State *lua)
{
    check_container(lua);
    lua_pushvalue(lua, 2);
    if (lua_gettable(lua, 1) == LUA_TNIL && test_traced(lua, 2))
        fail_key(lua);
    return 1;
}

static int check_now(lua_State *lua)
{
    lua_pushinteger(lua, tracer_of(lua)->blocks_opened);
    return 1;
}

/* A table with no recorded birth is older than every open block. */
static int check_table(lua_State *lua)
{
    const Tracer *tracer = tracer_of(lua);
    if (tracer->block && tracer->block->parent) {
        lua_getfield(lua, LUA_REGISTRYINDEX, BIRTHS_KEY);
        lua_pushvalue(lua, 1);
        lua_pushinteger(lua, tracer->blocks_opened);
        lua_rawset(lua, -3);
    }
    lua_settop(lua, 1);
    return 1;
}

/* The body of a traced loop or condition runs once, whatever the kernel will do. So Lua state that
 * is older than the body must not change in it. */
static bool is_older_than_block(lua_State *lua, lua_Integer born)
{
    const Block *block = tracer_of(lua)->block;
    return block && block->parent && block->serial > born;
}

static bool is_unset(lua_State *lua, int index)
{
    const Value *value = value_test(lua, index);
    return lua_isnil(lua, index) || (value && value->block && value->block->closed);
}

_Noreturn static void fail_rebind(lua_State *lua, const char *what, const char *name)
{
    session_fail(lua,
                 "%s'%s' is declared outside %s and changed inside it, but Lua runs that body just "
                 "once; declare it inside, or keep the value in a whet.var and assign to its .v",
                 what, name, tracer_of(lua)->block->title);
}

/* Arguments: the local's birth, its old value, its new value, its name. */
static int check_rebind(lua_State *lua)
{
    if (!is_older_than_block(lua, lua_tointeger(lua, 1)) || lua_rawequal(lua, 2, 3))
        return 0;
    const Value *value = value_test(lua, 3);
    bool is_handle = value ? value_counter(value) != NULL
                           : lua_type(lua, 3) != LUA_TNUMBER && !lua_isboolean(lua, 3);
    if (!is_unset(lua, 2) || !is_handle)
        fail_rebind(lua, "", lua_tostring(lua, 4));
    return 0;
}

enum { SLOT_CONTAINER = 1, SLOT_KEY, SLOT_NAME, SLOT_READS_ITSELF };

/* Stands for the target of an assignment, until the value is known. */
static int check_slot(lua_State *lua)
{
    check_container(lua);
    lua_newuserdatauv(lua, 0, SLOT_READS_ITSELF);
    luaL_setmetatable(lua, SLOT_TYPE);
    for (int part = SLOT_CONTAINER; part <= SLOT_READS_ITSELF; part++) {
        lua_pushvalue(lua, part);
        lua_setiuservalue(lua, -2, part);
    }
    return 1;
}

/* On the stack of assign_slot. */
enum { AT_SLOT = 1, AT_VALUE = 3, AT_CONTAINER, AT_KEY, AT_OLD };

/* Filling an empty field is how lists and caches grow, and a traced value that escapes by it is
 * caught where it is used. */
static void check_field(lua_State *lua)
{
    lua_pushvalue(lua, AT_KEY);
    if (lua_rawget(lua, AT_CONTAINER) == LUA_TNIL &&
        luaL_getmetafield(lua, AT_CONTAINER, "__newindex") != LUA_TNIL)
        return;
    if (test_traced(lua, AT_KEY))
        fail_key(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, BIRTHS_KEY);
    lua_pushvalue(lua, AT_CONTAINER);
    lua_rawget(lua, -2);
    if (!is_older_than_block(lua, lua_tointeger(lua, -1)) || lua_rawequal(lua, AT_OLD, AT_VALUE))
        return;
    lua_getiuservalue(lua, AT_SLOT, SLOT_READS_ITSELF);
    if (!is_unset(lua, AT_OLD) || (lua_toboolean(lua, -1) && value_test(lua, AT_VALUE))) {
        lua_getiuservalue(lua, AT_SLOT, SLOT_NAME);
        fail_rebind(lua, "the Lua table ", lua_tostring(lua, -1));
    }
}

static int assign_slot(lua_State *lua)
{
    int type = lua_getiuservalue(lua, AT_SLOT, SLOT_CONTAINER);
    lua_getiuservalue(lua, AT_SLOT, SLOT_KEY);
    if (type == LUA_TTABLE)
        check_field(lua);
    lua_settop(lua, AT_KEY);
    lua_pushvalue(lua, AT_VALUE);
    lua_settable(lua, AT_CONTAINER);
    return 0;
}

static int check_jump(lua_State *lua)
{
    if (tracer_of(lua)->block)
        tracer_of(lua)->last_jump = session_position(lua);
    return 0;
}

static const luaL_Reg checks[] = {
    {"truth", check_truth},   {"choice", check_choice}, {"equal", check_equal}, {"key", check_key},
    {"get", check_get},       {"slot", check_slot},     {"table", check_table}, {"now", check_now},
    {"rebind", check_rebind}, {"jump", check_jump},
};

const char *guard_check_name(int index)
{
    return index < COUNT_OF(checks) ? checks[index].name : NULL;
}

void guard_open(lua_State *lua)
{
    session_define_type(lua, SLOT_TYPE, (const luaL_Reg[]){{"__newindex", assign_slot}, {0}});
    session_keep_weak_table(lua, BIRTHS_KEY);
}

int guard_push_checks(lua_State *lua)
{
    luaL_checkstack(lua, COUNT_OF(checks), NULL);
    for (int i = 0; i < COUNT_OF(checks); i++)
        lua_pushcfunction(lua, checks[i].func);
    return COUNT_OF(checks);
}
