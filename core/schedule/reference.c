/* The one schedule that whet applies by itself to the reference. What is refused is left as
 * it was. */
#include "core/schedule/concurrency.h"
#include "core/schedule/edit.h"
#include "core/schedule/reorder.h"

/* How many accesses jump through memory as the counter moves. */
static int strided_accesses(AccessList accesses, const Symbol *counter)
{
    int count = 0;
    for (int i = 0; i < accesses.count; i++)
        for (int j = 0; j < accesses.items[i].array->rank - 1; j++)
            count += expr_uses(accesses.items[i].subscripts[j], counter);
    return count;
}

static bool is_better_outside(Unit *unit, const Stmt *inner, const Stmt *outer)
{
    if (inner->kind != STMT_LOOP || stmt_find_kind(inner->body, STMT_LOOP))
        return false;
    AccessList accesses = accesses_collect(unit, NULL, inner->body, NULL);
    return strided_accesses(accesses, outer->symbol) < strided_accesses(accesses, inner->symbol);
}

static const Stmt *interchange_within(Unit *unit, const Facts *facts, const Stmt *stmt,
                                      void *schedule)
{
    enum { MOST_TRIES = 8 }; /* in one loop, as each walks all of it */
    const Stmt *nests = facts_map_children(unit, facts, stmt, interchange_within, schedule);
    for (int i = 0, tries = 0;
         stmt->kind == STMT_LOOP && i < stmt_length(stmt->body) && tries < MOST_TRIES; i++) {
        const Stmt *inner = stmt_at(stmt->body, i);
        if (!is_better_outside(unit, inner, stmt))
            continue;
        tries++;
        const Symbol *counters[] = {inner->symbol, stmt->symbol};
        SymbolList levels[] = {{counters, 1, 1}, {counters + 1, 1, 1}};
        const Stmt *changed = reorder_by_levels(schedule, facts, nests, (Levels){levels, 2, 2});
        nests = unit->diagnostic.failed ? nests : changed;
        unit->diagnostic.failed = false;
    }
    return nests;
}

/* An innermost loop is worth threads only if it runs once. */
static const Stmt *thread_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *repeats)
{
    if (stmt->kind == STMT_LOOP && (!*(bool *)repeats || stmt_find_kind(stmt->body, STMT_LOOP)) &&
        concurrency_is_possible(unit, facts, stmt))
        return stmt_with_mode(unit, stmt, LOOP_PARALLEL);
    return facts_map_children(
        unit, facts, stmt, thread_within,
        &(bool){*(bool *)repeats || stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE});
}

void schedule_quicken_reference(Schedule *schedule)
{
    Unit *unit = schedule->unit;
    schedule->keep_sum_order = true;
    const Stmt *body = interchange_within(unit, NULL, schedule->kernel->body, schedule);
    schedule->kernel->body = thread_within(unit, NULL, body, &(bool){false});
}
