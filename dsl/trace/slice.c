#include "dsl/trace/slice.h"

#include "core/ir/dump.h"
#include "dsl/state/read.h"
#include "dsl/trace/call.h"
#include "dsl/trace/operators.h"
#include "dsl/trace/reads.h"
#include "dsl/trace/value.h"

#include <string.h>

#define SLICE_TYPE "array"

void slice_push(lua_State *lua, Slice slice)
{
    slice.block = tracer_of(lua)->block;
    session_push_object(lua, SLICE_TYPE, &slice, sizeof slice);
}

const Slice *slice_test(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TUSERDATA ? luaL_testudata(lua, index, SLICE_TYPE) : NULL;
}

Slice slice_read(lua_State *lua, int index)
{
    const Slice *slice = slice_test(lua, index);
    if (!slice)
        read_fail(lua, index, "this argument", "an array");
    if (!tracer_of(lua)->block)
        return *slice;
    if (slice->block && slice->block->closed)
        tracer_check_alive(lua, slice->block, lua_pushfstring(lua, "'%s'", slice->array->name));
    return slice->is_formal ? call_resolve_array(lua, slice) : *slice;
}

static Shape whole_shape(const Slice *slice)
{
    return slice->numbering ? *slice->numbering : shape_of(slice->array);
}

static int missing_subscripts(const Slice *slice)
{
    return slice->array->rank - slice->given - slice->given_last;
}

Shape slice_shape(const Slice *slice)
{
    Shape shape = whole_shape(slice);
    shape.rank = missing_subscripts(slice);
    for (int i = 0; i < shape.rank; i++) {
        shape.extents[i] = shape.extents[slice->given + i];
        shape.lower_bounds[i] = shape.lower_bounds[slice->given + i];
    }
    return shape;
}

Slice slice_renumber(Unit *unit, Slice slice, Shape formal)
{
    Shape shape = whole_shape(&slice);
    shape.column_major = formal.column_major;
    for (int i = 0; i < formal.rank; i++)
        shape.lower_bounds[slice.given + i] = formal.lower_bounds[i];
    slice.numbering = arena_copy(&unit->arena, &shape, sizeof shape);
    return slice;
}

void slice_fail_incomplete(lua_State *lua, const Slice *slice)
{
    const Array *array = slice->array;
    if (!missing_subscripts(slice))
        session_fail(lua, "'%s' is a variable; read and write its value as .v", array->name);
    session_fail(lua, "too few subscripts: '%s' is %s and needs %d, not %d", array->name,
                 shape_text(unit_of(lua), whole_shape(slice)), array->rank,
                 slice->given + slice->given_last);
}

void slice_push_fact(lua_State *lua, int index, const Slice *slice)
{
    const Array *array = slice->array;
    enum { FACT_NAME, FACT_TYPE, FACT_RANK, FACT_SHAPE };
    static const char *const facts[] = {"name", "type", "rank", "shape", NULL};
    switch (read_choice(lua, index, "an array's field", facts)) {
    case FACT_NAME:
        lua_pushstring(lua, array->name);
        break;
    case FACT_TYPE:
        value_push_type(lua, array->type);
        break;
    case FACT_RANK:
        lua_pushinteger(lua, missing_subscripts(slice));
        break;
    default:
        shape_push(lua, slice_shape(slice));
    }
}

static void add_subscript(lua_State *lua, Slice *slice, int index)
{
    Unit *unit = unit_of(lua);
    const Array *array = slice->array;
    if (!missing_subscripts(slice))
        session_fail(lua, "too many subscripts: '%s' is a single value; read and write it as .v",
                     array->name);
    Shape shape = whole_shape(slice);
    int dimension = shape.column_major ? array->rank - ++slice->given_last : slice->given++;
    const Expr *written = value_read_index(lua, index, "a subscript");
    const Expr *lowest = shape.lower_bounds[dimension], *extent = array->shape[dimension];
    const Expr *subscript =
        expr_binary(unit, EXPR_ADD, written, expr_unary(unit, EXPR_NEGATE, lowest));
    if (subscript->kind == EXPR_INTEGER && !slice->outside &&
        (subscript->integer < 0 ||
         (extent->kind == EXPR_INTEGER && subscript->integer >= extent->integer)))
        session_fail(lua,
                     "subscript %s is outside dimension %d of '%s', which starts at %s and has %s "
                     "elements; to read past the edge use whet.padded",
                     dump_expr(unit, written), slice->given + slice->given_last, array->name,
                     dump_expr(unit, lowest), dump_expr(unit, extent));
    slice->subscripts[dimension] = subscript;
}

