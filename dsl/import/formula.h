/* Small formulas in C's notation: shapes and launch sizes as users type them, the extents of
 * variable-length arrays, and the definitions of built-in functions. */
#ifndef WHET_IMPORT_FORMULA_H
#define WHET_IMPORT_FORMULA_H

#include "core/ir/expr.h"

typedef struct {
    Unit *unit;
    Type type; /* of every number and name; `/` rounds integers down */
    const Expr *(*look_up)(void *context, const char *name); /* NULL for an unknown one */
    void *context;
} Formula;

/* Formulas with commas between them. They may call min, max, select and whet's mathematics. The
 * list is empty if the text is anything else. */
ExprList formula_parse(const Formula *formula, const char *text);

/* The operation that a binary operator of C stands for; `>` and `>=` swap their operands. */
typedef struct {
    const char *text;
    ExprKind kind;
    int precedence;
    bool swaps;
} BinaryOperator;

/* The operator at the start of the text, or NULL. */
const BinaryOperator *formula_operator(const char *text);

#endif
