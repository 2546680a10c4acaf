#include "dsl/trace/operators.h"

#include "core/ir/dump.h"
#include "dsl/state/read.h"
#include "dsl/trace/reads.h"
#include "dsl/trace/value.h"

#include <math.h>
#include <string.h>

/* A family of Lua functions is one C function, with the member's number as its upvalue. */
typedef struct {
    const char *name;
    lua_CFunction function;
    int member;
} Operation;

static int member_of(lua_State *lua)
{
    return (int)lua_tointeger(lua, lua_upvalueindex(1));
}

static int give(lua_State *lua, const Expr *expr)
{
    value_push(lua, expr);
    return 1;
}

static bool are_plain(lua_State *lua)
{
    for (int i = 1; i <= lua_gettop(lua); i++)
        if (lua_type(lua, i) != LUA_TNUMBER)
            return false;
    return true;
}

static bool is_condition(lua_State *lua, int index)
{
    const Value *value = value_test(lua, index);
    return value ? value->expr->type == TYPE_BOOL : lua_isboolean(lua, index);
}

static int arithmetic(lua_State *lua)
{
    const Expr *operands[2];
    value_read_pair(lua, 1, 2, member_of(lua), operands);
    return give(lua, expr_binary(unit_of(lua), member_of(lua), operands[0], operands[1]));
}

static int divide(lua_State *lua)
{
    Unit *unit = unit_of(lua);
    ExprKind kind = member_of(lua);
    const Expr *operands[2];
    value_read_pair(lua, 1, 2, kind, operands);
    const Expr *dividend = operands[0], *divisor = operands[1];
    if (type_is_integer(dividend->type)) {
        if (kind == EXPR_DIVIDE)
            session_fail(lua, "'/' does not take two integers; use '//' to round down, or convert "
                              "one with whet.cast(whet.f64, ...)");
        if (expr_is_integer(divisor, 0))
            session_fail(lua, "this divides an integer by zero");
        return give(lua, expr_binary(unit, kind, dividend, divisor));
    }
    const Expr *quotient = expr_binary(unit, EXPR_DIVIDE, dividend, divisor);
    if (kind == EXPR_DIVIDE)
        return give(lua, quotient);
    const Expr *whole = expr_call(unit, MATH_FLOOR, &quotient);
    if (kind == EXPR_FLOOR_DIVIDE)
        return give(lua, whole);
    return give(lua, expr_binary(unit, EXPR_SUBTRACT, dividend,
                                 expr_binary(unit, EXPR_MULTIPLY, whole, divisor)));
}

enum { LARGEST_MULTIPLIED_POWER = 64 };

static const Expr *multiply_out(Unit *unit, const Expr *base, int64_t exponent)
{
    if (exponent <= 1)
        return exponent ? base : expr_cast(unit, base->type, expr_index(unit, 1));
    const Expr *half = multiply_out(unit, base, exponent / 2);
    const Expr *square = expr_binary(unit, EXPR_MULTIPLY, half, half);
    return exponent % 2 ? expr_binary(unit, EXPR_MULTIPLY, square, base) : square;
}

static int power(lua_State *lua)
{
    Unit *unit = unit_of(lua);
    int is_whole = false;
    int64_t exponent = lua_type(lua, 2) == LUA_TNUMBER ? lua_tointegerx(lua, 2, &is_whole) : 0;
    if (is_whole && exponent >= 0 && exponent <= LARGEST_MULTIPLIED_POWER)
        return give(lua, multiply_out(unit, value_read_number(lua, 1), exponent));
    const Expr *operands[2];
    value_read_pair(lua, 1, 2, EXPR_CALL, operands);
    if (type_is_integer(operands[0]->type))
        session_fail(lua,
                     "an integer's exponent must be a Lua integer from 0 to %d; use '<<', or "
                     "convert the base with whet.cast(whet.f64, ...)",
                     LARGEST_MULTIPLIED_POWER);
    return give(lua, expr_call(unit, MATH_POW, operands));
}

static const Expr *join_conditions(lua_State *lua, ExprKind kind)
{
    Unit *unit = unit_of(lua);
    if (lua_gettop(lua) == 1 && lua_istable(lua, 1)) {
        int count = read_list(lua, 1, "the conditions");
        luaL_checkstack(lua, count + LUA_MINSTACK, "too many conditions");
        for (int i = 1; i <= count; i++)
            lua_rawgeti(lua, 1, i);
        lua_remove(lua, 1);
    }
    const Expr *result = expr_bool(unit, kind == EXPR_AND);
    for (int i = 1; i <= lua_gettop(lua); i++) {
        result = expr_binary(unit, kind, result, value_read_condition(lua, i));
        tracer_check_depth(lua, NO_POSITION, result);
    }
    return reads_lazy(lua, result);
}

