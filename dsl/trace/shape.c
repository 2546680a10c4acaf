#include "dsl/trace/shape.h"

#include "core/analysis/facts.h"
#include "core/analysis/polynomial.h"
#include "core/base/text.h"
#include "core/ir/dump.h"
#include "core/ir/walk.h"
#include "dsl/state/read.h"
#include "dsl/trace/value.h"

static bool is_not_a_size(const Expr *expr, void *context)
{
    const Kernel *kernel = context;
    if (expr->kind != EXPR_SYMBOL)
        return expr_is_load(expr);
    bool is_known = !kernel;
    for (int i = 0; !is_known && i < kernel->arguments.count; i++)
        is_known = kernel->arguments.items[i].symbol == expr->symbol;
    return !is_known || expr->symbol->kind != SYMBOL_SIZE;
}

void shape_check_sizes(lua_State *lua, const Expr *expr, const Kernel *kernel, const char *what)
{
    const Expr *part = expr_find(expr, is_not_a_size, (void *)kernel);
    if (part)
        session_fail(lua,
                     "%s may use only numbers and this kernel's sizes, and '%s' is neither; "
                     "declare a size with k:size",
                     what, dump_expr(unit_of(lua), part));
}

void shape_check(lua_State *lua, Shape shape, const Kernel *kernel)
{
    for (int i = 0; i < shape.rank; i++) {
        shape_check_sizes(lua, shape.extents[i], kernel, "a shape");
        shape_check_sizes(lua, shape.lower_bounds[i], kernel, "a lower bound");
    }
}

Shape shape_of(const Array *array)
{
    Shape shape = {.rank = array->rank, .column_major = array->column_major};
    for (int i = 0; i < array->rank; i++) {
        shape.extents[i] = array->shape[i];
        shape.lower_bounds[i] = array->lower_bounds[i];
    }
    return shape;
}

Array *shape_new_array(Unit *unit, ArrayKind kind, Type type, const char *name, Shape shape)
{
    Array *array = array_new(unit, kind, type, name, shape.rank, shape.extents);
    array->column_major = shape.column_major;
    for (int i = 0; i < shape.rank; i++)
        array->lower_bounds[i] = shape.lower_bounds[i];
    return array;
}

static int place_in_memory(const Shape *shape, int dimension)
{
    return shape->column_major ? shape->rank - 1 - dimension : dimension;
}

static const Expr *read_item(lua_State *lua, int list, int item, const char *what)
{
    lua_rawgeti(lua, list, item);
    const Expr *value = value_read_index(lua, lua_gettop(lua), what);
    lua_pop(lua, 1);
    return value;
}

/* Pushes a copy of the shape's table without its options. */
static void push_dimensions(lua_State *lua, int index)
{
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING) {
            read_choice(lua, -2, "an option of a shape", (const char *[]){"order", "from", NULL});
            continue;
        }
        lua_pushvalue(lua, -2);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, -5);
    }
}

static void read_numbering(lua_State *lua, int index, Shape *shape)
{
    if (read_option(lua, index, "order"))
        shape->column_major =
            read_choice(lua, -1, "a shape's order", (const char *[]){"row", "column", NULL});
    if (!read_option(lua, index, "from"))
        lua_pushinteger(lua, 0);
    int from = lua_gettop(lua);
    if (lua_istable(lua, from) && read_list(lua, from, "a shape's from") != shape->rank)
        session_fail(lua,
                     "a shape's from must be one number, or a list with one for each of its "
                     "%d dimensions",
                     shape->rank);
    for (int i = 0; i < shape->rank; i++)
        shape->lower_bounds[place_in_memory(shape, i)] =
            lua_istable(lua, from) ? read_item(lua, from, i + 1, "a lower bound")
                                   : value_read_index(lua, from, "a lower bound");
}

static void read_dimension(lua_State *lua, int list, int dimension, Shape *shape)
{
    Unit *unit = unit_of(lua);
    int place = place_in_memory(shape, dimension);
    if (lua_rawgeti(lua, list, dimension + 1) != LUA_TTABLE) {
        shape->extents[place] = value_read_index(lua, lua_gettop(lua), "an extent");
        return;
    }
    int range = lua_gettop(lua);
    if (read_list(lua, range, "a range") != 2)
        session_fail(lua, "a dimension is an extent, or a range with both its ends: {first, last}");
    shape->lower_bounds[place] = read_item(lua, range, 1, "a lower bound");
    const Expr *last = read_item(lua, range, 2, "an upper bound");
    shape->extents[place] =
        index_plus(unit, expr_binary(unit, EXPR_SUBTRACT, last, shape->lower_bounds[place]), 1);
}

