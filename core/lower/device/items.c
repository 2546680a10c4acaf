/* From loops over items to the code of one item. From here on, the loops over items stand around
 * everything, and mean that the items run together. */
#include "core/lower/device/launch.h"
#include "core/schedule/nest.h"

typedef struct {
    const Launch *launch;
    const Expr *counters[3];
    const Expr *runs; /* which items the loops so far include */
    bool bound[3];
} Items;

static const Stmt *guard_work(Unit *unit, const Items *items, const Stmt *stmt)
{
    const Expr *runs = items->runs;
    for (int axis = 0; axis < 3; axis++)
        if (!items->bound[axis])
            runs = condition_and(unit, runs,
                                 condition_less(unit, items->counters[axis], expr_index(unit, 1)));
    return stmt->kind == STMT_DECLARE || stmt->kind == STMT_BARRIER ? stmt
                                                                    : stmt_guard(unit, runs, stmt);
}

static const Stmt *remove_within(Unit *unit, const Stmt *stmt, void *context)
{
    Items items = *(Items *)context;
    if (stmt->kind != STMT_BLOCK && !has_item_loop(stmt) && !stmt_find_kind(stmt, STMT_BARRIER))
        return guard_work(unit, &items, stmt);
    if (!stmt_is_item_loop(stmt)) {
        /* Items beyond a loop's end must not load its inner bounds either. */
        bool skips = stmt->kind != STMT_BLOCK && !stmt_find_kind(stmt, STMT_BARRIER);
        const Expr *runs = skips ? items.runs : expr_bool(unit, true);
        return stmt_guard(unit, runs, stmt_map_children(unit, stmt, remove_within, &items));
    }
    int axis = (int)stmt->plan.axis - AXIS_ITEM_X;
    items.bound[axis] = true;
    if (stmt->end->integer < items.launch->items[axis])
        items.runs =
            condition_and(unit, items.runs, condition_less(unit, items.counters[axis], stmt->end));
    return remove_within(
        unit, stmt_substitute(unit, stmt->body, stmt->symbol, items.counters[axis]), &items);
}

static const Stmt *remove_in_group(const Launch *launch, const Facts *facts, const Stmt *body)
{
    Unit *unit = launch->lowering->unit;
    Items items = {.launch = launch, .runs = expr_bool(unit, true)};
    launch_item_loops(launch, items.counters, NULL);
    return simplify_stmt(
        unit, facts, launch_item_loops(launch, items.counters, remove_within(unit, body, &items)));
}

const Stmt *remove_item_loops(Lowering *lowering, const Stmt *body)
{
    return launches_rewrite(lowering, body, remove_in_group);
}
