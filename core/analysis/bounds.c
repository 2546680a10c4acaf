#include "core/analysis/bounds.h"

SymbolList loop_counters(Unit *unit, StmtList loops)
{
    SymbolList counters = {0};
    for (int i = 0; i < loops.count; i++)
        UNIT_PUSH(unit, counters, loops.items[i]->symbol);
    return counters;
}

const Expr *loop_extent(Unit *unit, const Stmt *loop)
{
    return index_subtract(unit, loop->end, loop->first);
}

static const Expr *bound_without(Unit *unit, const Expr *index, const Stmt *loop, Side side);

static bool varies(const Expr *expr, const Stmt *loop)
{
    return expr->has_load || (loop && expr_uses(expr, loop->symbol));
}

static const Expr *bound_extreme(Unit *unit, const Expr *atom, const Stmt *loop, Side side)
{
    const Expr *left = bound_without(unit, atom->operands[atom->count - 2], loop, side);
    const Expr *right = bound_without(unit, atom->operands[atom->count - 1], loop, side);
    ExprKind outward = side == BOUND_UPPER ? EXPR_MAX : EXPR_MIN;
    ExprKind kind = atom->kind == EXPR_SELECT ? outward : atom->kind;
    if (left && right)
        return expr_binary(unit, kind, left, right);
    return kind == outward ? NULL : left ? left : right;
}

static const Expr *bound_product(Unit *unit, const Expr *atom, const Stmt *loop, Side side)
{
    ExprList factors = atom_factors(unit, atom);
    const Expr *product = expr_index(unit, 1);
    int varying = 0;
    for (int i = 0; i < factors.count; i++) {
        const Expr *factor = factors.items[i];
        if (varies(factor, loop))
            factor = varying++ ? NULL : bound_without(unit, factor, loop, side);
        else if (facts_interval(NULL, factor).low < 0)
            factor = NULL;
        if (!factor)
            return NULL;
        product = index_multiply(unit, product, factor);
    }
    return product;
}

static const Expr *bound_atom(Unit *unit, const Expr *atom, const Stmt *loop, Side side)
{
    if (!varies(atom, loop))
        return atom;
    switch (atom->kind) {
    case EXPR_SYMBOL:
        return bound_without(
            unit, side == BOUND_LOWER ? loop->first : index_plus(unit, loop->end, -1), NULL, side);
    case EXPR_MIN:
    case EXPR_MAX:
    case EXPR_SELECT:
        return bound_extreme(unit, atom, loop, side);
    case EXPR_MULTIPLY:
        return bound_product(unit, atom, loop, side);
    case EXPR_FLOOR_DIVIDE:
    case EXPR_MODULO:
        break;
    default:
        return NULL;
    }
    const Expr *divisor = atom->operands[1];
    if (varies(divisor, loop) || facts_interval(NULL, divisor).low <= 0)
        return NULL;
    if (atom->kind == EXPR_MODULO)
        return side == BOUND_LOWER ? expr_index(unit, 0) : index_plus(unit, divisor, -1);
    const Expr *dividend = bound_without(unit, atom->operands[0], loop, side);
    return dividend ? expr_binary(unit, EXPR_FLOOR_DIVIDE, dividend, divisor) : NULL;
}

/* Removes loads, and the counter of `loop` if there is one. */
static const Expr *bound_without(Unit *unit, const Expr *index, const Stmt *loop, Side side)
{
    if (!varies(index, loop))
        return index;
    Polynomial polynomial = polynomial_of(unit, index);
    const Expr *sum = expr_index(unit, polynomial.constant);
    for (int i = 0; i < polynomial.count; i++) {
        const Term *term = &polynomial.terms[i];
        Side term_side =
            (term->coefficient > 0) == (side == BOUND_UPPER) ? BOUND_UPPER : BOUND_LOWER;
        const Expr *bound = bound_atom(unit, term->atom, loop, term_side);
        if (!bound)
            return NULL;
        sum = index_add(unit, sum, index_times(unit, bound, term->coefficient));
    }
    return sum;
}

const Expr *bound_over(Unit *unit, const Expr *index, StmtList loops, Side side)
{
    index = bound_without(unit, index_normal(unit, index), NULL, side);
    for (int i = loops.count - 1; index && i >= 0; i--)
        index = bound_without(unit, index, loops.items[i], side);
    return index;
}

const Expr *bound_by_sizes(Unit *unit, const Facts *facts, const Expr *index)
{
    const Expr *bound = bound_over(unit, index, facts_loops(unit, facts), BOUND_UPPER);
    return bound && expr_is_of_sizes(bound) && !expr_may_divide_by_zero(bound) ? bound : NULL;
}
