#include "core/ir/fold.h"
#include "dsl/t1/expression.h"

#include <math.h>
#include <string.h>

enum { MAX_WORK = 2000000, MAX_ARGUMENTS = 16 };

typedef struct {
    Arena *arena;
    Datum *variables;
    int64_t work;      /* terms evaluated and list items touched */
    const char *error; /* the first; values after it mean nothing */
} Evaluation;

typedef LIST(Datum) DatumList;

static Datum integer(int64_t value)
{
    return (Datum){DATUM_INTEGER, .integer = value};
}

static Datum real(double value)
{
    return (Datum){DATUM_REAL, .real = value};
}

static Datum boolean(bool value)
{
    return (Datum){DATUM_BOOLEAN, .integer = value};
}

static Datum list_of(DatumList list)
{
    return (Datum){DATUM_LIST, list.count, .items = list.items};
}

static Datum fail(Evaluation *evaluation, const char *cause)
{
    if (!evaluation->error)
        evaluation->error = cause;
    return integer(0);
}

static bool may_go_on(Evaluation *evaluation)
{
    if (++evaluation->work > MAX_WORK)
        fail(evaluation, "it takes too much work");
    return !evaluation->error;
}

static bool is_whole(Datum datum)
{
    return datum.kind <= DATUM_INTEGER;
}

static double as_real(Evaluation *evaluation, Datum datum)
{
    if (datum.kind > DATUM_REAL)
        datum = fail(evaluation, "a string or a list stands where a number should");
    return is_whole(datum) ? (double)datum.integer : datum.real;
}

static int64_t as_integer(Evaluation *evaluation, Datum datum)
{
    return (is_whole(datum) ? datum : fail(evaluation, "an integer is needed")).integer;
}

static Datum as_list(Evaluation *evaluation, Datum datum)
{
    if (datum.kind == DATUM_LIST)
        return datum;
    fail(evaluation, "a list is needed");
    return (Datum){.kind = DATUM_LIST};
}

static Datum to_integer(Evaluation *evaluation, double value)
{
    return fabs(value) < 0x1p63 ? integer((int64_t)value)
                                : fail(evaluation, "a number does not fit in 64 bits");
}

bool datum_is_true(Datum datum)
{
    switch (datum.kind) {
    case DATUM_REAL:
        return datum.real != 0;
    case DATUM_STRING:
        return *datum.string;
    case DATUM_LIST:
        return datum.count > 0;
    default:
        return datum.integer != 0;
    }
}

static int order(Evaluation *evaluation, Datum left, Datum right)
{
    if (is_whole(left) && is_whole(right))
        return (left.integer > right.integer) - (left.integer < right.integer);
    if (left.kind == DATUM_STRING && right.kind == DATUM_STRING)
        return strcmp(left.string, right.string);
    double a = as_real(evaluation, left), b = as_real(evaluation, right);
    return (a > b) - (a < b);
}

static bool equal(Evaluation *evaluation, Datum left, Datum right)
{
    if (left.kind != right.kind && (left.kind > DATUM_REAL || right.kind > DATUM_REAL))
        return false;
    if (left.kind != DATUM_LIST)
        return order(evaluation, left, right) == 0;
    bool same = left.count == right.count;
    for (int i = 0; same && i < left.count && may_go_on(evaluation); i++)
        same = equal(evaluation, left.items[i], right.items[i]);
    return same;
}

static bool contains(Evaluation *evaluation, Datum list, Datum item)
{
    list = as_list(evaluation, list);
    for (int i = 0; i < list.count && may_go_on(evaluation); i++)
        if (equal(evaluation, list.items[i], item))
            return true;
    return false;
}

