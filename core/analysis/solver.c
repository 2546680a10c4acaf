#include "core/analysis/solver.h"

#include "core/ir/fold.h"

#include <stdlib.h>
#include <string.h>

/* Constraints that do not fit are left out, which can only hide a contradiction. */
enum { MOST_UNKNOWNS = 47, MOST_ROWS = 200 };
#define LARGEST_ENTRY ((int64_t)1 << 60)

typedef struct {
    int64_t constant;
    int64_t factors[MOST_UNKNOWNS];
    bool exact;
} Row;

typedef struct {
    int unknowns, count;
    bool contradiction;
    Row rows[MOST_ROWS];
} System;

static void add_row(System *system, Row *row)
{
    int64_t divisor = 0;
    for (int i = 0; i < system->unknowns && divisor != 1; i++)
        if (row->factors[i])
            divisor = greatest_common_divisor(row->factors[i], divisor);
    if (!divisor || (row->exact && row->constant % divisor)) {
        system->contradiction |= row->exact ? row->constant != 0 : row->constant < 0;
        return;
    }
    /* Rounding the constant down is what sets integers apart from reals. */
    for (int i = 0; divisor > 1 && i < system->unknowns; i++)
        row->factors[i] /= divisor;
    row->constant = floor_divide(row->constant, divisor);

    for (int i = 0; !row->exact && i < system->count; i++) {
        Row *other = &system->rows[i];
        if (!other->exact &&
            !memcmp(other->factors, row->factors, (size_t)system->unknowns * sizeof(int64_t))) {
            other->constant = row->constant < other->constant ? row->constant : other->constant;
            return;
        }
    }
    if (system->count < MOST_ROWS)
        system->rows[system->count++] = *row;
}

static bool mix(int64_t left, int64_t left_scale, int64_t right, int64_t right_scale, int64_t *sum)
{
    return !__builtin_mul_overflow(left, left_scale, &left) &&
           !__builtin_mul_overflow(right, right_scale, &right) &&
           !__builtin_add_overflow(left, right, sum) && *sum > -LARGEST_ENTRY &&
           *sum < LARGEST_ENTRY;
}

/* Adds `row` plus the multiple of `pivot` that cancels one unknown. */
static void add_cancelled(System *system, const Row *row, const Row *pivot, int unknown)
{
    int64_t scale = llabs(pivot->factors[unknown]);
    int64_t pivot_scale =
        pivot->factors[unknown] > 0 ? -row->factors[unknown] : row->factors[unknown];
    Row sum = {.exact = row->exact};
    bool fits = mix(row->constant, scale, pivot->constant, pivot_scale, &sum.constant);
    for (int i = 0; fits && i < system->unknowns; i++)
        fits = mix(row->factors[i], scale, pivot->factors[i], pivot_scale, &sum.factors[i]);
    if (fits)
        add_row(system, &sum);
}

/* An equation and its smallest factor, whose unknown it gives with the least loss. */
static const Row *choose_equation(const System *system, int *unknown)
{
    const Row *best = NULL;
    for (const Row *row = system->rows; row < system->rows + system->count; row++)
        for (int i = 0; row->exact && i < system->unknowns; i++)
            if (row->factors[i] &&
                (!best || llabs(row->factors[i]) < llabs(best->factors[*unknown]))) {
                best = row;
                *unknown = i;
            }
    return best;
}

/* Prefers an unknown whose elimination loses nothing, then one that makes few new rows. */
static int choose_unknown(const System *system)
{
    int best = 0, best_cost = INT32_MAX;
    for (int i = 0; i < system->unknowns; i++) {
        int sides[2] = {0, 0};
        bool scaled[2] = {false, false};
        for (const Row *row = system->rows; row < system->rows + system->count; row++)
            if (row->factors[i]) {
                sides[row->factors[i] > 0]++;
                scaled[row->factors[i] > 0] |= llabs(row->factors[i]) > 1;
            }
        int cost = sides[0] * sides[1] + (scaled[0] && scaled[1] ? MOST_ROWS * MOST_ROWS : 0);
        if (sides[0] + sides[1] && cost < best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

static void eliminate_one(const System *system, System *next)
{
    next->unknowns = system->unknowns;
    next->count = 0;
    next->contradiction = false;
    int unknown = 0;
    const Row *equation = choose_equation(system, &unknown), *end = system->rows + system->count;
    if (!equation)
        unknown = choose_unknown(system);
    for (const Row *row = system->rows; row < end; row++)
        if (!row->factors[unknown])
            next->rows[next->count++] = *row;
    for (const Row *row = system->rows; row < end; row++) {
        if (equation && row != equation && row->factors[unknown])
            add_cancelled(next, row, equation, unknown);
        for (const Row *pivot = system->rows; !equation && row->factors[unknown] > 0 && pivot < end;
             pivot++)
            if (pivot->factors[unknown] < 0)
                add_cancelled(next, row, pivot, unknown);
    }
}

static void add_constraint(System *system, const Expr **atoms, const LinearConstraint *constraint)
{
    Row row = {.constant = constraint->polynomial.constant, .exact = constraint->exact};
    if (row.constant <= -LARGEST_ENTRY || row.constant >= LARGEST_ENTRY)
        return;
    for (int i = 0; i < constraint->polynomial.count; i++) {
        const Term *term = &constraint->polynomial.terms[i];
        int unknown = 0;
        while (unknown < system->unknowns && atoms[unknown] != term->atom)
            unknown++;
        if (unknown == MOST_UNKNOWNS || term->coefficient <= -LARGEST_ENTRY ||
            term->coefficient >= LARGEST_ENTRY)
            return;
        if (unknown == system->unknowns)
            atoms[system->unknowns++] = term->atom;
        row.factors[unknown] = term->coefficient;
    }
    add_row(system, &row);
}

bool solver_may_hold(const LinearConstraint *constraints, int count)
{
    System systems[2], *system = systems;
    const Expr *atoms[MOST_UNKNOWNS];
    system->unknowns = system->count = 0;
    system->contradiction = false;
    for (int i = 0; i < count; i++)
        add_constraint(system, atoms, &constraints[i]);
    while (system->count && !system->contradiction) {
        System *next = system == systems ? systems + 1 : systems;
        eliminate_one(system, next);
        system = next;
    }
    return !system->contradiction;
}
