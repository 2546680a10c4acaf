/* What the author vouches for. */
#include "core/ir/dump.h"
#include "core/schedule/edit.h"

bool schedule_assume(Schedule *schedule, const Expr *condition)
{
    if (condition->type != TYPE_BOOL || !expr_is_of_sizes(condition))
        return REFUSE(schedule,
                      "cannot assume '%s'; give a condition on sizes alone, such as "
                      "whet.eq(n %% 8, 0)",
                      dump_expr(schedule->unit, condition));
    UNIT_PUSH(schedule->unit, schedule->assumptions, condition);
    return true;
}

bool schedule_assume_independent(Schedule *schedule, const char *loop, const char *array)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    const Array *named = counter && array ? edit_find_array(schedule, array) : NULL;
    if (!counter || (array && !named))
        return false;
    UNIT_PUSH(schedule->unit, schedule->independences,
              (Independence){counter, named ? array_storage(named)->name : NULL});
    return true;
}
