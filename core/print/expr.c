#include "core/ir/dump.h"
#include "core/lower/vector.h"
#include "core/print/piece.h"
#include "core/print/printer.h"

#include <inttypes.h>
#include <math.h>

/* C's precedence. What stands at a lower level than its place asks for gets parentheses. */
enum { CONDITIONAL, EITHER, BOTH, BITS, EQUALITY, ORDER, SHIFT, SUM, PRODUCT, PREFIX, PRIMARY };

static const struct {
    const char *symbol;
    int level, left, right; /* stricter than C where compilers suggest parentheses */
} operators[EXPR_KIND_COUNT] = {
    [EXPR_ADD] = {"+", SUM, SUM, PRODUCT},
    [EXPR_SUBTRACT] = {"-", SUM, SUM, PRODUCT},
    [EXPR_MULTIPLY] = {"*", PRODUCT, PRODUCT, PREFIX},
    [EXPR_DIVIDE] = {"/", PRODUCT, PRODUCT, PREFIX},
    [EXPR_REMAINDER] = {"%", PRODUCT, PRODUCT, PREFIX},
    [EXPR_BIT_AND] = {"&", BITS, PREFIX, PREFIX},
    [EXPR_BIT_OR] = {"|", BITS, PREFIX, PREFIX},
    [EXPR_BIT_XOR] = {"^", BITS, PREFIX, PREFIX},
    [EXPR_LESS] = {"<", ORDER, SUM, SUM},
    [EXPR_LESS_EQUAL] = {"<=", ORDER, SUM, SUM},
    [EXPR_EQUAL] = {"==", EQUALITY, SUM, SUM},
    [EXPR_NOT_EQUAL] = {"!=", EQUALITY, SUM, SUM},
    [EXPR_AND] = {"&&", BOTH, BOTH, BOTH},
    [EXPR_OR] = {"||", EITHER, BITS, BITS},
};

static Piece piece_of(Printer *printer, const Expr *expr);

static const char *at_level(Printer *printer, const Expr *expr, int level)
{
    return piece_at_level(printer->unit, piece_of(printer, expr), level);
}

static const char *argument(Printer *printer, const Expr *expr)
{
    return at_level(printer, expr, CONDITIONAL);
}

static const char *arguments_from(Printer *printer, const Expr *expr, int first)
{
    Text text = {.arena = &printer->unit->arena};
    for (int i = first; i < expr->count; i++)
        text_append(&text, "%s%s", i > first ? ", " : "", argument(printer, expr->operands[i]));
    return text_string(&text);
}

static Piece in_form(Printer *printer, FormName name, const Expr *expr,
                     const char *const *arguments)
{
    const char *text = printer_form(
        printer, name, (Shape){expr->type, expr->lanes, expr_is_load(expr) ? expr->array : NULL},
        arguments);
    return (Piece){text, text[0] == '(' || text[0] == '*' ? PREFIX : PRIMARY};
}

static Piece with_operands(Printer *printer, FormName name, const Expr *expr)
{
    const char *arguments[3] = {0};
    for (int i = 0; i < expr->count; i++)
        arguments[i] = argument(printer, expr->operands[i]);
    return in_form(printer, name, expr, arguments);
}

static Piece cast_piece(Printer *printer, Type type, const char *operand)
{
    return (Piece){PRINTER_FORMAT(printer, "(%s)%s", printer_type(printer, type, 1), operand),
                   PREFIX};
}

static Piece integer_piece(Printer *printer, const Expr *expr)
{
    int64_t value = expr->integer;
    bool is_long = expr->type >= TYPE_I64 ||
                   (expr->type == TYPE_INDEX && (value > INT32_MAX || value < -INT32_MAX));
    const char *suffix = is_long ? printer->dialect->long_suffix : "";
    if (expr->type == TYPE_U32 || expr->type == TYPE_U64)
        return (Piece){PRINTER_FORMAT(printer, "%" PRIu64 "U%s", (uint64_t)value, suffix), PRIMARY};
    if (value == (is_long ? INT64_MIN : INT32_MIN))
        return (Piece){PRINTER_FORMAT(printer, "%" PRId64 "%s - 1", value + 1, suffix), SUM};
    return (Piece){PRINTER_FORMAT(printer, "%" PRId64 "%s", value, suffix),
                   value < 0 ? PREFIX : PRIMARY};
}

static Piece real_piece(Printer *printer, const Expr *expr)
{
    printer_type(printer, expr->type, 1);
    if (isnan(expr->real))
        return in_form(printer, FORM_NAN, expr, NULL);
    if (isinf(expr->real))
        return (Piece){PRINTER_FORMAT(printer, "%s%s", expr->real < 0 ? "-" : "",
                                      in_form(printer, FORM_INFINITY, expr, NULL).text),
                       PREFIX};
    return (Piece){PRINTER_FORMAT(printer, "%s%s", dump_real(printer->unit, expr),
                                  expr->type == TYPE_F32 ? "f" : ""),
                   signbit(expr->real) ? PREFIX : PRIMARY};
}