static bool is_value_field(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TSTRING && strcmp(lua_tostring(lua, index), "v") == 0;
}

/* The array at index 1, with the key at index 2 applied. */
static Slice read_element(lua_State *lua)
{
    tracer_require(lua, "reading or writing an array");
    Slice slice = slice_read(lua, 1);
    if (!is_value_field(lua, 2))
        add_subscript(lua, &slice, 2);
    else if (missing_subscripts(&slice))
        slice_fail_incomplete(lua, &slice);
    return slice;
}

static int load(lua_State *lua)
{
    if (lua_type(lua, 2) == LUA_TSTRING && !is_value_field(lua, 2)) {
        Slice slice = slice_read(lua, 1);
        slice_push_fact(lua, 2, &slice);
        return 1;
    }
    Slice slice = read_element(lua);
    Unit *unit = unit_of(lua);
    if (missing_subscripts(&slice)) {
        slice_push(lua, slice);
        return 1;
    }
    const Expr *element = slice.outside
                              ? expr_padded_load(unit, slice.array, slice.subscripts, slice.outside)
                              : expr_load(unit, slice.array, slice.subscripts);
    value_push(lua, reads_load(lua, element));
    return 1;
}

static int store(lua_State *lua)
{
    if (lua_type(lua, 2) == LUA_TSTRING && !is_value_field(lua, 2))
        session_fail(lua, "an array's field %s cannot be assigned; a variable's value is .v",
                     read_describe(lua, 2));
    Slice slice = read_element(lua);
    const Array *array = slice.array;
    if (missing_subscripts(&slice))
        slice_fail_incomplete(lua, &slice);
    if (array_storage(array)->kind == ARRAY_CONSTANT)
        session_fail(lua, "'%s' is a constant and cannot be written; use whet.array", array->name);
    if (slice.input)
        session_fail(lua, "'%s' is an input and cannot be written; declare it with k:inout",
                     slice.input);
    if (slice.outside)
        session_fail(lua, "a padded array can only be read; write to '%s' itself", array->name);
    tracer_store(lua, array, slice.subscripts, value_read_as(lua, 3, array->type));
    return 0;
}

static int fail_iteration(lua_State *lua)
{
    const char *name = slice_test(lua, 1)->array->name;
    session_fail(lua,
                 "'%s' is not a Lua table, so '#', pairs and ipairs do not apply; write "
                 "for i in whet.loop(\"i\", 0, %s.shape[1])",
                 name, name);
}

static int checked_ipairs(lua_State *lua)
{
    if (slice_test(lua, 1))
        return fail_iteration(lua);
    lua_settop(lua, 1);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, 1, 3);
    return 3;
}

static int slice_text(lua_State *lua)
{
    lua_pushstring(lua, slice_test(lua, 1)->array->name);
    return 1;
}

void slice_open(lua_State *lua)
{
    static const luaL_Reg metamethods[] = {{"__index", load},          {"__newindex", store},
                                           {"__len", fail_iteration},  {"__pairs", fail_iteration},
                                           {"__tostring", slice_text}, {0}};
    session_define_type(lua, SLICE_TYPE, metamethods);
    /* No operator applies to an array, but these say what is missing. */
    luaL_getmetatable(lua, SLICE_TYPE);
    operators_set_metamethods(lua);
    lua_pop(lua, 1);

    lua_getglobal(lua, "ipairs");
    lua_pushcclosure(lua, checked_ipairs, 1);
    lua_setglobal(lua, "ipairs");
}
