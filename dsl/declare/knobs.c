#include "dsl/declare/knobs.h"

#include "dsl/declare/declaration.h"
#include "dsl/state/read.h"

#include <jansson.h>
#include <string.h>

/* Results are recorded and found again by their knobs as JSON, which holds only UTF-8. */
static const char *read_string(lua_State *lua, int index, const char *knob)
{
    const char *text = lua_tostring(lua, index);
    json_t *recorded = json_string(text);
    bool is_text = recorded && json_string_length(recorded) == lua_rawlen(lua, index);
    json_decref(recorded);
    if (!is_text)
        session_fail(lua, "a value of knob '%s' is not UTF-8 text; save the file as UTF-8", knob);
    return arena_format(&unit_of(lua)->arena, "%s", text);
}

KnobValue knobs_read_value(lua_State *lua, int index, const char *knob)
{
    if (lua_isboolean(lua, index))
        return (KnobValue){.kind = KNOB_BOOLEAN, .integer = lua_toboolean(lua, index)};
    if (lua_type(lua, index) == LUA_TSTRING)
        return (KnobValue){.kind = KNOB_STRING, .string = read_string(lua, index, knob)};
    int is_whole = false;
    int64_t integer = lua_tointegerx(lua, index, &is_whole);
    if (!is_whole)
        session_fail(lua,
                     "knob '%s' cannot be %s; its values are plain integers, strings or booleans "
                     "(to use the sizes, make knobs a function(target, sizes))",
                     knob, read_describe(lua, index));
    return (KnobValue){.kind = KNOB_INTEGER, .integer = integer};
}

/* Lists that are computed from the target often repeat a value, so repeats are dropped. */
static Knob read_knob(lua_State *lua, const char *name)
{
    Unit *unit = unit_of(lua);
    bool is_list = lua_istable(lua, -1);
    int count =
        is_list ? read_list(lua, -1, arena_format(&unit->arena, "the values of knob '%s'", name))
                : 1;
    if (!count || count > POINT_MAX_VALUES)
        session_fail(lua, "knob '%s' has %d values; give it from 1 to %d", name, count,
                     POINT_MAX_VALUES);
    KnobValue *values = UNIT_NEW(unit, KnobValue, count);
    Knob knob = {.name = name, .values = values, .position = session_position(lua)};
    for (int i = 1; i <= count; i++) {
        if (is_list)
            lua_rawgeti(lua, -1, i);
        values[i - 1] = knobs_read_value(lua, -1, name);
        lua_pop(lua, is_list ? 1 : 0);
    }
    knob.count = knob_drop_repeats(values, count);
    return knob;
}

void knobs_read(lua_State *lua, int index, KnobList *knobs)
{
    index = lua_absindex(lua, index);
    if (!lua_istable(lua, index))
        read_fail(lua, index, "the knobs", "a table such as {tile = {8, 16}}");
    NameList names = read_keys(lua, index, "a knob's name");
    if (knobs->count + names.count > POINT_MAX_KNOBS)
        session_fail(lua, "a variant may have %d knobs at most; make some of these constants",
                     POINT_MAX_KNOBS);
    for (int i = 0; i < names.count; i++) {
        int twin = knob_find(*knobs, names.items[i]);
        if (twin >= 0)
            session_fail(lua, "'%s' is already a knob of the algorithm (line %d); rename one",
                         names.items[i], knobs->items[twin].position.line);
        read_option(lua, index, names.items[i]);
        Knob knob = read_knob(lua, names.items[i]);
        UNIT_PUSH(unit_of(lua), *knobs, knob);
        lua_pop(lua, 1);
    }
}

void knobs_check_names(lua_State *lua, int index, KnobList knobs)
{
    NameList given = read_keys(lua, index, "a knob's name"), known = {0};
    for (int i = 0; i < knobs.count; i++)
        UNIT_PUSH(unit_of(lua), known, knobs.items[i].name);
    for (int i = 0; i < given.count; i++)
        if (knob_find(knobs, given.items[i]) < 0)
            session_fail(lua, "there is no knob \"%s\"; there are: %s", given.items[i],
                         name_list_text(&unit_of(lua)->arena, known));
}

void knobs_check_clashes(lua_State *lua, const Kernel *kernel, KnobList knobs)
{
    for (int i = 0; i < knobs.count; i++) {
        const char *name = knobs.items[i].name;
        const Argument *argument = declaration_argument(kernel, name);
        if ((argument && argument->kind == ARGUMENT_SIZE) || strcmp(name, "target") == 0 ||
            strcmp(name, "sizes") == 0)
            session_fail_at(lua, knobs.items[i].position,
                            "a knob cannot be called '%s', which a constraint would take for the "
                            "%s; rename it",
                            name, argument ? "size" : name);
    }
}

void knobs_push_value(lua_State *lua, KnobValue value)
{
    if (value.kind == KNOB_INTEGER)
        lua_pushinteger(lua, value.integer);
    else if (value.kind == KNOB_BOOLEAN)
        lua_pushboolean(lua, value.integer != 0);
    else
        lua_pushstring(lua, value.string);
}

void knobs_push_table(lua_State *lua, KnobList knobs, const KnobValue *values)
{
    lua_createtable(lua, 0, knobs.count);
    for (int i = 0; i < knobs.count; i++) {
        knobs_push_value(lua, values ? values[i] : knobs.items[i].values[0]);
        lua_setfield(lua, -2, knobs.items[i].name);
    }
    read_make_strict(lua, "knob");
}
