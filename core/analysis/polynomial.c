#include "core/analysis/polynomial.h"

#include <stdlib.h>
#include <string.h>

/* Products that would multiply out to more terms stay atoms. */
enum { MOST_PRODUCT_TERMS = 64 };

typedef struct {
    Polynomial polynomial;
    uint64_t hash;
    const Expr *expr;
} Spelling;

/* Most of the time of a schedule goes into index arithmetic, so both directions are remembered. */
struct NormalForms {
    const Polynomial **by_id; /* of the expression */
    int ids;
    const Spelling **spellings; /* a hash table */
    size_t count, capacity;
};

static struct NormalForms *normal_forms(Unit *unit)
{
    if (!unit->normal_forms)
        unit->normal_forms = UNIT_NEW(unit, struct NormalForms, 1);
    return unit->normal_forms;
}

int64_t greatest_common_divisor(int64_t first, int64_t second)
{
    while (second) {
        int64_t rest = second == -1 ? 0 : first % second;
        first = second;
        second = rest;
    }
    return first == INT64_MIN ? 1 : llabs(first);
}

static Polynomial single_term(Unit *unit, const Expr *atom, int64_t coefficient)
{
    return (Polynomial){arena_copy(&unit->arena, &(Term){atom, coefficient}, sizeof(Term)), 1, 0};
}

/* Wraps as the generated code does, so that hashes written with indices keep their value. */
static int64_t multiply_add(int64_t addend, int64_t value, int64_t scale)
{
    return (int64_t)((uint64_t)addend + (uint64_t)value * (uint64_t)scale);
}

static Polynomial add_scaled(Unit *unit, Polynomial left, Polynomial right, int64_t scale)
{
    if (!right.count || !scale)
        return (Polynomial){left.terms, left.count,
                            multiply_add(left.constant, right.constant, scale)};
    Term *terms = UNIT_NEW(unit, Term, left.count + right.count);
    int count = 0;
    for (int i = 0, j = 0; i < left.count || j < right.count;) {
        int left_id = i < left.count ? left.terms[i].atom->id : INT32_MAX;
        int right_id = j < right.count ? right.terms[j].atom->id : INT32_MAX;
        Term term = left_id <= right_id ? left.terms[i++] : (Term){right.terms[j].atom, 0};
        if (right_id <= left_id)
            term.coefficient = multiply_add(term.coefficient, right.terms[j++].coefficient, scale);
        if (term.coefficient)
            terms[count++] = term;
    }
    return (Polynomial){terms, count, multiply_add(left.constant, right.constant, scale)};
}

ExprList atom_factors(Unit *unit, const Expr *atom)
{
    ExprList factors = {0};
    for (; atom->kind == EXPR_MULTIPLY; atom = atom->operands[0])
        UNIT_PUSH(unit, factors, atom->operands[1]);
    UNIT_PUSH(unit, factors, atom);
    return factors;
}

/* Sizes go last, as people write `i * n`. */
static int compare_factors(const void *first, const void *second)
{
    const Expr *left = *(const Expr *const *)first, *right = *(const Expr *const *)second;
    bool left_size = left->kind == EXPR_SYMBOL && left->symbol->kind == SYMBOL_SIZE;
    bool right_size = right->kind == EXPR_SYMBOL && right->symbol->kind == SYMBOL_SIZE;
    return left_size != right_size ? left_size - right_size : left->id - right->id;
}

static const Expr *multiply_atoms(Unit *unit, const Expr *left, const Expr *right)
{
    ExprList factors = atom_factors(unit, left), more = atom_factors(unit, right);
    for (int i = 0; i < more.count; i++)
        UNIT_PUSH(unit, factors, more.items[i]);
    qsort(factors.items, (size_t)factors.count, sizeof(const Expr *), compare_factors);
    const Expr *product = factors.items[0];
    for (int i = 1; i < factors.count; i++)
        product = expr_binary(unit, EXPR_MULTIPLY, product, factors.items[i]);
    return product;
}

static Polynomial multiply(Unit *unit, Polynomial left, Polynomial right)
{
    Polynomial product = add_scaled(unit, (Polynomial){0}, left, right.constant);
    right.constant = 0;
    product = add_scaled(unit, product, right, left.constant);
    for (int i = 0; i < left.count; i++)
        for (int j = 0; j < right.count; j++) {
            const Expr *atom = multiply_atoms(unit, left.terms[i].atom, right.terms[j].atom);
            product = add_scaled(unit, product, single_term(unit, atom, left.terms[i].coefficient),
                                 right.terms[j].coefficient);
        }
    return product;
}

