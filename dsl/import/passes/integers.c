/* C computes subscripts in 32 bits, and whet analyses them as indices of 64. Sums and products
 * agree modulo 2^32, so they move inside the cast. The cast itself goes only where the value fits.
 */
#include "core/analysis/simplify.h"
#include "dsl/import/passes/passes.h"

/* Larger factors belong to hashes, which rely on wrapping, and not to subscripts. */
enum { LARGEST_SIGNED_FACTOR = 1 << 24, LARGEST_UNSIGNED_FACTOR = 1 << 10 };

typedef struct {
    const Importer *importer;
    Unit *unit;
    const Facts *facts;
} Lifter;

static bool is_wide(Type type)
{
    return type_is_integer(type) && type_bytes(type) >= 4 && type != TYPE_INDEX;
}

/* The index that a value of C's equals modulo its width, or NULL. */
static const Expr *inner_index(Unit *unit, const Expr *expr)
{
    if (!is_wide(expr->type))
        return NULL;
    if (expr->kind == EXPR_INTEGER)
        return expr_index(unit, expr->integer);
    return expr->kind == EXPR_CAST && expr->operands[0]->type == TYPE_INDEX ? expr->operands[0]
                                                                            : NULL;
}

static bool is_at_least(const Lifter *lifter, const Expr *index, int64_t least)
{
    Unit *unit = lifter->unit;
    return facts_interval(lifter->facts, index).low >= least ||
           facts_prove(unit, lifter->facts,
                       condition_at_most(unit, expr_index(unit, least), index));
}

/* What tells the arithmetic of a hash from that of a subscript: the most that any term has. */
typedef struct {
    uint64_t factor, odd_factor, constant;
    int counters;
    int unknowns; /* counters and parameters, but not the items of a group or of the launch */
    bool has_scalar, has_data;
} Growth;

static uint64_t larger_size(uint64_t size, int64_t number)
{
    uint64_t other = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    return other > size ? other : size;
}

static void add_growth(const Lifter *lifter, const Expr *index, Growth *growth)
{
    Polynomial polynomial = polynomial_of(lifter->unit, index);
    growth->constant = larger_size(growth->constant, polynomial.constant);
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++) {
        growth->factor = larger_size(growth->factor, term->coefficient);
        if (term->coefficient % 2)
            growth->odd_factor = larger_size(growth->odd_factor, term->coefficient);
        ExprList factors = atom_factors(lifter->unit, term->atom);
        int counters = 0, unknowns = 0;
        for (int i = 0; i < factors.count; i++) {
            const Expr *factor = factors.items[i];
            const Symbol *symbol = factor->kind == EXPR_SYMBOL ? factor->symbol : NULL;
            counters += !expr_is_of_parameters(factor);
            unknowns +=
                !symbol || symbol->kind != SYMBOL_SIZE || parameter_of(lifter->importer, symbol);
            growth->has_scalar |= symbol && symbol->kind == SYMBOL_SCALAR;
            growth->has_data |= factor->kind == EXPR_CAST;
            for (int j = 1; factor->kind == EXPR_SELECT && j < factor->count; j++)
                add_growth(lifter, factor->operands[j], growth);
        }
        growth->counters = counters > growth->counters ? counters : growth->counters;
        growth->unknowns = unknowns > growth->unknowns ? unknowns : growth->unknowns;
    }
}

static Growth growth_of(const Lifter *lifter, const Expr *index)
{
    Growth growth = {0};
    add_growth(lifter, index, &growth);
    return growth;
}

static bool is_tame(const Lifter *lifter, const Expr *index, bool is_unsigned)
{
    Growth growth = growth_of(lifter, index);
    return growth.constant < LARGEST_SIGNED_FACTOR &&
           (is_unsigned ? growth.factor <= LARGEST_UNSIGNED_FACTOR && growth.counters <= 1 &&
                              !growth.has_data
                        : growth.factor <= LARGEST_SIGNED_FACTOR);
}

