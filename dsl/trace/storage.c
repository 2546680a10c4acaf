#include "dsl/trace/storage.h"

#include "dsl/state/read.h"
#include "dsl/trace/names.h"
#include "dsl/trace/value.h"

#include <string.h>

static Array *new_array(lua_State *lua, ArrayKind kind, Type type, const char *name, Shape shape)
{
    Array *array = shape_new_array(unit_of(lua), kind, type, name, shape);
    array->position = session_position(lua);
    names_give_array(lua, array);
    return array;
}

static int make_var(lua_State *lua)
{
    read_at_most(lua, 3, "whet.var(type, value, name)");
    tracer_require(lua, "whet.var");
    Type type = value_read_type(lua, 1);
    const Expr *value =
        lua_isnil(lua, 2) ? expr_zero(unit_of(lua), type) : value_read_as(lua, 2, type);
    const char *name = lua_isnil(lua, 3) ? "var" : read_name(lua, 3, "a variable's name");
    const Array *array = new_array(lua, ARRAY_TEMPORARY, type, name, (Shape){0});
    tracer_declare(lua, array);
    tracer_store(lua, array, NULL, value);
    slice_push(lua, (Slice){.array = array});
    return 1;
}

static int make_array(lua_State *lua)
{
    read_at_most(lua, 3, "whet.array(name, type, shape)");
    tracer_require(lua, "whet.array");
    const char *name = read_name(lua, 1, "an array's name");
    Type type = value_read_type(lua, 2);
    const Array *array = new_array(lua, ARRAY_TEMPORARY, type, name, shape_read(lua, 3));
    tracer_declare(lua, array);
    slice_push(lua, (Slice){.array = array});
    return 1;
}

enum { LIMIT_CONSTANT_ELEMENTS = 1 << 20 };

typedef struct {
    lua_Integer lowest, count;
} KeyRange;

typedef struct {
    Type type;
    int rank;
    KeyRange keys[LIMIT_RANK];
    ExprList values;
} Table;

static KeyRange read_key_range(lua_State *lua)
{
    int table = lua_gettop(lua);
    lua_Integer lowest = LUA_MAXINTEGER, highest = LUA_MININTEGER, count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1), count++) {
        if (!lua_isinteger(lua, -2))
            read_fail(lua, -2, "a key in a constant's values", "an integer");
        lua_Integer key = lua_tointeger(lua, -2);
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
    }
    if (!count || lowest > 1 || lowest + count - 1 != highest || lowest < -LIMIT_SIZE)
        session_fail(lua, "a constant's values must be a list, or have consecutive keys from 0 or "
                          "below; fill the gaps");
    return (KeyRange){lowest, count};
}

/* Reads the table or the number on top, and pops it. */
static void read_table(lua_State *lua, Table *table, int dimension)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    bool is_first = !table->values.count;
    if (lua_istable(lua, -1) && dimension == LIMIT_RANK)
        session_fail(lua, "a constant may have %d dimensions at most", LIMIT_RANK);
    KeyRange keys = lua_istable(lua, -1) ? read_key_range(lua) : (KeyRange){0};
    if (is_first && keys.count)
        table->keys[table->rank++] = keys;
    KeyRange expected = dimension < table->rank ? table->keys[dimension] : (KeyRange){0};
    if (keys.count != expected.count || keys.lowest != expected.lowest)
        session_fail(lua, "the rows of a constant must all have the same keys; pad the short ones");
    for (lua_Integer i = 0; i < keys.count; i++) {
        lua_rawgeti(lua, -1, keys.lowest + i);
        read_table(lua, table, dimension + 1);
    }
    if (!keys.count) {
        if (lua_type(lua, -1) != LUA_TNUMBER)
            read_fail(lua, -1, "each of a constant's values", "a plain Lua number");
        if (table->values.count == LIMIT_CONSTANT_ELEMENTS)
            session_fail(lua, "a constant may have %d elements at most; pass it as an input",
                         LIMIT_CONSTANT_ELEMENTS);
        UNIT_PUSH(unit_of(lua), table->values, value_read_as(lua, lua_gettop(lua), table->type));
    }
    lua_pop(lua, 1);
}