static Polynomial expand(Unit *unit, const Expr *index)
{
    if (index->kind == EXPR_NEGATE)
        return add_scaled(unit, (Polynomial){0}, polynomial_of(unit, index->operands[0]), -1);
    if (index->kind < EXPR_ADD || index->kind > EXPR_MULTIPLY)
        return single_term(unit, index, 1);
    Polynomial left = polynomial_of(unit, index->operands[0]);
    Polynomial right = polynomial_of(unit, index->operands[1]);
    if (index->kind != EXPR_MULTIPLY)
        return add_scaled(unit, left, right, index->kind == EXPR_ADD ? 1 : -1);
    if (left.count * right.count > MOST_PRODUCT_TERMS)
        return single_term(unit, index, 1);
    return multiply(unit, left, right);
}

Polynomial polynomial_of(Unit *unit, const Expr *index)
{
    if (index->kind == EXPR_INTEGER)
        return (Polynomial){.constant = index->integer};
    struct NormalForms *forms = normal_forms(unit);
    if (index->id < forms->ids && forms->by_id[index->id])
        return *forms->by_id[index->id];
    Polynomial polynomial = expand(unit, index);
    if (index->id >= forms->ids) {
        const Polynomial **more = UNIT_NEW(unit, const Polynomial *, unit->interned_capacity);
        for (int i = 0; i < forms->ids; i++)
            more[i] = forms->by_id[i];
        forms->by_id = more;
        forms->ids = (int)unit->interned_capacity;
    }
    forms->by_id[index->id] = arena_copy(&unit->arena, &polynomial, sizeof polynomial);
    return polynomial;
}

/* Positive terms first, and among them the longest strides. */
static int compare_terms(const void *first, const void *second)
{
    const Term *left = first, *right = second;
    if ((left->coefficient < 0) != (right->coefficient < 0))
        return left->coefficient < 0 ? 1 : -1;
    bool left_product = left->atom->kind == EXPR_MULTIPLY;
    if (left_product != (right->atom->kind == EXPR_MULTIPLY))
        return left_product ? -1 : 1;
    if (left->coefficient != right->coefficient)
        return (left->coefficient > right->coefficient) == (left->coefficient > 0) ? -1 : 1;
    return left->atom->id - right->atom->id;
}

static const Expr *append_term(Unit *unit, const Expr *sum, const Expr *atom, int64_t coefficient)
{
    bool negative = coefficient < 0;
    const Expr *size = expr_index(unit, multiply_add(0, coefficient, negative ? -1 : 1));
    const Expr *term = expr_binary(unit, EXPR_MULTIPLY, atom, size);
    if (negative && expr_is_integer(sum, 0))
        return expr_unary(unit, EXPR_NEGATE, term);
    return expr_binary(unit, negative ? EXPR_SUBTRACT : EXPR_ADD, sum, term);
}

static const Expr *spell(Unit *unit, Polynomial polynomial)
{
    Term *terms =
        arena_copy(&unit->arena, polynomial.terms, (size_t)polynomial.count * sizeof(Term));
    qsort(terms, (size_t)polynomial.count, sizeof(Term), compare_terms);
    bool constant_leads = polynomial.count && terms[0].coefficient < 0 && polynomial.constant > 0;
    const Expr *sum = expr_index(unit, constant_leads ? polynomial.constant : 0);
    for (int i = 0; i < polynomial.count; i++)
        sum = append_term(unit, sum, terms[i].atom, terms[i].coefficient);
    return constant_leads ? sum : append_term(unit, sum, expr_index(unit, 1), polynomial.constant);
}

static bool has_same_terms(Polynomial first, Polynomial second)
{
    return first.count == second.count &&
           (!first.count || !memcmp(first.terms, second.terms, (size_t)first.count * sizeof(Term)));
}

static const Spelling **find_spelling(const struct NormalForms *forms, const Spelling *wanted)
{
    for (size_t position = wanted->hash >> 32;; position++) {
        const Spelling **slot = &forms->spellings[position & (forms->capacity - 1)];
        if (!*slot || ((*slot)->hash == wanted->hash &&
                       (*slot)->polynomial.constant == wanted->polynomial.constant &&
                       has_same_terms((*slot)->polynomial, wanted->polynomial)))
            return slot;
    }
}

static void grow_spellings(Unit *unit, struct NormalForms *forms)
{
    struct NormalForms old = *forms;
    forms->capacity = old.capacity ? 4 * old.capacity : 512;
    forms->spellings = UNIT_NEW(unit, const Spelling *, forms->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.spellings[i])
            *find_spelling(forms, old.spellings[i]) = old.spellings[i];
}

