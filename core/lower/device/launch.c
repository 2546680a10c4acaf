/* Divides a kernel between the host, which keeps the serial loops around work-groups, and launches.
 */
#include "core/lower/device/launch.h"

#include "core/schedule/nest.h"

#include <inttypes.h>

static bool is_item_loop(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt_is_item_loop(stmt);
}

static bool is_group_loop(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt_is_group_loop(stmt);
}

bool has_item_loop(const Stmt *stmt)
{
    return stmt_find(stmt, is_item_loop, NULL);
}

const Stmt *access_item_loop(const Access *access, int axis)
{
    for (const Facts *link = access->facts; link; link = link->outer)
        if (link->loop && stmt_is_item_loop(link->loop) &&
            (int)link->loop->plan.axis == AXIS_ITEM_X + axis)
            return link->loop;
    return NULL;
}

bool access_is_collective(const Access *access)
{
    return has_item_loop(access->stmt);
}

static Launch launch_measure(Lowering *lowering, const Stmt *stmt)
{
    Launch launch = {lowering, {1, 1, 1}, 1};
    StmtList loops = stmt_collect(lowering->unit, stmt, STMT_LOOP);
    for (int i = 0; i < loops.count; i++)
        if (stmt_is_item_loop(loops.items[i])) {
            int *items = &launch.items[loops.items[i]->plan.axis - AXIS_ITEM_X];
            *items =
                loops.items[i]->end->integer > *items ? (int)loops.items[i]->end->integer : *items;
        }
    launch.item_count = launch.items[0] * launch.items[1] * launch.items[2];
    return launch;
}

const Stmt *launch_item_loops(const Launch *launch, const Expr **counters, const Stmt *body)
{
    static const char *const names[] = {"item_x", "item_y", "item_z"};
    Unit *unit = launch->lowering->unit;
    for (int axis = 0; axis < 3; axis++) {
        const Expr *extent = expr_index(unit, launch->items[axis]);
        if (!body)
            counters[axis] =
                launch->items[axis] > 1
                    ? expr_symbol(unit, symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, names[axis]))
                    : expr_index(unit, 0);
        else if (launch->items[axis] > 1)
            body = nest_loops(unit, 1, &counters[axis]->symbol, &extent,
                              (LoopPlan){.mode = LOOP_BOUND, .axis = AXIS_ITEM_X + axis}, body);
    }
    return body;
}

typedef struct {
    Lowering *lowering;
    GroupRewrite *rewrite;
    bool in_launch;
} Visit;

static const Stmt *visit_launches(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Visit visit = *(Visit *)context;
    if (visit.in_launch && !stmt_is_group_loop(stmt)) {
        Launch launch = launch_measure(visit.lowering, stmt);
        return unit->diagnostic.failed ? stmt : visit.rewrite(&launch, facts, stmt);
    }
    visit.in_launch |= stmt->kind == STMT_LAUNCH;
    return facts_map_children(unit, facts, stmt, visit_launches, &visit);
}

const Stmt *launches_rewrite(Lowering *lowering, const Stmt *body, GroupRewrite *rewrite)
{
    return visit_launches(lowering->unit, lowering->facts, body,
                          &(Visit){lowering, rewrite, false});
}

/* A bound loop counts from 0 to an extent that no other loop of the launch changes. */
static const Stmt *count_from_zero(Unit *unit, const Stmt *loop, const Expr *extent)
{
    const Expr *counter = expr_symbol(unit, loop->symbol), *own = loop_extent(unit, loop);
    const Stmt *body =
        stmt_substitute(unit, loop->body, loop->symbol, index_add(unit, loop->first, counter));
    return stmt_with_range(
        unit, loop, expr_index(unit, 0), extent,
        extent == own ? body : nest_guard(unit, condition_less(unit, counter, own), body));
}

bool differs_by_item(const Facts *facts, const Expr *expr)
{
    for (const Facts *link = facts; link; link = link->outer)
        if (link->loop && stmt_is_item_loop(link->loop) && expr_uses(expr, link->loop->symbol))
            return true;
    return false;
}