static Shape shape_of_keys(Unit *unit, const Table *table)
{
    Shape shape = {.rank = table->rank};
    for (int i = 0; i < table->rank; i++) {
        shape.extents[i] = expr_index(unit, table->keys[i].count);
        shape.lower_bounds[i] =
            expr_index(unit, table->keys[i].lowest < 0 ? table->keys[i].lowest : 0);
    }
    return shape;
}

static Shape read_constant_shape(lua_State *lua, int index, const Table *table)
{
    Shape shape = shape_read(lua, index);
    int64_t elements = 1;
    for (int i = 0; i < shape.rank; i++)
        elements *= shape.extents[i]->kind == EXPR_INTEGER ? shape.extents[i]->integer : 0;
    if (!shape.rank || elements != table->values.count)
        session_fail(lua,
                     "this constant has %d values, which do not fill %s; give a shape of "
                     "plain numbers with as many elements",
                     table->values.count, shape_text(unit_of(lua), shape));
    return shape;
}

static int make_constant(lua_State *lua)
{
    read_at_most(lua, 4, "whet.constant(name, type, values, shape)");
    Unit *unit = unit_of(lua);
    const char *name = read_name(lua, 1, "a constant's name");
    Table table = {.type = value_read_type(lua, 2)};
    if (!lua_istable(lua, 3))
        read_fail(lua, 3, "a constant's values", "a list in braces");
    lua_pushvalue(lua, 3);
    read_table(lua, &table, 0);

    Shape shape =
        lua_isnil(lua, 4) ? shape_of_keys(unit, &table) : read_constant_shape(lua, 4, &table);
    Array *array = new_array(lua, ARRAY_CONSTANT, table.type, name, shape);
    array->values = table.values.items;
    slice_push(lua, (Slice){.array = array});
    return 1;
}

void storage_check_view(lua_State *lua, const Array *view)
{
    Unit *unit = unit_of(lua);
    const Array *base = view->base;
    if (!shape_require(lua, EXPR_LESS_EQUAL, array_elements(unit, view),
                       array_elements(unit, base)))
        session_fail_at(lua, view->position,
                        "this view, %s, has more elements than '%s', which is %s; make it smaller",
                        shape_text(unit, shape_of(view)), base->name,
                        shape_text(unit, shape_of(base)));
}

Slice storage_view(lua_State *lua, Slice base, Shape shape, const char *name, Position position)
{
    if (base.given || base.given_last || base.outside)
        session_fail_at(lua, position,
                        "whet.view takes a whole array, not a row or a padded one; make the view "
                        "of '%s' first",
                        base.array->name);
    Array *view = new_array(lua, ARRAY_VIEW, base.array->type, name, shape);
    view->base = array_storage(base.array);
    view->position = position;
    bool is_tracing = tracer_of(lua)->block != NULL;
    if (is_tracing)
        storage_check_view(lua, view);
    return (Slice){.array = view, .input = base.input, .is_formal = !is_tracing};
}

static int make_view(lua_State *lua)
{
    read_at_most(lua, 3, "whet.view(array, shape, name)");
    Slice base = slice_read(lua, 1);
    const char *whole = array_storage(base.array)->name, *dot = strrchr(whole, '.');
    const char *name = lua_isnil(lua, 3)
                           ? arena_format(&unit_of(lua)->arena, "%s_view", dot ? dot + 1 : whole)
                           : read_name(lua, 3, "a view's name");
    slice_push(lua, storage_view(lua, base, shape_read(lua, 2), name, session_position(lua)));
    return 1;
}

static int make_padded(lua_State *lua)
{
    read_at_most(lua, 2, "whet.padded(array, value)");
    Slice slice = slice_read(lua, 1);
    Type type = slice.array->type;
    slice.outside = lua_isnil(lua, 2) ? expr_zero(unit_of(lua), type) : value_read_as(lua, 2, type);
    slice_push(lua, slice);
    return 1;
}

void storage_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"var", make_var},           {"array", make_array},
                                         {"constant", make_constant}, {"view", make_view},
                                         {"padded", make_padded},     {0}};
    luaL_setfuncs(lua, functions, 0);
}
