/* The built-in functions of numbers, as formulas of their arguments a, b and c. */
#include "dsl/import/formula.h"
#include "dsl/import/translate/translator.h"

#include <string.h>

typedef struct {
    const char *names; /* with a space on each side of each */
    const char *formula;
} Definition;

/* log1p and expm1 take forms that keep the digits of small values. */
static const Definition real_functions[] = {
    {" fabs ", "abs(a)"},
    {" fmin min ", "min(a, b)"},
    {" fmax max ", "max(a, b)"},
    {" clamp ", "min(max(a, b), c)"},
    {" mad fma ", "a * b + c"},
    {" mix ", "a + (b - a) * c"},
    {" rsqrt ", "1 / sqrt(a)"},
    {" recip ", "1 / a"},
    {" divide ", "a / b"},
    {" powr pown ", "pow(a, b)"},
    {" exp10 ", "pow(10, a)"},
    {" ldexp scalbn ", "a * exp2(b)"},
    {" cbrt ", "select(a < 0, -pow(-a, 1 / 3), pow(a, 1 / 3))"},
    {" hypot ", "sqrt(a * a + b * b)"},
    {" fdim ", "max(a - b, 0)"},
    {" fmod ", "a - b * trunc(a / b)"},
    {" copysign ", "select(b < 0 || 1 / b < 0, -abs(a), abs(a))"},
    {" sign ", "select(a > 0, 1, select(a < 0, -1, 0))"},
    {" step ", "select(b < a, 0, 1)"},
    {" smoothstep ", "min(max((c - a) / (b - a), 0), 1) * min(max((c - a) / (b - a), 0), 1) * "
                     "(3 - 2 * min(max((c - a) / (b - a), 0), 1))"},
    {" degrees ", "a * 57.295779513082323"},
    {" radians ", "a * 0.017453292519943295"},
    {" sinpi ", "sin(a * 3.141592653589793)"},
    {" cospi ", "cos(a * 3.141592653589793)"},
    {" tanpi ", "tan(a * 3.141592653589793)"},
    {" log1p ", "select(1 + a == 1, a, log(1 + a) * a / (1 + a - 1))"},
    {" expm1 ", "select(abs(a) < 1, 2 * tanh(a / 2) / (1 - tanh(a / 2)), exp(a) - 1)"},
    {" rint nearbyint lrint llrint ",
     "select(abs(a - trunc(a)) == 0.5, 2 * round(a / 2), round(a))"},
    {" lround llround ", "round(a)"},
    {" isnan ", "a != a"},
    {" isfinite ", "a - a == 0"},
    {" isinf ", "a == a && a - a != 0"},
    {" isequal ", "a == b"},
    {" isnotequal ", "a != b"},
    {" isless ", "a < b"},
    {" islessequal ", "a <= b"},
    {" isgreater ", "a > b"},
    {" isgreaterequal ", "a >= b"},
};

static const Definition integer_functions[] = {
    {" abs labs llabs ", "abs(a)"},
    {" min ", "min(a, b)"},
    {" max ", "max(a, b)"},
    {" clamp ", "min(max(a, b), c)"},
    {" mul24 ", "a * b"},
    {" mad24 ", "a * b + c"},
    {" abs_diff ", "max(a, b) - min(a, b)"},
    {" hadd ", "(a >> 1) + (b >> 1) + (a & b & 1)"},
    {" rhadd ", "(a >> 1) + (b >> 1) + ((a | b) & 1)"},
    {" bitselect ", "a ^ ((a ^ b) & c)"},
};

/* These compute in 64 bits, where w is the type's width, l its lowest value and h its highest. */
static const Definition widened_functions[] = {
    {" add_sat ", "min(max(a + b, l), h)"},
    {" sub_sat ", "min(max(a - b, l), h)"},
    {" mul_hi ", "a * b >> w"},
    {" mad_hi ", "(a * b >> w) + c"},
    {" upsample ", "a << w | b"},
    {" rotate ", "a << (b & w - 1) | (a & h - l) >> w - (b & w - 1)"},
};

typedef struct {
    Translator *translator;
    const char *formula;
    Type type, original;
    const Expr **arguments;
    int count;
} Application;

static const Expr *look_up_argument(void *context, const char *name)
{
    const Application *application = context;
    Unit *unit = application->translator->unit;
    Type type = application->type, original = application->original;
    if (*name == 'w')
        return expr_integer(unit, type, 8 * type_bytes(original));
    if (*name == 'l' || *name == 'h')
        return expr_integer(unit, type, (*name == 'l' ? type_lowest : type_highest)(original));
    int index = *name - 'a';
    return index < application->count ? number_convert(unit, type, application->arguments[index])
                                      : NULL;
}