Shape shape_read(lua_State *lua, int index)
{
    int top = lua_gettop(lua);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (!lua_istable(lua, index))
        read_list(lua, index, "a shape");
    push_dimensions(lua, index);
    Shape shape = {.rank = read_list(lua, top + 1, "a shape")};
    if (shape.rank > LIMIT_RANK)
        session_fail(lua, "an array may have %d dimensions at most; join some of them", LIMIT_RANK);
    read_numbering(lua, index, &shape);
    for (int i = 0; i < shape.rank; i++)
        read_dimension(lua, top + 1, i, &shape);
    lua_settop(lua, top);

    const Tracer *tracer = tracer_of(lua);
    shape_check(lua, shape, tracer->block ? tracer->kernel : NULL);
    double elements = 1;
    for (int i = 0; i < shape.rank; i++) {
        const Expr *extent = shape.extents[i], *lowest = shape.lower_bounds[i];
        if (extent->kind == EXPR_INTEGER && extent->integer < 1)
            session_fail(lua, "an extent must be at least 1, not %s",
                         dump_expr(unit_of(lua), extent));
        if (lowest->kind == EXPR_INTEGER &&
            (lowest->integer < -LIMIT_SIZE || lowest->integer > LIMIT_SIZE))
            session_fail(lua, "a lower bound must be from -2^40 to 2^40, not %s",
                         dump_expr(unit_of(lua), lowest));
        elements *= extent->kind == EXPR_INTEGER ? (double)extent->integer : 1;
    }
    if (elements > (double)LIMIT_SIZE)
        session_fail(lua, "an array may have 2^40 elements at most; make this shape smaller");
    return shape;
}

static bool holds_by_default(Unit *unit, const Kernel *kernel, const Expr *condition)
{
    int64_t *sizes = UNIT_NEW(unit, int64_t, kernel->arguments.count), *next = sizes;
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            *next++ = kernel->arguments.items[i].default_value->integer;
    return expr_is_integer(kernel_evaluate(unit, kernel, sizes, condition), true);
}

bool shape_require(lua_State *lua, ExprKind relation, const Expr *left, const Expr *right)
{
    Unit *unit = unit_of(lua);
    Tracer *tracer = tracer_of(lua);
    const Expr *condition = expr_binary(unit, relation, left, right);
    if (left == right || facts_prove(unit, NULL, condition))
        return true;
    if (!holds_by_default(unit, tracer->kernel, condition))
        return false;
    expr_list_add(unit, &tracer->assumptions, condition);
    return true;
}

const char *shape_text(Unit *unit, Shape shape)
{
    Text text = {.arena = &unit->arena};
    for (int i = 0; i < shape.rank; i++)
        text_append(&text, "[%s]", dump_expr(unit, shape.extents[place_in_memory(&shape, i)]));
    if (shape.column_major && shape.rank > 1)
        text_append(&text, " (column-major)");
    return shape.rank ? text_string(&text) : "a single value";
}

static void push_list(lua_State *lua, const Shape *shape, const Expr *const *values)
{
    lua_createtable(lua, shape->rank, 0);
    for (int i = 0; i < shape->rank; i++) {
        value_push_extent(lua, values[place_in_memory(shape, i)]);
        lua_rawseti(lua, -2, i + 1);
    }
}

void shape_push(lua_State *lua, Shape shape)
{
    push_list(lua, &shape, shape.extents);
    if (shape.column_major) {
        lua_pushliteral(lua, "column");
        lua_setfield(lua, -2, "order");
    }
    bool from_zero = true;
    for (int i = 0; i < shape.rank; i++)
        from_zero &= expr_is_integer(shape.lower_bounds[i], 0);
    if (!from_zero) {
        push_list(lua, &shape, shape.lower_bounds);
        lua_setfield(lua, -2, "from");
    }
}
