#include "dsl/schedule/binding.h"

#include "core/schedule/edit.h"
#include "dsl/trace/slice.h"
#include "dsl/trace/value.h"

#include <limits.h>
#include <string.h>

#define LOOP_HANDLE "loop handle"
#define ARRAY_HANDLE "array handle"

typedef struct {
    const char *name;
    const Array *array; /* NULL for a loop */
} Handle;

void binding_push_schedule(lua_State *lua, const char *scope)
{
    session_push_object(lua, SCHEDULE_TYPE, (const void *)&scope, sizeof scope);
}

const char *binding_scope(lua_State *lua)
{
    const char **scope = luaL_testudata(lua, 1, SCHEDULE_TYPE);
    if (!scope)
        session_fail(lua, "a schedule's primitives are called with a colon, as in s:split(...)");
    return *scope;
}

Schedule *binding_begin(lua_State *lua, int count, const char *usage)
{
    binding_scope(lua);
    session_check_limits(lua);
    if (count >= 0)
        read_at_most(lua, count + 1, usage);
    Schedule *schedule = session_of(lua)->schedule;
    schedule->request = session_position(lua);
    return schedule;
}

void binding_check(lua_State *lua, bool accepted)
{
    if (!accepted)
        session_raise_diagnostic(lua, true);
}

static const char *follow_alias(lua_State *lua, const char *name)
{
    const Tracer *tracer = tracer_of(lua);
    for (int i = 0; i < tracer->aliases.count; i++)
        if (strcmp(tracer->aliases.items[i].name, name) == 0)
            return tracer->aliases.items[i].array;
    return NULL;
}

/* Looks in the scope of `s`, and then in each one around it. NULL if `name` is nowhere. */
static const char *resolve(lua_State *lua, const char *name, NameList known, bool is_array)
{
    const char *scope = binding_scope(lua);
    for (int length = (int)strlen(scope); length >= 0; length--) {
        if (length && scope[length - 1] != '.')
            continue;
        const char *full = arena_format(&unit_of(lua)->arena, "%.*s%s", length, scope, name);
        const char *alias = is_array && length ? follow_alias(lua, full) : NULL;
        if (alias || name_list_has(known, full) ||
            (!is_array && name_list_has(session_of(lua)->schedule->retired, full)))
            return alias ? alias : full;
    }
    return is_array ? follow_alias(lua, name) : NULL;
}

const char *binding_loop(lua_State *lua, int index)
{
    Schedule *schedule = session_of(lua)->schedule;
    const Handle *handle = luaL_testudata(lua, index, LOOP_HANDLE);
    const Value *value = value_test(lua, index);
    const char *name = NULL;
    if (handle) {
        name = handle->name;
    } else if (value && value_counter(value)) {
        name = value_counter(value)->name;
    } else if (lua_type(lua, index) == LUA_TSTRING) {
        name = resolve(lua, lua_tostring(lua, index), schedule_loops(schedule), false);
        name = name ? name : lua_tostring(lua, index);
    } else {
        read_fail(lua, index, "a loop", "its name, or a handle that a primitive returned");
    }
    const Symbol *counter = edit_find_loop(schedule, name);
    /* That a returned loop has gone by itself can depend on the knobs. */
    if (!counter)
        session_raise_diagnostic(lua, handle && !name_list_has(schedule->retired, name));
    return counter->name;
}

const char *binding_array(lua_State *lua, int index)
{
    Schedule *schedule = session_of(lua)->schedule;
    const Handle *handle = luaL_testudata(lua, index, ARRAY_HANDLE);
    const Slice *slice = slice_test(lua, index);
    const char *name = NULL;
    if (handle) {
        name = handle->name;
    } else if (slice && !slice->is_formal) {
        name = slice->array->name;
    } else if (slice || lua_type(lua, index) == LUA_TSTRING) {
        const char *written = slice ? slice->array->name : lua_tostring(lua, index);
        /* The kernel's own argument is itself in every scope. */
        for (int i = 0; slice && i < schedule->kernel->arguments.count; i++)
            name = schedule->kernel->arguments.items[i].array == slice->array ? written : name;
        name = name ? name : resolve(lua, written, schedule_arrays(schedule), true);
        name = name ? name : written;
    } else {
        read_fail(lua, index, "an array", "the array itself, its name, or what s:stage returned");
    }
    const Array *array = edit_find_array(schedule, name);
    if (!array)
        session_raise_diagnostic(lua, handle != NULL);
    return array->name;
}

