/* Puts in the sizes, where they are given, and spells out what only schedules needed to see. */
#include "core/ir/dump.h"
#include "core/lower/passes.h"
#include "core/schedule/edit.h"

typedef struct {
    Lowering *lowering;
    Map values, arrays;
} Sizing;

static const Expr **sized_exprs(Unit *unit, Sizing *sizing, const Expr *const *exprs, int count)
{
    const Expr **sized = UNIT_NEW(unit, const Expr *, count);
    for (int i = 0; i < count; i++)
        sized[i] = simplify_expr(unit, sizing->lowering->facts,
                                 expr_replace(unit, exprs[i], &sizing->values));
    return sized;
}

static const Array *sized_array(Unit *unit, const Array *array, void *context)
{
    Sizing *sizing = context;
    if (!map_get(&sizing->arrays, array)) {
        Array *sized = arena_copy(&unit->arena, array, sizeof *array);
        sized->shape = sized_exprs(unit, sizing, array->shape, array->rank);
        sized->strides = sized_exprs(unit, sizing, array->strides, array->rank);
        sized->base = array->base ? sized_array(unit, array->base, sizing) : NULL;
        map_put(&sizing->arrays, array, sized);
    }
    return map_get(&sizing->arrays, array);
}

static const Expr *spell_out_padding(Unit *unit, const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_PADDED_LOAD ? padded_load_as_select(unit, expr) : expr;
}

static const Stmt *apply_hints(Unit *unit, const Stmt *stmt, void *context)
{
    const Lowering *lowering = context;
    if (stmt->kind == STMT_PREFETCH && !lowering->target->is_cpu)
        return stmt_empty(unit);
    if (stmt->kind != STMT_STORE || stmt->update != UPDATE_NONE ||
        !name_list_has(lowering->schedule->streamed, array_storage(stmt->array)->name))
        return stmt;
    Stmt streaming = *stmt;
    streaming.streaming = true;
    return stmt_new(unit, &streaming);
}

static const Expr *size_in_range(Unit *unit, const Symbol *size)
{
    const Expr *value = expr_symbol(unit, size);
    const Expr *valid = expr_binary(unit, EXPR_LESS_EQUAL, expr_index(unit, size->minimum), value);
    if (size->maximum == LIMIT_SIZE)
        return valid;
    return condition_and(
        unit, valid, expr_binary(unit, EXPR_LESS_EQUAL, value, expr_index(unit, size->maximum)));
}

static void bind_sizes(Sizing *sizing)
{
    Lowering *lowering = sizing->lowering;
    Unit *unit = lowering->unit;
    const Kernel *kernel = lowering->program->kernel;
    const int64_t *sizes = lowering->program->sizes;
    ExprList valid = {0};
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        if (argument->kind != ARGUMENT_SIZE)
            continue;
        const Expr *size = expr_symbol(unit, argument->symbol),
                   *value = sizes ? expr_index(unit, *sizes++) : size;
        map_put(&sizing->values, size, value);
        UNIT_PUSH(unit, valid,
                  sizes ? expr_binary(unit, EXPR_EQUAL, size, value)
                        : size_in_range(unit, argument->symbol));
    }
    ExprList assumptions = lowering->schedule->assumptions;
    for (int i = 0; i < assumptions.count; i++) {
        const Expr *holds = expr_replace(unit, assumptions.items[i], &sizing->values);
        if (sizes && !expr_is_integer(holds, true))
            diagnose(&unit->diagnostic, (Position){kernel->position.file, 0},
                     "the schedule assumes %s, which these sizes "
                     "break; use other sizes, or drop the assumption",
                     dump_expr(unit, assumptions.items[i]));
        UNIT_PUSH(unit, valid, holds);
        lowering->facts = facts_assume(unit, lowering->facts, holds);
    }
    lowering->program->valid_sizes = condition_join(unit, valid);
}

/* How many prefetches a turn should make changes little with the sizes. A constant number unrolls,
 * and goes among the arithmetic. */
static const Stmt *fix_hint_count(Unit *unit, const Stmt *loop, void *typical)
{
    if (loop->kind != STMT_LOOP ||
        (loop->body->is_guard ? loop->body->body : loop->body)->kind != STMT_PREFETCH)
        return loop;
    const Expr *count = simplify_expr(unit, NULL, expr_replace(unit, loop->end, typical));
    if (count->kind != EXPR_INTEGER || count->integer > loop->plan.unroll || count == loop->end)
        return loop;
    Map fixed = {.arena = &unit->arena};
    map_put(&fixed, loop->end, count);
    return stmt_replace(unit, loop, &fixed);
}

static const Stmt *fix_hint_counts(const Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    Map typical = kernel_size_values(unit, lowering->program->kernel, lowering->options->typical);
    return stmt_rewrite(unit, body, fix_hint_count, &typical);
}

const Stmt *specialise_sizes(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    Sizing sizing = {lowering, {.arena = &unit->arena}, {.arena = &unit->arena}};
    bind_sizes(&sizing);
    if (lowering->options->typical && !lowering->options->sizes)
        body = fix_hint_counts(lowering, body);
    body =
        stmt_rewrite_arrays(unit, stmt_replace(unit, body, &sizing.values), sized_array, &sizing);
    body = stmt_rewrite(unit, stmt_rewrite_exprs(unit, body, spell_out_padding, NULL), apply_hints,
                        lowering);
    return drop_unread(unit, simplify_stmt(unit, lowering->facts, body));
}
