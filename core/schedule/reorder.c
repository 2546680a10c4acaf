#include "core/schedule/reorder.h"

#include "core/schedule/nest.h"

bool reorder_check_cut(Schedule *schedule, const Facts *facts, const Stmt *loop,
                       const Stmt *earlier, const Stmt *later, const char *action)
{
    Unit *unit = schedule->unit;
    ArrayList arrays = shared_arrays_written(unit, loop->body);
    Pairing pairing = pairing_new(unit, facts, loop);
    const Facts *inside = facts_in_body(unit, facts, loop);
    const AccessList *after = accesses_of_each(unit, inside, later, arrays),
                     *before = accesses_of_each(unit, inside, earlier, arrays);
    for (int i = 0; i < arrays.count; i++) {
        const Array *array = arrays.items[i];
        if (edit_is_trusted(schedule, loop->symbol, array))
            continue;
        Conflict conflict =
            pairing_conflict(&pairing, after[i], before[i], pairing_later(&pairing, loop->symbol),
                             !schedule->keep_sum_order);
        if (conflict.first) {
            REFUSE(schedule, "cannot %s", action);
            return edit_note_conflict(
                schedule, conflict,
                "their order would change, so leave these statements in their order");
        }
    }
    return true;
}

const Stmt *reorder_distribute(Schedule *schedule, const Facts *facts, const Stmt *loop,
                               const bool *cuts, const char *action)
{
    Unit *unit = schedule->unit;
    const Stmt *body = loop->body;
    if (!edit_check_bounds_fixed(schedule, loop, "cut"))
        return loop;
    for (int i = 1, length = stmt_length(body); i < length; i++)
        if (cuts[i] && !reorder_check_cut(schedule, facts, loop, stmt_slice(unit, body, 0, i),
                                          stmt_slice(unit, body, i, length), action))
            return loop;
    const Array *stuck = NULL;
    const Stmt *twins = nest_distribute(unit, facts, loop, cuts, &stuck);
    if (!twins)
        REFUSE(schedule,
               "cannot %s: '%s' would need a copy for each iteration of loop '%s', whose "
               "extent depends on data; split that loop first",
               action, stuck->name, loop->symbol->name);
    return twins ? twins : loop;
}

typedef struct {
    Schedule *schedule;
    Levels levels;
    int level; /* of the loop that is sinking */
} Arrangement;

static int level_of(const Arrangement *arrangement, const Stmt *stmt)
{
    for (int i = 0; stmt->kind == STMT_LOOP && i < arrangement->levels.count; i++)
        for (int j = 0; j < arrangement->levels.items[i].count; j++)
            if (arrangement->levels.items[i].items[j] == stmt->symbol)
                return i;
    return -1;
}

static bool belongs_outside(const Stmt *stmt, void *context)
{
    const Arrangement *arrangement = context;
    int level = level_of(arrangement, stmt);
    return level >= 0 && level < arrangement->level;
}

static bool check_interchange(Schedule *schedule, const Facts *facts, const Stmt *outer,
                              const char *action)
{
    Unit *unit = schedule->unit;
    const Stmt *inner = outer->body;
    const Expr *bounds[] = {outer->first, outer->end, inner->first, inner->end};
    for (int i = 0; i < COUNT_OF(bounds); i++)
        if (stmt_changes(outer, bounds[i]))
            return REFUSE(
                schedule,
                "cannot %s: their bodies write what their bounds load; leave them in their order",
                action);

    Pairing pairing = pairing_new(unit, facts, outer);
    const Expr *counter = expr_symbol(unit, inner->symbol);
    const Expr *order =
        condition_and(unit, pairing_later(&pairing, outer->symbol),
                      condition_less(unit, pairing_second(&pairing, counter), counter));
    ArrayList arrays = shared_arrays_written(unit, inner->body);
    const AccessList *accesses = accesses_of_each(unit, facts, outer, arrays);
    for (int i = 0; i < arrays.count; i++) {
        const Array *array = arrays.items[i];
        if (edit_is_trusted(schedule, outer->symbol, array) ||
            edit_is_trusted(schedule, inner->symbol, array))
            continue;
        Conflict conflict =
            pairing_conflict(&pairing, accesses[i], accesses[i], order, !schedule->keep_sum_order);
        if (conflict.first) {
            REFUSE(schedule, "cannot %s", action);
            return edit_note_conflict(
                schedule, conflict,
                "their order would change, so leave these loops in their order");
        }
    }
    return true;
}

