/* Bounds of an index. Unlike those of the core, they also follow from the author's conditions: a
 * margin that is added to an index can only raise it, so those are added that cancel a term. */
#include "core/analysis/simplify.h"
#include "dsl/import/passes/passes.h"

enum { MOST_ATTEMPTS = 400 };

typedef struct {
    Unit *unit;
    LimitTest *test;
    const Expr *best;
    int attempts;
} Search;

static bool is_at_most(Unit *unit, const Expr *first, const Expr *second)
{
    return facts_prove(unit, NULL, condition_at_most(unit, first, second));
}

const Expr *limit_greater(Unit *unit, const Expr *first, const Expr *second)
{
    if (!first || is_at_most(unit, first, second))
        return second;
    return is_at_most(unit, second, first) ? first : expr_binary(unit, EXPR_MAX, first, second);
}

/* How many times the margin cancels a term that must go; 0 if it does not. */
static int64_t cancelling_multiple(const Search *search, const Expr *index, const Expr *margin)
{
    Polynomial terms = polynomial_of(search->unit, index);
    Polynomial other = polynomial_of(search->unit, margin);
    for (int i = terms.count - 1; i >= 0; i--) {
        const Term *term = &terms.terms[i];
        int64_t coefficient = polynomial_coefficient(other, term->atom);
        if (coefficient && (coefficient < 0) != (term->coefficient < 0) &&
            term->coefficient % coefficient == 0 && !search->test(term->atom))
            return -term->coefficient / coefficient;
    }
    return 0;
}

static bool divides_by_size(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_FLOOR_DIVIDE && !expr_is_constant(expr->operands[1]);
}

/* From `a // n - i` to `a - i * n`, which limits a counter that moves in steps of n. */
static const Expr *multiplied_out(Unit *unit, const Expr *margin)
{
    Polynomial polynomial = polynomial_of(unit, margin);
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++) {
        const Expr *const *operands = term->atom->operands;
        if (term->coefficient == 1 && divides_by_size(term->atom, NULL) &&
            facts_interval(NULL, operands[1]).low > 0)
            return index_add(
                unit, operands[0],
                index_multiply(unit, operands[1], index_subtract(unit, margin, term->atom)));
    }
    return margin;
}

static void keep_if_better(Search *search, const Expr *limit)
{
    bool divides = expr_find(limit, divides_by_size, NULL);
    if (!search->best || (divides == !!expr_find(search->best, divides_by_size, NULL)
                              ? is_at_most(search->unit, limit, search->best)
                              : !divides))
        search->best = limit;
}

static void raise_index(Search *search, const Facts *facts, const Expr *index)
{
    Unit *unit = search->unit;
    for (; index && facts && !search->test(index); facts = facts->outer) {
        if (facts->loop) {
            const Stmt *loop = facts->loop;
            if (expr_uses(index, loop->symbol))
                index = bound_over(unit, index, (StmtList){&loop, 1}, BOUND_UPPER);
            continue;
        }
        const Expr *margins[] = {facts->margin, facts->exact ? index_times(unit, facts->margin, -1)
                                                             : multiplied_out(unit, facts->margin)};
        for (int i = 0; i < 1 + (margins[1] != margins[0]); i++) {
            const Expr *margin = margins[i];
            int64_t multiple = cancelling_multiple(search, index, margin);
            if (multiple && search->attempts++ < MOST_ATTEMPTS)
                raise_index(search, facts->outer,
                            index_add(unit, index, index_times(unit, margin, multiple)));
        }
    }
    if (index && search->test(index))
        keep_if_better(search, simplify_expr(unit, NULL, index));
}

/* What is loaded has the range of its type, or what a mask, a remainder or a clamp leaves. */
static const Expr *raise_unknowns(Unit *unit, const Facts *facts, const Expr *index)
{
    enum { WIDEST_RANGE = 1 << 16 };
    Polynomial polynomial = polynomial_of(unit, index);
    const Expr *sum = expr_index(unit, polynomial.constant);
    for (int i = 0; i < polynomial.count; i++) {
        const Term *term = &polynomial.terms[i];
        const Expr *atom = term->atom;
        Interval range = facts_interval(facts, atom);
        int64_t end = term->coefficient > 0 ? range.high : range.low;
        const Expr *last = atom->count == 2 ? atom->operands[1] : NULL;
        if (last && term->coefficient > 0 && expr_is_of_sizes(last) &&
            (atom->kind == EXPR_MODULO || atom->kind == EXPR_REMAINDER))
            atom = index_plus(unit, last, -1);
        else if (last && atom->kind == (term->coefficient > 0 ? EXPR_MIN : EXPR_MAX) &&
                 (expr_is_of_sizes(last) || expr_is_of_sizes(atom->operands[0])))
            atom = atom->operands[expr_is_of_sizes(last)];
        else if (atom->kind != EXPR_SYMBOL && end < WIDEST_RANGE && end > -WIDEST_RANGE &&
                 !expr_is_of_sizes(atom))
            atom = expr_index(unit, end);
        sum = index_add(unit, sum, index_times(unit, atom, term->coefficient));
    }
    return sum;
}

const Expr *limit_of(Unit *unit, const Facts *facts, const Expr *index, Side side, LimitTest *test)
{
    int sign = side == BOUND_UPPER ? 1 : -1;
    Search search = {unit, test};
    index = index_times(unit, index, sign);
    raise_index(&search, facts, index);
    if (!search.best)
        raise_index(&search, facts, raise_unknowns(unit, facts, index));
    return search.best ? index_times(unit, search.best, sign) : NULL;
}
