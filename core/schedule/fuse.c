/* `fuse`: joins adjacent loops. */
#include "core/analysis/simplify.h"
#include "core/schedule/nest.h"
#include "core/schedule/reorder.h"

typedef struct {
    Schedule *schedule;
    const Symbol *first, *second;
} Fusion;

static const Stmt *within_own_range(Unit *unit, const Stmt *loop, const Stmt *fused)
{
    const Expr *counter = expr_symbol(unit, fused->symbol), *guard = expr_bool(unit, true);
    if (loop->first != fused->first)
        guard = condition_at_most(unit, loop->first, counter);
    if (loop->end != fused->end)
        guard = condition_and(unit, guard, condition_less(unit, counter, loop->end));
    return nest_guard(unit, guard, stmt_substitute(unit, loop->body, loop->symbol, counter));
}

static const Stmt *fuse_pair(const Fusion *fusion, const Facts *facts, const Stmt *first,
                             const Stmt *second)
{
    Schedule *schedule = fusion->schedule;
    Unit *unit = schedule->unit;
    const char *action = arena_format(&unit->arena, "fuse loops '%s' and '%s'", first->symbol->name,
                                      second->symbol->name);
    if (!edit_check_plain(schedule, first, "fuse") || !edit_check_plain(schedule, second, "fuse"))
        return first;
    if (stmt_changes(first, second->first) || stmt_changes(first, second->end) ||
        stmt_changes(second, first->first) || stmt_changes(second, first->end)) {
        REFUSE(schedule, "cannot %s: one writes what the other's bounds load; leave them apart",
               action);
        return first;
    }
    if (stmt_find_loop(second, first->symbol)) {
        REFUSE(schedule, "cannot %s: the second holds a twin of the first; leave them apart",
               action);
        return first;
    }
    const Expr *from =
        simplify_expr(unit, facts, expr_binary(unit, EXPR_MIN, first->first, second->first));
    const Expr *to =
        simplify_expr(unit, facts, expr_binary(unit, EXPR_MAX, first->end, second->end));
    Stmt joint = *first;
    joint.plan.is_copy = false;
    const Stmt *fused = stmt_with_range(unit, stmt_new(unit, &joint), from, to, first->body);
    const Stmt *earlier = within_own_range(unit, first, fused),
               *later = within_own_range(unit, second, fused);
    fused = stmt_with_body(unit, fused, stmt_pair(unit, earlier, later));
    reorder_check_cut(schedule, facts, fused, earlier, later, action);
    return fused;
}

static const Stmt *fuse_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    const Fusion *fusion = context;
    stmt = facts_map_children(unit, facts, stmt, fuse_within, context);
    for (int i = 0; i < stmt->count; i++) {
        int next = i + 1;
        while (next < stmt->count && stmt->children[next]->kind == STMT_DECLARE)
            next++;
        if (next == stmt->count || stmt->children[i]->symbol != fusion->first ||
            stmt->children[next]->symbol != fusion->second)
            continue;
        const Stmt *parts[] = {stmt_slice(unit, stmt, 0, i), stmt_slice(unit, stmt, i + 1, next),
                               fuse_pair(fusion, facts, stmt->children[i], stmt->children[next]),
                               stmt_slice(unit, stmt, next + 1, stmt->count)};
        stmt = stmt_block(unit, parts, COUNT_OF(parts));
    }
    return stmt;
}

bool schedule_fuse(Schedule *schedule, NameList loops)
{
    SymbolList counters = {0};
    if (loops.count < 2)
        return REFUSE(schedule, "fuse needs two or more adjacent loops; name them in their order");
    if (!edit_find_loops(schedule, loops, &counters))
        return false;
    /* What was assumed of one loop says nothing of the pair. */
    Schedule doubting = *schedule;
    edit_doubt(&doubting, counters.items[0]);

    const Stmt *body = schedule->kernel->body;
    for (int i = 1; i < counters.count; i++) {
        const Stmt *fused = fuse_within(schedule->unit, edit_facts(schedule), body,
                                        &(Fusion){&doubting, counters.items[0], counters.items[i]});
        if (fused == body)
            return REFUSE(schedule,
                          "cannot fuse: loop '%s' does not come right after loop '%s'; fuse the "
                          "loops around them first, or use collapse for nested loops",
                          loops.items[i], loops.items[i - 1]);
        body = fused;
    }
    if (!edit_commit_doubting(schedule, &doubting, body))
        return false;
    for (int i = 1; i < counters.count; i++)
        edit_retire(schedule, counters.items[i], NULL, 0);
    return true;
}
