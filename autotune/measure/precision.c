#include "autotune/measure/precision.h"

#include "autotune/data/element.h"
#include "core/ir/walk.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Shares of the largest expected magnitude. The least tolerances allow for fused multiply-adds,
 * other orders of short sums, and a device's own mathematical functions. */
static const double LEAST_TOLERANCE_F32 = 1e-5, LEAST_TOLERANCE_F64 = 1e-13, MOST_TOLERANCE = 0.02;

/* A variant's rounding errors are another draw of the reference's, and may be this much larger. */
static const double ERROR_MARGIN = 8;

/* The precisions differ by more than this where a comparison went the other way, not by rounding.
 */
static const double DISCONTINUITY = 0.02;

typedef struct {
    Type from, to;
    Map done; /* expressions, arrays and symbols */
} Retyper;

static const Expr *retype_expr(Unit *unit, const Expr *expr, void *context);

static const Array *retype_array(Unit *unit, Retyper *retyper, const Array *array)
{
    const Array *known = array->type == retyper->from ? map_get(&retyper->done, array) : array;
    if (known)
        return known;
    Array *copy = arena_copy(&unit->arena, array, sizeof *array);
    copy->type = retyper->to;
    if (array->base)
        copy->base = retype_array(unit, retyper, array->base);
    if (array->values) {
        int64_t count = array_elements(unit, array)->integer;
        copy->values = UNIT_NEW(unit, const Expr *, count);
        for (int64_t i = 0; i < count; i++)
            copy->values[i] = retype_expr(unit, array->values[i], retyper);
    }
    map_put(&retyper->done, array, copy);
    return copy;
}

static const Symbol *retype_symbol(Unit *unit, Retyper *retyper, const Symbol *symbol)
{
    const Symbol *known = symbol->type == retyper->from ? map_get(&retyper->done, symbol) : symbol;
    if (known)
        return known;
    const Symbol *copy = symbol_new(unit, symbol->kind, retyper->to, symbol->name);
    map_put(&retyper->done, symbol, copy);
    return copy;
}

static const Expr *retype_expr(Unit *unit, const Expr *expr, void *context)
{
    Retyper *retyper = context;
    const Expr *result = map_get(&retyper->done, expr);
    if (result)
        return result;
    Expr model = *expr;
    model.type = expr->type == retyper->from ? retyper->to : expr->type;
    const Expr **operands = UNIT_NEW(unit, const Expr *, expr->count);
    for (int i = 0; i < expr->count; i++)
        operands[i] = retype_expr(unit, expr->operands[i], context);
    if (expr_is_load(expr))
        model.array = retype_array(unit, retyper, expr->array);

    if (expr->kind == EXPR_REAL)
        result = expr_real(unit, model.type, expr->real);
    else if (expr->kind == EXPR_SYMBOL)
        result = expr_symbol(unit, retype_symbol(unit, retyper, expr->symbol));
    else
        result = expr_rebuild(unit, &model, operands);
    map_put(&retyper->done, expr, result);
    return result;
}

static const Stmt *retype_stmt(Unit *unit, const Stmt *stmt, void *context)
{
    Stmt model = *stmt;
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, stmt->rank);
    for (int i = 0; i < stmt->rank; i++)
        subscripts[i] = retype_expr(unit, stmt->subscripts[i], context);
    model.subscripts = subscripts;
    const Expr **fields[] = {&model.value, &model.first, &model.end, &model.condition};
    for (int i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = *fields[i] ? retype_expr(unit, *fields[i], context) : NULL;
    if (stmt->array)
        model.array = retype_array(unit, context, stmt->array);
    return stmt_map_children(unit, stmt_new(unit, &model), retype_stmt, context);
}

static bool is_f32(const Expr *expr, void *context)
{
    (void)context;
    return expr->type == TYPE_F32;
}