static int give_condition(lua_State *lua, const Expr *condition)
{
    if (!expr_is_constant(condition))
        return give(lua, condition);
    lua_pushboolean(lua, condition->integer != 0);
    return 1;
}

static int logic(lua_State *lua)
{
    ExprKind kind = member_of(lua);
    if (kind != EXPR_NOT)
        return give_condition(lua, join_conditions(lua, kind));
    return give_condition(lua, expr_unary(unit_of(lua), EXPR_NOT, join_conditions(lua, EXPR_OR)));
}

static void require_integer(lua_State *lua, const Expr *operand)
{
    if (!type_is_integer(operand->type))
        session_fail(lua, "bit operators take integers, not %s; convert with whet.cast",
                     type_name(operand->type));
}

static int bitwise(lua_State *lua)
{
    ExprKind kind = member_of(lua);
    if ((kind == EXPR_BIT_AND || kind == EXPR_BIT_OR) && is_condition(lua, 1))
        return give_condition(lua, join_conditions(lua, kind == EXPR_BIT_AND ? EXPR_AND : EXPR_OR));
    const Expr *operands[2];
    value_read_pair(lua, 1, 2, kind, operands);
    require_integer(lua, operands[0]);
    int bits = 8 * type_bytes(operands[0]->type);
    if ((kind == EXPR_SHIFT_LEFT || kind == EXPR_SHIFT_RIGHT) && expr_is_constant(operands[1]) &&
        (operands[1]->integer < 0 || operands[1]->integer >= bits))
        session_fail(lua, "a value of %d bits can be shifted by 0 to %d places, not by %s", bits,
                     bits - 1, dump_expr(unit_of(lua), operands[1]));
    return give(lua, expr_binary(unit_of(lua), kind, operands[0], operands[1]));
}

static int unary(lua_State *lua)
{
    ExprKind kind = member_of(lua);
    if (kind == EXPR_BIT_NOT && is_condition(lua, 1))
        return give(lua, expr_unary(unit_of(lua), EXPR_NOT, value_read_condition(lua, 1)));
    const Expr *operand = value_read_number(lua, 1);
    if (kind == EXPR_BIT_NOT)
        require_integer(lua, operand);
    return give(lua, expr_unary(unit_of(lua), kind, operand));
}

static int fail_order(lua_State *lua)
{
    session_fail(lua, "Lua's '<', '<=', '>', '>=', math.min and math.max cannot compare a value "
                      "that is known only when the kernel runs; use whet.lt, le, gt, ge, min or "
                      "max, or in a schedule the plain numbers in 'sizes'");
}

enum { SWAPPED = 1 << 8 };

static int compare(lua_State *lua)
{
    read_at_most(lua, 2, "a comparison of two values, such as whet.lt(a, b)");
    ExprKind kind = member_of(lua) & ~SWAPPED;
    if (member_of(lua) & SWAPPED)
        lua_insert(lua, 1);
    if (are_plain(lua)) {
        int operation = kind == EXPR_LESS         ? LUA_OPLT
                        : kind == EXPR_LESS_EQUAL ? LUA_OPLE
                                                  : LUA_OPEQ;
        lua_pushboolean(lua, lua_compare(lua, 1, 2, operation) != (kind == EXPR_NOT_EQUAL));
        return 1;
    }
    const Expr *operands[2];
    value_read_pair(lua, 1, 2, kind, operands);
    return give_condition(lua, expr_binary(unit_of(lua), kind, operands[0], operands[1]));
}

static int extreme(lua_State *lua)
{
    ExprKind kind = member_of(lua);
    if (lua_gettop(lua) < 2)
        session_fail(lua, "whet.min and whet.max take two values or more");
    /* Starting from a traced value gives the Lua numbers their type. */
    int count = lua_gettop(lua), start = 1;
    while (start < count && lua_type(lua, start) == LUA_TNUMBER)
        start++;
    lua_pushvalue(lua, start);
    for (int i = 1; i <= count; i++) {
        if (i == start)
            continue;
        int left = i < start ? i : count + 1, right = i < start ? count + 1 : i;
        if (lua_type(lua, left) == LUA_TNUMBER && lua_type(lua, right) == LUA_TNUMBER) {
            bool is_less = lua_compare(lua, left, right, LUA_OPLT);
            lua_pushvalue(lua, is_less == (kind == EXPR_MIN) ? left : right);
        } else {
            const Expr *operands[2];
            value_read_pair(lua, left, right, kind, operands);
            give(lua, expr_binary(unit_of(lua), kind, operands[0], operands[1]));
        }
        lua_replace(lua, count + 1);
    }
    return 1;
}

