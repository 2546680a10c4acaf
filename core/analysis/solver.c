#include "core/analysis/solver.h"

#include "core/ir/fold.h"

#include <stdlib.h>
#include <string.h>

/* Constraints that do not fit are left out, which can only hide a contradiction. */
enum { MOST_UNKNOWNS = 47, MOST_ROWS = 200 };
#define LARGEST_ENTRY ((int64_t)1 << 60)

/* Rows are sparse. A factor is defined only where one of the sets has its unknown's bit. */
typedef struct {
    int64_t constant;
    bool exact;
    uint64_t positive, negative;
    int64_t factors[MOST_UNKNOWNS];
} Row;

typedef struct {
    int unknowns, count;
    bool contradiction;
    Row rows[MOST_ROWS];
} System;

static uint64_t unknowns_of(const Row *row)
{
    return row->positive | row->negative;
}

static int first_of(uint64_t set)
{
    return __builtin_ctzll(set);
}

static int64_t factor_of(const Row *row, int unknown)
{
    return unknowns_of(row) >> unknown & 1 ? row->factors[unknown] : 0;
}

static void set_factor(Row *row, int unknown, int64_t factor)
{
    row->factors[unknown] = factor;
    row->positive |= (uint64_t)(factor > 0) << unknown;
    row->negative |= (uint64_t)(factor < 0) << unknown;
}

static void begin_row(Row *row, int64_t constant, bool exact)
{
    row->constant = constant;
    row->exact = exact;
    row->positive = row->negative = 0;
}

static void append_row(System *system, const Row *row)
{
    memcpy(&system->rows[system->count++], row,
           offsetof(Row, factors) + (size_t)system->unknowns * sizeof(int64_t));
}

static bool are_parallel(const Row *first, const Row *second)
{
    if (first->positive != second->positive || first->negative != second->negative)
        return false;
    for (uint64_t set = unknowns_of(first); set; set &= set - 1)
        if (first->factors[first_of(set)] != second->factors[first_of(set)])
            return false;
    return true;
}

static void add_row(System *system, Row *row)
{
    int64_t divisor = 0;
    for (uint64_t set = unknowns_of(row); set && divisor != 1; set &= set - 1)
        divisor = greatest_common_divisor(row->factors[first_of(set)], divisor);
    if (!divisor || (row->exact && row->constant % divisor)) {
        system->contradiction |= row->exact ? row->constant != 0 : row->constant < 0;
        return;
    }
    /* Rounding the constant down is what sets integers apart from reals. */
    if (divisor > 1) {
        for (uint64_t set = unknowns_of(row); set; set &= set - 1)
            row->factors[first_of(set)] /= divisor;
        row->constant = floor_divide(row->constant, divisor);
    }
    for (int i = 0; !row->exact && i < system->count; i++) {
        Row *other = &system->rows[i];
        if (!other->exact && are_parallel(other, row)) {
            other->constant = row->constant < other->constant ? row->constant : other->constant;
            return;
        }
    }
    if (system->count < MOST_ROWS)
        append_row(system, row);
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
    int64_t value = 0;
    if (!mix(row->constant, scale, pivot->constant, pivot_scale, &value))
        return;
    Row sum;
    begin_row(&sum, value, row->exact);
    for (uint64_t set = unknowns_of(row) | unknowns_of(pivot); set; set &= set - 1) {
        int i = first_of(set);
        if (!mix(factor_of(row, i), scale, factor_of(pivot, i), pivot_scale, &value))
            return;
        set_factor(&sum, i, value);
    }
    add_row(system, &sum);
}

/* An equation and its smallest factor, whose unknown it gives with the least loss. */
static const Row *choose_equation(const System *system, int *unknown)
{
    const Row *best = NULL;
    for (const Row *row = system->rows; row < system->rows + system->count; row++)
        for (uint64_t set = row->exact ? unknowns_of(row) : 0; set; set &= set - 1)
            if (!best || llabs(row->factors[first_of(set)]) < llabs(best->factors[*unknown])) {
                best = row;
                *unknown = first_of(set);
            }
    return best;
}

/* The unknowns that are bounded on one side only, so that their rows can always be met. */
static uint64_t free_unknowns(const System *system)
{
    uint64_t positive = 0, negative = 0;
    for (const Row *row = system->rows; row < system->rows + system->count; row++) {
        positive |= row->exact ? unknowns_of(row) : row->positive;
        negative |= row->exact ? unknowns_of(row) : row->negative;
    }
    return positive ^ negative;
}

/* Prefers an unknown whose elimination loses nothing, then one that makes few new rows. */
static int choose_unknown(const System *system)
{
    uint8_t sides[2][MOST_UNKNOWNS] = {{0}, {0}};
    uint64_t scaled[2] = {0, 0}, present = 0;
    for (const Row *row = system->rows; row < system->rows + system->count; row++)
        for (uint64_t set = unknowns_of(row); set; set &= set - 1) {
            int i = first_of(set);
            sides[row->factors[i] > 0][i]++;
            scaled[row->factors[i] > 0] |= (uint64_t)(llabs(row->factors[i]) > 1) << i;
            present |= set;
        }
    int best = 0, best_cost = INT32_MAX;
    for (; present; present &= present - 1) {
        int i = first_of(present);
        int cost = sides[0][i] * sides[1][i] +
                   ((scaled[0] & scaled[1]) >> i & 1 ? MOST_ROWS * MOST_ROWS : 0);
        if (cost < best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

static void eliminate(const System *system, System *next)
{
    next->unknowns = system->unknowns;
    next->count = 0;
    next->contradiction = false;
    int unknown = 0;
    uint64_t free = free_unknowns(system);
    const Row *equation = free ? NULL : choose_equation(system, &unknown);
    if (!free && !equation)
        unknown = choose_unknown(system);
    const Row *end = system->rows + system->count;
    uint64_t gone = free ? free : (uint64_t)1 << unknown;
    for (const Row *row = system->rows; row < end; row++)
        if (!(unknowns_of(row) & gone))
            append_row(next, row);
    for (const Row *row = system->rows; !free && row < end; row++) {
        if (equation && row != equation && (unknowns_of(row) & gone))
            add_cancelled(next, row, equation, unknown);
        for (const Row *pivot = system->rows; !equation && (row->positive & gone) && pivot < end;
             pivot++)
            if (pivot->negative & gone)
                add_cancelled(next, row, pivot, unknown);
    }
}

static void add_constraint(System *system, const Expr **atoms, const LinearConstraint *constraint)
{
    Row row;
    begin_row(&row, constraint->polynomial.constant, constraint->exact);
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
        set_factor(&row, unknown, term->coefficient);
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
        eliminate(system, next);
        system = next;
    }
    return !system->contradiction;
}