Twin precision_twin(Unit *unit, const Kernel *kernel)
{
    Twin twin = {*kernel, stmt_find_expr(kernel->body, is_f32, NULL)};
    Retyper retyper = {twin.wider ? TYPE_F32 : TYPE_F64,
                       twin.wider ? TYPE_F64 : TYPE_F32,
                       {.arena = &unit->arena}};
    twin.kernel.arguments.items = arena_copy(&unit->arena, kernel->arguments.items,
                                             (size_t)kernel->arguments.count * sizeof(Argument));
    for (int i = 0; i < kernel->arguments.count; i++) {
        Argument *argument = &twin.kernel.arguments.items[i];
        if (argument->type != retyper.from)
            continue;
        argument->type = retyper.to;
        if (argument->kind == ARGUMENT_ARRAY) {
            argument->array = retype_array(unit, &retyper, argument->array);
        } else {
            argument->symbol = retype_symbol(unit, &retyper, argument->symbol);
            argument->default_value = retype_expr(unit, argument->default_value, &retyper);
        }
    }
    twin.kernel.body = retype_stmt(unit, kernel->body, &retyper);
    return twin;
}

bool precision_copy_data(void *original, Problem *twin, Diagnostic *diagnostic)
{
    (void)diagnostic;
    const Problem *problem = original;
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *from = &problem->slots[i];
        Slot *to = &twin->slots[i];
        bool is_array = from->kind == ARGUMENT_ARRAY;
        if (is_array && from->role == ARRAY_OUTPUT)
            continue;
        const void *source = is_array ? problem_initial(problem, from) : &from->value;
        void *target = is_array ? problem_initial(twin, to) : &to->value;
        if (from->type == to->type)
            memcpy(target, source, is_array ? from->bytes : sizeof(Value));
        else
            for (int64_t j = 0; j < (is_array ? from->elements : 1); j++)
                element_set_real(to->type, target, j, element_real(from->type, source, j));
    }
    return true;
}

/* The largest finite |first - second| that is within `limit`. With no `second`, that is 0. */
static double largest_difference(int64_t count, Type first_type, const void *first,
                                 Type second_type, const void *second, double limit)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        double difference = fabs(element_real(first_type, first, i) -
                                 (second ? element_real(second_type, second, i) : 0));
        if (difference > largest && difference <= limit)
            largest = difference;
    }
    return largest;
}

static double largest_expected(const Problem *problem, const Slot *slot)
{
    return largest_difference(slot->elements, slot->type, problem_expected(problem, slot),
                              slot->type, NULL, DBL_MAX);
}

double precision_error(const Problem *problem, const Problem *twin, int slot, bool wider)
{
    const Slot *own = &problem->slots[slot], *other = &twin->slots[slot];
    double difference = largest_difference(own->elements, own->type, problem_expected(problem, own),
                                           other->type, problem_expected(twin, other),
                                           DISCONTINUITY * largest_expected(problem, own));

    /* The difference is the error of f32, and rounding errors scale with the precision. */
    return wider ? difference : difference * (DBL_EPSILON / FLT_EPSILON);
}

/* One element's error can be small by luck. If it is a sum over the largest input, this is typical.
 */
static double typical_error(const Problem *problem, const Slot *slot, double epsilon)
{
    double terms = 1;
    for (int i = 0; i < problem->slot_count; i++)
        terms = fmax(terms, (double)problem->slots[i].elements / (double)slot->elements);
    return epsilon * sqrt(terms);
}

void precision_set_tolerance(const Problem *problem, Slot *slot, const Kernel *kernel, double error)
{
    if (!type_is_real(slot->type))
        return;
    slot->magnitude = largest_expected(problem, slot);
    slot->tolerance = kernel->tolerance;
    if (slot->tolerance > 0 || slot->magnitude == 0)
        return;
    double epsilon = slot->type == TYPE_F32 ? FLT_EPSILON : DBL_EPSILON;
    double least = slot->type == TYPE_F32 ? LEAST_TOLERANCE_F32 : LEAST_TOLERANCE_F64;

    /* A tiny update of large values must not hide in the tolerance, or doing nothing would pass. */
    if (slot->role == ARRAY_INOUT)
        least = fmin(least,
                     largest_difference(slot->elements, slot->type, problem_expected(problem, slot),
                                        slot->type, problem_initial(problem, slot), DBL_MAX) /
                         slot->magnitude / ERROR_MARGIN);
    double rounding =
        fmax(ERROR_MARGIN * error / slot->magnitude, typical_error(problem, slot, epsilon));
    slot->tolerance = fmin(fmax(least, rounding), MOST_TOLERANCE);
}
