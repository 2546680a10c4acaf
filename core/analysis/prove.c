/* Proofs: the facts that bear on a question, and what their atoms mean, go to the solver. */
#include "core/analysis/facts.h"
#include "core/analysis/solver.h"

enum { MOST_CONSTRAINTS = 160, MOST_ATOMS = 64, MOST_CASE_SPLITS = 3 };

typedef struct {
    Unit *unit;
    const Facts *facts;
    LinearConstraint constraints[MOST_CONSTRAINTS];
    const Expr *atoms[MOST_ATOMS];
    int count, atom_count;
} Problem;

static void add_polynomial(Problem *problem, Polynomial polynomial, bool exact);

static void add_constraint(Problem *problem, const Expr *margin, bool exact)
{
    add_polynomial(problem, polynomial_of(problem->unit, margin), exact);
}

static void add_order(Problem *problem, const Expr *lower, const Expr *upper)
{
    add_polynomial(problem, polynomial_gap(problem->unit, upper, lower, 0), false);
}

static void define_division(Problem *problem, const Expr *atom)
{
    Unit *unit = problem->unit;
    const Expr *dividend = atom->operands[0], *divisor = atom->operands[1];
    if (facts_interval(problem->facts, divisor).low <= 0)
        return;
    const Expr *quotient = expr_binary(unit, EXPR_FLOOR_DIVIDE, dividend, divisor);
    const Expr *rest =
        index_subtract(unit, dividend, expr_binary(unit, EXPR_MULTIPLY, quotient, divisor));
    if (atom->kind == EXPR_MODULO) {
        add_constraint(problem, expr_binary(unit, EXPR_SUBTRACT, rest, atom), true);
        add_order(problem, index_plus(unit, atom, 1), divisor);
    } else {
        add_constraint(problem, rest, false);
        add_order(problem, index_plus(unit, rest, 1), divisor);
    }
}

static void define_atom(Problem *problem, const Expr *atom)
{
    Unit *unit = problem->unit;
    if (atom->kind == EXPR_FLOOR_DIVIDE || atom->kind == EXPR_MODULO)
        define_division(problem, atom);
    for (int i = 0; (atom->kind == EXPR_MIN || atom->kind == EXPR_MAX) && i < 2; i++)
        add_order(problem, atom->kind == EXPR_MIN ? atom : atom->operands[i],
                  atom->kind == EXPR_MIN ? atom->operands[i] : atom);
    if (atom->kind == EXPR_SYMBOL && atom->symbol->kind == SYMBOL_LOOP)
        return;
    Interval range = facts_interval(problem->facts, atom);
    if (range.low > -LIMIT_SIZE)
        add_order(problem, expr_index(unit, range.low), atom);
    if (range.high < LIMIT_SIZE / 1024)
        add_order(problem, atom, expr_index(unit, range.high));
}

static bool has_atom(const Problem *problem, const Expr *atom)
{
    for (int i = 0; i < problem->atom_count; i++)
        if (problem->atoms[i] == atom)
            return true;
    return false;
}

static void add_polynomial(Problem *problem, Polynomial polynomial, bool exact)
{
    if (problem->count == MOST_CONSTRAINTS - MOST_CASE_SPLITS)
        return;
    problem->constraints[problem->count++] = (LinearConstraint){polynomial, exact};
    for (int i = 0; i < polynomial.count && problem->atom_count < MOST_ATOMS; i++) {
        const Expr *atom = polynomial.terms[i].atom;
        if (!has_atom(problem, atom)) {
            problem->atoms[problem->atom_count++] = atom;
            define_atom(problem, atom);
        }
    }
}

static void add_related(Problem *problem, const Facts *known)
{
    uint64_t taken = 0; /* the symbols whose facts are in */
    for (;;) {
        uint64_t symbols = 0;
        for (int i = 0; i < problem->atom_count; i++)
            symbols |= problem->atoms[i]->symbol_mask;
        if (symbols == taken)
            return;
        for (const Facts *link = known; link; link = link->outer)
            if (link->margin && (link->margin->symbol_mask & symbols) &&
                !(link->margin->symbol_mask & taken))
                add_constraint(problem, link->margin, link->exact);
        taken = symbols;
    }
}

/* A minimum or maximum equals one of its operands: tries each, for the atoms before `end`. */
static bool may_hold(Problem *problem, int atom, int end, int splits_left)
{
    if (!solver_may_hold(problem->constraints, problem->count))
        return false;
    while (atom < end && problem->atoms[atom]->kind != EXPR_MIN &&
           problem->atoms[atom]->kind != EXPR_MAX)
        atom++;
    if (atom == end || !splits_left)
        return true;
    const Expr *extreme = problem->atoms[atom];
    for (int i = 0; i < 2; i++) {
        const Expr *gap = expr_binary(problem->unit, EXPR_SUBTRACT, extreme, extreme->operands[i]);
        problem->constraints[problem->count++] =
            (LinearConstraint){polynomial_of(problem->unit, gap), true};
        bool possible = may_hold(problem, atom + 1, end, splits_left - 1);
        problem->count--;
        if (possible)
            return true;
    }
    return false;
}

bool facts_contradict(Unit *unit, const Facts *facts, const Facts *known)
{
    Problem problem;
    problem.unit = unit;
    problem.facts = facts;
    problem.count = problem.atom_count = 0;
    for (const Facts *link = facts; link != known; link = link->outer)
        if (link->margin)
            add_constraint(&problem, link->margin, link->exact);
    int own_atoms = problem.atom_count;
    add_related(&problem, known);
    return !may_hold(&problem, 0, own_atoms, MOST_CASE_SPLITS);
}

static bool prove_margin(Unit *unit, const Facts *facts, const Expr *margin)
{
    Interval range = facts_interval(facts, margin);
    if (range.low >= 0 || range.high < 0)
        return range.low >= 0;
    Facts denial = {.outer = facts, .margin = index_subtract(unit, expr_index(unit, -1), margin)};
    return facts_contradict(unit, &denial, facts);
}

bool facts_prove(Unit *unit, const Facts *facts, const Expr *condition)
{
    const Expr *const *operands = condition->operands;
    const Expr *margin = condition_margin(unit, condition);
    if (margin)
        return prove_margin(unit, facts, margin);
    switch (condition->kind) {
    case EXPR_AND:
        return facts_prove(unit, facts, operands[0]) && facts_prove(unit, facts, operands[1]);
    case EXPR_OR:
        return facts_prove(unit, facts, operands[0]) || facts_prove(unit, facts, operands[1]);
    case EXPR_EQUAL:
        return operands[0]->type == TYPE_INDEX &&
               prove_margin(unit, facts, index_subtract(unit, operands[0], operands[1])) &&
               prove_margin(unit, facts, index_subtract(unit, operands[1], operands[0]));
    case EXPR_NOT_EQUAL:
        return operands[0]->type == TYPE_INDEX &&
               (facts_prove(unit, facts, condition_less(unit, operands[0], operands[1])) ||
                facts_prove(unit, facts, condition_less(unit, operands[1], operands[0])));
    default:
        return expr_is_integer(condition, true);
    }
}