/* An inner range that moves with the outer loop becomes its hull, and a guard. */
static const Stmt *interchange(Schedule *schedule, const Facts *facts, const Stmt *outer,
                               const char *action)
{
    Unit *unit = schedule->unit;
    const Stmt *inner = outer->body;
    if (!check_interchange(schedule, facts, outer, action))
        return outer;
    const Expr *bounds[] = {inner->first, inner->end}, *counter = expr_symbol(unit, inner->symbol);
    const Stmt *body = inner->body;
    bool runs = facts_prove(unit, facts, condition_less(unit, outer->first, outer->end));
    for (Side side = BOUND_LOWER; side <= BOUND_UPPER; side++) {
        const Expr *bound = bounds[side];
        if (!expr_uses(bound, outer->symbol) && (runs || !expr_may_fault(bound)))
            continue;
        bounds[side] =
            expr_may_fault(bound) ? NULL : bound_over(unit, bound, (StmtList){&outer, 1, 1}, side);
        if (!bounds[side]) {
            REFUSE(schedule, "cannot %s: the bounds of '%s' depend on data; leave it inside",
                   action, inner->symbol->name);
            return outer;
        }
        body = nest_guard(unit,
                          side == BOUND_LOWER ? condition_at_most(unit, bound, counter)
                                              : condition_less(unit, counter, bound),
                          body);
    }
    return stmt_with_range(unit, inner, bounds[0], bounds[1], stmt_with_body(unit, outer, body));
}

static const Stmt *sink(Unit *unit, const Facts *facts, const Stmt *loop, void *context);

static const Stmt *sink_twins(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    if (stmt->kind == STMT_BLOCK)
        return facts_map_children(unit, facts, stmt, sink_twins, context);
    return stmt->kind == STMT_LOOP ? sink(unit, facts, stmt, context) : stmt;
}

static const Stmt *sink_through_block(Unit *unit, const Facts *facts, const Stmt *loop,
                                      Arrangement *arrangement, const char *action)
{
    const Stmt *body = loop->body;
    bool *cuts = UNIT_NEW(unit, bool, body->count + 1);
    for (int i = 0; i < body->count; i++)
        if (stmt_find(body->children[i], belongs_outside, arrangement))
            cuts[i] = cuts[i + 1] = true;
    const Stmt *twins = reorder_distribute(arrangement->schedule, facts, loop, cuts, action);
    if (unit->diagnostic.failed)
        return loop;

    /* An array private to one nest stands in the way too, and goes outside it. */
    StmtList result = {0};
    for (int i = 0; i < stmt_length(twins); i++) {
        const Stmt *twin = stmt_at(twins, i);
        if (twin->kind == STMT_LOOP && twin->body->count &&
            stmt_find(twin->body, belongs_outside, arrangement)) {
            const Stmt *lifted = nest_lift_declarations(unit, facts, twin);
            if (!lifted) {
                REFUSE(arrangement->schedule,
                       "cannot %s: '%s' would need a copy for each iteration of a "
                       "loop whose extent depends on data; split that loop first",
                       action, twin->body->children[0]->array->name);
                return loop;
            }
            UNIT_PUSH(unit, result, stmt_slice(unit, lifted, 0, lifted->count - 1));
            twin = lifted->children[lifted->count - 1];
        }
        UNIT_PUSH(unit, result, sink_twins(unit, facts, twin, arrangement));
    }
    return stmt_block(unit, result.items, result.count);
}

