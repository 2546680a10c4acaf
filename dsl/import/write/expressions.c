/* Expressions as Lua. A cast is left out only where the language would make the same one, and a
 * number is left bare only beside a value that gives it its type. */
#include "core/ir/dump.h"
#include "dsl/import/write/writer.h"

#include <inttypes.h>
#include <math.h>

enum { OR = 1, XOR, AND, SHIFT, SUM, PRODUCT, UNARY, ATOM };

typedef struct {
    const char *text;
    int precedence;
} Piece;

#define FORMAT(writer, ...) arena_format(&(writer)->unit->arena, __VA_ARGS__)

static Piece piece_of(Writer *writer, const Expr *expr);

const char *write_type(Writer *writer, Type type)
{
    return FORMAT(writer, "whet.%s",
                  type_name(type == TYPE_BOOL    ? TYPE_U8
                            : type == TYPE_INDEX ? TYPE_I64
                                                 : type));
}

static Piece number_piece(Writer *writer, const Expr *number)
{
    const char *text = NULL;
    if (number->type == TYPE_BOOL)
        text = number->integer ? "true" : "false";
    else if (number->kind == EXPR_INTEGER)
        text = number->integer == INT64_MIN ? "math.mininteger"
                                            : FORMAT(writer, "%" PRId64, number->integer);
    else if (isfinite(number->real))
        text = dump_real(writer->unit, number);
    else
        text = isnan(number->real) ? "(0 / 0)" : number->real > 0 ? "math.huge" : "-math.huge";
    return (Piece){text, *text == '-' ? UNARY : ATOM};
}

static bool is_plain(const Writer *writer, const Expr *expr)
{
    return expr_is_constant(expr) ||
           (expr->kind == EXPR_SYMBOL && map_get(&writer->plain, expr->symbol));
}

static Piece cast_piece(Writer *writer, Type type, const char *value)
{
    return (Piece){type == TYPE_INDEX
                       ? FORMAT(writer, "whet.index(%s)", value)
                       : FORMAT(writer, "whet.cast(%s, %s)", write_type(writer, type), value),
                   ATOM};
}

static Piece typed_piece(Writer *writer, const Expr *expr)
{
    Piece piece = piece_of(writer, expr);
    return is_plain(writer, expr) && expr->type != TYPE_BOOL
               ? cast_piece(writer, expr->type, piece.text)
               : piece;
}

/* A choice between two bare numbers takes the type of whatever it meets. */
static bool is_bare_choice(const Writer *writer, const Expr *expr)
{
    return expr->kind == EXPR_SELECT && is_plain(writer, expr->operands[1]) &&
           is_plain(writer, expr->operands[2]);
}

/* What a cast converts, if arithmetic with a value of the cast's type would convert it too. */
static const Expr *implied_source(const Writer *writer, const Expr *expr)
{
    const Expr *source = expr->kind == EXPR_CAST ? expr->operands[0] : NULL;
    return source && source->type != TYPE_BOOL && !is_bare_choice(writer, source) &&
                   type_common(source->type, expr->type) == expr->type
               ? source
               : NULL;
}

/* Two operands of one type, of which one must show it. */
static void write_pair(Writer *writer, const Expr *const *pair, Piece pieces[2])
{
    Type type = pair[0]->type;
    int anchor = is_plain(writer, pair[0]) ||
                 (implied_source(writer, pair[0]) && !is_plain(writer, pair[1]));
    for (int i = 0; i < 2; i++) {
        const Expr *source = implied_source(writer, pair[i]);
        bool is_huge = type == TYPE_U64 && pair[i]->kind == EXPR_INTEGER && pair[i]->integer < 0;
        if (source && (i != anchor || type == TYPE_I32))
            pieces[i] = typed_piece(writer, source);
        else if (i == anchor || is_huge)
            pieces[i] = typed_piece(writer, pair[i]);
        else
            pieces[i] = piece_of(writer, pair[i]);
    }
}