static bool is_literal(lua_State *lua, int index)
{
    const Value *value = value_test(lua, index);
    return !value || value->is_literal;
}

static int choose(lua_State *lua)
{
    read_at_most(lua, 3, "whet.select(condition, chosen, otherwise)");
    const Expr *condition = value_read_condition(lua, 1), *choices[2];
    if (lua_isboolean(lua, 1) && !(value_test(lua, 2) || value_test(lua, 3))) {
        lua_pushvalue(lua, lua_toboolean(lua, 1) ? 2 : 3);
        return 1;
    }
    if (is_condition(lua, 2)) {
        choices[0] = value_read_condition(lua, 2);
        choices[1] = value_read_condition(lua, 3);
    } else {
        value_read_pair(lua, 2, 3, EXPR_SELECT, choices);
    }
    const Expr *choice = expr_select(unit_of(lua), condition, choices[0], choices[1]);
    value_push(lua, reads_lazy(lua, choice))->is_literal = is_literal(lua, 2) && is_literal(lua, 3);
    return 1;
}

static int cast(lua_State *lua)
{
    read_at_most(lua, 2, "whet.cast(type, value)");
    Unit *unit = unit_of(lua);
    Type type = value_read_type(lua, 1);
    const Expr *value = NULL;
    if (lua_isinteger(lua, 2))
        value = expr_integer(unit, TYPE_I64, lua_tointeger(lua, 2));
    else if (lua_type(lua, 2) == LUA_TNUMBER)
        value = expr_real(unit, TYPE_F64, lua_tonumber(lua, 2));
    else
        value = is_condition(lua, 2) ? value_read_condition(lua, 2) : value_read(lua, 2);
    if (value->kind == EXPR_REAL && type_is_integer(type) && !(fabs(value->real) < 0x1p63))
        session_fail(lua, "%s has no value as an integer", dump_expr(unit, value));
    return give(lua, value_convert(unit, type, value));
}

/* A counter that `whet.call` has passed for a scalar of 32 bits or more is a counter again. */
static int as_index(lua_State *lua)
{
    read_at_most(lua, 1, "whet.index(value)");
    const Expr *index = value_read_index(lua, 1, "the value of whet.index");
    const Expr *narrow = index->kind == EXPR_CAST ? index->operands[0] : index;
    bool was_index = narrow->kind == EXPR_CAST && narrow->operands[0]->type == TYPE_INDEX &&
                     type_bytes(narrow->type) >= 4 && value_test(lua, 1)->expr->kind == EXPR_SYMBOL;
    return give(lua, was_index ? narrow->operands[0] : index);
}

static bool is_rounding(MathFunction function)
{
    return function >= MATH_FLOOR && function <= MATH_TRUNC;
}

static int evaluate_plain(lua_State *lua, MathFunction function)
{
    static double (*const functions[MATH_COUNT])(double) = {
        [MATH_ABS] = fabs,    [MATH_SQRT] = sqrt,   [MATH_EXP] = exp,     [MATH_EXP2] = exp2,
        [MATH_LOG] = log,     [MATH_LOG2] = log2,   [MATH_LOG10] = log10, [MATH_SIN] = sin,
        [MATH_COS] = cos,     [MATH_TAN] = tan,     [MATH_ASIN] = asin,   [MATH_ACOS] = acos,
        [MATH_ATAN] = atan,   [MATH_SINH] = sinh,   [MATH_COSH] = cosh,   [MATH_TANH] = tanh,
        [MATH_ERF] = erf,     [MATH_FLOOR] = floor, [MATH_CEIL] = ceil,   [MATH_ROUND] = round,
        [MATH_TRUNC] = trunc,
    };
    double first = lua_tonumber(lua, 1), second = lua_tonumber(lua, 2);
    if (lua_isinteger(lua, 1) && (function == MATH_ABS || is_rounding(function))) {
        if (function == MATH_ABS && first < 0)
            lua_arith(lua, LUA_OPUNM);
        return 1;
    }
    double result = function == MATH_POW     ? pow(first, second)
                    : function == MATH_ATAN2 ? atan2(first, second)
                                             : functions[function](first);
    lua_Integer whole = 0;
    if (is_rounding(function) && lua_numbertointeger(result, &whole))
        lua_pushinteger(lua, whole);
    else
        lua_pushnumber(lua, result);
    return 1;
}

