#include "core/base/letters.h"
#include "dsl/t1/expression.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 200 };

/* Python's order, loosest first. */
enum { IF, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN, POWER };

/* A spelling comes before those that it starts with. */
static const struct {
    const char *spelling;
    int precedence;
    TermKind kind;
} operators[] = {
    {"if", IF, TERM_IF},
    {"or", OR, TERM_OR},
    {"and", AND, TERM_AND},
    {"not", COMPARISON, TERM_NOT_IN},
    {"in", COMPARISON, TERM_IN},
    {"<<", SHIFT, TERM_SHIFT_LEFT},
    {">>", SHIFT, TERM_SHIFT_RIGHT},
    {"==", COMPARISON, TERM_EQUAL},
    {"!=", COMPARISON, TERM_UNEQUAL},
    {"<=", COMPARISON, TERM_AT_MOST},
    {">=", COMPARISON, TERM_AT_LEAST},
    {"<", COMPARISON, TERM_LESS},
    {">", COMPARISON, TERM_GREATER},
    {"|", BIT_OR, TERM_BIT_OR},
    {"^", BIT_XOR, TERM_BIT_XOR},
    {"&", BIT_AND, TERM_BIT_AND},
    {"+", SUM, TERM_ADD},
    {"-", SUM, TERM_SUBTRACT},
    {"**", POWER, TERM_POWER},
    {"*", PRODUCT, TERM_MULTIPLY},
    {"//", PRODUCT, TERM_FLOOR_DIVIDE},
    {"/", PRODUCT, TERM_DIVIDE},
    {"%", PRODUCT, TERM_MODULO},
};

typedef struct {
    Arena *arena;
    const char *next;
    Expression *expression;
    int nesting;
    const char *error; /* the first; after it nothing more is read */
} Parser;

static Term *new_term(Parser *parser, TermKind kind)
{
    Term *term = ARENA_NEW(parser->arena, Term, 1);
    term->kind = kind;
    return term;
}

static Term *fail(Parser *parser, const char *cause)
{
    if (!parser->error)
        parser->error = cause;
    parser->next = "";
    return new_term(parser, TERM_CONSTANT);
}

static Term *fail_expecting(Parser *parser, const char *what)
{
    return fail(parser,
                *parser->next
                    ? arena_format(parser->arena, "expected %s at '%.20s'", what, parser->next)
                    : arena_format(parser->arena, "expected %s at the end", what));
}

static Term *attach(Parser *parser, Term *term, const Term *operand)
{
    LIST_PUSH(parser->arena, term->operands, operand);
    if (operand->depth >= term->depth)
        term->depth = operand->depth + 1;
    return term->depth > MAX_DEPTH ? fail(parser, "it is nested too deeply") : term;
}

static Term *combine(Parser *parser, TermKind kind, const Term *left, const Term *right)
{
    return attach(parser, attach(parser, new_term(parser, kind), left), right);
}

static Term *constant(Parser *parser, Datum datum)
{
    Term *term = new_term(parser, TERM_CONSTANT);
    term->constant = datum;
    return term;
}

static bool peek(Parser *parser, const char *token)
{
    while (isspace((unsigned char)*parser->next))
        parser->next++;
    size_t length = strlen(token);
    return strncmp(parser->next, token, length) == 0 &&
           !(letter_is_in_name(token[0]) && letter_is_in_name(parser->next[length]));
}

static bool accept(Parser *parser, const char *token)
{
    if (!peek(parser, token))
        return false;
    parser->next += strlen(token);
    return true;
}

static void expect(Parser *parser, const char *token)
{
    if (!accept(parser, token))
        fail_expecting(parser, arena_format(parser->arena, "'%s'", token));
}

static const char *parse_name(Parser *parser)
{
    peek(parser, "");
    int length = 0;
    while (letter_is_in_name(parser->next[length]))
        length++;
    const char *name = parser->next;
    parser->next += length;
    if (length == 0)
        fail_expecting(parser, "a value");
    return arena_format(parser->arena, "%.*s", length, name);
}

static int variable_number(Parser *parser, const char *name)
{
    Expression *expression = parser->expression;
    for (int i = 0; i < expression->variables.count; i++)
        if (strcmp(expression->variables.items[i], name) == 0)
            return i;
    if (expression->variables.count == EXPRESSION_MAX_VARIABLES)
        return fail(parser, "it has too many names")->number;
    LIST_PUSH(parser->arena, expression->variables, name);
    return expression->variables.count - 1;
}

static Term *parse(Parser *parser, int loosest);

static Term *parse_comprehension(Parser *parser, const Term *item)
{
    Term *comprehension = attach(parser, new_term(parser, TERM_COMPREHENSION), item);
    while (peek(parser, "for") || peek(parser, "if")) {
        Term *clause = NULL;
        if (accept(parser, "for")) {
            clause = new_term(parser, TERM_FOR);
            clause->number = variable_number(parser, parse_name(parser));
            parser->expression->bound[clause->number] = true;
            expect(parser, "in");
            clause = attach(parser, clause, parse(parser, OR));
        } else {
            expect(parser, "if");
            clause = parse(parser, OR);
        }
        comprehension->depth++; /* each clause runs inside the one before */
        comprehension = attach(parser, comprehension, clause);
    }
    return comprehension;
}