static const char *within(Writer *writer, Piece piece, int precedence)
{
    return piece.precedence < precedence ? FORMAT(writer, "(%s)", piece.text) : piece.text;
}

static Piece call_piece(Writer *writer, const char *function, const Expr *const *pair)
{
    Piece pieces[2];
    write_pair(writer, pair, pieces);
    return (Piece){FORMAT(writer, "%s(%s, %s)", function, pieces[0].text, pieces[1].text), ATOM};
}

static Piece binary_piece(Writer *writer, const Expr *expr)
{
    static const Piece operators[EXPR_KIND_COUNT] = {
        [EXPR_ADD] = {"+", SUM},
        [EXPR_SUBTRACT] = {"-", SUM},
        [EXPR_MULTIPLY] = {"*", PRODUCT},
        [EXPR_DIVIDE] = {"/", PRODUCT},
        [EXPR_FLOOR_DIVIDE] = {"//", PRODUCT},
        [EXPR_MODULO] = {"%", PRODUCT},
        [EXPR_BIT_AND] = {"&", AND},
        [EXPR_BIT_OR] = {"|", OR},
        [EXPR_BIT_XOR] = {"~", XOR},
        [EXPR_SHIFT_LEFT] = {"<<", SHIFT},
        [EXPR_SHIFT_RIGHT] = {">>", SHIFT},
        [EXPR_MIN] = {"whet.min"},
        [EXPR_MAX] = {"whet.max"},
        [EXPR_LESS] = {"whet.lt"},
        [EXPR_LESS_EQUAL] = {"whet.le"},
        [EXPR_EQUAL] = {"whet.eq"},
        [EXPR_NOT_EQUAL] = {"whet.ne"},
    };
    const Expr *const *pair = expr->operands;
    if (expr->kind == EXPR_REMAINDER || (expr->kind == EXPR_DIVIDE && !type_is_real(expr->type))) {
        writer->divides = true;
        return (Piece){FORMAT(writer, "%s(%s, %s)",
                              expr->kind == EXPR_DIVIDE ? "quotient" : "remainder",
                              typed_piece(writer, pair[0]).text, piece_of(writer, pair[1]).text),
                       ATOM};
    }
    if ((expr->kind == EXPR_LESS || expr->kind == EXPR_LESS_EQUAL) && expr_is_constant(pair[0]))
        return call_piece(writer, expr->kind == EXPR_LESS ? "whet.gt" : "whet.ge",
                          (const Expr *[]){pair[1], pair[0]});
    Piece operation = operators[expr->kind], pieces[2];
    if (!operation.precedence)
        return call_piece(writer, operation.text, pair);
    write_pair(writer, pair, pieces);
    /* A count does not make its partner unsigned. */
    if (operation.precedence == SHIFT && type_is_unsigned(expr->type))
        pieces[0] = typed_piece(writer, pair[0]);
    /* Few know the order of the bit operators by heart. */
    int left = operation.precedence < SUM ? UNARY : operation.precedence;
    return (Piece){FORMAT(writer, "%s %s %s", within(writer, pieces[0], left), operation.text,
                          within(writer, pieces[1], left + (left < UNARY))),
                   operation.precedence};
}

static const char *joined_conditions(Writer *writer, ExprKind kind, const Expr *expr)
{
    if (expr->kind != kind)
        return write_expr(writer, expr);
    return FORMAT(writer, "%s, %s", joined_conditions(writer, kind, expr->operands[0]),
                  joined_conditions(writer, kind, expr->operands[1]));
}

static Piece choice_piece(Writer *writer, const Expr *expr)
{
    Piece pieces[2];
    const Expr *const *pair = expr->operands + 1;
    if (expr->type == TYPE_BOOL || (expr->type == TYPE_I32 && is_bare_choice(writer, expr))) {
        pieces[0] = piece_of(writer, pair[0]);
        pieces[1] = piece_of(writer, pair[1]);
    } else {
        write_pair(writer, pair, pieces);
    }
    return (Piece){FORMAT(writer, "whet.select(%s, %s, %s)", write_expr(writer, expr->operands[0]),
                          pieces[0].text, pieces[1].text),
                   ATOM};
}

