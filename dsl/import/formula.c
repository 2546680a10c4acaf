#include "dsl/import/formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FORMULA = 1000 };

typedef struct {
    const Formula *formula;
    const char *next;
} Parser;

const BinaryOperator *formula_operator(const char *text)
{
    static const BinaryOperator operators[] = {
        {"||", EXPR_OR, 1},         {"&&", EXPR_AND, 2},         {"==", EXPR_EQUAL, 6},
        {"!=", EXPR_NOT_EQUAL, 6},  {"<=", EXPR_LESS_EQUAL, 7},  {">=", EXPR_LESS_EQUAL, 7, true},
        {"<<", EXPR_SHIFT_LEFT, 8}, {">>", EXPR_SHIFT_RIGHT, 8}, {"|", EXPR_BIT_OR, 3},
        {"^", EXPR_BIT_XOR, 4},     {"&", EXPR_BIT_AND, 5},      {"<", EXPR_LESS, 7},
        {">", EXPR_LESS, 7, true},  {"+", EXPR_ADD, 9},          {"-", EXPR_SUBTRACT, 9},
        {"*", EXPR_MULTIPLY, 10},   {"/", EXPR_DIVIDE, 10},      {"%", EXPR_REMAINDER, 10},
    };
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (strncmp(text, operators[i].text, strlen(operators[i].text)) == 0)
            return &operators[i];
    return NULL;
}

static char peek(Parser *parser)
{
    while (isspace((unsigned char)*parser->next))
        parser->next++;
    return *parser->next;
}

static bool take(Parser *parser, char letter)
{
    bool found = peek(parser) == letter;
    parser->next += found;
    return found;
}

static ExprList parse_list(Parser *parser);

static const Expr *call(const Formula *formula, const char *name, ExprList arguments)
{
    Unit *unit = formula->unit;
    const Expr **items = arguments.items;
    bool selects = arguments.count == 3 && strcmp(name, "select") == 0;
    for (int i = 0; i < arguments.count; i++)
        if (items[i]->type != (selects && !i ? TYPE_BOOL : formula->type))
            return NULL;
    if (selects)
        return expr_select(unit, items[0], items[1], items[2]);
    if (arguments.count == 2 && (strcmp(name, "min") == 0 || strcmp(name, "max") == 0))
        return expr_binary(unit, name[1] == 'i' ? EXPR_MIN : EXPR_MAX, items[0], items[1]);
    for (MathFunction function = 0; function < MATH_COUNT; function++)
        if (strcmp(name, math_name(function)) == 0 && arguments.count == math_arity(function) &&
            (type_is_real(formula->type) || function == MATH_ABS))
            return expr_call(unit, function, items);
    return NULL;
}

static const Expr *parse_operand(Parser *parser)
{
    const Formula *formula = parser->formula;
    Unit *unit = formula->unit;
    if (take(parser, '-')) {
        const Expr *value = parse_operand(parser);
        return value && value->type != TYPE_BOOL ? expr_unary(unit, EXPR_NEGATE, value) : NULL;
    }
    if (take(parser, '(')) {
        ExprList inside = parse_list(parser);
        return inside.count == 1 && take(parser, ')') ? inside.items[0] : NULL;
    }
    const char *start = parser->next;
    if (isdigit((unsigned char)*start)) {
        char *end;
        const Expr *number = type_is_real(formula->type)
                                 ? expr_real(unit, formula->type, strtod(start, &end))
                                 : expr_integer(unit, formula->type, strtoll(start, &end, 10));
        parser->next = end;
        return number;
    }
    while (isalnum((unsigned char)*parser->next) || *parser->next == '_')
        parser->next++;
    const char *name = arena_format(&unit->arena, "%.*s", (int)(parser->next - start), start);
    if (!take(parser, '('))
        return *name ? formula->look_up(formula->context, name) : NULL;
    ExprList arguments = parse_list(parser);
    return take(parser, ')') ? call(formula, name, arguments) : NULL;
}

static const Expr *parse_expression(Parser *parser, int precedence)
{
    const Expr *left = parse_operand(parser);
    const BinaryOperator *operation;
    while (left && peek(parser) && (operation = formula_operator(parser->next)) &&
           operation->precedence >= precedence) {
        parser->next += strlen(operation->text);
        const Expr *right = parse_expression(parser, operation->precedence + 1);
        ExprKind kind = operation->kind;
        if (!right || left->type != right->type ||
            (left->type == TYPE_BOOL) != (kind == EXPR_AND || kind == EXPR_OR))
            return NULL;
        if (type_is_integer(left->type) && (kind == EXPR_DIVIDE || kind == EXPR_REMAINDER))
            kind = kind == EXPR_DIVIDE ? EXPR_FLOOR_DIVIDE : EXPR_MODULO;
        left = operation->swaps ? expr_binary(parser->formula->unit, kind, right, left)
                                : expr_binary(parser->formula->unit, kind, left, right);
    }
    return left;
}

static ExprList parse_list(Parser *parser)
{
    ExprList list = {0};
    do {
        const Expr *item = parse_expression(parser, 0);
        if (!item)
            return (ExprList){0};
        UNIT_PUSH(parser->formula->unit, list, item);
    } while (take(parser, ','));
    return list;
}

ExprList formula_parse(const Formula *formula, const char *text)
{
    Parser parser = {formula, text};
    ExprList list = strlen(text) > LONGEST_FORMULA ? (ExprList){0} : parse_list(&parser);
    return peek(&parser) ? (ExprList){0} : list;
}