static const Stmt *normalise_items(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    const Target *target = ((Lowering *)context)->target;
    stmt = has_item_loop(stmt) ? facts_map_children(unit, facts, stmt, normalise_items, context)
                               : stmt;
    if (stmt->kind == STMT_WHILE && has_item_loop(stmt))
        diagnose(&unit->diagnostic, stmt->position,
                 "a loop over items stands inside repeat_while; bind a loop outside it");
    /* All the items must reach the barriers that may come to stand between its statements. */
    if (stmt->kind == STMT_IF && has_item_loop(stmt) && differs_by_item(facts, stmt->condition) &&
        !stmt_changes(stmt, stmt->condition))
        return nest_open_branches(unit, stmt);
    if (!stmt_is_item_loop(stmt))
        return stmt;
    const Expr *extent = bound_by_sizes(unit, facts, loop_extent(unit, stmt));
    int most = target->group_extent[stmt->plan.axis - AXIS_ITEM_X];
    if (!extent || extent->kind != EXPR_INTEGER || extent->integer > most) {
        diagnose(&unit->diagnostic, stmt->plan.request,
                 "loop '%s' must have a constant extent of at most %d to run on %s; split it "
                 "and bind the inner loop",
                 stmt->symbol->name, most, axis_name(stmt->plan.axis));
        return stmt;
    }
    return extent->integer < 1 ? stmt_empty(unit) : count_from_zero(unit, stmt, extent);
}

static const Stmt *as_launch(Lowering *lowering, const Facts *facts, const Stmt *body)
{
    Unit *unit = lowering->unit;
    body = normalise_items(unit, facts, body, lowering);
    if (unit->diagnostic.failed || stmt_is_empty(body))
        return body;
    Launch launch = launch_measure(lowering, body);
    if ((int64_t)launch.items[0] * launch.items[1] * launch.items[2] > lowering->target->group_size)
        diagnose(&unit->diagnostic, stmt_find(body, is_item_loop, NULL)->plan.request,
                 "a work-group of %d x %d x %d items is "
                 "more than the device's %d; bind shorter loops",
                 launch.items[0], launch.items[1], launch.items[2], lowering->target->group_size);
    return stmt_new(unit, &(Stmt){.kind = STMT_LAUNCH, .position = body->position, .body = body});
}

static bool is_unknown_to_host(const Expr *expr, void *unused)
{
    (void)unused;
    return expr_is_load(expr) || (expr->kind == EXPR_SYMBOL && expr->symbol->kind == SYMBOL_SCALAR);
}

static bool host_can_run(Unit *unit, const Stmt *stmt)
{
    ExprList exprs = stmt_own_exprs(unit, stmt);
    bool can = stmt->kind != STMT_WHILE;
    for (int i = 0; i < exprs.count; i++)
        can &= !expr_find(exprs.items[i], is_unknown_to_host, NULL);
    return can || diagnose(&unit->diagnostic, stmt_find(stmt, is_group_loop, NULL)->plan.request,
                           "the host must know which groups to "
                           "launch, and here that depends on data (line %d); bind a loop whose "
                           "bounds and conditions use only sizes",
                           stmt->position.line);
}

static const Stmt *divide(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering);

static const Stmt *wrap_in_loop(Unit *unit, const Stmt *stmt, void *loop)
{
    return stmt_with_body(unit, loop, stmt);
}