const char *write_element(Writer *writer, const Array *array, const Expr *const *subscripts)
{
    Text text = {.arena = &writer->unit->arena};
    text_append(&text, "%s%s", (const char *)map_get(&writer->names, array),
                array->rank ? "" : ".v");
    for (int i = 0; i < array->rank; i++)
        text_append(&text, "[%s]", write_converted(writer, subscripts[i]));
    return text_string(&text);
}

static Piece load_piece(Writer *writer, const Expr *load)
{
    const char *element = write_element(writer, load->array, load->operands);
    if (load->type == TYPE_INDEX && load->array->kind == ARRAY_TEMPORARY)
        return cast_piece(writer, TYPE_INDEX, element);
    return (Piece){load->type == TYPE_BOOL ? FORMAT(writer, "whet.ne(%s, 0)", element) : element,
                   ATOM};
}

static Piece piece_of(Writer *writer, const Expr *expr)
{
    const Expr *first = expr->count ? expr->operands[0] : NULL;
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_REAL:
        return number_piece(writer, expr);
    case EXPR_SYMBOL:
        return (Piece){map_get(&writer->names, expr->symbol), ATOM};
    case EXPR_LOAD:
        return load_piece(writer, expr);
    case EXPR_CAST:
        if (expr->type == TYPE_BOOL)
            return (Piece){FORMAT(writer, "whet.ne(%s, 0)", write_expr(writer, first)), ATOM};
        if (expr->type == TYPE_INDEX && first->type == TYPE_BOOL)
            return cast_piece(writer, TYPE_INDEX, write_converted(writer, first));
        return cast_piece(writer, expr->type, typed_piece(writer, first).text);
    case EXPR_NEGATE:
    case EXPR_BIT_NOT:
        return (Piece){FORMAT(writer, "%s%s", expr->kind == EXPR_NEGATE ? "-" : "~",
                              within(writer, typed_piece(writer, first), ATOM)),
                       UNARY};
    case EXPR_NOT:
        if (first->kind == EXPR_LOAD)
            return (Piece){FORMAT(writer, "whet.eq(%s, 0)",
                                  write_element(writer, first->array, first->operands)),
                           ATOM};
        return (Piece){FORMAT(writer, "whet.none(%s)", joined_conditions(writer, EXPR_OR, first)),
                       ATOM};
    case EXPR_AND:
    case EXPR_OR:
        return (Piece){FORMAT(writer, "whet.%s(%s)", expr->kind == EXPR_AND ? "all" : "any",
                              joined_conditions(writer, expr->kind, expr)),
                       ATOM};
    case EXPR_SELECT:
        return choice_piece(writer, expr);
    case EXPR_CALL: {
        const char *function = FORMAT(writer, "whet.%s", math_name(expr->function));
        return expr->count == 2
                   ? call_piece(writer, function, expr->operands)
                   : (Piece){FORMAT(writer, "%s(%s)", function, typed_piece(writer, first).text),
                             ATOM};
    }
    default:
        return binary_piece(writer, expr);
    }
}

const char *write_expr(Writer *writer, const Expr *expr)
{
    return piece_of(writer, expr).text;
}

const char *write_converted(Writer *writer, const Expr *expr)
{
    if (expr->type == TYPE_BOOL)
        return expr_is_constant(expr)
                   ? (expr->integer ? "1" : "0")
                   : FORMAT(writer, "whet.select(%s, 1, 0)", write_expr(writer, expr));
    const Expr *source = expr->kind == EXPR_CAST ? expr->operands[0] : NULL;
    if (source && source->type != TYPE_BOOL)
        return typed_piece(writer, source).text;
    return expr->kind == EXPR_LOAD ? write_element(writer, expr->array, expr->operands)
                                   : write_expr(writer, expr);
}