const Expr *polynomial_expr(Unit *unit, Polynomial polynomial)
{
    if (!polynomial.count)
        return expr_index(unit, polynomial.constant);
    struct NormalForms *forms = normal_forms(unit);
    Spelling wanted = {polynomial, (uint64_t)polynomial.constant};
    for (int i = 0; i < polynomial.count; i++)
        wanted.hash = (wanted.hash +
                       polynomial.terms[i].atom->hash * (uint64_t)polynomial.terms[i].coefficient) *
                      0x9E3779B97F4A7C15U;
    if (2 * forms->count >= forms->capacity)
        grow_spellings(unit, forms);
    const Spelling **slot = find_spelling(forms, &wanted);
    if (!*slot) {
        wanted.expr = spell(unit, polynomial);
        wanted.polynomial.terms =
            arena_copy(&unit->arena, polynomial.terms, (size_t)polynomial.count * sizeof(Term));
        *slot = arena_copy(&unit->arena, &wanted, sizeof wanted);
        forms->count++;
    }
    return (*slot)->expr;
}

Polynomial polynomial_gap(Unit *unit, const Expr *upper, const Expr *lower, int64_t constant)
{
    Polynomial gap = add_scaled(unit, polynomial_of(unit, upper), polynomial_of(unit, lower), -1);
    gap.constant = multiply_add(gap.constant, constant, 1);
    return gap;
}

int64_t polynomial_coefficient(Polynomial polynomial, const Expr *atom)
{
    for (int i = 0; i < polynomial.count; i++)
        if (polynomial.terms[i].atom == atom)
            return polynomial.terms[i].coefficient;
    return 0;
}

const Expr *index_normal(Unit *unit, const Expr *index)
{
    return index->count ? polynomial_expr(unit, polynomial_of(unit, index)) : index;
}

const Expr *index_add(Unit *unit, const Expr *left, const Expr *right)
{
    return polynomial_expr(
        unit, add_scaled(unit, polynomial_of(unit, left), polynomial_of(unit, right), 1));
}

const Expr *index_subtract(Unit *unit, const Expr *left, const Expr *right)
{
    return polynomial_expr(unit, polynomial_gap(unit, left, right, 0));
}

const Expr *index_multiply(Unit *unit, const Expr *left, const Expr *right)
{
    return index_normal(unit, expr_binary(unit, EXPR_MULTIPLY, left, right));
}

const Expr *index_plus(Unit *unit, const Expr *index, int64_t constant)
{
    Polynomial sum = polynomial_of(unit, index);
    sum.constant = multiply_add(sum.constant, constant, 1);
    return polynomial_expr(unit, sum);
}

const Expr *index_times(Unit *unit, const Expr *index, int64_t constant)
{
    return polynomial_expr(unit,
                           add_scaled(unit, (Polynomial){0}, polynomial_of(unit, index), constant));
}

const Expr *index_ceiling_divide(Unit *unit, const Expr *index, int64_t divisor)
{
    return expr_binary(unit, EXPR_FLOOR_DIVIDE, index_plus(unit, index, divisor - 1),
                       expr_index(unit, divisor));
}

bool index_distance(Unit *unit, const Expr *left, const Expr *right, int64_t *distance)
{
    Polynomial first = polynomial_of(unit, left), second = polynomial_of(unit, right);
    if (!has_same_terms(first, second))
        return false;
    *distance = multiply_add(first.constant, second.constant, -1);
    return true;
}

bool index_step(Unit *unit, const Expr *index, const Symbol *symbol, int64_t *step)
{
    Polynomial polynomial = polynomial_of(unit, index);
    *step = 0;
    for (int i = 0; i < polynomial.count; i++) {
        const Term *term = &polynomial.terms[i];
        if (!expr_uses(term->atom, symbol))
            continue;
        if (term->atom->kind != EXPR_SYMBOL)
            return false;
        *step = term->coefficient;
    }
    return true;
}

const Expr *index_part(Unit *unit, const Expr *index, SymbolList symbols)
{
    Polynomial whole = polynomial_of(unit, index);
    Term *terms = UNIT_NEW(unit, Term, whole.count);
    int count = 0;
    for (int i = 0; i < whole.count; i++)
        if (expr_uses_any(whole.terms[i].atom, symbols))
            terms[count++] = whole.terms[i];
    return polynomial_expr(unit, (Polynomial){terms, count, 0});
}

int64_t index_term_divisor(Unit *unit, const Expr *index)
{
    Polynomial polynomial = polynomial_of(unit, index);
    int64_t divisor = 0;
    for (int i = 0; i < polynomial.count; i++)
        divisor = greatest_common_divisor(divisor, polynomial.terms[i].coefficient);
    return divisor;
}