/* The index that a value of C's equals, or NULL. */
static const Expr *exact_index(const Lifter *lifter, const Expr *expr)
{
    const Expr *index = inner_index(lifter->unit, expr);
    if (!index || expr->type == TYPE_I64)
        return index;
    Interval range = facts_interval(lifter->facts, index);
    int64_t highest = expr->type == TYPE_U64 ? INT64_MAX - 1 : type_highest(expr->type);
    if (range.low >= type_lowest(expr->type) && range.high <= highest)
        return index;
    bool is_unsigned = type_is_unsigned(expr->type);
    /* The survey has yet to find that the `int n` beside an unsigned counter is a size. */
    bool may_be_size = lifter->importer->is_survey && expr_is_of_parameters(index);
    return is_tame(lifter, index, expr->type == TYPE_U32) &&
                   (!is_unsigned || may_be_size || is_at_least(lifter, index, 0))
               ? index
               : NULL;
}

/* As exact_index, for what is divided or becomes a real. There an unsigned product, or a sum with a
 * scalar, may well wrap, as in `i * seed >> 24`. In the survey, sizes are still scalars. */
static const Expr *exact_dividend(const Lifter *lifter, const Expr *expr)
{
    const Expr *index = exact_index(lifter, expr);
    if (!index || !type_is_unsigned(expr->type) || index->kind == EXPR_SYMBOL)
        return index;
    Growth growth = growth_of(lifter, index);
    return growth.unknowns > 1 || (growth.has_scalar && !lifter->importer->is_survey) ? NULL
                                                                                      : index;
}

static bool is_ring_operation(const Expr *expr)
{
    return expr->kind == EXPR_NEGATE || (expr->kind >= EXPR_ADD && expr->kind <= EXPR_MULTIPLY);
}

/* Any integer as an index. Signed arithmetic may not overflow in C, so it can be widened. */
static const Expr *widen(const Lifter *lifter, const Expr *expr)
{
    Unit *unit = lifter->unit;
    const Expr *index = type_bytes(expr->type) == 8 ? inner_index(unit, expr) : NULL;
    index = index ? index : exact_index(lifter, expr);
    if (index)
        return index;
    if (expr->kind == EXPR_CAST && type_bytes(expr->type) == 8 &&
        type_is_integer(expr->operands[0]->type))
        return widen(lifter, expr->operands[0]);
    if (is_wide(expr->type) && expr->type != TYPE_U32 && is_ring_operation(expr)) {
        const Expr *left = widen(lifter, expr->operands[0]);
        index = expr->count == 1
                    ? expr_unary(unit, EXPR_NEGATE, left)
                    : expr_binary(unit, expr->kind, left, widen(lifter, expr->operands[1]));
    }
    return index && is_tame(lifter, index, false) ? index : expr_cast(unit, TYPE_INDEX, expr);
}

/* Unlike arithmetic in `int`, a conversion to it may wrap: that of a hash, whose factor is large
 * and odd, or of bits that are packed into the upper half. */
static bool is_meant_to_wrap(const Lifter *lifter, const Expr *index)
{
    Growth growth = growth_of(lifter, index);
    return growth.odd_factor > LARGEST_UNSIGNED_FACTOR || growth.factor > UINT16_MAX;
}

static const Expr *lift_cast(const Lifter *lifter, const Expr *cast)
{
    Unit *unit = lifter->unit;
    const Expr *value = cast->operands[0];
    if (cast->type == TYPE_INDEX && type_is_integer(value->type))
        return widen(lifter, value);
    bool narrows = type_is_integer(cast->type) && type_bytes(cast->type) <= type_bytes(value->type);
    const Expr *index = narrows                    ? inner_index(unit, value)
                        : type_is_real(cast->type) ? exact_dividend(lifter, value)
                                                   : exact_index(lifter, value);
    if (index)
        return cast->type == TYPE_I32 && is_meant_to_wrap(lifter, index)
                   ? cast
                   : expr_cast(unit, cast->type, index);
    const Expr *source = value->kind == EXPR_CAST ? value->operands[0] : NULL;
    bool returns = source && source->type == cast->type &&
                   (narrows ? type_is_integer(value->type)
                            : cast->type == TYPE_F32 && value->type == TYPE_F64);
    return returns ? source : cast;
}

