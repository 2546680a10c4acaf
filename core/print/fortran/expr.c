#include "core/analysis/facts.h"
#include "core/ir/dump.h"
#include "core/print/fortran/writer.h"
#include "core/print/piece.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Fortran's precedence. A sign has that of a sum, and must not follow an operator. */
enum { EQUIVALENCE, EITHER, BOTH, NEGATION, COMPARISON, SUM, PRODUCT, POWER, PRIMARY };

static const struct {
    const char *symbol;
    int level, left, right;
} operators[EXPR_KIND_COUNT] = {
    [EXPR_ADD] = {"+", SUM, SUM, PRODUCT},
    [EXPR_SUBTRACT] = {"-", SUM, SUM, PRODUCT},
    [EXPR_MULTIPLY] = {"*", PRODUCT, PRODUCT, POWER},
    [EXPR_DIVIDE] = {"/", PRODUCT, PRODUCT, POWER},
    [EXPR_LESS] = {"<", COMPARISON, SUM, SUM},
    [EXPR_LESS_EQUAL] = {"<=", COMPARISON, SUM, SUM},
    [EXPR_EQUAL] = {"==", COMPARISON, SUM, SUM},
    [EXPR_NOT_EQUAL] = {"/=", COMPARISON, SUM, SUM},
    [EXPR_AND] = {".and.", BOTH, BOTH, BOTH},
    [EXPR_OR] = {".or.", EITHER, NEGATION, NEGATION},
};

static const char *const intrinsics[EXPR_KIND_COUNT] = {
    [EXPR_BIT_NOT] = "not",  [EXPR_BIT_AND] = "iand",  [EXPR_BIT_OR] = "ior",
    [EXPR_BIT_XOR] = "ieor", [EXPR_MODULO] = "modulo", [EXPR_REMAINDER] = "mod",
    [EXPR_MIN] = "min",      [EXPR_MAX] = "max"};

#define PIECE(level, ...) ((Piece){WRITER_FORMAT(writer, __VA_ARGS__), level})

const char *writer_type(Type type)
{
    static const char *const integers[] = {"integer(i8)", "integer(i16)", "integer(i32)",
                                           "integer(i64)"};
    if (type_is_real(type))
        return type == TYPE_F32 ? "real(f32)" : "real(f64)";
    return type == TYPE_BOOL ? "logical" : integers[__builtin_ctz((unsigned)type_bytes(type))];
}

static Piece piece_of(Writer *writer, const Expr *expr);

static const char *at_level(Writer *writer, const Expr *expr, int level)
{
    return piece_at_level(writer->unit, piece_of(writer, expr), level);
}

/* Beside an operator, a default integer takes the kind of its neighbour. */
static Piece integer_piece(Writer *writer, Type type, int64_t bits, bool exact)
{
    if (type == TYPE_BOOL)
        return (Piece){bits ? ".true." : ".false.", PRIMARY};
    Type holder = type_is_unsigned(type) ? type - 1 : type == TYPE_INDEX ? TYPE_I64 : type;
    int64_t value = type_wrap(holder, bits);
    if (value == type_lowest(holder))
        return PIECE(PRIMARY, "ibset(0_%s, %d)", fortran_kind(type), 8 * type_bytes(type) - 1);
    bool is_bare = holder == TYPE_I32 ||
                   (!exact && holder == TYPE_I64 && value > INT32_MIN && value <= INT32_MAX);
    return PIECE(value < 0 ? SUM : PRIMARY, "%" PRId64 "%s%s", value, is_bare ? "" : "_",
                 is_bare ? "" : fortran_kind(type));
}

/* An intrinsic's arguments must be of one kind. */
static const char *argument(Writer *writer, const Expr *expr)
{
    return expr->kind == EXPR_INTEGER ? integer_piece(writer, expr->type, expr->integer, true).text
                                      : piece_of(writer, expr).text;
}

static Piece call_of(Writer *writer, const char *function, const Expr *expr)
{
    if (expr->count == 1)
        return PIECE(PRIMARY, "%s(%s)", function, argument(writer, expr->operands[0]));
    return PIECE(PRIMARY, "%s(%s, %s)", function, argument(writer, expr->operands[0]),
                 argument(writer, expr->operands[1]));
}

static Piece helped(Writer *writer, Helper helper, const Expr *expr)
{
    return call_of(writer, writer_helper(writer, helper, expr->type), expr);
}

/* No literal is infinite, not a number, or subnormal. */
static Piece real_piece(Writer *writer, const Expr *expr)
{
    const char *kind = fortran_kind(expr->type);
    float single = (float)expr->real;
    if (expr->real == 0 || (expr->type == TYPE_F32 ? isnormal(single) : isnormal(expr->real)))
        return PIECE(signbit(expr->real) ? SUM : PRIMARY, "%s_%s", dump_real(writer->unit, expr),
                     kind);
    int64_t bits = 0;
    memcpy(&bits, expr->type == TYPE_F32 ? (const void *)&single : &expr->real,
           (size_t)type_bytes(expr->type));
    return PIECE(
        PRIMARY, "transfer(%s, 1.0_%s)",
        integer_piece(writer, expr->type == TYPE_F32 ? TYPE_I32 : TYPE_I64, bits, true).text, kind);
}