const char *printer_subscript(Printer *printer, const Expr *expr)
{
    return argument(printer, expr);
}

const char *printer_element(Printer *printer, const Array *array, const Expr *offset)
{
    const char *name = printer_array(printer, array);
    return array->lanes ? name : PRINTER_FORMAT(printer, "%s[%s]", name, argument(printer, offset));
}

const char *printer_address(Printer *printer, const Array *array, const Expr *offset)
{
    return PRINTER_FORMAT(printer, "&%s", printer_element(printer, array, offset));
}

bool printer_is_wide(const Printer *printer, const Array *array, const Expr *value)
{
    return !printer->program->target->is_cpu && (value->lanes > 1 || value->type != array->type);
}

static Piece load_piece(Printer *printer, const Expr *load)
{
    if (printer->hardware)
        return (Piece){printer_hardware_element(printer, load->array, load->operands), PRIMARY};
    const Expr *offset = load->operands[0];
    bool is_wide = printer_is_wide(printer, load->array, load);
    if (load->array->lanes || (load->lanes == 1 && !is_wide))
        return (Piece){printer_element(printer, load->array, offset), PRIMARY};
    const char *address = printer_address(printer, load->array, offset);
    if (load->kind == EXPR_PARTIAL_LOAD)
        return in_form(printer, FORM_LOAD_PART, load,
                       ARGUMENTS(address, argument(printer, load->operands[1])));
    return in_form(printer, is_wide ? FORM_WIDE_LOAD : FORM_LOAD, load, ARGUMENTS(address));
}

static Piece call_piece(Printer *printer, const Expr *call)
{
    if (!type_is_real(call->type))
        return type_is_unsigned(call->type) ? piece_of(printer, call->operands[0])
                                            : with_operands(printer, FORM_ABS, call);
    const char *name = PRINTER_FORMAT(
        printer, "%s%s%s", call->function == MATH_ABS ? "f" : "", math_name(call->function),
        call->type == TYPE_F32 ? printer->dialect->float_math_suffix : "");
    return in_form(printer, FORM_MATH, call, ARGUMENTS(name, arguments_from(printer, call, 0)));
}

/* A bare literal, or a choice between literals, is a C int whatever its type here. */
static bool is_bare(const Expr *expr)
{
    while (expr->kind == EXPR_NEGATE || expr->kind == EXPR_BIT_NOT)
        expr = expr->operands[0];
    return expr->type == TYPE_INDEX && (expr_is_constant(expr) || expr->kind == EXPR_SELECT) &&
           expr->lanes == 1;
}

static const char *typed_operand(Printer *printer, const Expr *expr, int level)
{
    return is_bare(expr) ? cast_piece(printer, TYPE_INDEX, at_level(printer, expr, PREFIX)).text
                         : at_level(printer, expr, level);
}

static Piece shift_piece(Printer *printer, const Expr *shift)
{
    Unit *unit = printer->unit;
    const Expr *count = shift->operands[1],
               *lane = count->kind == EXPR_BROADCAST ? count->operands[0] : count;
    int last = 8 * type_bytes(shift->type) - 1;
    const char *amount =
        expr_is_constant(lane)
            ? argument(printer, expr_index(unit, lane->integer & last))
            : PRINTER_FORMAT(printer, "(%s & %d)", at_level(printer, count, PREFIX), last);
    return (Piece){PRINTER_FORMAT(printer, "%s %s %s",
                                  typed_operand(printer, shift->operands[0], PREFIX),
                                  shift->kind == EXPR_SHIFT_LEFT ? "<<" : ">>", amount),
                   SHIFT};
}

/* A constant needs no broadcast beside a vector of reals. */
static const Expr *beside(const Expr *operand, const Expr *other)
{
    bool is_plain = operand->kind == EXPR_BROADCAST && operand->operands[0]->kind == EXPR_REAL &&
                    other->kind != EXPR_BROADCAST;
    return is_plain ? operand->operands[0] : operand;
}

const Expr *print_without_double_sign(Unit *unit, const Expr *sum)
{
    const Expr *product = sum->operands[1];
    if (sum->kind != EXPR_ADD || product->kind != EXPR_MULTIPLY)
        return sum;
    const Expr *factor = beside(product->operands[0], product->operands[1]);
    if (factor->kind != EXPR_REAL || !(factor->real < 0) || factor->real == -1)
        return sum;
    factor = vector_broadcast(unit, expr_unary(unit, EXPR_NEGATE, factor), sum->lanes);
    return expr_binary(unit, EXPR_SUBTRACT, sum->operands[0],
                       expr_binary(unit, EXPR_MULTIPLY, factor, product->operands[1]));
}

