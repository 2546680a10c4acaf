/* The one schedule that whet applies by itself to the reference. What is refused is left as
 * it was. */
#include "core/schedule/edit.h"

/* How many accesses jump through memory as the counter moves. */
static int strided_accesses(AccessList accesses, const Symbol *counter)
{
    int count = 0;
    for (int i = 0; i < accesses.count; i++)
        for (int j = 0; j < accesses.items[i].array->rank - 1; j++)
            count += expr_uses(accesses.items[i].subscripts[j], counter);
    return count;
}

static void interchange_innermost_pairs(Schedule *schedule)
{
    Unit *unit = schedule->unit;
    StmtList loops = stmt_collect(unit, schedule->kernel->body, STMT_LOOP);
    for (int i = 0; i < loops.count; i++)
        for (int j = 0; j < stmt_length(loops.items[i]->body); j++) {
            const Stmt *outer = loops.items[i], *inner = stmt_at(outer->body, j);
            if (inner->kind != STMT_LOOP || stmt_find_kind(inner->body, STMT_LOOP))
                continue;
            AccessList accesses = accesses_collect(unit, NULL, inner->body, NULL);
            const char *order[] = {inner->symbol->name, outer->symbol->name};
            if (strided_accesses(accesses, outer->symbol) <
                strided_accesses(accesses, inner->symbol))
                schedule_reorder(schedule, (NameList){order, 2, 2});
            unit->diagnostic.failed = false;
        }
}

void schedule_quicken_reference(Schedule *schedule)
{
    schedule->keep_sum_order = true;
    interchange_innermost_pairs(schedule);
    /* Outer loops come first, and then those inside them are refused. */
    StmtList loops = stmt_collect(schedule->unit, schedule->kernel->body, STMT_LOOP);
    for (int i = 0; i < loops.count; i++) {
        const Stmt *loop = loops.items[i];
        bool is_outermost = false;
        for (int j = 0; j < stmt_length(schedule->kernel->body); j++)
            is_outermost |= stmt_at(schedule->kernel->body, j)->symbol == loop->symbol;
        if (is_outermost || stmt_find_kind(loop->body, STMT_LOOP))
            schedule_parallel(schedule, loop->symbol->name, (ReduceChoices){0}, false);
        schedule->unit->diagnostic.failed = false;
    }
}