NameList binding_loops(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    bool is_list = lua_istable(lua, index) && lua_gettop(lua) == index;
    int count = is_list ? read_list(lua, index, "the loops") : lua_gettop(lua) - index + 1;
    NameList names = {0};
    for (int i = 0; i < count; i++) {
        if (is_list)
            lua_rawgeti(lua, index, i + 1);
        else
            lua_pushvalue(lua, index + i);
        const char *name = binding_loop(lua, -1);
        UNIT_PUSH(unit_of(lua), names, name);
        lua_pop(lua, 1);
    }
    return names;
}

int64_t binding_integer(lua_State *lua, int index, const char *what)
{
    return read_integer(lua, index, what, INT64_MIN);
}

int binding_small(lua_State *lua, int index, const char *what)
{
    int64_t value = binding_integer(lua, index, what);
    return value > INT_MAX - 1 ? INT_MAX - 1 : value < -INT_MAX ? -INT_MAX : (int)value;
}

int binding_positive(lua_State *lua, int index, const char *what)
{
    read_integer(lua, index, what, 1);
    return binding_small(lua, index, what);
}

void binding_set_text(lua_State *lua, const char *field, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, field);
}

void binding_set_integer(lua_State *lua, const char *field, int64_t integer)
{
    lua_pushinteger(lua, integer);
    lua_setfield(lua, -2, field);
}

void binding_set_flag(lua_State *lua, const char *field, bool flag)
{
    lua_pushboolean(lua, flag);
    lua_setfield(lua, -2, field);
}

int binding_push_loop(lua_State *lua, const char *name)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (name)
        session_push_object(lua, LOOP_HANDLE, &(Handle){name, NULL}, sizeof(Handle));
    return name != NULL;
}

int binding_push_loops(lua_State *lua, NameList names)
{
    for (int i = 0; i < names.count; i++)
        binding_push_loop(lua, names.items[i]);
    return names.count;
}

int binding_push_array(lua_State *lua, const char *name)
{
    const Array *array = edit_find_array(session_of(lua)->schedule, name);
    binding_check(lua, array != NULL);
    session_push_object(lua, ARRAY_HANDLE, &(Handle){name, array}, sizeof(Handle));
    return 1;
}

static int handle_text(lua_State *lua)
{
    lua_pushstring(lua, ((const Handle *)lua_touserdata(lua, 1))->name);
    return 1;
}

static int handle_field(lua_State *lua)
{
    const Handle *handle = lua_touserdata(lua, 1);
    if (handle->array) {
        slice_push_fact(lua, 2, &(Slice){.array = handle->array});
        return 1;
    }
    read_choice(lua, 2, "a loop's field", (const char *[]){"name", NULL});
    return handle_text(lua);
}

static bool is_loop(lua_State *lua, int index)
{
    return luaL_testudata(lua, index, LOOP_HANDLE) || value_test(lua, index);
}

static int handles_equal(lua_State *lua)
{
    const char *first = luaL_tolstring(lua, 1, NULL), *second = luaL_tolstring(lua, 2, NULL);
    lua_pushboolean(lua, is_loop(lua, 1) == is_loop(lua, 2) && strcmp(first, second) == 0);
    return 1;
}

void binding_open_handles(lua_State *lua)
{
    static const luaL_Reg metamethods[] = {
        {"__index", handle_field}, {"__tostring", handle_text}, {"__eq", handles_equal}, {0}};
    session_define_type(lua, LOOP_HANDLE, metamethods);
    session_define_type(lua, ARRAY_HANDLE, metamethods);
}