static const Expr *lift_division(const Lifter *lifter, const Expr *expr)
{
    Unit *unit = lifter->unit;
    ExprKind rounding_down = expr->kind == EXPR_DIVIDE ? EXPR_FLOOR_DIVIDE : EXPR_MODULO;
    const Expr *dividend = exact_dividend(lifter, expr->operands[0]);
    const Expr *divisor = exact_index(lifter, expr->operands[1]);
    if (expr_is_integer(expr->operands[1], 0))
        return expr;
    if (dividend && divisor) {
        bool is_plain = is_at_least(lifter, dividend, 0) && is_at_least(lifter, divisor, 0);
        return expr_cast(
            unit, expr->type,
            expr_binary(unit, is_plain ? rounding_down : expr->kind, dividend, divisor));
    }
    bool is_plain = type_is_unsigned(expr->type) ||
                    (facts_interval(lifter->facts, expr->operands[0]).low >= 0 &&
                     facts_interval(lifter->facts, expr->operands[1]).low >= 0);
    return is_plain ? expr_binary(unit, rounding_down, expr->operands[0], expr->operands[1]) : expr;
}

/* Shifts and masks by constants are products, quotients and remainders. */
static const Expr *lift_bits(const Lifter *lifter, const Expr *expr)
{
    Unit *unit = lifter->unit;
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    const Expr *index = expr->kind == EXPR_SHIFT_LEFT ? inner_index(unit, left)
                        : expr->kind == EXPR_BIT_AND  ? exact_index(lifter, left)
                                                      : exact_dividend(lifter, left);
    if (!index || right->kind != EXPR_INTEGER || right->integer < 0)
        return expr;
    bool masks = expr->kind == EXPR_BIT_AND;
    if (masks ? right->integer >= INT32_MAX || right->integer & (right->integer + 1)
              : right->integer > 30)
        return expr;
    ExprKind kind = masks                           ? EXPR_MODULO
                    : expr->kind == EXPR_SHIFT_LEFT ? EXPR_MULTIPLY
                                                    : EXPR_FLOOR_DIVIDE;
    const Expr *power = expr_index(unit, masks ? right->integer + 1 : 1 << right->integer);
    return expr_cast(unit, expr->type, expr_binary(unit, kind, index, power));
}

/* A comparison, a minimum or a maximum. */
static const Expr *lift_order(const Lifter *lifter, const Expr *expr)
{
    Unit *unit = lifter->unit;
    const Expr *sides[2];
    bool has_counter = false;
    for (int i = 0; i < 2; i++) {
        sides[i] = exact_index(lifter, expr->operands[i]);
        has_counter |= sides[i] && !expr_is_constant(sides[i]);
    }
    for (int i = 0; i < 2; i++)
        if (!sides[i] && has_counter && expr->operands[i]->type != TYPE_U64)
            sides[i] = widen(lifter, expr->operands[i]);
    if (!sides[0] || !sides[1])
        return expr;
    return expr_cast(unit, expr->type, expr_binary(unit, expr->kind, sides[0], sides[1]));
}

static const Expr *as_extreme(Unit *unit, const Expr *condition, const Expr *chosen,
                              const Expr *otherwise)
{
    const Expr *margin = condition_margin(unit, condition);
    int64_t distance = 0;
    for (int is_less = 0; margin && chosen->type == TYPE_INDEX && is_less < 2; is_less++) {
        const Expr *lead = is_less ? index_subtract(unit, otherwise, chosen)
                                   : index_subtract(unit, chosen, otherwise);
        if (index_distance(unit, lead, margin, &distance) && (distance == 0 || distance == 1))
            return expr_binary(unit, is_less ? EXPR_MIN : EXPR_MAX, chosen, otherwise);
    }
    /* With NaN, only `<` is whet's own minimum. */
    if (condition->kind != EXPR_LESS &&
        (condition->kind != EXPR_LESS_EQUAL || type_is_real(chosen->type)))
        return NULL;
    const Expr *left = condition->operands[0], *right = condition->operands[1];
    if (left == chosen && right == otherwise)
        return expr_binary(unit, EXPR_MIN, chosen, otherwise);
    return right == chosen && left == otherwise ? expr_binary(unit, EXPR_MAX, chosen, otherwise)
                                                : NULL;
}

