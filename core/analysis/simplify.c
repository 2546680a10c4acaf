#include "core/analysis/simplify.h"

#include "core/ir/fold.h"

typedef struct {
    const Facts *facts;
    Map *done;
} Simplifier;

static const Expr *simplify(Unit *unit, const Expr *expr, void *context);

/* Collapsed loops index by `t // n` and `t % n`, whose offset in memory is `t` again. */
static const Expr *rejoin_divisions(Unit *unit, const Expr *index)
{
    Polynomial polynomial = polynomial_of(unit, index);
    for (int i = 0; polynomial.count > 1 && i < polynomial.count; i++) {
        if (!polynomial.terms[i].atom->count)
            continue;
        ExprList factors = atom_factors(unit, polynomial.terms[i].atom);
        for (int j = 0; j < factors.count; j++) {
            const Expr *rest = factors.items[j];
            if (rest->kind != EXPR_MODULO)
                continue;
            const Expr *dividend = rest->operands[0], *divisor = rest->operands[1];
            const Expr *quotient = expr_binary(unit, EXPR_FLOOR_DIVIDE, dividend, divisor);
            Map replacement = {.arena = &unit->arena};
            map_put(&replacement, rest,
                    index_subtract(unit, dividend, index_multiply(unit, quotient, divisor)));
            const Expr *trial = index_normal(unit, expr_replace(unit, index, &replacement));
            Polynomial joined = polynomial_of(unit, trial);
            bool cancelled = quotient->kind == EXPR_FLOOR_DIVIDE;
            for (int k = 0; k < joined.count; k++)
                cancelled &= !expr_list_has(atom_factors(unit, joined.terms[k].atom), quotient);
            if (cancelled)
                return rejoin_divisions(unit, trial);
        }
    }
    return polynomial_expr(unit, polynomial);
}

/* The quotient, if it is the same wherever the facts hold. */
static const Expr *known_quotient(Unit *unit, const Facts *facts, const Expr *dividend,
                                  const Expr *divisor)
{
    if (divisor->kind == EXPR_INTEGER) {
        Interval range =
            facts_interval(facts, expr_binary(unit, EXPR_FLOOR_DIVIDE, dividend, divisor));
        if (range.low == range.high)
            return expr_index(unit, range.low);
    }
    for (int quotient = -1; quotient <= 1; quotient++) {
        const Expr *first = index_times(unit, divisor, quotient);
        if (facts_prove(unit, facts,
                        condition_within(unit, dividend, first, index_add(unit, first, divisor))))
            return expr_index(unit, quotient);
    }
    return NULL;
}

/* The terms of `dividend` that are multiples of the divisor, divided by it. */
static const Expr *whole_quotient(Unit *unit, const Expr *dividend, int64_t divisor)
{
    Polynomial whole = polynomial_of(unit, dividend);
    Term *terms = UNIT_NEW(unit, Term, whole.count);
    Polynomial quotient = {.terms = terms};
    for (int i = 0; i < whole.count; i++)
        if (whole.terms[i].coefficient % divisor == 0)
            terms[quotient.count++] =
                (Term){whole.terms[i].atom, whole.terms[i].coefficient / divisor};
    return polynomial_expr(unit, quotient);
}

static const Expr *simplify_division(Unit *unit, const Facts *facts, const Expr *expr)
{
    const Expr *dividend = expr->operands[0], *divisor = expr->operands[1];
    if (facts_interval(facts, divisor).low <= 0)
        return expr;
    const Expr *whole = divisor->kind == EXPR_INTEGER
                            ? whole_quotient(unit, dividend, divisor->integer)
                            : expr_index(unit, 0);
    const Expr *rest = index_subtract(unit, dividend, index_multiply(unit, whole, divisor));
    const Expr *quotient = known_quotient(unit, facts, rest, divisor);
    if (quotient)
        quotient = index_add(unit, whole, quotient);
    else if (rest != dividend)
        quotient = known_quotient(unit, facts, dividend, divisor);
    if (expr->kind == EXPR_MODULO)
        return quotient ? index_subtract(unit, dividend, index_multiply(unit, quotient, divisor))
                        : expr_binary(unit, EXPR_MODULO, rest, divisor);
    return quotient ? quotient
                    : index_add(unit, whole, expr_binary(unit, EXPR_FLOOR_DIVIDE, rest, divisor));
}

static const Expr *simplify_index(Unit *unit, const Facts *facts, const Expr *expr)
{
    const Expr *const *operands = expr->operands;
    switch (expr->kind) {
    case EXPR_NEGATE:
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
        return rejoin_divisions(unit, expr);
    case EXPR_FLOOR_DIVIDE:
    case EXPR_MODULO:
        return simplify_division(unit, facts, expr);
    case EXPR_MIN:
    case EXPR_MAX:
        for (int lower = 0; lower < 2; lower++)
            if (facts_prove(unit, facts,
                            condition_at_most(unit, operands[lower], operands[!lower])))
                return operands[expr->kind == EXPR_MIN ? lower : !lower];
        return expr;
    default:
        return expr;
    }
}

