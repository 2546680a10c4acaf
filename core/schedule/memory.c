/* The primitives that say where data lives and how it travels. */
#include "core/analysis/region.h"
#include "core/schedule/edit.h"
#include "core/schedule/nest.h"

#include <string.h>

bool schedule_place(Schedule *schedule, const char *array, Memory memory)
{
    Unit *unit = schedule->unit;
    const Array *named = edit_find_array(schedule, array);
    if (!named)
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

typedef struct {
    Schedule *schedule;
    const char *name;
    int64_t distance;
} Prefetch;

enum { MOST_UNROLLED_PREFETCHES = 32 };

static const Stmt *prefetch_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    const Prefetch *prefetch = context;
    const Array *array = edit_array_in(unit, loop->body, prefetch->name);
    if (!array || stmt_declares(loop->body, array))
        return loop;
    facts = facts_in_body(unit, facts, loop);
    AccessList all = accesses_collect(unit, facts, loop->body, array), accesses = {0};
    for (int i = 0; i < all.count; i++)
        if (all.items[i].array == array)
            UNIT_PUSH(unit, accesses, all.items[i]);
    if (!accesses.count)
        return loop;

    Region region = region_of(unit, facts, accesses, true);
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, array->rank),
               **extents = UNIT_NEW(unit, const Expr *, array->rank);
    const Symbol **counters = UNIT_NEW(unit, const Symbol *, array->rank);
    const Expr *later = index_plus(unit, expr_symbol(unit, loop->symbol), prefetch->distance),
               *lines = expr_index(unit, 1);
    int line = prefetch->schedule->target->cache_line / type_bytes(array->type);
    for (int i = 0; i < array->rank; i++) {
        int64_t step = i == array->rank - 1 && line > 1 ? line : 1;
        counters[i] = edit_new_counter(prefetch->schedule, array->name,
                                       arena_format(&unit->arena, "prefetch%d", i + 1), "line");
        extents[i] = index_ceiling_divide(unit, region.spans[i].extent, step);
        subscripts[i] =
            index_add(unit, expr_substitute(unit, region.spans[i].first, loop->symbol, later),
                      index_times(unit, expr_symbol(unit, counters[i]), step));
        lines = index_multiply(unit, lines, extents[i]);
    }
    bool few = lines->kind == EXPR_INTEGER && lines->integer <= MOST_UNROLLED_PREFETCHES;
    Position request = prefetch->schedule->request;
    const Stmt *hint = stmt_new(unit, &(Stmt){.kind = STMT_PREFETCH,
                                              .position = request,
                                              .array = array,
                                              .rank = array->rank,
                                              .subscripts = subscripts});
    hint =
        nest_loops(unit, array->rank, counters, extents,
                   (LoopPlan){.mode = few ? LOOP_UNROLLED : LOOP_SERIAL, .request = request}, hint);
    return stmt_with_body(unit, loop, stmt_pair(unit, hint, loop->body));
}

bool schedule_prefetch(Schedule *schedule, const char *array, const char *loop, int64_t distance)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    const Array *named = counter ? edit_find_array(schedule, array) : NULL;
    if (!named || !edit_check_factor(schedule, "the distance", distance, 0))
        return false;
    if (array_storage(named)->kind == ARRAY_CONSTANT)
        return REFUSE(schedule, "cannot prefetch '%s', a constant; prefetch an argument", array);
    const Stmt *body = edit_twins(schedule, schedule->kernel->body, counter, prefetch_twin,
                                  &(Prefetch){schedule, array, distance});
    if (body == schedule->kernel->body)
        return REFUSE(schedule,
                      "cannot prefetch '%s' in loop '%s', which does not access it or declares it; "
                      "choose another loop",
                      array, loop);
    return edit_commit(schedule, body);
}
