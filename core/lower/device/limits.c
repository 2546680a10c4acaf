/* What the finished code asks of a device: its types, and how wide its indices must be. */
#include "core/lower/device/launch.h"

static bool is_double(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->type == TYPE_F64;
}

static bool is_impossible_atomic(const Stmt *stmt, void *context)
{
    const Target *target = context;
    int bytes = stmt->atomic ? type_bytes(stmt->array->type) : 4;
    return bytes < 4 || (bytes == 8 && !target->atomics_64) ||
           (stmt->atomic && stmt->array->type == TYPE_INDEX);
}

typedef struct {
    bool fits;
    Map seen[2];
} Width;

/* An offset that is made of loaded values is small, as it lies in its array. */
static void measure_expr(Unit *unit, const Facts *facts, const Expr *expr, bool is_offset,
                         Width *width)
{
    if (!width->fits || map_get(&width->seen[is_offset], expr))
        return;
    map_put(&width->seen[is_offset], expr, expr);
    bool is_linear =
        (expr->kind >= EXPR_ADD && expr->kind <= EXPR_MULTIPLY) || expr->kind == EXPR_CAST;
    if (expr->type == TYPE_INDEX && !(is_offset && is_linear && expr->has_load)) {
        Interval range = facts_interval(facts, expr);
        width->fits = range.low > INT32_MIN && range.high < INT32_MAX &&
                      expr->kind != EXPR_SHIFT_LEFT && expr->kind != EXPR_SHIFT_RIGHT;
    }
    if (expr_is_load(expr))
        width->fits &= constant_elements(unit, expr->array) < INT32_MAX;
    for (int i = 0; i < expr->count; i++)
        measure_expr(unit, facts, expr->operands[i],
                     (is_offset && is_linear) || (expr_is_load(expr) && !i), width);
}

static const Stmt *measure_stmt(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Width *width = context;
    width->seen[0] = width->seen[1] = (Map){.arena = &unit->arena};
    ExprList exprs = stmt_own_exprs(unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        measure_expr(unit, facts, exprs.items[i], i < stmt->rank, width);
    if (stmt->array)
        width->fits &=
            stmt->array->type != TYPE_INDEX && constant_elements(unit, stmt->array) < INT32_MAX;
    return facts_map_children(unit, facts, stmt, measure_stmt, width);
}

const Stmt *check_device_limits(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    if (!lowering->target->fp64 && stmt_find_expr(body, is_double, NULL))
        diagnose(&unit->diagnostic, lowering->program->kernel->position,
                 "the kernel computes in f64, which this device lacks; use f32, or another device");
    const Stmt *atomic = stmt_find(body, is_impossible_atomic, (void *)lowering->target);
    if (atomic)
        diagnose(&unit->diagnostic, atomic->position,
                 "this device cannot update the %s elements of '%s' atomically; use a "
                 "32-bit type, or the serial method",
                 type_name(atomic->array->type), atomic->array->name);
    Width width = {.fits = lowering->program->sizes != NULL};
    measure_stmt(unit, lowering->facts, body, &width);
    lowering->program->narrow_indices = width.fits;
    return body;
}
