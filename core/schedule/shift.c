/* `shift`: renumbers a loop's iterations, so that `fuse` or `reorder` makes them lag. */
#include "core/schedule/edit.h"

typedef struct {
    Schedule *schedule;
    int64_t count;
    const Symbol *per;
} Shift;

static const Stmt *shift_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    const Shift *shift = context;
    const Expr *lag = shift->per ? NULL : expr_index(unit, shift->count);
    StmtList around = facts_loops(unit, facts);
    for (int i = 0; i < around.count; i++)
        if (around.items[i]->symbol == shift->per)
            lag = index_times(unit, expr_symbol(unit, shift->per), shift->count);
    if (!lag)
        REFUSE(shift->schedule, "cannot shift loop '%s' by loop '%s'; name a loop around it",
               loop->symbol->name, shift->per->name);
    if (!lag || !edit_check_plain(shift->schedule, loop, "shift"))
        return loop;
    const Expr *old = index_subtract(unit, expr_symbol(unit, loop->symbol), lag);
    return stmt_with_range(unit, loop, index_add(unit, loop->first, lag),
                           index_add(unit, loop->end, lag),
                           stmt_substitute(unit, loop->body, loop->symbol, old));
}

bool schedule_shift(Schedule *schedule, const char *loop, int64_t count, const char *per)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    Shift shift = {schedule, count, per ? edit_find_loop(schedule, per) : NULL};
    if (!counter || (per && !shift.per) ||
        !edit_check_factor(schedule, "the count of a shift", count, 0))
        return false;
    /* What was assumed of either loop was about other pairs of iterations. */
    Schedule doubting = *schedule;
    if (per) {
        edit_doubt(&doubting, counter);
        edit_doubt(&doubting, shift.per);
    }
    return edit_commit_doubting(
        schedule, &doubting,
        edit_twins(schedule, schedule->kernel->body, counter, shift_twin, &shift));
}