static const char *find_formula(Unit *unit, const Definition *table, int count, const char *name)
{
    const char *key = arena_format(&unit->arena, " %s ", name);
    for (int i = 0; i < count; i++)
        if (strstr(table[i].names, key))
            return table[i].formula;
    return NULL;
}

static const char *real_formula(Unit *unit, const char *name)
{
    for (MathFunction function = 0; function < MATH_COUNT; function++)
        if (strcmp(name, math_name(function)) == 0)
            return arena_format(&unit->arena, "%s(%s)", name,
                                math_arity(function) == 1 ? "a" : "a, b");
    return find_formula(unit, real_functions, COUNT_OF(real_functions), name);
}

static int count_uses(const char *formula, char argument)
{
    int uses = 0;
    for (const char *at = formula; *at; at++)
        uses += *at == argument && (at == formula || strchr(" (-", at[-1])) && strchr(" ,)", at[1]);
    return uses;
}

static const Expr *count_bits(Translator *translator, const Expr *value, bool leading_zeros)
{
    Unit *unit = translator->unit;
    int bits = 8 * type_bytes(value->type);
    Type type = bits == 64 ? TYPE_U64 : TYPE_U32;
    Application application = {translator, NULL, type, value->type, &value, 1};
    Formula formula = {unit, type, look_up_argument, &application};
    value = expr_cast(unit, value->type + !type_is_unsigned(value->type), value);
    NameList steps = {0};
    for (int shift = 1; leading_zeros && shift < bits; shift *= 2)
        UNIT_PUSH(unit, steps, arena_format(&unit->arena, "a | a >> %d", shift));
    /* Neighbouring counts are added, in fields that double in width. */
    for (int shift = 1; shift < bits; shift *= 2) {
        long long mask = type_wrap(type, (int64_t)(UINT64_MAX / ((1ULL << shift) + 1)));
        UNIT_PUSH(unit, steps,
                  arena_format(&unit->arena, "(a & %lld) + (a >> %d & %lld)", mask, shift, mask));
    }
    UNIT_PUSH(unit, steps, leading_zeros ? "w - a" : "a");
    for (int i = 0; i < steps.count; i++) {
        value = value_hold(translator, value);
        value = formula_parse(&formula, steps.items[i]).items[0];
    }
    return value;
}

const Expr *mathematics_apply(Translator *translator, const char *name, const Expr **arguments,
                              int count)
{
    Unit *unit = translator->unit;
    Type original = arguments[0]->type;
    const Expr *swapped[] = {arguments[count - 1], arguments[0]};
    Application application = {translator, NULL,      type_common(original, original),
                               original,   arguments, count};
    if (type_is_real(original)) {
        application.formula = real_formula(unit, name);
        size_t length = strlen(name);
        if (!application.formula && name[length - 1] == 'f')
            application.formula =
                real_formula(unit, arena_format(&unit->arena, "%.*s", (int)length - 1, name));
        /* Doubles hold the quotient and the product of floats well enough for an exact rest. */
        if (strncmp(name, "fmod", 4) == 0)
            application.type = TYPE_F64;
        /* whet's min and max pass over a NaN in their first place only. */
        if ((strncmp(name, "fmin", 4) == 0 || strncmp(name, "fmax", 4) == 0) &&
            expr_is_constant(arguments[0]))
            arguments = application.arguments = swapped;
    } else if (strcmp(name, "popcount") == 0 || strcmp(name, "clz") == 0) {
        return count_bits(translator, arguments[0], *name == 'c');
    } else if (strcmp(name, "rotate") == 0 && type_bytes(original) >= 4) {
        application.type = original + !type_is_unsigned(original);
        application.formula = "a << (b & w - 1) | a >> (w - b & w - 1)";
    } else {
        application.formula =
            find_formula(unit, integer_functions, COUNT_OF(integer_functions), name);
        if (!application.formula && type_bytes(original) < 8) {
            application.type = TYPE_I64;
            application.formula =
                find_formula(unit, widened_functions, COUNT_OF(widened_functions), name);
        }
    }
    if (!application.formula)
        return NULL;
    for (int i = 0; i < count; i++)
        if (count_uses(application.formula, (char)('a' + i)) > 1 && arguments[i]->count)
            arguments[i] = value_hold(translator, arguments[i]);
    Formula formula = {unit, application.type, look_up_argument, &application};
    ExprList result = formula_parse(&formula, application.formula);
    return result.count ? result.items[0] : NULL;
}