static const Stmt *sink(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    Arrangement *arrangement = context;
    Schedule *schedule = arrangement->schedule;
    const Stmt *body = loop->body, *target = stmt_find(body, belongs_outside, arrangement);
    if (!target || unit->diagnostic.failed)
        return loop;
    const char *action = arena_format(&unit->arena, "move loop '%s' inside loop '%s'",
                                      loop->symbol->name, target->symbol->name);
    if (body->kind == STMT_BLOCK)
        return sink_through_block(unit, facts, loop, arrangement, action);
    if (body->kind == STMT_LOOP) {
        const Stmt *swapped = interchange(schedule, facts, loop, action);
        return unit->diagnostic.failed ? loop
                                       : facts_map_children(unit, facts, swapped, sink, context);
    }
    const Stmt *opened = body->kind == STMT_IF && !stmt_changes(body, body->condition)
                             ? nest_open_branches(unit, body)
                             : body;
    if (opened->kind != STMT_LOOP && opened->kind != STMT_BLOCK) {
        REFUSE(schedule,
               "cannot %s: a condition stands between them that depends on data; move the "
               "condition inside both loops",
               action);
        return loop;
    }
    return sink(unit, facts, stmt_with_body(unit, loop, opened), context);
}

static const Stmt *arrange(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Arrangement *arrangement = context;
    if (!stmt_find_kind(stmt, STMT_LOOP))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, arrange, context);
    arrangement->level = level_of(arrangement, stmt);
    return arrangement->level > 0 ? sink(unit, facts, stmt, context) : stmt;
}

const Stmt *reorder_by_levels(Schedule *schedule, const Facts *facts, const Stmt *body,
                              Levels levels)
{
    return arrange(schedule->unit, facts, body, &(Arrangement){schedule, levels, 0});
}

static bool is_listed(SymbolList counters, const Symbol *counter)
{
    for (int i = 0; i < counters.count; i++)
        if (counters.items[i] == counter)
            return true;
    return false;
}

/* The loops from the first of `counters` to the last, in a nest that has them all. */
static bool find_path(Unit *unit, const Stmt *stmt, SymbolList counters, int missing,
                      SymbolList *path)
{
    if (!stmt)
        return false;
    int length = path->count;
    if (stmt->kind == STMT_LOOP && (length || is_listed(counters, stmt->symbol))) {
        UNIT_PUSH(unit, *path, stmt->symbol);
        missing -= is_listed(counters, stmt->symbol);
    }
    bool found = !missing || find_path(unit, stmt->body, counters, missing, path) ||
                 find_path(unit, stmt->otherwise, counters, missing, path);
    for (int i = 0; !found && i < stmt->count; i++)
        found = find_path(unit, stmt->children[i], counters, missing, path);
    path->count = found ? path->count : length;
    return found;
}

bool schedule_reorder(Schedule *schedule, NameList loops)
{
    Unit *unit = schedule->unit;
    SymbolList counters = {0}, path = {0};
    if (!edit_find_loops(schedule, loops, &counters))
        return false;
    if (!find_path(unit, schedule->kernel->body, counters, counters.count, &path))
        return REFUSE(schedule,
                      "cannot reorder loops that are not all in one nest; name loops that "
                      "lie inside one another, or fuse their nests first");
    Levels levels = {0};
    for (int i = 0, next = 0; i < path.count; i++) {
        const Symbol **counter =
            is_listed(counters, path.items[i]) ? &counters.items[next++] : &path.items[i];
        UNIT_PUSH(unit, levels, (SymbolList){counter, 1, 1});
    }
    return edit_commit(schedule, reorder_by_levels(schedule, edit_facts(schedule),
                                                   schedule->kernel->body, levels));
}
