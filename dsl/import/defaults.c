/* Defaults at which the kernel stays inside its arrays, and does enough work to be worth timing but
 * little enough to be checked at once. The sizes differ, so that a check can tell them apart. */
#include "dsl/import/importer.h"

enum { MOST_WORK = 20000000, MOST_ELEMENTS = 2000000, UNKNOWN_ROUNDS = 16, USUAL_GROUPS = 4 };
enum { MOST_REPAIRS = 100, FARTHEST_MOVE = 1 << 26 };

static const Expr *put_default(Unit *unit, const Expr *expr, void *importer)
{
    const Parameter *parameter =
        expr->kind == EXPR_SYMBOL ? parameter_of(importer, expr->symbol) : NULL;
    return parameter && parameter->value ? expr_cast(unit, expr->type, parameter->value) : expr;
}

bool defaults_evaluate(Importer *importer, const Expr *index, int64_t *value)
{
    const Expr *result = expr_rewrite(importer->unit, index, put_default, importer);
    if (result->kind == EXPR_INTEGER)
        *value = result->integer;
    return result->kind == EXPR_INTEGER;
}

static bool holds(Importer *importer, const Expr *need)
{
    int64_t margin = 0;
    defaults_evaluate(importer, need, &margin);
    return margin >= 0;
}

static int count_broken(Importer *importer)
{
    int broken = 0;
    for (int i = 0; i < importer->needs.count; i++)
        broken += !holds(importer, importer->needs.items[i]);
    return broken;
}

static bool holds_with(Importer *importer, const Expr *need, Parameter *parameter, int64_t value)
{
    parameter->value = expr_index(importer->unit, value);
    return holds(importer, need);
}

/* Moves the parameter as little as makes the need hold, if it can. */
static bool move(Importer *importer, const Expr *need, Parameter *parameter, int direction)
{
    int64_t start = parameter->value->integer, near = 0, far = 1;
    int64_t room = direction > 0 ? FARTHEST_MOVE : start - (parameter->role == ROLE_SIZE);
    for (; far < room && !holds_with(importer, need, parameter, start + direction * far); far *= 2)
        near = far;
    far = far < room ? far : room;
    while (far - near > 1) {
        int64_t middle = (near + far) / 2;
        *(holds_with(importer, need, parameter, start + direction * middle) ? &far : &near) =
            middle;
    }
    return far > 0 && holds_with(importer, need, parameter, start + direction * far);
}

/* A product of sizes may be too great until all of them are small. */
static bool halve_together(Importer *importer, const Expr *need)
{
    Unit *unit = importer->unit;
    Parameter *const *parameters = importer->parameters.items;
    const Expr **starts = UNIT_NEW(unit, const Expr *, importer->parameters.count);
    for (int i = 0; i < importer->parameters.count; i++)
        starts[i] = parameters[i]->value;
    for (int64_t divisor = 2; divisor <= FARTHEST_MOVE; divisor *= 2) {
        for (int i = 0; i < importer->parameters.count; i++)
            if (parameters[i]->role == ROLE_SIZE && !parameters[i]->is_fixed &&
                expr_uses(need, parameters[i]->symbol))
                parameters[i]->value =
                    expr_index(unit, (starts[i]->integer + divisor - 1) / divisor);
        if (holds(importer, need))
            return true;
    }
    for (int i = 0; i < importer->parameters.count; i++)
        parameters[i]->value = starts[i];
    return false;
}

/* By the one move that leaves the fewest needs broken. An added extent gives way first. */
static bool repair(Importer *importer, const Expr *need)
{
    Parameter *best = NULL;
    const Expr *best_value = NULL;
    int fewest = INT32_MAX;
    for (int i = 0; i < 2 * importer->parameters.count; i++) {
        Parameter *parameter = importer->parameters.items[i / 2];
        if (!parameter->symbol || parameter->is_fixed || !expr_uses(need, parameter->symbol) ||
            parameter->value->kind != EXPR_INTEGER)
            continue;
        const Expr *start = parameter->value;
        if (move(importer, need, parameter, i % 2 ? -1 : 1)) {
            int cost = parameter->is_extent ? 0 : 2 * count_broken(importer) + 2 - i % 2;
            if (cost < fewest) {
                fewest = cost;
                best = parameter;
                best_value = parameter->value;
            }
        }
        parameter->value = start;
    }
    if (best)
        best->value = best_value;
    return best || halve_together(importer, need);
}

