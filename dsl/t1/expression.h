/* The part of Python in which T1 files state values and conditions: numbers, strings, lists,
 * operators, comprehensions and a few pure functions. It is parsed and evaluated here as data, with
 * limits on depth and work, and can reach nothing but the variables that it is given. */
#ifndef WHET_DSL_EXPRESSION_H
#define WHET_DSL_EXPRESSION_H

#include "core/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { DATUM_BOOLEAN, DATUM_INTEGER, DATUM_REAL, DATUM_STRING, DATUM_LIST } DatumKind;

typedef struct Datum Datum;
struct Datum {
    DatumKind kind;
    int count; /* of a list */
    union {
        int64_t integer; /* 0 or 1 for a boolean */
        double real;
        const char *string;
        const Datum *items;
    };
};

typedef enum {
    TERM_CONSTANT,
    TERM_VARIABLE,
    TERM_LIST,
    TERM_COMPREHENSION, /* the item, then a TERM_FOR or a filter for each clause */
    TERM_FOR,
    TERM_CALL,
    TERM_INDEX,
    TERM_IF, /* the value, the condition, the alternative */
    TERM_OR,
    TERM_AND,
    TERM_NOT,
    TERM_EQUAL,
    TERM_UNEQUAL,
    TERM_LESS,
    TERM_AT_MOST,
    TERM_GREATER,
    TERM_AT_LEAST,
    TERM_IN,
    TERM_NOT_IN,
    TERM_BIT_OR,
    TERM_BIT_XOR,
    TERM_BIT_AND,
    TERM_SHIFT_LEFT,
    TERM_SHIFT_RIGHT,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_FLOOR_DIVIDE,
    TERM_MODULO,
    TERM_POWER,
} TermKind;

typedef struct Term Term;
struct Term {
    TermKind kind;
    int number; /* of a variable, the one that a TERM_FOR sets, or a function */
    int depth;
    Datum constant;
    LIST(const Term *) operands;
};

enum { EXPRESSION_MAX_VARIABLES = 96 };

typedef struct {
    const Term *root;
    LIST(const char *) variables;         /* every name in it, by number */
    bool bound[EXPRESSION_MAX_VARIABLES]; /* by a comprehension; the caller gives the others */
} Expression;

/* These return NULL on success, and otherwise the cause. */

const char *expression_parse(Arena *arena, const char *text, Expression *expression);

/* `variables` has an entry for each of the expression's. New lists go into `arena`. */
const char *expression_evaluate(Arena *arena, const Expression *expression, Datum *variables,
                                Datum *result);

/* A function's number, or -1. */
int expression_find_function(const char *name);

bool datum_is_true(Datum datum);

#endif