static int mathematics(lua_State *lua)
{
    MathFunction function = member_of(lua);
    int arity = math_arity(function);
    if (lua_gettop(lua) != arity)
        session_fail(lua, "whet.%s takes %s", math_name(function),
                     arity == 1 ? "one value" : "two values");
    if (are_plain(lua))
        return evaluate_plain(lua, function);
    const Expr *operands[2];
    if (arity == 2)
        value_read_pair(lua, 1, 2, EXPR_CALL, operands);
    else
        operands[0] = value_read_number(lua, 1);
    Type type = operands[0]->type;
    if (type_is_integer(type) &&
        (is_rounding(function) || (function == MATH_ABS && type_is_unsigned(type))))
        return give(lua, operands[0]);
    if (type_is_integer(type) && function != MATH_ABS)
        session_fail(lua, "whet.%s takes f32 or f64, not an integer; convert it with whet.cast",
                     math_name(function));
    return give(lua, expr_call(unit_of(lua), function, operands));
}

_Noreturn static void fail_field(lua_State *lua)
{
    if (lua_type(lua, 2) != LUA_TSTRING)
        session_fail(lua, "too many subscripts: this is already a single value");
    session_fail(lua, "a traced value has no field %s%s", read_describe(lua, 2),
                 strcmp(lua_tostring(lua, 2), "v") ? ""
                                                   : "; declare it with whet.var to assign it");
}

static int value_field(lua_State *lua)
{
    const Value *value = value_test(lua, 1);
    const Expr *expr = value->expr;
    const char *field = lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : "";
    if (strcmp(field, "type") == 0 && expr->type != TYPE_BOOL)
        value_push_type(lua, expr->type);
    else if (strcmp(field, "name") == 0 && expr->kind == EXPR_SYMBOL &&
             expr->symbol->kind != SYMBOL_VALUE)
        lua_pushstring(lua, expr->symbol->name);
    else
        fail_field(lua);
    return 1;
}

static int assign_field(lua_State *lua)
{
    fail_field(lua);
}

static int value_text(lua_State *lua)
{
    lua_pushstring(lua, dump_expr(unit_of(lua), value_test(lua, 1)->expr));
    return 1;
}

static void set_operations(lua_State *lua, const Operation *operations, int count)
{
    for (int i = 0; i < count; i++) {
        lua_pushinteger(lua, operations[i].member);
        lua_pushcclosure(lua, operations[i].function, 1);
        lua_setfield(lua, -2, operations[i].name);
    }
}

void operators_set_metamethods(lua_State *lua)
{
    static const Operation metamethods[] = {
        {"__add", arithmetic, EXPR_ADD},
        {"__sub", arithmetic, EXPR_SUBTRACT},
        {"__mul", arithmetic, EXPR_MULTIPLY},
        {"__div", divide, EXPR_DIVIDE},
        {"__idiv", divide, EXPR_FLOOR_DIVIDE},
        {"__mod", divide, EXPR_MODULO},
        {"__pow", power, 0},
        {"__band", bitwise, EXPR_BIT_AND},
        {"__bor", bitwise, EXPR_BIT_OR},
        {"__bxor", bitwise, EXPR_BIT_XOR},
        {"__shl", bitwise, EXPR_SHIFT_LEFT},
        {"__shr", bitwise, EXPR_SHIFT_RIGHT},
        {"__unm", unary, EXPR_NEGATE},
        {"__bnot", unary, EXPR_BIT_NOT},
        {"__lt", fail_order, 0},
        {"__le", fail_order, 0},
    };
    set_operations(lua, metamethods, COUNT_OF(metamethods));
}

void operators_open(lua_State *lua)
{
    static const luaL_Reg fields[] = {
        {"__index", value_field}, {"__newindex", assign_field}, {"__tostring", value_text}, {0}};
    session_define_type(lua, VALUE_TYPE, fields);
    luaL_getmetatable(lua, VALUE_TYPE);
    operators_set_metamethods(lua);
    lua_pop(lua, 1);

    static const Operation functions[] = {
        {"lt", compare, EXPR_LESS},
        {"le", compare, EXPR_LESS_EQUAL},
        {"gt", compare, EXPR_LESS | SWAPPED},
        {"ge", compare, EXPR_LESS_EQUAL | SWAPPED},
        {"eq", compare, EXPR_EQUAL},
        {"ne", compare, EXPR_NOT_EQUAL},
        {"all", logic, EXPR_AND},
        {"any", logic, EXPR_OR},
        {"none", logic, EXPR_NOT},
        {"min", extreme, EXPR_MIN},
        {"max", extreme, EXPR_MAX},
        {"select", choose, 0},
        {"cast", cast, 0},
        {"index", as_index, 0},
    };
    set_operations(lua, functions, COUNT_OF(functions));
    for (int function = 0; function < MATH_COUNT; function++)
        set_operations(lua, &(Operation){math_name(function), mathematics, function}, 1);
}
