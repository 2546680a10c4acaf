#include "backends/fpga/model/scope.h"

#include "core/analysis/polynomial.h"
#include "core/ir/fold.h"

/* The samples are a lattice: each loop steps through them with a stride of its own. */
enum { SAMPLES = 128, MOST_EVALUATED_DEPTH = 24 };
static const int strides[] = {1, 49, 37, 23, 55, 11, 29, 45};

/* An expression's value in every sample. */
typedef struct {
    int64_t of[SAMPLES];
} Column;

typedef struct {
    Arena arena;
    Map columns; /* by expression */
    double weights[SAMPLES];
} Sample;

const Scope *scope_enter(Arena *arena, const Scope *outer, const Stmt *stmt, bool is_otherwise)
{
    Scope scope = {outer, stmt, is_otherwise, (outer ? outer->loops : 0) + (stmt->kind != STMT_IF)};
    return arena_copy(arena, &scope, sizeof scope);
}

bool integer_result(ExprKind kind, int64_t left, int64_t right, int64_t *result)
{
    /* clang-format off */
    switch (kind) {
    case EXPR_ADD:          __builtin_add_overflow(left, right, result); break;
    case EXPR_SUBTRACT:     __builtin_sub_overflow(left, right, result); break;
    case EXPR_MULTIPLY:     __builtin_mul_overflow(left, right, result); break;
    case EXPR_DIVIDE:
    case EXPR_FLOOR_DIVIDE: *result = right ? floor_divide(left, right) : 0; break;
    case EXPR_REMAINDER:
    case EXPR_MODULO:       *result = right ? floor_modulo(left, right) : 0; break;
    case EXPR_MIN:          *result = left < right ? left : right; break;
    case EXPR_MAX:          *result = left > right ? left : right; break;
    case EXPR_AND:
    case EXPR_BIT_AND:      *result = left & right; break;
    case EXPR_OR:
    case EXPR_BIT_OR:       *result = left | right; break;
    case EXPR_BIT_XOR:      *result = left ^ right; break;
    case EXPR_SHIFT_LEFT:   *result = (int64_t)((uint64_t)left << (right & 63)); break;
    case EXPR_SHIFT_RIGHT:  *result = left >> (right & 63); break;
    case EXPR_LESS:         *result = left < right; break;
    case EXPR_LESS_EQUAL:   *result = left <= right; break;
    case EXPR_EQUAL:        *result = left == right; break;
    case EXPR_NOT_EQUAL:    *result = left != right; break;
    default:                return false;
    }
    /* clang-format on */
    return true;
}

static bool combine(ExprKind kind, const int64_t *operands, int count, int64_t *result)
{
    if (kind == EXPR_SELECT)
        *result = operands[operands[0] ? 1 : 2];
    else if (kind == EXPR_CAST)
        *result = operands[0];
    else if (kind == EXPR_NOT)
        *result = !operands[0];
    else if (kind == EXPR_NEGATE)
        return integer_result(EXPR_SUBTRACT, 0, operands[0], result);
    else
        return count == 2 && integer_result(kind, operands[0], operands[1], result);
    return true;
}

/* NULL if the data decide. A counter that no loop binds is the unit's number. */
static const Column *evaluate(Sample *sample, const Expr *expr)
{
    const Column *known = map_get(&sample->columns, expr), *operands[3];
    if (known || expr->has_load || type_is_real(expr->type) || expr->count > COUNT_OF(operands) ||
        expr->depth > MOST_EVALUATED_DEPTH ||
        (expr->kind == EXPR_SYMBOL && expr->symbol->kind == SYMBOL_SCALAR))
        return known;
    for (int i = 0; i < expr->count; i++) {
        operands[i] = evaluate(sample, expr->operands[i]);
        if (!operands[i])
            return NULL;
    }
    Column *column = ARENA_NEW(&sample->arena, Column, 1);
    for (int s = 0; s < SAMPLES && expr->kind != EXPR_SYMBOL; s++) {
        int64_t values[COUNT_OF(operands)] = {0};
        for (int i = 0; i < expr->count; i++)
            values[i] = operands[i]->of[s];
        if (expr->kind == EXPR_INTEGER)
            column->of[s] = expr->integer;
        else if (!combine(expr->kind, values, expr->count, &column->of[s]))
            return NULL;
    }
    map_put(&sample->columns, expr, column);
    return column;
}

static void sample_loop(Unit *unit, Sample *sample, const Scope *scope)
{
    const Stmt *loop = scope->stmt;
    const Column *first = evaluate(sample, loop->first), *end = evaluate(sample, loop->end);
    Column *counter = ARENA_NEW(&sample->arena, Column, 1);
    int stride = strides[(scope->loops - 1) % COUNT_OF(strides)];
    for (int s = 0; s < SAMPLES; s++) {
        double trips = first && end ? (double)end->of[s] - (double)first->of[s] : ASSUMED_TRIPS;
        trips = trips > 0 ? trips : 0;
        counter->of[s] =
            (first ? first->of[s] : 0) + (int64_t)((s * stride % SAMPLES + 0.5) / SAMPLES * trips);
        sample->weights[s] *= trips;
    }
    map_put(&sample->columns, expr_symbol(unit, loop->symbol), counter);
}

static void sample_scope(Unit *unit, Sample *sample, const Scope *scope)
{
    if (!scope) {
        sample->columns.arena = &sample->arena;
        for (int s = 0; s < SAMPLES; s++)
            sample->weights[s] = 1;
        return;
    }
    sample_scope(unit, sample, scope->outer);
    if (scope->stmt->kind == STMT_LOOP)
        sample_loop(unit, sample, scope);
    const Column *holds =
        scope->stmt->kind == STMT_IF ? evaluate(sample, scope->stmt->condition) : NULL;
    /* A place that no sample reaches still gets an answer. */
    for (int s = 0; holds && s < SAMPLES; s++)
        sample->weights[s] *= (holds->of[s] != 0) != scope->is_otherwise ? 1 : 1e-9;
}

/* The mean of an expression, taken as zero where it is negative. */
static double mean_of(Unit *unit, const Scope *scope, const Expr *expr)
{
    if (expr->kind == EXPR_INTEGER)
        return expr->integer > 0 ? (double)expr->integer : 0;
    Sample sample = {0};
    sample_scope(unit, &sample, scope);
    const Column *column = evaluate(&sample, expr);
    double sum = 0, weight = 0;
    for (int s = 0; column && s < SAMPLES; s++) {
        sum += column->of[s] > 0 ? sample.weights[s] * (double)column->of[s] : 0;
        weight += sample.weights[s];
    }
    arena_release(&sample.arena);
    return !column ? -1 : weight > 0 ? sum / weight : 0;
}

double scope_trips(Unit *unit, const Scope *scope, const Stmt *loop)
{
    return loop->kind == STMT_LOOP
               ? mean_of(unit, scope, index_subtract(unit, loop->end, loop->first))
               : -1;
}

double scope_chance(Unit *unit, const Scope *scope, const Expr *condition)
{
    return mean_of(unit, scope, condition);
}
