#include "core/analysis/dependence.h"

/* Questions to the solver about one pair of accesses, after which they are taken to meet. */
enum { MOST_QUESTIONS = 150 };

/* Longer lists of accesses are first compared as wholes, and halved only if those may meet. */
enum { MOST_PAIRS = 256 };

Pairing pairing_new(Unit *unit, const Facts *outside, const Stmt *stmt)
{
    Pairing pairing = {.unit = unit, .outside = outside, .second = {.arena = &unit->arena}};
    StmtList loops = stmt_collect(unit, stmt, STMT_LOOP);
    for (int i = 0; i < loops.count; i++) {
        const Symbol *counter = loops.items[i]->symbol;
        if (map_get(&pairing.second, expr_symbol(unit, counter)))
            continue;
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

static bool varies(Search *search, const Expr *expr)
{
    return pairing_second(search->pairing, expr) != expr;
}

static void add_digit(Search *search, const Expr *value, const Expr *scale)
{
    Unit *unit = search->pairing->unit;
    int index = 0;
    while (index < search->digits.count && search->digits.items[index].value != value)
        index++;
    if (index == search->digits.count)
        UNIT_PUSH(unit, search->digits, (Digit){.value = value});
    if (!expr_is_constant(scale) && !varies(search, scale) &&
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
            if (factor->has_load || !varies(search, factor))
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

/* A load, or a store by its update. */
enum { ROLE_LOAD = UPDATE_MAX + 1, ROLE_COUNT };

static int role_of(const Access *access)
{
    return access->load ? ROLE_LOAD : (int)access->stmt->update;
}

/* Without the accesses that would ask the same questions as an earlier one. */
static AccessList without_repeats(Unit *unit, AccessList accesses)
{
    AccessList distinct = {0};
    Map seen = {.arena = &unit->arena};
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        uintptr_t hash = (uintptr_t)access->facts + (uintptr_t)access->array + role_of(access);
        for (int j = 0; j < access->array->rank; j++)
            hash = 31 * hash + access->subscripts[j]->hash;
        const void *key = (const void *)(2 * hash + 1); /* NOLINT(performance-no-int-to-ptr) */
        const Access *other = map_get(&seen, key);
        if (other && other->facts == access->facts && role_of(other) == role_of(access) &&
            access_same_element(other, access))
            continue;
        map_put(&seen, key, access);
        UNIT_PUSH(unit, distinct, *access);
    }
    return distinct;
}

static int facts_depth(const Facts *facts)
{
    int depth = 0;
    for (; facts; facts = facts->outer)
        depth++;
    return depth;
}

static const Facts *common_facts(const Facts *first, const Facts *second)
{
    int lead = first == second ? 0 : facts_depth(first) - facts_depth(second);
    while (first != second) {
        first = lead >= 0 ? first->outer : first;
        second = lead <= 0 ? second->outer : second;
        lead += (lead < 0) - (lead > 0);
    }
    return first;
}

/* An unknown in the place of the constant, if the subscripts differ in no more; else of all. */
static const Expr *enclose_subscripts(Unit *unit, AccessList accesses, int dimension,
                                      const Facts **facts)
{
    const Expr *base = accesses.items[0].subscripts[dimension];
    const Expr *unknown = expr_symbol(unit, symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "any"));
    int64_t low = 0, high = 0, distance = 0;
    for (int i = 1; i < accesses.count; i++) {
        if (!index_distance(unit, accesses.items[i].subscripts[dimension], base, &distance) ||
            distance < -LIMIT_SIZE || distance > LIMIT_SIZE)
            return unknown;
        low = distance < low ? distance : low;
        high = distance > high ? distance : high;
    }
    if (low == high)
        return base;
    *facts = facts_assume(
        unit, *facts,
        condition_within(unit, unknown, expr_index(unit, low), expr_index(unit, high + 1)));
    return index_add(unit, base, unknown);
}

/* An access that may be any of these. False if they see the memory in different shapes. */
static bool enclose(Unit *unit, AccessList accesses, Access *whole)
{
    *whole = accesses.items[0];
    for (int i = 1; i < accesses.count; i++) {
        if (accesses.items[i].array != whole->array)
            return false;
        whole->facts = common_facts(whole->facts, accesses.items[i].facts);
    }
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, whole->array->rank);
    for (int i = 0; i < whole->array->rank; i++)
        subscripts[i] = enclose_subscripts(unit, accesses, i, &whole->facts);
    whole->subscripts = subscripts;
    return true;
}

typedef struct {
    Pairing *pairing;
    const Expr *order;
    bool updates_commute;
} Question;

static bool commute(const Question *question, int first_role, int second_role)
{
    return first_role == second_role && first_role != UPDATE_NONE &&
           (first_role == ROLE_LOAD || question->updates_commute);
}

static bool are_few(AccessList first, AccessList second)
{
    return (int64_t)first.count * second.count <= MOST_PAIRS;
}

static Conflict compare_pairs(const Question *question, AccessList first, AccessList second)
{
    for (int i = 0; i < first.count; i++)
        for (int j = 0; j < second.count; j++) {
            const Access *left = &first.items[i], *right = &second.items[j];
            if (!commute(question, role_of(left), role_of(right)) &&
                !differ_in_a_constant(left, right) &&
                may_meet(question->pairing, left, right, question->order))
                return (Conflict){left, right};
        }
    return (Conflict){0};
}

static Conflict compare_wholes(const Question *question, AccessList first, AccessList second)
{
    if (are_few(first, second))
        return compare_pairs(question, first, second);
    Unit *unit = question->pairing->unit;
    Access left, right;
    if (enclose(unit, first, &left) && enclose(unit, second, &right) &&
        !may_meet(question->pairing, &left, &right, question->order))
        return (Conflict){0};
    AccessList *longer = first.count > second.count ? &first : &second;
    int count = longer->count;
    longer->count = count / 2;
    Conflict conflict = compare_wholes(question, first, second);
    *longer = (AccessList){longer->items + count / 2, count - count / 2};
    return conflict.first ? conflict : compare_wholes(question, first, second);
}

Conflict pairing_conflict(Pairing *pairing, AccessList first, AccessList second, const Expr *order,
                          bool updates_commute)
{
    Unit *unit = pairing->unit;
    Question question = {pairing, order, updates_commute};
    AccessList sides[] = {without_repeats(unit, first), without_repeats(unit, second)};
    if (are_few(sides[0], sides[1]))
        return compare_pairs(&question, sides[0], sides[1]);
    AccessList by_role[2][ROLE_COUNT] = {{{0}}};
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < sides[side].count; i++)
            UNIT_PUSH(unit, by_role[side][role_of(&sides[side].items[i])], sides[side].items[i]);
    Conflict conflict = {0};
    for (int i = 0; i < ROLE_COUNT; i++)
        for (int j = 0; j < ROLE_COUNT && !conflict.first; j++)
            if (!commute(&question, i, j))
                conflict = compare_wholes(&question, by_role[0][i], by_role[1][j]);
    return conflict;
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