static Piece binary_piece(Printer *printer, const Expr *expr)
{
    expr = print_without_double_sign(printer->unit, expr);
    const Expr *left = beside(expr->operands[0], expr->operands[1]),
               *right = beside(expr->operands[1], expr->operands[0]);
    int level = operators[expr->kind].left;
    const char *text = PRINTER_FORMAT(
        printer, "%s %s %s",
        expr->type == TYPE_INDEX && is_bare(right) ? typed_operand(printer, left, level)
                                                   : at_level(printer, left, level),
        operators[expr->kind].symbol, at_level(printer, right, operators[expr->kind].right));
    /* Compilers differ on which 64-bit type a comparison gives. */
    if (expr->lanes > 1 && expr_is_comparison(expr))
        return (Piece){PRINTER_FORMAT(printer, "(%s)(%s)",
                                      printer_type(printer, expr->type, expr->lanes), text),
                       PREFIX};
    return (Piece){text, operators[expr->kind].level};
}

static Piece vector_piece(Printer *printer, const Expr *expr)
{
    const Expr *const *operands = expr->operands;
    if (expr->kind == EXPR_BROADCAST)
        return in_form(
            printer, FORM_BROADCAST, expr,
            ARGUMENTS(
                at_level(printer, operands[0],
                         printer->dialect == dialect_of(LANGUAGE_OPENCL) ? PREFIX : CONDITIONAL)));
    if (expr->kind == EXPR_VECTOR)
        return in_form(printer, FORM_VECTOR, expr, ARGUMENTS(arguments_from(printer, expr, 0)));
    if (expr->kind == EXPR_SHUFFLE)
        return in_form(printer, FORM_SHUFFLE, expr,
                       ARGUMENTS(argument(printer, operands[0]), argument(printer, operands[1]),
                                 arguments_from(printer, expr, 2)));
    unsigned lane = (unsigned)operands[1]->integer;
    Piece piece =
        in_form(printer, FORM_LANE, expr,
                ARGUMENTS(at_level(printer, operands[0], PRIMARY), argument(printer, operands[1]),
                          PRINTER_FORMAT(printer, "%x", lane),
                          PRINTER_FORMAT(printer, "%c", "xyzw"[lane % 4])));
    return (Piece){piece.text, PRIMARY};
}

static Piece spell(Printer *printer, const Expr *expr)
{
    const Expr *const *operands = expr->operands;
    bool is_vector = expr->lanes > 1;
    switch (expr->kind) {
    case EXPR_INTEGER:
        return integer_piece(printer, expr);
    case EXPR_REAL:
        return real_piece(printer, expr);
    case EXPR_SYMBOL:
        return (Piece){printer_symbol(printer, expr->symbol), PRIMARY};
    case EXPR_LOAD:
    case EXPR_PARTIAL_LOAD:
        return load_piece(printer, expr);
    case EXPR_CAST:
        if (expr->type == TYPE_BOOL)
            return (Piece){PRINTER_FORMAT(printer, "%s != 0", at_level(printer, operands[0], SUM)),
                           EQUALITY};
        return is_vector ? with_operands(printer, FORM_CONVERT, expr)
                         : cast_piece(printer, expr->type, at_level(printer, operands[0], PREFIX));
    case EXPR_NEGATE:
    case EXPR_NOT:
    case EXPR_BIT_NOT:
        return (Piece){PRINTER_FORMAT(printer, "%c%s", "-!~"[expr->kind - EXPR_NEGATE],
                                      at_level(printer, operands[0], PRIMARY)),
                       PREFIX};
    case EXPR_FLOOR_DIVIDE:
        return with_operands(printer, FORM_FLOOR_DIVIDE, expr);
    case EXPR_MODULO:
        return with_operands(printer, FORM_MODULO, expr);
    case EXPR_MIN:
        return with_operands(printer, is_vector ? FORM_VECTOR_MIN : FORM_MIN, expr);
    case EXPR_MAX:
        return with_operands(printer, is_vector ? FORM_VECTOR_MAX : FORM_MAX, expr);
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        return shift_piece(printer, expr);
    case EXPR_SELECT:
        if (operands[0]->lanes > 1)
            return with_operands(printer, FORM_SELECT, expr);
        return (Piece){
            PRINTER_FORMAT(printer, "%s ? %s : %s", at_level(printer, operands[0], EITHER),
                           at_level(printer, operands[1], EITHER), argument(printer, operands[2])),
            CONDITIONAL};
    case EXPR_CALL:
        return call_piece(printer, expr);
    case EXPR_CHECKED:
        return with_operands(printer, FORM_CHECKED, expr);
    case EXPR_BROADCAST:
    case EXPR_VECTOR:
    case EXPR_SHUFFLE:
    case EXPR_LANE:
        return vector_piece(printer, expr);
    default:
        return binary_piece(printer, expr);
    }
}

static Piece piece_of(Printer *printer, const Expr *expr)
{
    Piece refusal;
    return piece_may_grow(&printer->budget, &refusal) ? spell(printer, expr) : refusal;
}

static const char *print_whole(Printer *printer, const Expr *expr, int level)
{
    printer->budget = MOST_NODES_IN_A_STATEMENT;
    const char *text = at_level(printer, expr, level);
    printer->budget = MOST_NODES_IN_A_STATEMENT;
    return text;
}

const char *printer_expr(Printer *printer, const Expr *expr)
{
    return print_whole(printer, expr, CONDITIONAL);
}

const char *printer_operand(Printer *printer, const Expr *expr)
{
    return print_whole(printer, expr, SUM);
}
