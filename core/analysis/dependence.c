#include "core/analysis/dependence.h"

/* Questions to the solver about one pair of accesses, after which they are taken to meet. */
enum { MOST_QUESTIONS = 150 };

Pairing pairing_new(Unit *unit, const Facts *outside, const Stmt *stmt)
{
    Pairing pairing = {.unit = unit, .outside = outside, .second = {.arena = &unit->arena}};
    StmtList loops = stmt_collect(unit, stmt, STMT_LOOP);
    for (int i = 0; i < loops.count; i++) {
        const Symbol *counter = loops.items[i]->symbol;
        if (map_get(&pairing.second, expr_symbol(unit, counter)))
            continue;
        UNIT_PUSH(unit, pairing.counters, counter);
        map_put(&pairing.second, expr_symbol(unit, counter),
                expr_symbol(unit, symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, counter->name)));
    }
    return pairing;
}

const Expr *pairing_second(Pairing *pairing, const Expr *expr)
{
    return expr_replace(pairing->unit, expr, &pairing->second);
}

const Expr *pairing_later(Pairing *pairing, const Symbol *counter)
{
    const Expr *first = expr_symbol(pairing->unit, counter);
    return condition_less(pairing->unit, first, pairing_second(pairing, first));
}

/* A value on whose order in the two runs the search splits cases. Its products with the `scales`,
 * which the solver takes for unrelated unknowns, are ordered the same way. */
typedef struct {
    const Expr *value;
    ExprList scales;
} Digit;

typedef struct {
    Pairing *pairing;
    LIST(Digit) digits;
    int questions;
} Search;

static void add_digit(Search *search, const Expr *value, const Expr *scale)
{
    Unit *unit = search->pairing->unit;
    int index = 0;
    while (index < search->digits.count && search->digits.items[index].value != value)
        index++;
    if (index == search->digits.count)
        UNIT_PUSH(unit, search->digits, (Digit){.value = value});
    if (!expr_is_constant(scale) && !expr_uses_any(scale, search->pairing->counters) &&
        facts_interval(search->pairing->outside, scale).low >= 0)
        expr_list_add(unit, &search->digits.items[index].scales, scale);
}

static void find_digits(Search *search, const Expr *index)
{
    Unit *unit = search->pairing->unit;
    Polynomial polynomial = polynomial_of(unit, index);
    for (int i = 0; i < polynomial.count; i++) {
        ExprList factors = atom_factors(unit, polynomial.terms[i].atom);
        for (int j = 0; j < factors.count; j++) {
            const Expr *factor = factors.items[j], *scale = expr_index(unit, 1);
            if (factor->has_load || !expr_uses_any(factor, search->pairing->counters))
                continue;
            for (int k = 0; k < factors.count; k++)
                scale = k == j ? scale : index_multiply(unit, scale, factors.items[k]);
            add_digit(search, factor, scale);
            if (factor->kind != EXPR_FLOOR_DIVIDE && factor->kind != EXPR_MODULO)
                continue;
            const Expr *dividend = factor->operands[0], *divisor = factor->operands[1];
            add_digit(search, expr_binary(unit, EXPR_FLOOR_DIVIDE, dividend, divisor), divisor);
            find_digits(search, dividend);
        }
    }
}

static const Facts *assume_order(Search *search, const Facts *facts, const Digit *digit,
                                 int direction)
{
    Unit *unit = search->pairing->unit;
    const Expr *gap =
        index_subtract(unit, pairing_second(search->pairing, digit->value), digit->value);
    if (direction)
        gap = index_plus(unit, index_times(unit, gap, direction), -1);
    for (int i = -1; i < digit->scales.count; i++) {
        Facts link = {.outer = facts,
                      .exact = !direction,
                      .margin = i < 0 ? gap : index_multiply(unit, gap, digit->scales.items[i])};
        facts = arena_copy(&unit->arena, &link, sizeof link);
    }
    return facts;
}

