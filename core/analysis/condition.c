#include "core/analysis/condition.h"

#include "core/analysis/facts.h"
#include "core/ir/fold.h"

bool expr_list_has(ExprList list, const Expr *expr)
{
    for (int i = 0; i < list.count; i++)
        if (list.items[i] == expr)
            return true;
    return false;
}

void expr_list_add(Unit *unit, ExprList *list, const Expr *expr)
{
    if (!expr_list_has(*list, expr))
        UNIT_PUSH(unit, *list, expr);
}

ExprList expr_list_common(Unit *unit, ExprList first, ExprList second)
{
    ExprList common = {0};
    for (int i = 0; i < first.count; i++)
        if (expr_list_has(second, first.items[i]))
            UNIT_PUSH(unit, common, first.items[i]);
    return common;
}

static void add_parts(Unit *unit, ExprList *parts, const Expr *condition)
{
    if (condition->kind == EXPR_AND) {
        add_parts(unit, parts, condition->operands[0]);
        add_parts(unit, parts, condition->operands[1]);
    } else if (!expr_is_integer(condition, true)) {
        expr_list_add(unit, parts, condition);
    }
}

ExprList condition_parts(Unit *unit, const Expr *condition)
{
    ExprList parts = {0};
    add_parts(unit, &parts, condition);
    return parts;
}

const Expr *condition_and(Unit *unit, const Expr *left, const Expr *right)
{
    return expr_binary(unit, EXPR_AND, left, right);
}

const Expr *condition_join(Unit *unit, ExprList parts)
{
    const Expr *all = expr_bool(unit, true);
    for (int i = 0; i < parts.count; i++)
        all = condition_and(unit, all, parts.items[i]);
    return all;
}

const Expr *condition_not(Unit *unit, const Expr *condition)
{
    const Expr *const *operands = condition->operands;
    const Expr *margin = condition_margin(unit, condition);
    if (margin)
        return condition_less(unit, margin, expr_index(unit, 0));
    if (condition->kind == EXPR_EQUAL || condition->kind == EXPR_NOT_EQUAL)
        return expr_binary(unit, condition->kind == EXPR_EQUAL ? EXPR_NOT_EQUAL : EXPR_EQUAL,
                           operands[0], operands[1]);
    if (condition->kind == EXPR_OR)
        return condition_and(unit, condition_not(unit, operands[0]),
                             condition_not(unit, operands[1]));
    return expr_unary(unit, EXPR_NOT, condition);
}

const Expr *condition_margin(Unit *unit, const Expr *condition)
{
    if ((condition->kind != EXPR_LESS && condition->kind != EXPR_LESS_EQUAL) ||
        condition->operands[0]->type != TYPE_INDEX)
        return NULL;
    return polynomial_expr(unit,
                           polynomial_gap(unit, condition->operands[1], condition->operands[0],
                                          condition->kind == EXPR_LESS ? -1 : 0));
}

static const Expr *at_least_zero(Unit *unit, Polynomial whole)
{
    if (!whole.count)
        return expr_bool(unit, whole.constant >= 0);
    int64_t divisor = 0;
    for (int i = 0; i < whole.count && divisor != 1; i++)
        divisor = greatest_common_divisor(divisor, whole.terms[i].coefficient);
    Term *below = UNIT_NEW(unit, Term, whole.count), *above = UNIT_NEW(unit, Term, whole.count);
    Polynomial left = {.terms = below}, right = {.terms = above};
    for (int i = 0; i < whole.count; i++) {
        const Term *term = &whole.terms[i];
        if (term->coefficient < 0)
            below[left.count++] = (Term){term->atom, term->coefficient / -divisor};
        else
            above[right.count++] = (Term){term->atom, term->coefficient / divisor};
    }
    int64_t constant = floor_divide(whole.constant, divisor);
    bool strict = left.count && constant != INT64_MAX && (constant || !right.count);
    constant += strict;
    if (left.count && (constant > 0 || !right.count))
        right.constant = constant;
    else
        left.constant = floor_divide(constant, -1);
    return expr_binary(unit, strict ? EXPR_LESS : EXPR_LESS_EQUAL, polynomial_expr(unit, left),
                       polynomial_expr(unit, right));
}

const Expr *condition_from_margin(Unit *unit, const Expr *margin)
{
    return at_least_zero(unit, polynomial_of(unit, margin));
}

const Expr *condition_at_most(Unit *unit, const Expr *left, const Expr *right)
{
    return at_least_zero(unit, polynomial_gap(unit, right, left, 0));
}

const Expr *condition_less(Unit *unit, const Expr *left, const Expr *right)
{
    return at_least_zero(unit, polynomial_gap(unit, right, left, -1));
}

const Expr *condition_within(Unit *unit, const Expr *index, const Expr *first, const Expr *end)
{
    return condition_and(unit, condition_at_most(unit, first, index),
                         condition_less(unit, index, end));
}

const Expr *condition_in_bounds(Unit *unit, const Array *array, const Expr *const *subscripts)
{
    const Expr *all = expr_bool(unit, true);
    for (int i = 0; i < array->rank; i++)
        all = condition_and(
            unit, all, condition_within(unit, subscripts[i], expr_index(unit, 0), array->shape[i]));
    return all;
}

static bool is_other_than_size(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_SYMBOL && expr->symbol->kind != SYMBOL_SIZE;
}

bool expr_is_of_sizes(const Expr *expr)
{
    return !expr->has_load && !expr_find(expr, is_other_than_size, NULL);
}

static bool is_unstable_load(const Expr *expr, void *unused)
{
    (void)unused;
    if (!expr_is_load(expr))
        return false;
    ArrayKind kind = array_storage(expr->array)->kind;
    return kind != ARRAY_INPUT && kind != ARRAY_CONSTANT;
}

bool expr_is_stable(const Expr *expr)
{
    return !expr->has_load || !expr_find(expr, is_unstable_load, NULL);
}

static bool is_risky_division(const Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_FLOOR_DIVIDE && expr->kind != EXPR_MODULO)
        return false;
    Interval divisor = facts_interval(NULL, expr->operands[1]);
    return divisor.low <= 0 && divisor.high >= 0 &&
           !(expr_is_constant(expr->operands[1]) && expr->operands[1]->integer);
}

bool expr_may_divide_by_zero(const Expr *expr)
{
    return expr_find(expr, is_risky_division, NULL);
}

bool expr_may_fault(const Expr *expr)
{
    return expr->has_load || expr_may_divide_by_zero(expr);
}
