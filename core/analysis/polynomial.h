/* The normal form of index expressions: a constant plus multiples of atoms. An atom is whatever is
 * not a sum: a symbol, a load, a quotient, or a product of such factors. */
#ifndef WHET_CORE_POLYNOMIAL_H
#define WHET_CORE_POLYNOMIAL_H

#include "core/ir/walk.h"

typedef struct {
    const Expr *atom;
    int64_t coefficient; /* never 0 */
} Term;

typedef struct {
    const Term *terms; /* in order of their atoms' ids */
    int count;
    int64_t constant;
} Polynomial;

Polynomial polynomial_of(Unit *unit, const Expr *index);
const Expr *polynomial_expr(Unit *unit, Polynomial polynomial);

/* upper - lower + constant */
Polynomial polynomial_gap(Unit *unit, const Expr *upper, const Expr *lower, int64_t constant);
int64_t polynomial_coefficient(Polynomial polynomial, const Expr *atom);
ExprList atom_factors(Unit *unit, const Expr *atom);

/* Arithmetic whose results are in normal form, so that equal values tend to be one pointer. */
const Expr *index_normal(Unit *unit, const Expr *index);
const Expr *index_add(Unit *unit, const Expr *left, const Expr *right);
const Expr *index_subtract(Unit *unit, const Expr *left, const Expr *right);
const Expr *index_multiply(Unit *unit, const Expr *left, const Expr *right);
const Expr *index_plus(Unit *unit, const Expr *index, int64_t constant);
const Expr *index_times(Unit *unit, const Expr *index, int64_t constant);
const Expr *index_ceiling_divide(Unit *unit, const Expr *index, int64_t divisor);

/* Whether `left - right` is a constant, and which. */
bool index_distance(Unit *unit, const Expr *left, const Expr *right, int64_t *distance);

/* Whether `index` is `step * symbol` plus something free of the symbol. */
bool index_step(Unit *unit, const Expr *index, const Symbol *symbol, int64_t *step);

/* The terms that use one of the symbols. */
const Expr *index_part(Unit *unit, const Expr *index, SymbolList symbols);

/* The greatest number known to divide every term but the constant; 0 if there is no such term. */
int64_t index_term_divisor(Unit *unit, const Expr *index);

int64_t greatest_common_divisor(int64_t first, int64_t second);

#endif