static bool is_possible(Search *search, const Facts *facts, int digit)
{
    if (++search->questions > MOST_QUESTIONS)
        return true;
    if (facts_contradict(search->pairing->unit, facts, search->pairing->outside))
        return false;
    if (digit == search->digits.count)
        return true;
    static const int directions[] = {0, 1, -1};
    for (int i = 0; i < COUNT_OF(directions); i++)
        if (is_possible(search,
                        assume_order(search, facts, &search->digits.items[digit], directions[i]),
                        digit + 1))
            return true;
    return false;
}

static const Facts *assume_second_run(Pairing *pairing, const Facts *facts, const Facts *second)
{
    for (; second != pairing->outside; second = second->outer)
        if (second->margin) {
            Facts link = {.outer = facts,
                          .exact = second->exact,
                          .margin = pairing_second(pairing, second->margin)};
            facts = arena_copy(&pairing->unit->arena, &link, sizeof link);
        }
    return facts;
}

static bool differ_in_a_constant(const Access *first, const Access *second)
{
    for (int i = 0; first->array == second->array && i < first->array->rank; i++)
        if (first->subscripts[i] != second->subscripts[i] &&
            expr_is_constant(first->subscripts[i]) && expr_is_constant(second->subscripts[i]))
            return true;
    return false;
}

static bool may_meet(Pairing *pairing, const Access *first, const Access *second, const Expr *order)
{
    Unit *unit = pairing->unit;
    Search search = {.pairing = pairing};
    const Facts *facts = facts_assume(unit, first->facts, order);
    bool same_shape = first->array->strides == second->array->strides;
    for (int i = 0; i < (same_shape ? first->array->rank : 1); i++) {
        const Expr *left =
            same_shape ? first->subscripts[i] : array_offset(unit, first->array, first->subscripts);
        const Expr *right = same_shape ? second->subscripts[i]
                                       : array_offset(unit, second->array, second->subscripts);
        if (!expr_is_stable(left) || !expr_is_stable(right))
            continue;
        int64_t distance = 0;
        if (index_distance(unit, left, pairing_second(pairing, right), &distance) && distance)
            return false;
        find_digits(&search, left);
        find_digits(&search, right);
        facts = facts_assume(unit, facts,
                             expr_binary(unit, EXPR_EQUAL, left, pairing_second(pairing, right)));
    }
    return is_possible(&search, assume_second_run(pairing, facts, second->facts), 0);
}

/* Whether an earlier access of the list asks the same questions. */
static bool is_repeated(AccessList accesses, int index)
{
    const Access *access = &accesses.items[index];
    for (const Access *other = accesses.items; other < access; other++)
        if (other->facts == access->facts && !other->load == !access->load &&
            access_update(other) == access_update(access) && access_same_element(other, access))
            return true;
    return false;
}

Conflict pairing_conflict(Pairing *pairing, AccessList first, AccessList second, const Expr *order,
                          bool updates_commute)
{
    bool *repeated = UNIT_NEW(pairing->unit, bool, second.count);
    for (int j = 0; j < second.count; j++)
        repeated[j] = is_repeated(second, j);
    for (int i = 0; i < first.count; i++) {
        const Access *left = &first.items[i];
        if (is_repeated(first, i))
            continue;
        for (int j = 0; j < second.count; j++) {
            const Access *right = &second.items[j];
            bool commute = updates_commute && access_update(left) != UPDATE_NONE &&
                           access_update(left) == access_update(right);
            if (!repeated[j] && !(left->load && right->load) && !commute &&
                !differ_in_a_constant(left, right) && may_meet(pairing, left, right, order))
                return (Conflict){left, right};
        }
    }
    return (Conflict){0};
}

Conflict loop_carries(Unit *unit, const Facts *facts, const Stmt *loop, const Array *array,
                      bool updates_commute)
{
    Pairing pairing = pairing_new(unit, facts, loop);
    AccessList accesses =
        accesses_collect(unit, facts_in_body(unit, facts, loop), loop->body, array);
    return pairing_conflict(&pairing, accesses, accesses, pairing_later(&pairing, loop->symbol),
                            updates_commute);
}