static void repair_all(Importer *importer)
{
    bool has_moved = true;
    for (int round = 0; has_moved && round < MOST_REPAIRS; round++) {
        has_moved = false;
        for (int i = 0; i < importer->needs.count; i++)
            if (!holds(importer, importer->needs.items[i]))
                has_moved |= repair(importer, importer->needs.items[i]);
    }
}

static void start_from(Importer *importer, int64_t base)
{
    static const double reals[] = {1.5, 0.5, 1.25, 0.75};
    Unit *unit = importer->unit;
    int sizes = 0, others = 0;
    for (int i = 0; i < importer->parameters.count; i++) {
        Parameter *parameter = importer->parameters.items[i];
        if (!parameter->symbol || parameter->is_fixed)
            continue;
        Type type = parameter->symbol->type;
        if (type_is_real(type))
            parameter->value = expr_real(unit, type, reals[others++ % COUNT_OF(reals)]);
        else if (parameter->role != ROLE_SIZE)
            parameter->value = expr_index(unit, parameter->role == ROLE_OFFSET ? 1 : 3);
        else if (parameter->is_extent || parameter->is_groups)
            parameter->value = expr_index(unit, parameter->is_groups ? USUAL_GROUPS : 1);
        else
            parameter->value = expr_index(unit, base + base / 8 * (sizes++ % 4));
    }
}

/* The statements that run, with each counter at its middle. */
static double work_of(Importer *importer, const Stmt *stmt)
{
    Unit *unit = importer->unit;
    double work = stmt->kind == STMT_STORE;
    for (int i = 0; i < stmt->count; i++)
        work += work_of(importer, stmt->children[i]);
    if (stmt->kind == STMT_LOOP) {
        int64_t first = 0, rounds = UNKNOWN_ROUNDS;
        defaults_evaluate(importer, stmt->first, &first);
        defaults_evaluate(importer, loop_extent(unit, stmt), &rounds);
        const Expr *middle = expr_index(unit, first + rounds / 2);
        return (double)(rounds > 1 ? rounds : 1) *
               work_of(importer, stmt_substitute(unit, stmt->body, stmt->symbol, middle));
    }
    if (stmt->body)
        work += (stmt->kind == STMT_WHILE ? UNKNOWN_ROUNDS : 1) * work_of(importer, stmt->body);
    return work + (stmt->otherwise ? work_of(importer, stmt->otherwise) : 0);
}

static bool is_modest(Importer *importer)
{
    for (int i = 0; i < importer->parameters.count; i++) {
        const Array *array = importer->parameters.items[i]->array;
        double elements = 1;
        for (int j = 0; array && j < array->rank; j++) {
            int64_t extent = 1;
            defaults_evaluate(importer, array->shape[j], &extent);
            elements *= (double)extent;
        }
        if (elements > MOST_ELEMENTS)
            return false;
    }
    return work_of(importer, importer->body) <= MOST_WORK;
}

void defaults_choose(Importer *importer)
{
    static const int64_t bases[] = {65536, 512, 128, 32, 8};
    for (int i = 0; i < importer->assumptions.count; i++)
        expr_list_add(importer->unit, &importer->needs, importer->assumptions.items[i]);
    for (int i = 0; i < COUNT_OF(bases); i++) {
        start_from(importer, bases[i]);
        repair_all(importer);
        if (is_modest(importer))
            return;
    }
    /* What the user has fixed is large already, and the rest need not shrink for it. */
    start_from(importer, bases[COUNT_OF(bases) - 2]);
    repair_all(importer);
}