/* Groups are independent, so their loop may go inside whatever stands between it and the next. */
static const Stmt *sink_groups(Unit *unit, const Facts *facts, const Stmt *loop)
{
    const Stmt *body = loop->body;
    if (stmt_is_group_loop(body)) {
        body = sink_groups(unit, facts_in_body(unit, facts, loop), body);
        if (stmt_is_group_loop(body) || unit->diagnostic.failed)
            return stmt_with_body(unit, loop, body);
        loop = stmt_with_body(unit, loop, body);
    }
    if (!stmt_find(body, is_group_loop, NULL))
        return loop;
    if (body->kind == STMT_BLOCK && bound_by_sizes(unit, facts, loop_extent(unit, loop))) {
        const Stmt *lifted = nest_lift_declarations(unit, facts, loop);
        int last = stmt_length(lifted) - 1;
        loop = stmt_at(lifted, last);
        bool *cuts = UNIT_NEW(unit, bool, stmt_length(loop->body) + 1);
        for (int i = 0; i < stmt_length(loop->body); i++)
            cuts[i] |= cuts[i + 1] = stmt_find(stmt_at(loop->body, i), is_group_loop, NULL);
        return stmt_pair(unit, stmt_slice(unit, lifted, 0, last),
                         nest_distribute(unit, facts, loop, cuts, &(const Array *){NULL}));
    }
    ExprList exprs = stmt_own_exprs(unit, body);
    bool same_for_all = body->kind != STMT_BLOCK;
    for (int i = 0; i < exprs.count; i++)
        same_for_all &= !expr_uses(exprs.items[i], loop->symbol);
    if (same_for_all && host_can_run(unit, body))
        return stmt_map_children(unit, body, wrap_in_loop, (void *)loop);
    diagnose(&unit->diagnostic, loop->plan.request,
             "what stands between loop '%s' and the groups inside it differs from group to "
             "group; reorder so that the loops bound to groups are adjacent",
             loop->symbol->name);
    return loop;
}

static const Stmt *normalise_groups(Lowering *lowering, const Stmt *loop, StmtList outer)
{
    Unit *unit = lowering->unit;
    if (!stmt_is_group_loop(loop) || !host_can_run(unit, loop))
        return loop;
    const Expr *extent = bound_over(unit, loop_extent(unit, loop), outer, BOUND_UPPER);
    int64_t most = lowering->target->grid_extent[loop->plan.axis];
    if (!extent || (extent->kind == EXPR_INTEGER && extent->integer > most)) {
        diagnose(&unit->diagnostic, loop->plan.request,
                 "loop '%s' may have more than the %" PRId64 " groups that %s allows; bind "
                 "it to another axis, or give each group more work",
                 loop->symbol->name, most, axis_name(loop->plan.axis));
        return loop;
    }
    UNIT_PUSH(unit, outer, loop);
    return count_from_zero(
        unit, stmt_with_body(unit, loop, normalise_groups(lowering, loop->body, outer)), extent);
}

/* Arrays that one run alone uses stay inside its launch. */
static const Stmt *divide_block(Unit *unit, const Facts *facts, const Stmt *block, void *lowering)
{
    StmtList result = {0};
    for (int first = 0, end = 0; first < block->count; first = end) {
        while (end < block->count && !stmt_find(block->children[end], is_group_loop, NULL))
            end++;
        if (end == first) {
            UNIT_PUSH(unit, result, divide(unit, facts, block->children[end++], lowering));
            continue;
        }
        const Stmt *later = stmt_slice(unit, block, end, block->count), *run = stmt_empty(unit);
        for (int i = first; i < end; i++)
            if (block->children[i]->kind == STMT_DECLARE &&
                stmt_touches(later, block->children[i]->array))
                UNIT_PUSH(unit, result, block->children[i]);
            else
                run = stmt_pair(unit, run, block->children[i]);
        UNIT_PUSH(unit, result, as_launch(lowering, facts, run));
    }
    return stmt_block(unit, result.items, result.count);
}

static const Stmt *divide(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    if (unit->diagnostic.failed)
        return stmt;
    if (!stmt_find(stmt, is_group_loop, NULL))
        return as_launch(lowering, facts, stmt);
    if (stmt->kind == STMT_BLOCK)
        return divide_block(unit, facts, stmt, lowering);
    if (stmt_is_group_loop(stmt)) {
        stmt = sink_groups(unit, facts, stmt);
        if (!stmt_is_group_loop(stmt))
            return divide(unit, facts, stmt, lowering);
        return as_launch(lowering, facts, normalise_groups(lowering, stmt, (StmtList){0}));
    }
    if (!host_can_run(unit, stmt))
        return stmt;
    Stmt on_host = *facts_map_children(unit, facts, stmt, divide, lowering);
    on_host.plan = (LoopPlan){0};
    on_host.is_guard = false;
    return stmt_new(unit, &on_host);
}

const Stmt *form_launches(Lowering *lowering, const Stmt *body)
{
    return divide(lowering->unit, lowering->facts, body, lowering);
}