static Datum real_arithmetic(Evaluation *evaluation, TermKind kind, double a, double b)
{
    if (kind == TERM_ADD || kind == TERM_SUBTRACT)
        return real(kind == TERM_ADD ? a + b : a - b);
    if (kind == TERM_MULTIPLY)
        return real(a * b);
    if (kind == TERM_POWER)
        return isfinite(pow(a, b)) ? real(pow(a, b)) : fail(evaluation, "a power has no value");
    if (b == 0)
        return fail(evaluation, "it divides by zero");
    if (kind == TERM_DIVIDE)
        return real(a / b);
    double remainder = fmod(a, b);
    if (remainder != 0 && (remainder < 0) != (b < 0))
        remainder += b;
    return real(kind == TERM_MODULO ? remainder : round((a - remainder) / b));
}

static Datum integer_arithmetic(Evaluation *evaluation, TermKind kind, int64_t a, int64_t b)
{
    int64_t result = 1;
    bool overflow = false;
    switch (kind) {
    case TERM_BIT_OR:
        return integer(a | b);
    case TERM_BIT_XOR:
        return integer(a ^ b);
    case TERM_BIT_AND:
        return integer(a & b);
    case TERM_SHIFT_LEFT:
    case TERM_SHIFT_RIGHT:
        if (b < 0 || b > 62)
            return fail(evaluation, "a shift is not between 0 and 62");
        return integer_arithmetic(evaluation,
                                  kind == TERM_SHIFT_LEFT ? TERM_MULTIPLY : TERM_FLOOR_DIVIDE, a,
                                  (int64_t)1 << b);
    case TERM_ADD:
        overflow = __builtin_add_overflow(a, b, &result);
        break;
    case TERM_SUBTRACT:
        overflow = __builtin_sub_overflow(a, b, &result);
        break;
    case TERM_MULTIPLY:
        overflow = __builtin_mul_overflow(a, b, &result);
        break;
    case TERM_POWER:
        for (; b > 0 && !overflow && may_go_on(evaluation); b--)
            overflow = __builtin_mul_overflow(result, a, &result);
        break;
    default:
        if (b == 0)
            return fail(evaluation, "it divides by zero");
        overflow = a == INT64_MIN && b == -1;
        result = kind == TERM_MODULO ? floor_modulo(a, b) : floor_divide(a, b);
    }
    return overflow ? fail(evaluation, "a number does not fit in 64 bits") : integer(result);
}

static Datum arithmetic(Evaluation *evaluation, TermKind kind, Datum left, Datum right)
{
    bool whole = is_whole(left) && is_whole(right) && kind != TERM_DIVIDE &&
                 !(kind == TERM_POWER && right.integer < 0);
    if (whole || kind < TERM_ADD)
        return integer_arithmetic(evaluation, kind, as_integer(evaluation, left),
                                  as_integer(evaluation, right));
    if (kind != TERM_ADD || left.kind != DATUM_LIST || right.kind != DATUM_LIST)
        return real_arithmetic(evaluation, kind, as_real(evaluation, left),
                               as_real(evaluation, right));
    DatumList joined = {0};
    for (int i = 0; i < left.count + right.count && may_go_on(evaluation); i++)
        LIST_PUSH(evaluation->arena, joined,
                  i < left.count ? left.items[i] : right.items[i - left.count]);
    return list_of(joined);
}

static Datum call_range(Evaluation *evaluation, const Datum *arguments, int count)
{
    int64_t value = count > 1 ? as_integer(evaluation, arguments[0]) : 0;
    int64_t end = as_integer(evaluation, arguments[count > 1]);
    int64_t step = count > 2 ? as_integer(evaluation, arguments[2]) : 1;
    if (step == 0)
        return fail(evaluation, "a range has a step of 0");
    DatumList list = {0};
    while ((step > 0 ? value < end : value > end) && may_go_on(evaluation)) {
        LIST_PUSH(evaluation->arena, list, integer(value));
        if (__builtin_add_overflow(value, step, &value))
            break;
    }
    return list_of(list);
}