static Piece converted(Writer *writer, Type type, Piece piece)
{
    return PIECE(PRIMARY, "%s(%s, %s)", type_is_real(type) ? "real" : "int", piece.text,
                 fortran_kind(type));
}

static Piece widened(Writer *writer, Type type, const Expr *value)
{
    Piece wide = converted(writer, type, piece_of(writer, value));
    if (!type_is_unsigned(value->type))
        return wide;
    return PIECE(PRIMARY, "iand(%s, %s)", wide.text,
                 integer_piece(writer, type, type_highest(value->type), true).text);
}

static Piece cast_piece(Writer *writer, const Expr *cast)
{
    Unit *unit = writer->unit;
    const Expr *value = cast->operands[0];
    Type to = cast->type, from = value->type;
    if (to == TYPE_BOOL)
        return PIECE(COMPARISON, "%s /= 0", at_level(writer, value, SUM));
    if (from == TYPE_BOOL)
        return PIECE(PRIMARY, "merge(%s, %s, %s)",
                     argument(writer, expr_cast(unit, to, expr_bool(unit, true))),
                     argument(writer, expr_zero(unit, to)), argument(writer, value));
    if (type_is_real(to) && from == TYPE_U64)
        return helped(writer, HELPER_FROM_UNSIGNED, cast);
    if (type_is_real(from) && to == TYPE_U64)
        return call_of(writer, writer_helper(writer, HELPER_TO_UNSIGNED, from), cast);
    if ((type_is_real(to) && type_is_unsigned(from)) ||
        (type_is_real(from) && type_is_unsigned(to)))
        return converted(
            writer, to,
            widened(writer, to == TYPE_U32 || from == TYPE_U32 ? TYPE_I64 : TYPE_I32, value));
    if (!strcmp(fortran_kind(to), fortran_kind(from)))
        return piece_of(writer, value);
    return type_bytes(to) > type_bytes(from) ? widened(writer, to, value)
                                             : converted(writer, to, piece_of(writer, value));
}

static Piece call_piece(Writer *writer, const Expr *call)
{
    const Expr *const *operands = call->operands;
    switch (call->function) {
    case MATH_ABS:
        return type_is_unsigned(call->type) ? piece_of(writer, operands[0])
                                            : call_of(writer, "abs", call);
    case MATH_EXP2:
        return PIECE(POWER, "2.0_%s**%s", fortran_kind(call->type),
                     at_level(writer, operands[0], PRIMARY));
    case MATH_POW:
        return PIECE(POWER, "%s**%s", at_level(writer, operands[0], PRIMARY),
                     at_level(writer, operands[1], PRIMARY));
    case MATH_LOG2:
        return helped(writer, HELPER_LOG2, call);
    case MATH_FLOOR:
        return helped(writer, HELPER_FLOOR, call);
    case MATH_CEIL:
        return helped(writer, HELPER_CEILING, call);
    case MATH_ROUND:
        return call_of(writer, "anint", call);
    case MATH_TRUNC:
        return call_of(writer, "aint", call);
    default:
        return call_of(writer, math_name(call->function), call);
    }
}

static Piece shift_piece(Writer *writer, const Expr *shift)
{
    Unit *unit = writer->unit;
    const Expr *count = shift->operands[1];
    count = expr_binary(unit, EXPR_BIT_AND, count,
                        expr_integer(unit, count->type, 8 * type_bytes(shift->type) - 1));
    return PIECE(PRIMARY, "shift%c(%s, %s)",
                 shift->kind == EXPR_SHIFT_LEFT  ? 'l'
                 : type_is_unsigned(shift->type) ? 'r'
                                                 : 'a',
                 argument(writer, shift->operands[0]), piece_of(writer, count).text);
}

static Piece operator_piece(Writer *writer, const Expr *expr)
{
    expr = print_without_double_sign(writer->unit, expr);
    const Expr *left = expr->operands[0];
    int level = operators[expr->kind].level;
    Piece first = piece_of(writer, left);
    /* -2 * x is -(2 * x), which is the same. */
    if (level == PRODUCT && expr_is_constant(left) && first.level == SUM)
        level = SUM;
    else
        first.text = piece_at_level(writer->unit, first, operators[expr->kind].left);
    return PIECE(level, "%s %s %s", first.text, operators[expr->kind].symbol,
                 at_level(writer, expr->operands[1], operators[expr->kind].right));
}

