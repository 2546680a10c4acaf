/* The primitives that say where data lives and how it travels. */

#include "core/schedule/hardware.h"
#include "core/schedule/nest.h"

#include <string.h>

bool schedule_place(Schedule *schedule, const char *array, Memory memory)
{
    Unit *unit = schedule->unit;
    const Array *named = edit_find_array(schedule, array);
    if (!named || !hardware_check_memory(schedule, memory))
        return false;
    if (array_storage(named)->kind != ARRAY_TEMPORARY)
        return REFUSE(schedule,
                      "cannot place '%s', whose memory is not the kernel's own; stage it there",
                      array);
    const Stmt *body = schedule->kernel->body;
    StmtList declarations = stmt_collect(unit, body, STMT_DECLARE);
    for (int i = 0; i < declarations.count; i++) {
        const Array *twin = declarations.items[i]->array;
        if (!strcmp(twin->name, array_storage(named)->name))
            body = nest_place(unit, body, &twin, memory);
    }
    return edit_commit(schedule, body);
}

bool schedule_stream(Schedule *schedule, const char *array)
{
    const Array *named = edit_find_array(schedule, array);
    if (!named)
        return false;
    if (!stmt_writes(schedule->kernel->body, named))
        return REFUSE(schedule, "cannot stream '%s', which is never written; stream an output",
                      array);
    UNIT_PUSH(schedule->unit, schedule->streamed, array_storage(named)->name);
    return true;
}