/* `8 * i + j < 64` is `i < 8` if j stays below 8, and then holds for all j alike. */
static const Expr *without_low_digits(Unit *unit, const Facts *facts, const Expr *margin)
{
    Polynomial polynomial = polynomial_of(unit, margin);
    for (int i = 0; polynomial.count > 1 && i < polynomial.count; i++) {
        int64_t weight = greatest_common_divisor(polynomial.terms[i].coefficient, 0);
        if (weight == 1)
            continue;
        const Expr *high = whole_quotient(unit, margin, weight),
                   *low = index_subtract(unit, margin, index_times(unit, high, weight));
        Interval carry = facts_interval(
            facts, expr_binary(unit, EXPR_FLOOR_DIVIDE, low, expr_index(unit, weight)));
        if (carry.low == carry.high && !expr_is_constant(low))
            return without_low_digits(unit, facts, index_plus(unit, high, carry.low));
    }
    return margin;
}

static const Expr *simplify_comparison(Unit *unit, const Facts *facts, const Expr *expr)
{
    const Expr *margin = condition_margin(unit, expr);
    if (margin)
        expr = condition_from_margin(unit, without_low_digits(unit, facts, margin));
    if (facts_prove(unit, facts, expr))
        return expr_bool(unit, true);
    return facts_prove(unit, facts, condition_not(unit, expr)) ? expr_bool(unit, false) : expr;
}

/* Drops a comparison that a later one implies, as of two bounds on one index. */
static const Expr *simplify_conjunction(Unit *unit, const Facts *facts, const Expr *expr)
{
    ExprList parts = condition_parts(unit, expr), kept = {0};
    if (expr_may_fault(expr))
        return condition_join(unit, parts);
    for (int i = 0; i < parts.count; i++) {
        const Facts *others = facts_assume(unit, facts, condition_join(unit, kept));
        for (int j = i + 1; j < parts.count; j++)
            others = facts_assume(unit, others, parts.items[j]);
        if (!facts_prove(unit, others, parts.items[i]))
            UNIT_PUSH(unit, kept, parts.items[i]);
    }
    return condition_join(unit, kept);
}

static const Expr *simplify_node(Unit *unit, const Facts *facts, const Expr *expr)
{
    if (expr->lanes != 1)
        return expr;
    if (expr->type == TYPE_INDEX)
        return simplify_index(unit, facts, expr);
    if (expr_is_comparison(expr) && expr->operands[0]->type == TYPE_INDEX)
        return simplify_comparison(unit, facts, expr);
    return expr->kind == EXPR_AND ? simplify_conjunction(unit, facts, expr) : expr;
}

static const Expr *simplify(Unit *unit, const Expr *expr, void *context)
{
    Simplifier *simplifier = context;
    if (!expr->count)
        return expr;
    const Expr *result = map_get(simplifier->done, expr);
    if (!result) {
        result = simplify_node(unit, simplifier->facts,
                               expr_map_operands(unit, expr, simplify, context));
        map_put(simplifier->done, expr, result);
    }
    return result;
}

const Expr *simplify_expr(Unit *unit, const Facts *facts, const Expr *expr)
{
    return simplify(unit, expr,
                    &(Simplifier){facts, facts_answers(unit, &unit->simplified, facts)});
}

static const Stmt *simplify_in_scope(Unit *unit, const Stmt *stmt, void *context);

static const Stmt *simplify_child(Unit *unit, const Facts *facts, const Stmt *stmt, void *unused)
{
    (void)unused;
    return simplify_stmt(unit, facts, stmt);
}

static const Stmt *simplify_loop(Unit *unit, const Stmt *loop, Simplifier *simplifier)
{
    const Facts *facts = simplifier->facts;
    if (facts_prove(unit, facts, condition_at_most(unit, loop->end, loop->first)))
        return stmt_empty(unit);
    int64_t extent = 0;
    if (loop->plan.mode < LOOP_BOUND && !loop->plan.dataflow && loop->plan.pipeline <= 0 &&
        expr_is_stable(loop->first) && index_distance(unit, loop->end, loop->first, &extent) &&
        extent == 1)
        return simplify_in_scope(unit, stmt_substitute(unit, loop->body, loop->symbol, loop->first),
                                 simplifier);
    loop = facts_map_children(unit, facts, loop, simplify_child, NULL);
    return stmt_is_empty(loop->body) ? loop->body : loop;
}

static const Stmt *simplify_if(Unit *unit, const Stmt *stmt, Simplifier *simplifier)
{
    if (expr_is_constant(stmt->condition)) {
        const Stmt *taken = stmt->condition->integer ? stmt->body : stmt->otherwise;
        return taken ? simplify_in_scope(unit, taken, simplifier) : stmt_empty(unit);
    }
    stmt = facts_map_children(unit, simplifier->facts, stmt, simplify_child, NULL);
    return stmt->kind == STMT_IF && stmt_is_empty(stmt->body) && !stmt->otherwise ? stmt->body
                                                                                  : stmt;
}

static const Stmt *simplify_in_scope(Unit *unit, const Stmt *stmt, void *context)
{
    if (stmt->kind == STMT_BLOCK)
        return stmt_map_children(unit, stmt, simplify_in_scope, context);
    stmt = stmt_map_exprs(unit, stmt, simplify, context);
    if (stmt->kind == STMT_LOOP)
        return simplify_loop(unit, stmt, context);
    if (stmt->kind == STMT_IF)
        return simplify_if(unit, stmt, context);
    return stmt_map_children(unit, stmt, simplify_in_scope, context);
}

const Stmt *simplify_stmt(Unit *unit, const Facts *facts, const Stmt *stmt)
{
    return simplify_in_scope(unit, stmt,
                             &(Simplifier){facts, facts_answers(unit, &unit->simplified, facts)});
}
