#include "dsl/trace/value.h"

#include "dsl/state/read.h"
#include "dsl/trace/call.h"
#include "dsl/trace/slice.h"

#include <math.h>

#define ELEMENT_TYPE "type"

Value *value_push(lua_State *lua, const Expr *expr)
{
    tracer_check_depth(lua, NO_POSITION, expr);
    Value value = {.expr = expr, .block = tracer_of(lua)->block};
    /* What the algorithm's top level makes of the sizes is of use to the schedule too. */
    if (value.block && !value.block->parent)
        value.block = NULL;
    return session_push_object(lua, VALUE_TYPE, &value, sizeof value);
}

void value_push_extent(lua_State *lua, const Expr *expr)
{
    if (expr->kind == EXPR_INTEGER)
        lua_pushinteger(lua, expr->integer);
    else
        value_push(lua, expr);
}

const Value *value_test(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TUSERDATA ? luaL_testudata(lua, index, VALUE_TYPE) : NULL;
}

bool value_is_traced(lua_State *lua, int index)
{
    return value_test(lua, index) || slice_test(lua, index);
}

const Symbol *value_counter(const Value *value)
{
    const Expr *expr = value->expr;
    return expr->kind == EXPR_SYMBOL && expr->symbol->kind == SYMBOL_LOOP ? expr->symbol : NULL;
}

const Expr *value_read(lua_State *lua, int index)
{
    const Value *value = value_test(lua, index);
    if (!value && slice_test(lua, index))
        slice_fail_incomplete(lua, slice_test(lua, index));
    if (!value)
        read_fail(lua, index, "an operand", "a number or a traced value");
    tracer_check_alive(lua, value->block, "this value");
    return call_resolve_value(lua, value->expr);
}

static const Expr *read_numeric(lua_State *lua, int index)
{
    const Expr *expr = value_read(lua, index);
    if (expr->type == TYPE_BOOL)
        session_fail(lua, "a condition is not a number; use whet.select(condition, 1, 0)");
    return expr;
}

static bool is_lua_number(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TNUMBER;
}

/* Lua writes the upper half of u64 as negative integers. */
static bool fits(Type type, int64_t number)
{
    return type_wrap(type, number) == number;
}

static const Expr *read_literal(lua_State *lua, int index, Type type)
{
    Unit *unit = unit_of(lua);
    if (type_is_real(type)) {
        const Expr *real = expr_real(unit, type, lua_tonumber(lua, index));
        if (isinf(real->real) && !isinf(lua_tonumber(lua, index)))
            session_fail(lua, "%s is too large for f32; use f64, or math.huge for infinity",
                         read_describe(lua, index));
        return real;
    }
    int is_whole = false;
    int64_t number = lua_tointegerx(lua, index, &is_whole);
    if (!is_whole)
        session_fail(lua,
                     "%s is not an integer, and cannot be combined with an integer expression; "
                     "convert that first, with whet.cast(whet.f64, ...)",
                     read_describe(lua, index));
    if (!fits(type, number))
        session_fail(lua, "%s does not fit %s; use a wider type, or whet.cast to wrap it",
                     read_describe(lua, index), type_name(type));
    return expr_integer(unit, type, number);
}

enum { DEEPEST_LITERAL_CHOICE = 8 };

static bool is_literal_choice(const Expr *expr, int depth)
{
    if (expr->kind != EXPR_SELECT)
        return expr_is_constant(expr);
    return depth < DEEPEST_LITERAL_CHOICE && is_literal_choice(expr->operands[1], depth + 1) &&
           is_literal_choice(expr->operands[2], depth + 1);
}

const Expr *value_convert(Unit *unit, Type type, const Expr *expr)
{
    if (expr->type == type || expr->kind != EXPR_SELECT || !is_literal_choice(expr, 0))
        return expr_cast(unit, type, expr);
    return expr_select(unit, expr->operands[0], value_convert(unit, type, expr->operands[1]),
                       value_convert(unit, type, expr->operands[2]));
}

const Expr *value_read_as(lua_State *lua, int index, Type type)
{
    if (is_lua_number(lua, index))
        return read_literal(lua, index, type);
    if (!value_is_traced(lua, index))
        read_fail(lua, index, "the value", "a number or a traced value");
    return value_convert(unit_of(lua), type, read_numeric(lua, index));
}

const Expr *value_read_index(lua_State *lua, int index, const char *what)
{
    if (!value_is_traced(lua, index)) {
        int is_whole = false;
        int64_t number = is_lua_number(lua, index) ? lua_tointegerx(lua, index, &is_whole) : 0;
        if (!is_whole)
            read_fail(lua, index, what, "an integer");
        return expr_index(unit_of(lua), number);
    }
    const Expr *expr = read_numeric(lua, index);
    if (type_is_real(expr->type))
        session_fail(lua, "%s must be an integer, not %s; convert it with whet.cast(whet.i64, ...)",
                     what, type_name(expr->type));
    return value_convert(unit_of(lua), TYPE_INDEX, expr);
}