static Piece logical_piece(Writer *writer, const Expr *expr)
{
    static const char *const symbols[EXPR_KIND_COUNT] = {
        [EXPR_EQUAL] = ".eqv.", [EXPR_NOT_EQUAL] = ".neqv."};
    if (!symbols[expr->kind])
        return operator_piece(writer, expr);
    return PIECE(EQUIVALENCE, "%s %s %s", at_level(writer, expr->operands[0], PRIMARY),
                 symbols[expr->kind], at_level(writer, expr->operands[1], PRIMARY));
}

static Piece floor_divide_piece(Writer *writer, const Expr *expr)
{
    const Expr *dividend = expr->operands[0], *divisor = expr->operands[1];
    if (writer->helpers)
        return helped(writer, HELPER_FLOOR_DIVIDE, expr);
    if (facts_interval(NULL, dividend).low >= 0 && facts_interval(NULL, divisor).low > 0)
        return PIECE(PRODUCT, "%s / %s", at_level(writer, dividend, PRODUCT),
                     at_level(writer, divisor, POWER));
    return PIECE(PRODUCT, "(%s - %s) / %s", at_level(writer, dividend, SUM),
                 call_of(writer, "modulo", expr).text, at_level(writer, divisor, POWER));
}

/* The text is NULL where the signed operation gives the same bits. */
static Piece unsigned_piece(Writer *writer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LESS:
        return call_of(writer, "blt", expr);
    case EXPR_LESS_EQUAL:
        return call_of(writer, "ble", expr);
    case EXPR_MIN:
        return helped(writer, HELPER_UNSIGNED_MIN, expr);
    case EXPR_MAX:
        return helped(writer, HELPER_UNSIGNED_MAX, expr);
    case EXPR_DIVIDE:
    case EXPR_FLOOR_DIVIDE:
        return helped(writer, HELPER_UNSIGNED_DIVIDE, expr);
    case EXPR_MODULO:
    case EXPR_REMAINDER:
        return helped(writer, HELPER_UNSIGNED_MODULO, expr);
    default:
        return (Piece){0};
    }
}

static Piece operation_piece(Writer *writer, const Expr *expr)
{
    Type type = expr->operands[0]->type;
    Piece piece = type_is_unsigned(type) ? unsigned_piece(writer, expr) : (Piece){0};
    if (piece.text)
        return piece;
    if (expr->kind == EXPR_FLOOR_DIVIDE)
        return floor_divide_piece(writer, expr);
    if (intrinsics[expr->kind])
        return call_of(writer, intrinsics[expr->kind], expr);
    return type == TYPE_BOOL ? logical_piece(writer, expr) : operator_piece(writer, expr);
}

static Piece spell(Writer *writer, const Expr *expr)
{
    const Expr *const *operands = expr->operands;
    switch (expr->kind) {
    case EXPR_INTEGER:
        return integer_piece(writer, expr->type, expr->integer, false);
    case EXPR_REAL:
        return real_piece(writer, expr);
    case EXPR_SYMBOL:
        return (Piece){map_get(&writer->names, expr->symbol), PRIMARY};
    case EXPR_LOAD:
        return (Piece){writer_element(writer, expr->array, operands), PRIMARY};
    case EXPR_CAST:
        return cast_piece(writer, expr);
    case EXPR_NEGATE:
        return PIECE(SUM, "-%s", at_level(writer, operands[0], POWER));
    case EXPR_NOT:
        return PIECE(NEGATION, ".not. %s", at_level(writer, operands[0], PRIMARY));
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        return shift_piece(writer, expr);
    case EXPR_SELECT:
        return PIECE(PRIMARY, "merge(%s, %s, %s)", argument(writer, operands[1]),
                     argument(writer, operands[2]), argument(writer, operands[0]));
    case EXPR_CALL:
        return call_piece(writer, expr);
    default:
        return operation_piece(writer, expr);
    }
}

static Piece piece_of(Writer *writer, const Expr *expr)
{
    Piece refusal;
    return piece_may_grow(&writer->budget, &refusal) ? spell(writer, expr) : refusal;
}

static Writer *afresh(Writer *writer)
{
    writer->budget = MOST_NODES_IN_A_STATEMENT;
    return writer;
}

const char *writer_expr(Writer *writer, const Expr *expr)
{
    return piece_of(afresh(writer), expr).text;
}

const char *writer_argument(Writer *writer, const Expr *expr)
{
    return argument(afresh(writer), expr);
}

const char *writer_term(Writer *writer, const Expr *expr)
{
    return at_level(afresh(writer), expr, PRODUCT);
}

/* A subscript may be of any kind. */
const char *writer_subscript(Writer *writer, const Expr *expr)
{
    bool is_widened = expr->kind == EXPR_CAST && expr->operands[0]->type == TYPE_I32;
    return piece_of(writer, is_widened ? expr->operands[0] : expr).text;
}