static Datum extreme(Evaluation *evaluation, const Datum *arguments, int count, int sign)
{
    Datum list = count > 1 ? (Datum){DATUM_LIST, count, .items = arguments}
                           : as_list(evaluation, arguments[0]);
    if (list.count == 0)
        return fail(evaluation, "an empty list has no least or greatest item");
    Datum best = list.items[0];
    for (int i = 1; i < list.count && may_go_on(evaluation); i++)
        if (sign * order(evaluation, list.items[i], best) > 0)
            best = list.items[i];
    return best;
}

typedef enum { RANGE, MIN, MAX, POW, TO_LIST, LEN, SUM, ABS, FLOAT, SQRT, LOG2, ROUNDING } Action;

static const struct {
    const char *name;
    Action action;
    int least, most; /* arguments */
    double (*rounding)(double);
} functions[] = {
    {"range", RANGE, 1, 3, NULL},
    {"min", MIN, 1, MAX_ARGUMENTS, NULL},
    {"max", MAX, 1, MAX_ARGUMENTS, NULL},
    {"pow", POW, 2, 2, NULL},
    {"list", TO_LIST, 1, 1, NULL},
    {"len", LEN, 1, 1, NULL},
    {"sum", SUM, 1, 1, NULL},
    {"abs", ABS, 1, 1, NULL},
    {"float", FLOAT, 1, 1, NULL},
    {"sqrt", SQRT, 1, 1, NULL},
    {"log2", LOG2, 1, 1, NULL},
    {"int", ROUNDING, 1, 1, trunc},
    {"floor", ROUNDING, 1, 1, floor},
    {"ceil", ROUNDING, 1, 1, ceil},
    {"round", ROUNDING, 1, 1, nearbyint},
};

int expression_find_function(const char *name)
{
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return i;
    return -1;
}

static Datum apply(Evaluation *evaluation, int function, const Datum *arguments, int count)
{
    Datum first = arguments[0], result = integer(0);
    Action action = functions[function].action;
    switch (action) {
    case RANGE:
        return call_range(evaluation, arguments, count);
    case MIN:
    case MAX:
        return extreme(evaluation, arguments, count, action == MIN ? -1 : 1);
    case POW:
        return arithmetic(evaluation, TERM_POWER, first, arguments[1]);
    case TO_LIST:
        return as_list(evaluation, first);
    case LEN:
        return integer(as_list(evaluation, first).count);
    case SUM:
        for (int i = 0; i < as_list(evaluation, first).count && may_go_on(evaluation); i++)
            result = arithmetic(evaluation, TERM_ADD, result, first.items[i]);
        return result;
    case ABS:
        return arithmetic(evaluation, as_real(evaluation, first) < 0 ? TERM_SUBTRACT : TERM_ADD,
                          result, first);
    case FLOAT:
        return real(as_real(evaluation, first));
    case SQRT:
    case LOG2:
        result = real((action == SQRT ? sqrt : log2)(as_real(evaluation, first)));
        return isfinite(result.real) ? result
                                     : fail(evaluation, "a root or logarithm has no value");
    default:
        return is_whole(first)
                   ? integer(first.integer)
                   : to_integer(evaluation,
                                functions[function].rounding(as_real(evaluation, first)));
    }
}

static Datum evaluate_compound(Evaluation *evaluation, const Term *term);

/* Half of all terms are leaves, and counting a space evaluates millions of them. */
static inline Datum evaluate(Evaluation *evaluation, const Term *term)
{
    if (term->kind == TERM_VARIABLE)
        return evaluation->variables[term->number];
    return term->kind == TERM_CONSTANT ? term->constant : evaluate_compound(evaluation, term);
}

static Datum call(Evaluation *evaluation, const Term *term)
{
    int count = term->operands.count;
    if (count < functions[term->number].least || count > functions[term->number].most)
        return fail(evaluation, "a function has the wrong number of arguments");
    Datum arguments[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < count; i++)
        arguments[i] = evaluate(evaluation, term->operands.items[i]);
    return apply(evaluation, term->number, arguments, count);
}