static const Expr *lift_choice(const Lifter *lifter, const Expr *expr)
{
    Unit *unit = lifter->unit;
    const Expr *condition = expr->operands[0];
    const Expr *chosen = expr->operands[1], *otherwise = expr->operands[2];
    if (expr->type == TYPE_BOOL && expr_is_constant(chosen))
        return chosen->integer ? expr_binary(unit, EXPR_OR, condition, otherwise)
                               : condition_and(unit, condition_not(unit, condition), otherwise);
    if (expr->type == TYPE_BOOL && expr_is_integer(otherwise, false))
        return condition_and(unit, condition, chosen);
    if (inner_index(unit, chosen) && inner_index(unit, otherwise) &&
        !(expr_is_constant(chosen) && expr_is_constant(otherwise))) {
        chosen = inner_index(unit, chosen);
        otherwise = inner_index(unit, otherwise);
    }
    const Expr *extreme = as_extreme(unit, condition, chosen, otherwise);
    return expr_cast(unit, expr->type,
                     extreme ? extreme : expr_select(unit, condition, chosen, otherwise));
}

/* Had a term wrapped, the original would reach gigabytes past its array. */
const Expr *integers_subscript(const Importer *importer, const Facts *facts, const Expr *index)
{
    Unit *unit = importer->unit;
    Polynomial polynomial = polynomial_of(unit, index);
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++) {
        const Expr *inner = term->atom;
        while (inner->kind == EXPR_CAST && is_wide(inner->operands[0]->type))
            inner = inner->operands[0];
        inner = inner_index(unit, inner);
        /* Where the terms are unsigned, one may wrap and the next wrap back. */
        bool is_exact =
            inner && (term->atom == index || !type_is_unsigned(term->atom->operands[0]->type));
        if (is_exact && is_tame(&(Lifter){importer, unit, facts}, inner, false))
            index = index_add(
                unit, index,
                index_times(unit, index_subtract(unit, inner, term->atom), term->coefficient));
    }
    return simplify_expr(unit, facts, index);
}

static const Expr *lift_subscript(Unit *unit, const Expr *index, void *context)
{
    (void)unit;
    const Lifter *lifter = context;
    return integers_subscript(lifter->importer, lifter->facts, index);
}

static const Expr *lift_integer(const Lifter *lifter, const Expr *expr)
{
    Unit *unit = lifter->unit;
    if (is_ring_operation(expr)) {
        const Expr *left = inner_index(unit, expr->operands[0]);
        const Expr *right = inner_index(unit, expr->operands[expr->count - 1]);
        if (!left || !right)
            return expr;
        return expr_cast(unit, expr->type,
                         expr->count == 1 ? expr_unary(unit, EXPR_NEGATE, left)
                                          : expr_binary(unit, expr->kind, left, right));
    }
    if (expr->kind == EXPR_DIVIDE || expr->kind == EXPR_REMAINDER)
        return lift_division(lifter, expr);
    if (expr->kind == EXPR_SHIFT_LEFT || expr->kind == EXPR_SHIFT_RIGHT ||
        expr->kind == EXPR_BIT_AND)
        return lift_bits(lifter, expr);
    return expr->kind == EXPR_MIN || expr->kind == EXPR_MAX || expr_is_comparison(expr)
               ? lift_order(lifter, expr)
               : expr;
}

static const Expr *lift(Unit *unit, const Expr *expr, void *context)
{
    const Lifter *lifter = context;
    switch (expr->kind) {
    case EXPR_LOAD:
        return expr_map_operands(unit, expr, lift_subscript, context);
    case EXPR_CAST:
        return lift_cast(lifter, expr);
    case EXPR_NOT:
        return condition_not(unit, expr->operands[0]);
    case EXPR_SELECT:
        return lift_choice(lifter, expr);
    default:
        break;
    }
    const Expr *first = expr->count ? expr->operands[0] : NULL;
    if (expr->kind == EXPR_NOT_EQUAL && first->kind == EXPR_CAST &&
        first->operands[0]->type == TYPE_BOOL && expr_is_integer(expr->operands[1], 0))
        return first->operands[0];
    return first && is_wide(first->type) ? lift_integer(lifter, expr) : expr;
}

const Expr *integers_lift(const Importer *importer, const Facts *facts, const Expr *expr)
{
    Lifter lifter = {importer, importer->unit, facts};
    return simplify_expr(lifter.unit, facts, expr_rewrite(lifter.unit, expr, lift, &lifter));
}
