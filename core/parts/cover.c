/* Whether every element of a box is sure to be stored. "No" only costs a transfer. */
#include "core/analysis/polynomial.h"
#include "core/parts/reach.h"

#include <stdlib.h>
#include <string.h>

enum { LIMIT_COVERS = 128 }; /* of one array */

static bool same_element(const Stmt *first, const Stmt *second)
{
    return first->array == second->array &&
           !memcmp((const void *)first->subscripts, (const void *)second->subscripts,
                   (size_t)first->rank * sizeof(const Expr *));
}

/* The stores that happen whenever `stmt` runs, for each value of the counters in `loops`. */
static void find_sure(Unit *unit, const Stmt *stmt, Map *loops, StmtList *stores)
{
    for (int i = 0; i < stmt->count; i++)
        find_sure(unit, stmt->children[i], loops, stores);
    if (stmt->kind == STMT_STORE && !stmt->array->base && stmt->array->kind != ARRAY_TEMPORARY)
        UNIT_PUSH(unit, *stores, stmt);
    if (stmt->kind == STMT_LOOP && expr_is_constant(stmt->first) && expr_is_constant(stmt->end) &&
        stmt->first->integer < stmt->end->integer) {
        map_put(loops, expr_symbol(unit, stmt->symbol), stmt);
        find_sure(unit, stmt->body, loops, stores);
    }
    if (stmt->kind != STMT_IF || !stmt->otherwise)
        return;
    StmtList chosen = {0}, otherwise = {0};
    find_sure(unit, stmt->body, loops, &chosen);
    find_sure(unit, stmt->otherwise, loops, &otherwise);
    for (int i = 0; i < chosen.count && i < LIMIT_COVERS; i++)
        for (int j = 0; j < otherwise.count && j < LIMIT_COVERS; j++)
            if (same_element(chosen.items[i], otherwise.items[j])) {
                UNIT_PUSH(unit, *stores, chosen.items[i]);
                break;
            }
}

/* The digits go from the lightest. A counter may be a digit of one subscript only. */
static bool read_numeral(Unit *unit, const Expr *subscript, const Stmt *outermost, const Map *loops,
                         Map *used, Numeral *numeral)
{
    Polynomial polynomial = polynomial_of(unit, subscript);
    numeral->constant = polynomial.constant;
    for (int i = 0; i < polynomial.count; i++) {
        Term term = polynomial.terms[i];
        const Stmt *loop = map_get(loops, term.atom);
        if (!loop || map_get(used, loop) || i == LIMIT_DIGITS)
            return false;
        map_put(used, loop, loop);
        int place = numeral->count++;
        for (; place && llabs(numeral->digits[place - 1].weight) > llabs(term.coefficient); place--)
            numeral->digits[place] = numeral->digits[place - 1];
        numeral->digits[place].weight = term.coefficient;
        numeral->digits[place].values = (Range){loop->first->integer, loop->end->integer};
        numeral->digits[place].is_outermost = loop == outermost;
    }
    return true;
}

void reach_add_covers(Unit *unit, Reach *reach, const Stmt *stmt, int statement)
{
    Map loops = {.arena = &unit->arena};
    StmtList stores = {0};
    find_sure(unit, stmt, &loops, &stores);
    for (int i = 0; i < stores.count; i++) {
        const Stmt *store = stores.items[i];
        ArrayReach *array = &reach->arrays.items[reach_find(reach, store->array)];
        Map used = {.arena = &unit->arena};
        Cover cover = {.statement = statement};
        bool is_cover = array->covers.count < LIMIT_COVERS;
        for (int j = 0; is_cover && j < store->rank; j++)
            is_cover =
                read_numeral(unit, store->subscripts[j], stmt, &loops, &used, &cover.subscripts[j]);
        if (is_cover)
            UNIT_PUSH(unit, array->covers, cover);
    }
}

/* `count` subscripts, `gap` apart. */
typedef struct {
    int64_t first, gap, count;
} Comb;

/* A digit that does not continue the comb stays at its first value. */
static Comb comb_of(const Numeral *numeral, Range iterations)
{
    Comb comb = {numeral->constant, 1, 1};
    for (int i = 0; i < numeral->count; i++) {
        int64_t weight = numeral->digits[i].weight;
        Range values = numeral->digits[i].is_outermost ? iterations : numeral->digits[i].values;
        comb.first += weight * (weight < 0 ? values.end - 1 : values.first);
        if (comb.count == 1)
            comb.gap = llabs(weight);
        if (llabs(weight) == comb.gap * comb.count)
            comb.count *= values.end - values.first;
    }
    return comb;
}

static int64_t comb_last(Comb comb)
{
    return comb.first + comb.gap * (comb.count - 1);
}

static bool are_apart(const Comb *first, const Comb *second, int rank)
{
    for (int i = 0; i < rank; i++)
        if (comb_last(first[i]) < second[i].first || comb_last(second[i]) < first[i].first ||
            (first[i].first - second[i].first) %
                greatest_common_divisor(first[i].gap, second[i].gap))
            return true;
    return false;
}

/* Counts the elements of covers that share none. */
bool reach_covers(const Reach *reach, const ArrayReach *array, Range range, const Box *box)
{
    Comb combs[LIMIT_COVERS][LIMIT_RANK];
    int kept = 0;
    int64_t missing = 1;
    for (int i = 0; i < box->rank; i++)
        missing *= box->ranges[i].end - box->ranges[i].first;
    for (int i = 0; i < array->covers.count && missing > 0; i++) {
        const Cover *cover = &array->covers.items[i];
        Range iterations = reach_iterations(reach, cover->statement, range);
        bool counts = iterations.first < iterations.end;
        int64_t elements = 1;
        for (int j = 0; counts && j < box->rank; j++) {
            Comb comb = combs[kept][j] = comb_of(&cover->subscripts[j], iterations);
            counts = comb.first >= box->ranges[j].first && comb_last(comb) < box->ranges[j].end;
            elements *= counts ? comb.count : 0;
        }
        for (int j = 0; counts && j < kept; j++)
            counts = are_apart(combs[j], combs[kept], box->rank);
        missing -= counts ? elements : 0;
        kept += counts;
    }
    return missing == 0;
}
