#include "core/analysis/facts.h"
#include "core/ir/fold.h"

typedef struct {
    const Facts *facts;
    Map known;
} Ranger;

enum { SHALLOW = 5 }; /* expressions, which are quicker to measure again than to remember */

static const Interval unbounded = {INT64_MIN, INT64_MAX};

static int64_t least(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static int64_t greatest(int64_t first, int64_t second)
{
    return first > second ? first : second;
}

static bool is_infinite(int64_t bound)
{
    return bound == INT64_MIN || bound == INT64_MAX;
}

/* `infinity` is the end of the interval that is being computed. */
static int64_t add_bounds(int64_t first, int64_t second, int64_t infinity)
{
    int64_t sum = 0;
    bool lost =
        is_infinite(first) || is_infinite(second) || __builtin_add_overflow(first, second, &sum);
    return lost ? infinity : sum;
}

static int64_t multiply_bounds(int64_t first, int64_t second)
{
    int64_t product = 0;
    if (first && second &&
        (is_infinite(first) || is_infinite(second) ||
         __builtin_mul_overflow(first, second, &product)))
        return (first < 0) != (second < 0) ? INT64_MIN : INT64_MAX;
    return product;
}

static Interval add(Interval left, Interval right)
{
    return (Interval){add_bounds(left.low, right.low, INT64_MIN),
                      add_bounds(left.high, right.high, INT64_MAX)};
}

static Interval hull(Interval first, Interval second)
{
    return (Interval){least(first.low, second.low), greatest(first.high, second.high)};
}

static Interval multiply(Interval left, Interval right)
{
    Interval product = {INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t value =
            multiply_bounds(corner & 1 ? left.low : left.high, corner & 2 ? right.low : right.high);
        product = hull(product, (Interval){value, value});
    }
    return product;
}

static Interval negate(Interval interval)
{
    return multiply(interval, (Interval){-1, -1});
}

static Interval divide(Interval dividend, Interval divisor)
{
    if (divisor.low <= 0)
        return unbounded;
    int64_t low = floor_divide(dividend.low, dividend.low < 0 ? divisor.low : divisor.high);
    int64_t high = floor_divide(dividend.high, dividend.high < 0 ? divisor.high : divisor.low);
    return (Interval){dividend.low == INT64_MIN ? INT64_MIN : low,
                      dividend.high == INT64_MAX ? INT64_MAX : high};
}

static Interval combine(const Expr *expr, Interval left, Interval right)
{
    bool small_shift = right.low == right.high && right.low >= 0 && right.low < 31;
    Interval power = {small_shift ? (int64_t)1 << right.low : 0,
                      small_shift ? (int64_t)1 << right.low : 0};
    switch (expr->kind) {
    case EXPR_ADD:
        return add(left, right);
    case EXPR_SUBTRACT:
        return add(left, negate(right));
    case EXPR_MULTIPLY:
        return multiply(left, right);
    case EXPR_FLOOR_DIVIDE:
        return divide(left, right);
    case EXPR_DIVIDE:
        return left.low >= 0 ? divide(left, right) : unbounded;
    case EXPR_MODULO:
        return right.low > 0 ? (Interval){0, add_bounds(right.high, -1, INT64_MAX)} : unbounded;
    case EXPR_MIN:
        return (Interval){least(left.low, right.low), least(left.high, right.high)};
    case EXPR_MAX:
        return (Interval){greatest(left.low, right.low), greatest(left.high, right.high)};
    case EXPR_SHIFT_LEFT:
        return small_shift ? multiply(left, power) : unbounded;
    case EXPR_SHIFT_RIGHT:
        return divide(left, power);
    case EXPR_BIT_AND:
        if (left.low < 0 && right.low < 0)
            return unbounded;
        return (Interval){
            0, least(left.low < 0 ? INT64_MAX : left.high, right.low < 0 ? INT64_MAX : right.high)};
    default:
        return unbounded;
    }
}

static Interval symbol_interval(const Facts *facts, const Symbol *symbol)
{
    if (symbol->kind == SYMBOL_SIZE)
        return (Interval){symbol->minimum, symbol->maximum};
    for (; facts; facts = facts->outer)
        if (facts->loop && facts->loop->symbol == symbol)
            return facts->range;
    return unbounded;
}

static Interval measure(Ranger *ranger, const Expr *expr);

static Interval measure_exactly(Ranger *ranger, const Expr *expr)
{
    const Expr *const *operands = expr->operands;
    switch (expr->kind) {
    case EXPR_INTEGER:
        return (Interval){expr->integer, expr->integer};
    case EXPR_SYMBOL:
        return symbol_interval(ranger->facts, expr->symbol);
    case EXPR_CAST:
        return measure(ranger, operands[0]);
    case EXPR_NEGATE:
        return negate(measure(ranger, operands[0]));
    case EXPR_SELECT:
        return hull(measure(ranger, operands[1]), measure(ranger, operands[2]));
    case EXPR_CALL: {
        Interval value = measure(ranger, operands[0]);
        return (Interval){0, hull(value, negate(value)).high};
    }
    default:
        break;
    }
    if (expr->kind < EXPR_ADD || expr->kind > EXPR_SHIFT_RIGHT)
        return unbounded;
    return combine(expr, measure(ranger, operands[0]), measure(ranger, operands[1]));
}

/* A value that may wrap can be anything in its type. */
static Interval measure(Ranger *ranger, const Expr *expr)
{
    if (type_is_real(expr->type) || expr->type == TYPE_U64)
        return unbounded;
    const Interval *known = expr->depth > SHALLOW ? map_get(&ranger->known, expr) : NULL;
    if (known)
        return *known;
    Interval interval = measure_exactly(ranger, expr);
    if (expr->type != TYPE_INDEX) {
        Interval whole = {type_lowest(expr->type), type_highest(expr->type)};
        if (interval.low < whole.low || interval.high > whole.high || is_infinite(interval.low) ||
            is_infinite(interval.high))
            interval = whole;
    }
    if (expr->depth > SHALLOW)
        map_put(&ranger->known, expr, arena_copy(ranger->known.arena, &interval, sizeof interval));
    return interval;
}

Interval facts_interval(const Facts *facts, const Expr *expr)
{
    Arena scratch = {0};
    Interval interval = measure(&(Ranger){facts, {.arena = &scratch}}, expr);
    arena_release(&scratch);
    return interval;
}