const Expr *value_read_condition(lua_State *lua, int index)
{
    if (lua_isboolean(lua, index))
        return expr_bool(unit_of(lua), lua_toboolean(lua, index));
    const Expr *expr = value_is_traced(lua, index) ? value_read(lua, index) : NULL;
    if (!expr || expr->type != TYPE_BOOL)
        session_fail(lua,
                     "a condition is wanted here, not %s; make one with whet.lt, whet.eq, "
                     "whet.ne(value, 0) or the like",
                     expr ? "a number" : read_describe(lua, index));
    return expr;
}

const Expr *value_read_number(lua_State *lua, int index)
{
    const Expr *expr = read_numeric(lua, index);
    return value_convert(unit_of(lua), type_common(expr->type, expr->type), expr);
}

/* The type that a Lua number needs, when its partner would compute in `type`. */
static Type widen_for_literal(lua_State *lua, int index, Type type, ExprKind operation)
{
    int is_whole = false;
    int64_t number = lua_tointegerx(lua, index, &is_whole);
    bool is_modular = operation == EXPR_ADD || operation == EXPR_SUBTRACT ||
                      operation == EXPR_MULTIPLY || operation == EXPR_SELECT ||
                      (operation >= EXPR_BIT_AND && operation <= EXPR_SHIFT_RIGHT);
    if (is_whole && type == TYPE_U64 && number < 0 && !is_modular)
        session_fail(lua, "%s does not fit u64; for its bit pattern write whet.cast(whet.u64, ...)",
                     read_describe(lua, index));
    return is_whole && type_is_integer(type) && !fits(type, number) ? TYPE_I64 : type;
}

void value_read_pair(lua_State *lua, int first, int second, ExprKind operation,
                     const Expr *operands[2])
{
    const int indices[] = {first, second};
    Type type = TYPE_I32;
    bool has_literal_real = false, has_traced = false;
    for (int i = 0; i < 2; i++) {
        operands[i] = is_lua_number(lua, indices[i]) ? NULL : read_numeric(lua, indices[i]);
        if (!operands[i])
            continue;
        bool is_literal = value_test(lua, indices[i])->is_literal;
        has_traced |= !is_literal;
        if (is_literal && type_is_real(operands[i]->type))
            has_literal_real = true;
        else
            type = type_common(type, operands[i]->type);
    }
    for (int i = 0; i < 2; i++)
        has_literal_real |= !has_traced && !operands[i] && !lua_isinteger(lua, indices[i]);
    if (has_literal_real && !type_is_real(type))
        type = TYPE_F64;
    for (int i = 0; i < 2; i++)
        if (!operands[i])
            type = widen_for_literal(lua, indices[i], type, operation);
    /* A count does not take the sign from the value that it shifts. */
    if ((operation == EXPR_SHIFT_LEFT || operation == EXPR_SHIFT_RIGHT) && operands[0] &&
        !type_is_unsigned(type_common(operands[0]->type, operands[0]->type)))
        type -= type_is_unsigned(type);
    for (int i = 0; i < 2; i++)
        operands[i] = operands[i] ? value_convert(unit_of(lua), type, operands[i])
                                  : read_literal(lua, indices[i], type);
}

static int type_field(lua_State *lua)
{
    static const char *const fields[] = {"name", "bytes", "is_real", NULL};
    Type type = value_read_type(lua, 1);
    switch (read_choice(lua, 2, "a type's field", fields)) {
    case 0:
        lua_pushstring(lua, type_name(type));
        break;
    case 1:
        lua_pushinteger(lua, type_bytes(type));
        break;
    default:
        lua_pushboolean(lua, type_is_real(type));
    }
    return 1;
}

static int type_text(lua_State *lua)
{
    lua_pushstring(lua, type_name(value_read_type(lua, 1)));
    return 1;
}

void value_open_types(lua_State *lua)
{
    session_define_type(
        lua, ELEMENT_TYPE,
        (const luaL_Reg[]){{"__index", type_field}, {"__tostring", type_text}, {0}});
    for (Type type = TYPE_I8; type < TYPE_COUNT; type++) {
        session_push_object(lua, ELEMENT_TYPE, &type, sizeof type);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, type_name(type));
        if (type == TYPE_INDEX)
            continue;
        value_push_type(lua, type);
        lua_setfield(lua, -2, type_name(type));
    }
}

/* To the author, sizes and counters are i64. */
void value_push_type(lua_State *lua, Type type)
{
    lua_rawgetp(lua, LUA_REGISTRYINDEX, type_name(type == TYPE_INDEX ? TYPE_I64 : type));
}

Type value_read_type(lua_State *lua, int index)
{
    const Type *type = luaL_testudata(lua, index, ELEMENT_TYPE);
    if (!type)
        read_fail(lua, index, "the type", "one of whet.f32, f64, i8 to i64 and u8 to u64");
    return *type;
}
