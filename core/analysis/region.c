#include "core/analysis/region.h"

#include "core/analysis/simplify.h"

const Expr *unbounded_subscript(const Expr *subscript)
{
    while (subscript->kind == EXPR_MODULO || subscript->kind == EXPR_MIN ||
           subscript->kind == EXPR_MAX) {
        if (expr_is_of_sizes(subscript->operands[1]))
            subscript = subscript->operands[0];
        else if (subscript->kind != EXPR_MODULO && expr_is_of_sizes(subscript->operands[0]))
            subscript = subscript->operands[1];
        else
            break;
    }
    return subscript;
}

static const Expr *boundary_of(Unit *unit, const Expr *subscript, const Expr *position)
{
    const Expr *core = unbounded_subscript(subscript);
    if (expr_is_of_sizes(core))
        return position;
    Map replacement = {.arena = &unit->arena};
    map_put(&replacement, core, position);
    return expr_replace(unit, subscript, &replacement);
}

/* The one boundary rule of all the accesses. Plain ones fit a rule that leaves valid subscripts
 * as they are. */
static const Expr *common_boundary(Unit *unit, AccessList accesses, int dimension,
                                   const Symbol *symbol)
{
    const Expr *position = expr_symbol(unit, symbol), *common = NULL;
    bool has_plain = false, has_padded = false;
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        const Expr *boundary = boundary_of(unit, access->subscripts[dimension], position);
        if (boundary != position && common && common != boundary)
            return NULL;
        common = boundary == position ? common : boundary;
        has_plain |= boundary == position;
        has_padded |= access->load && access->load->kind == EXPR_PADDED_LOAD;
    }
    if (!common || expr_may_divide_by_zero(common))
        return NULL;
    const Expr *valid = condition_within(unit, position, expr_index(unit, 0),
                                         accesses.items[0].array->shape[dimension]);
    bool fits = !has_plain || (!has_padded && simplify_expr(unit, facts_assume(unit, NULL, valid),
                                                            common) == position);
    return fits ? common : NULL;
}

static const Expr *position_of(const Span *span, const Expr *subscript)
{
    const Expr *core = span->boundary ? unbounded_subscript(subscript) : subscript;
    return expr_is_of_sizes(core) ? subscript : core;
}

static bool widen(Unit *unit, const Expr **bound, const Expr *other, Side side)
{
    int64_t distance = 0;
    if (!other || expr_may_divide_by_zero(other) ||
        (*bound && !index_distance(unit, other, *bound, &distance)))
        return false;
    if (!*bound || (side == BOUND_UPPER ? distance > 0 : distance < 0))
        *bound = other;
    return true;
}

static bool measure_span(Unit *unit, const Facts *facts, AccessList accesses, int dimension,
                         Span *span)
{
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        const Expr *position = position_of(span, access->subscripts[dimension]);
        if (!widen(unit, &span->first, bound_over(unit, position, access->loops, BOUND_LOWER),
                   BOUND_LOWER) ||
            !widen(unit, &span->last, bound_over(unit, position, access->loops, BOUND_UPPER),
                   BOUND_UPPER))
            return false;
    }
    const Expr *extent = index_plus(unit, index_subtract(unit, span->last, span->first), 1);
    span->extent = bound_by_sizes(unit, facts, extent);
    /* Quotients that move together, as after a collapse, are closer than their own bounds say. */
    for (int64_t guess = 1; !expr_is_of_sizes(extent) && guess <= 4096; guess *= 2)
        if (facts_prove(unit, facts, condition_at_most(unit, extent, expr_index(unit, guess)))) {
            span->extent = expr_index(unit, guess);
            break;
        }
    return span->extent;
}

Span region_whole_span(Unit *unit, const Array *array, int dimension)
{
    const Expr *extent = array->shape[dimension];
    return (Span){.first = expr_index(unit, 0),
                  .last = index_plus(unit, extent, -1),
                  .extent = extent,
                  .whole = true};
}

Region region_of(Unit *unit, const Facts *facts, AccessList accesses, bool with_halos)
{
    const Array *array = accesses.items[0].array;
    Region region = {UNIT_NEW(unit, Span, array->rank),
                     symbol_new(unit, SYMBOL_VALUE, TYPE_INDEX, "position")};
    for (int i = 0; i < array->rank; i++) {
        Span *span = &region.spans[i];
        span->boundary = with_halos ? common_boundary(unit, accesses, i, region.position) : NULL;
        if (!measure_span(unit, facts, accesses, i, span))
            *span = region_whole_span(unit, array, i);
    }
    return region;
}

const Expr *region_subscript(Unit *unit, const Region *region, int dimension, const Expr *offset)
{
    const Span *span = &region->spans[dimension];
    const Expr *position = index_add(unit, span->first, offset);
    return span->boundary ? expr_substitute(unit, span->boundary, region->position, position)
                          : position;
}

void region_move(Unit *unit, const Array *accessed, const Expr **subscripts, void *region)
{
    const Span *spans = ((const Region *)region)->spans;
    for (int i = 0; i < accessed->rank; i++)
        subscripts[i] = index_subtract(unit, position_of(&spans[i], subscripts[i]), spans[i].first);
}

/* The subscript must count like a number whose digits are loop counters, each used once. */
static bool covers_span(Unit *unit, const Span *span, const Expr *subscript, StmtList loops,
                        bool *used)
{
    const Expr *weight = expr_index(unit, 1), *rest = index_subtract(unit, subscript, span->first);
    for (int i = loops.count - 1; i >= 0; i--)
        if (expr_is_integer(loop_extent(unit, loops.items[i]), 1))
            rest = index_normal(
                unit, expr_substitute(unit, rest, loops.items[i]->symbol, loops.items[i]->first));
    for (int i = 0; i < loops.count; i++) {
        const Stmt *loop = loops.items[i];
        const Expr *digit = index_subtract(unit, expr_symbol(unit, loop->symbol), loop->first);
        const Expr *without = index_subtract(unit, rest, index_multiply(unit, digit, weight));
        if (used[i] || !expr_uses(rest, loop->symbol) || expr_uses(without, loop->symbol))
            continue;
        used[i] = true;
        rest = without;
        weight = index_multiply(unit, weight, loop_extent(unit, loop));
        i = -1;
    }
    return expr_is_integer(rest, 0) && weight == index_normal(unit, span->extent);
}

bool region_is_covered(Unit *unit, const Region *region, const Access *store)
{
    StmtList loops = store->loops;
    bool *used = UNIT_NEW(unit, bool, loops.count);
    for (int i = 0; i < store->array->rank; i++)
        if (!covers_span(unit, &region->spans[i], store->subscripts[i], loops, used))
            return false;
    for (int i = 0; i < loops.count; i++) {
        const Expr *extent = loop_extent(unit, loops.items[i]);
        if (!expr_is_of_sizes(extent) || (!used[i] && facts_interval(NULL, extent).low < 1))
            return false;
    }
    return true;
}
