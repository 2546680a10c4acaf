#include "autotune/data/defaults.h"

#include "autotune/data/element.h"
#include "autotune/space/random.h"
#include "core/analysis/polynomial.h"

#include <math.h>

enum {
    SMALL_INTEGER = 1000, /* sums of a thousand products of these fit 32 bits */
    SHORT_LOOP = 16,
    LIMIT_COPIES = 4, /* variables followed from a subscript back to an input */
};

/* What the algorithm does with one integer array. */
typedef struct {
    Unit *unit;
    const Kernel *kernel;
    const int64_t *sizes;
    const Array *array;
    StmtList stores;
    bool bounds_a_loop;
    int64_t first, limit; /* its values must be from `first` up to `limit`; INT64_MAX for any */
} Uses;

/* Whether `expr` is an element of the array, perhaps converted or kept in a variable. */
static bool is_element(const Uses *uses, const Expr *expr, int copies)
{
    while (expr->kind == EXPR_CAST)
        expr = expr->operands[0];
    if (!expr_is_load(expr))
        return false;
    const Array *array = array_storage(expr->array);
    for (int i = 0; array->kind == ARRAY_TEMPORARY && copies && i < uses->stores.count; i++)
        if (array_storage(uses->stores.items[i]->array) == array &&
            is_element(uses, uses->stores.items[i]->value, copies - 1))
            return true;
    return array == uses->array;
}

static void limit_to(Uses *uses, int64_t first, int64_t limit)
{
    if (uses->limit < INT64_MAX) {
        first = first > uses->first ? first : uses->first;
        limit = limit < uses->limit ? limit : uses->limit;
    }
    if (first < 0 && type_is_unsigned(uses->array->type))
        first = 0;
    if (first < limit) {
        uses->first = first;
        uses->limit = limit;
    }
}

/* A subscript may be an element plus a constant, as where an array counts from 1. */
static void note_subscript(Uses *uses, const Expr *subscript, const Expr *extent)
{
    Unit *unit = uses->unit;
    Polynomial sum =
        polynomial_of(unit, kernel_evaluate(unit, uses->kernel, uses->sizes, subscript));
    if (sum.count == 1 && sum.terms->coefficient == 1 &&
        is_element(uses, sum.terms->atom, LIMIT_COPIES))
        limit_to(uses, -sum.constant,
                 kernel_evaluate(unit, uses->kernel, uses->sizes, extent)->integer - sum.constant);
}

static void note_subscripts(Uses *uses, const Array *indexed, const Expr *const *subscripts)
{
    for (int i = 0; i < indexed->rank; i++)
        if (subscripts[i]->has_load)
            note_subscript(uses, subscripts[i], indexed->shape[i]);
}

static bool note_load(const Expr *expr, void *context)
{
    if (expr_is_load(expr))
        note_subscripts(context, expr->array, expr->operands);
    return false;
}

static bool mentions_element(const Expr *expr, void *context)
{
    return is_element(context, expr, LIMIT_COPIES);
}

static bool note_stmt(const Stmt *stmt, void *context)
{
    if (stmt->kind == STMT_STORE)
        note_subscripts(context, stmt->array, stmt->subscripts);
    if (stmt->kind == STMT_LOOP && (expr_find(stmt->first, mentions_element, context) ||
                                    expr_find(stmt->end, mentions_element, context)))
        ((Uses *)context)->bounds_a_loop = true;
    return false;
}

static bool is_signed_data(Type type)
{
    return type_is_integer(type) && type != TYPE_INDEX && !type_is_unsigned(type);
}

static bool multiplies_data(const Expr *expr, void *context)
{
    (void)context;
    return expr->kind == EXPR_MULTIPLY && is_signed_data(expr->type) &&
           expr->operands[0]->has_load && expr->operands[1]->has_load;
}

static bool enlarges_data(const Expr *expr, void *context)
{
    (void)context;
    bool enlarges = expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT ||
                    expr->kind == EXPR_MULTIPLY || expr->kind == EXPR_NEGATE;
    bool converts_real = expr->kind == EXPR_CAST && type_is_real(expr->operands[0]->type) &&
                         type_is_integer(expr->type);
    return expr->has_load && (converts_real || (enlarges && is_signed_data(expr->type)));
}

static bool sums_data(const Stmt *stmt, void *context)
{
    (void)context;
    return stmt->kind == STMT_STORE && stmt->update == UPDATE_ADD &&
           is_signed_data(stmt->array->type);
}

static bool may_overflow(const Stmt *body, Type type)
{
    if (type_bytes(type) <= 2)
        return type_bytes(type) == 2 && stmt_find_expr(body, multiplies_data, NULL);
    return stmt_find_expr(body, enlarges_data, NULL) || stmt_find(body, sums_data, NULL);
}

static void fill_integers(Uses *uses, const Slot *slot, void *values, Random *random)
{
    const Stmt *body = uses->kernel->body;
    stmt_find(body, note_stmt, uses);
    stmt_find_expr(body, note_load, uses);
    if (uses->bounds_a_loop)
        limit_to(uses, uses->first, uses->first + SHORT_LOOP);
    if (type_bytes(slot->type) < 8 && uses->limit < INT64_MAX)
        limit_to(uses, type_lowest(slot->type), type_highest(slot->type) + 1);
    bool bounded = uses->limit < INT64_MAX, small = may_overflow(body, slot->type);
    int64_t sign = type_is_unsigned(slot->type) ? 1 : -1;
    for (int64_t i = 0; i < slot->elements; i++) {
        uint64_t bits = random_next(random);
        int64_t value = (int64_t)bits;
        if (bounded)
            value = uses->first + (int64_t)(bits % (uint64_t)(uses->limit - uses->first));
        else if (small)
            value = (int64_t)(bits / 2 % SMALL_INTEGER + 1) * (bits % 2 ? sign : 1);
        element_set_integer(slot->type, values, i, value);
    }
}

static void fill_reals(const Slot *slot, void *values, Random *random)
{
    for (int64_t i = 0; i < slot->elements; i++) {
        double share = 1.5 * random_fraction(random) - 0.75;
        element_set_real(slot->type, values, i, share + copysign(0.25, share));
    }
}

void defaults_fill(Problem *problem, Unit *unit, const Kernel *kernel, const int64_t *sizes,
                   uint64_t seed)
{
    Random seeds = {seed};
    StmtList stores = stmt_collect(unit, kernel->body, STMT_STORE);
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        Random random = {random_next(&seeds)};
        if (slot->kind != ARGUMENT_ARRAY || slot->role == ARRAY_OUTPUT)
            continue;
        Uses uses = {
            unit, kernel, sizes, kernel->arguments.items[i].array, stores, .limit = INT64_MAX};
        if (type_is_real(slot->type))
            fill_reals(slot, problem_initial(problem, slot), &random);
        else
            fill_integers(&uses, slot, problem_initial(problem, slot), &random);
    }
}

void defaults_make_positive(Problem *problem)
{
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (slot->kind != ARGUMENT_ARRAY || slot->role == ARRAY_OUTPUT || !type_is_real(slot->type))
            continue;
        void *values = problem_initial(problem, slot);
        for (int64_t j = 0; j < slot->elements; j++)
            element_set_real(slot->type, values, j, fabs(element_real(slot->type, values, j)));
    }
}
