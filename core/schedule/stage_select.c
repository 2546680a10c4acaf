/* `along` and `still`: some of an array's accesses are staged apart from the others. */
#include "core/analysis/dependence.h"
#include "core/schedule/staging.h"

#include <string.h>

typedef struct {
    const Array *array, *view;
    const Symbol *along, *still;
} Selection;

static bool moves_with(const Array *array, const Expr *const *subscripts, const Symbol *counter)
{
    for (int i = 0; i < array->rank; i++)
        if (expr_uses(subscripts[i], counter))
            return true;
    return false;
}

static bool is_selected(const Selection *selection, const Array *array,
                        const Expr *const *subscripts)
{
    return array == selection->array &&
           (!selection->along || moves_with(array, subscripts, selection->along)) &&
           (!selection->still || !moves_with(array, subscripts, selection->still));
}

static const Expr *read_through_view(Unit *unit, const Expr *expr, void *context)
{
    const Selection *selection = context;
    if (!expr_is_load(expr) || !is_selected(selection, expr->array, expr->operands))
        return expr;
    Expr load = *expr;
    load.array = selection->view;
    return expr_intern(unit, &load);
}

static const Stmt *write_through_view(Unit *unit, const Stmt *stmt, void *context)
{
    const Selection *selection = context;
    if (stmt->kind != STMT_STORE || !is_selected(selection, stmt->array, stmt->subscripts))
        return stmt;
    Stmt store = *stmt;
    store.array = selection->view;
    return stmt_new(unit, &store);
}

static bool has_store(AccessList accesses)
{
    for (int i = 0; i < accesses.count; i++)
        if (!accesses.items[i].load)
            return true;
    return false;
}

/* A copy back covers a whole box, so only one of the two sides may write. A buffer that outlives an
 * iteration would miss what the next ones write. */
static bool may_meet(const Staging *staging, AccessList chosen, AccessList others)
{
    Unit *unit = staging->schedule->unit;
    if (!staging->written)
        return false;
    if ((has_store(chosen) && has_store(others)) || staging->options->slide ||
        staging->options->buffers == 2)
        return true;
    Pairing pairing = pairing_new(unit, staging->facts, staging->body);
    return pairing_conflict(&pairing, chosen, others, expr_bool(unit, true), false).first;
}

bool staging_select(Staging *staging, const Symbol *along, const Symbol *still)
{
    Unit *unit = staging->schedule->unit;
    AccessList accesses = accesses_collect(unit, staging->facts, staging->body, staging->array);
    AccessList chosen = {0}, others = {0};
    Selection selection = {.along = along, .still = still};
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        /* An earlier selection has left a view of the same name. */
        if (!chosen.count && !strcmp(access->array->name, staging->array->name))
            selection.array = access->array;
        AccessList *side =
            is_selected(&selection, access->array, access->subscripts) ? &chosen : &others;
        UNIT_PUSH(unit, *side, *access);
    }
    if (!chosen.count || !others.count || may_meet(staging, chosen, others))
        return false;
    Array *view = arena_copy(&unit->arena, selection.array, sizeof *view);
    view->kind = ARRAY_VIEW;
    view->base = array_storage(selection.array);
    staging->array = selection.view = view;
    staging->written = has_store(chosen);
    staging->body =
        stmt_rewrite(unit, stmt_rewrite_exprs(unit, staging->body, read_through_view, &selection),
                     write_through_view, &selection);
    return true;
}
