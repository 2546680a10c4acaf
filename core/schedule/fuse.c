/* Joining adjacent loops, and cutting one in two. */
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
    doubting.independences.count = doubting.independences.capacity = 0;
    for (int i = 0; i < schedule->independences.count; i++)
        if (schedule->independences.items[i].loop != counters.items[0])
            UNIT_PUSH(schedule->unit, doubting.independences, schedule->independences.items[i]);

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
    if (!edit_commit(&doubting, body))
        return false;
    *schedule = doubting;
    for (int i = 1; i < counters.count; i++)
        edit_retire(schedule, counters.items[i], NULL, 0);
    return true;
}

typedef struct {
    Schedule *schedule;
    const Symbol *inner;
    const char *action;
    Map renamed;
    NameList first_nest; /* innermost first */
} Fission;

typedef struct {
    const Stmt *before, *after;
} Halves;

static Halves cut(Fission *fission, const Facts *facts, const Stmt *stmt);

static bool does_work(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind != STMT_BLOCK && stmt->kind != STMT_DECLARE;
}

static const Stmt *rename_loop(Fission *fission, const Stmt *loop)
{
    Unit *unit = fission->schedule->unit;
    const Symbol *old = loop->symbol;
    Stmt renamed = *loop;
    renamed.symbol = map_get(&fission->renamed, old);
    if (!renamed.symbol) {
        renamed.symbol = edit_new_counter(fission->schedule, old->name, "before", old->stem);
        map_put(&fission->renamed, old, renamed.symbol);
        UNIT_PUSH(unit, fission->first_nest, renamed.symbol->name);
    }
    renamed.body = stmt_substitute(unit, loop->body, old, expr_symbol(unit, renamed.symbol));
    return stmt_new(unit, &renamed);
}

static Halves cut_loop(Fission *fission, const Facts *facts, const Stmt *loop)
{
    Unit *unit = fission->schedule->unit;
    Halves body = cut(fission, facts_in_body(unit, facts, loop), loop->body),
           whole = {stmt_empty(unit), loop};
    if (!stmt_find(body.before, does_work, NULL))
        return whole;
    loop = stmt_with_body(unit, loop, stmt_pair(unit, body.before, body.after));
    bool *cuts = UNIT_NEW(unit, bool, stmt_length(loop->body));
    cuts[stmt_length(body.before)] = true;
    const Stmt *twins = reorder_distribute(fission->schedule, facts, loop, cuts, fission->action);
    if (unit->diagnostic.failed)
        return whole;
    int last = twins->count - 1;
    return (Halves){stmt_pair(unit, stmt_slice(unit, twins, 0, last - 1),
                              rename_loop(fission, twins->children[last - 1])),
                    twins->children[last]};
}

static Halves cut(Fission *fission, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = fission->schedule->unit;
    if (stmt->kind == STMT_LOOP && stmt->symbol != fission->inner)
        return cut_loop(fission, facts, stmt);
    for (int i = 0; i < stmt->count; i++)
        if (stmt_find_loop(stmt->children[i], fission->inner)) {
            Halves halves = cut(fission, facts, stmt->children[i]);
            return (Halves){
                stmt_pair(unit, stmt_slice(unit, stmt, 0, i), halves.before),
                stmt_pair(unit, halves.after, stmt_slice(unit, stmt, i + 1, stmt->count))};
        }
    /* A condition stays whole, and goes with the loop inside it. */
    return (Halves){stmt_empty(unit), stmt};
}

static const Stmt *fission_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    Fission *fission = context;
    if (!stmt_find_loop(loop->body, fission->inner))
        return loop;
    Halves halves = cut_loop(fission, facts, loop);
    return stmt_is_empty(halves.before) ? loop : stmt_pair(unit, halves.before, halves.after);
}

bool schedule_fission(Schedule *schedule, const char *loop, const char *inner, NameList *first_nest)
{
    Unit *unit = schedule->unit;
    const Symbol *counter = edit_find_loop(schedule, loop);
    Fission fission = {
        .schedule = schedule,
        .inner = edit_find_loop(schedule, inner),
        .renamed = {.arena = &unit->arena},
        .action = arena_format(&unit->arena, "cut loop '%s' before loop '%s'", loop, inner)};
    if (!counter || !fission.inner)
        return false;
    const Stmt *body =
        edit_twins(schedule, schedule->kernel->body, counter, fission_twin, &fission);
    if (body == schedule->kernel->body)
        return REFUSE(schedule,
                      "cannot %s: nothing comes before it there; name a loop inside '%s' that "
                      "follows other statements",
                      fission.action, loop);
    *first_nest = (NameList){0};
    for (int i = fission.first_nest.count - 1; i >= 0; i--)
        UNIT_PUSH(unit, *first_nest, fission.first_nest.items[i]);
    return edit_commit(schedule, body);
}