static void comprehend(Evaluation *evaluation, const Term *term, int position, DatumList *list)
{
    if (position == term->operands.count) {
        Datum item = evaluate(evaluation, term->operands.items[0]);
        LIST_PUSH(evaluation->arena, *list, item);
        return;
    }
    const Term *clause = term->operands.items[position];
    if (clause->kind != TERM_FOR) {
        if (datum_is_true(evaluate(evaluation, clause)))
            comprehend(evaluation, term, position + 1, list);
        return;
    }
    Datum source = as_list(evaluation, evaluate(evaluation, clause->operands.items[0]));
    Datum outer = evaluation->variables[clause->number];
    for (int i = 0; i < source.count && may_go_on(evaluation); i++) {
        evaluation->variables[clause->number] = source.items[i];
        comprehend(evaluation, term, position + 1, list);
    }
    evaluation->variables[clause->number] = outer;
}

static Datum make_list(Evaluation *evaluation, const Term *term)
{
    DatumList list = {0};
    if (term->kind == TERM_COMPREHENSION)
        comprehend(evaluation, term, 1, &list);
    for (int i = 0; term->kind == TERM_LIST && i < term->operands.count && may_go_on(evaluation);
         i++) {
        Datum item = evaluate(evaluation, term->operands.items[i]);
        LIST_PUSH(evaluation->arena, list, item);
    }
    return list_of(list);
}

static Datum operate(Evaluation *evaluation, TermKind kind, Datum left, Datum right)
{
    switch (kind) {
    case TERM_EQUAL:
    case TERM_UNEQUAL:
        return boolean(equal(evaluation, left, right) == (kind == TERM_EQUAL));
    case TERM_LESS:
    case TERM_AT_LEAST:
        return boolean((order(evaluation, left, right) < 0) == (kind == TERM_LESS));
    case TERM_GREATER:
    case TERM_AT_MOST:
        return boolean((order(evaluation, left, right) > 0) == (kind == TERM_GREATER));
    case TERM_IN:
    case TERM_NOT_IN:
        return boolean(contains(evaluation, right, left) == (kind == TERM_IN));
    case TERM_INDEX: {
        int64_t count = as_list(evaluation, left).count, index = as_integer(evaluation, right);
        if (index < -count || index >= count)
            return fail(evaluation, "an index is outside its list");
        return left.items[index < 0 ? index + count : index];
    }
    default:
        return arithmetic(evaluation, kind, left, right);
    }
}

static Datum evaluate_compound(Evaluation *evaluation, const Term *term)
{
    if (!may_go_on(evaluation))
        return integer(0);
    const Term *const *operands = term->operands.items;
    switch (term->kind) {
    case TERM_LIST:
    case TERM_COMPREHENSION:
        return make_list(evaluation, term);
    case TERM_CALL:
        return call(evaluation, term);
    case TERM_IF:
        return evaluate(evaluation,
                        operands[datum_is_true(evaluate(evaluation, operands[1])) ? 0 : 2]);
    default:
        break;
    }
    Datum left = evaluate(evaluation, operands[0]);
    if (term->kind == TERM_NOT)
        return boolean(!datum_is_true(left));
    if (term->kind == TERM_OR || term->kind == TERM_AND)
        return datum_is_true(left) == (term->kind == TERM_OR) ? left
                                                              : evaluate(evaluation, operands[1]);
    Datum right = evaluate(evaluation, operands[1]);
    int64_t result = 0;
    if (is_whole(left) && is_whole(right) &&
        ((term->kind == TERM_ADD &&
          !__builtin_add_overflow(left.integer, right.integer, &result)) ||
         (term->kind == TERM_MULTIPLY &&
          !__builtin_mul_overflow(left.integer, right.integer, &result))))
        return integer(result);
    return operate(evaluation, term->kind, left, right);
}

const char *expression_evaluate(Arena *arena, const Expression *expression, Datum *variables,
                                Datum *result)
{
    Evaluation evaluation = {.arena = arena, .variables = variables};
    *result = evaluate(&evaluation, expression->root);
    return evaluation.error;
}