/* What stands between brackets: a list, a tuple, a comprehension, or one value in parentheses. */
static Term *parse_bracketed(Parser *parser, const char *closing)
{
    Term *list = new_term(parser, TERM_LIST);
    while (!parser->error && !peek(parser, closing)) {
        Term *item = parse(parser, IF);
        bool is_first = list->operands.count == 0;
        if (is_first && peek(parser, "for")) {
            list = parse_comprehension(parser, item);
            break;
        }
        if (is_first && *closing == ')' && accept(parser, ")"))
            return item;
        list = attach(parser, list, item);
        if (!accept(parser, ","))
            break;
    }
    expect(parser, closing);
    return list;
}

static Term *parse_call(Parser *parser, const char *name)
{
    Term *call = new_term(parser, TERM_CALL);
    call->number = expression_find_function(name);
    if (call->number < 0)
        return fail(parser, arena_format(parser->arena, "whet has no function '%.40s'", name));
    do {
        Term *argument = parse(parser, IF);
        call = attach(parser, call,
                      peek(parser, "for") ? parse_comprehension(parser, argument) : argument);
    } while (accept(parser, ",") && !peek(parser, ")"));
    expect(parser, ")");
    return call;
}

static Term *parse_number(Parser *parser)
{
    const char *start = parser->next;
    char *real_end = NULL, *integer_end = NULL;
    double real = strtod(start, &real_end);
    errno = 0;
    int64_t integer = strtoll(start, &integer_end, tolower(start[1]) == 'x' ? 16 : 10);
    if (real_end == start)
        return fail_expecting(parser, "a value");
    parser->next = real_end;
    if (real_end > integer_end)
        return constant(parser, (Datum){DATUM_REAL, .real = real});
    return errno ? fail(parser, "a number does not fit in 64 bits")
                 : constant(parser, (Datum){DATUM_INTEGER, .integer = integer});
}

static Term *parse_string(Parser *parser)
{
    const char *start = parser->next + 1, *end = strchr(start, *parser->next);
    if (!end || memchr(start, '\\', (size_t)(end - start)))
        return fail(parser, "a string is not closed, or holds a backslash");
    parser->next = end + 1;
    const char *string = arena_format(parser->arena, "%.*s", (int)(end - start), start);
    return constant(parser, (Datum){DATUM_STRING, .string = string});
}

static Term *parse_atom(Parser *parser)
{
    if (accept(parser, "("))
        return parse_bracketed(parser, ")");
    if (accept(parser, "["))
        return parse_bracketed(parser, "]");
    if (peek(parser, "'") || peek(parser, "\""))
        return parse_string(parser);
    if (isdigit((unsigned char)*parser->next) || *parser->next == '.')
        return parse_number(parser);
    const char *name = parse_name(parser);
    if (strcmp(name, "math") == 0 && accept(parser, "."))
        name = parse_name(parser);
    if (accept(parser, "("))
        return parse_call(parser, name);
    bool is_true = strcmp(name, "True") == 0 || strcmp(name, "true") == 0;
    if (is_true || strcmp(name, "False") == 0 || strcmp(name, "false") == 0)
        return constant(parser, (Datum){DATUM_BOOLEAN, .integer = is_true});
    Term *variable = new_term(parser, TERM_VARIABLE);
    variable->number = variable_number(parser, name);
    return variable;
}

static Term *parse_operand(Parser *parser)
{
    if (accept(parser, "not"))
        return attach(parser, new_term(parser, TERM_NOT), parse(parser, NOT));
    if (peek(parser, "-") || peek(parser, "+")) {
        TermKind kind = *parser->next++ == '-' ? TERM_SUBTRACT : TERM_ADD;
        return combine(parser, kind, constant(parser, (Datum){.kind = DATUM_INTEGER}),
                       parse(parser, SIGN));
    }
    Term *term = parse_atom(parser);
    while (accept(parser, "[")) {
        term = combine(parser, TERM_INDEX, term, parse(parser, IF));
        expect(parser, "]");
    }
    return term;
}

/* Reads operators that bind at least as tightly as `loosest`. */
static Term *parse(Parser *parser, int loosest)
{
    if (++parser->nesting > MAX_DEPTH)
        return fail(parser, "it is nested too deeply");
    Term *left = parse_operand(parser);
    const Term *compared = NULL; /* the right side of the last comparison, for a < b < c */
    for (;;) {
        int i = 0;
        while (i < COUNT_OF(operators) && !peek(parser, operators[i].spelling))
            i++;
        if (i == COUNT_OF(operators) || operators[i].precedence < loosest)
            break;
        TermKind kind = operators[i].kind;
        int precedence = operators[i].precedence;
        expect(parser, operators[i].spelling);
        if (kind == TERM_NOT_IN)
            expect(parser, "in");
        const Term *right = parse(parser, kind == TERM_POWER ? SIGN : precedence + 1);
        if (precedence == COMPARISON && compared)
            left = combine(parser, TERM_AND, left, combine(parser, kind, compared, right));
        else
            left = combine(parser, kind, left, right);
        compared = precedence == COMPARISON ? right : NULL;
        if (kind == TERM_IF) {
            expect(parser, "else");
            left = attach(parser, left, parse(parser, IF));
        }
    }
    parser->nesting--;
    return left;
}

const char *expression_parse(Arena *arena, const char *text, Expression *expression)
{
    *expression = (Expression){0};
    Parser parser = {.arena = arena, .next = text, .expression = expression};
    expression->root = parse(&parser, IF);
    if (*parser.next)
        fail_expecting(&parser, "an operator");
    return parser.error;
}
