#include "core/schedule/concurrency.h"

#include "core/schedule/reorder.h"

#include <string.h>

ReduceMethod concurrency_method(const Stmt *loop, const Array *array)
{
    ReduceMethod method = REDUCE_NONE;
    for (int i = 0; i < loop->plan.reduce.count; i++) {
        const ReduceChoice *choice = &loop->plan.reduce.items[i];
        if (choice->array && !strcmp(choice->array, array->name))
            return choice->method;
        method = choice->array ? method : choice->method;
    }
    return method;
}

/* The arrays that a loop's iterations share and write, ready for questions about each. */
typedef struct {
    ArrayList arrays;
    const AccessList *accesses;
    Pairing pairing;
    const Symbol *counter;
} Sharing;

static Sharing sharing_of(Unit *unit, const Facts *facts, const Stmt *loop)
{
    ArrayList arrays = shared_arrays_written(unit, loop->body);
    Pairing pairing = pairing_new(unit, facts, loop);
    return (Sharing){arrays,
                     accesses_of_each(unit, facts_in_body(unit, facts, loop), loop->body, arrays),
                     pairing, loop->symbol};
}

static Conflict carried(Sharing *sharing, int index)
{
    return pairing_conflict(&sharing->pairing, sharing->accesses[index], sharing->accesses[index],
                            pairing_later(&sharing->pairing, sharing->counter), false);
}

ArrayList concurrency_reductions(const Schedule *schedule, const Facts *facts, const Stmt *loop)
{
    Sharing sharing = sharing_of(schedule->unit, facts, loop);
    ArrayList reduced = {0};
    for (int i = 0; i < sharing.arrays.count; i++) {
        const Array *array = sharing.arrays.items[i];
        if (concurrency_method(loop, array) != REDUCE_NONE &&
            !edit_is_trusted(schedule, loop->symbol, array) &&
            accesses_common_update(sharing.accesses[i]) != UPDATE_NONE &&
            carried(&sharing, i).first)
            UNIT_PUSH(schedule->unit, reduced, array);
    }
    return reduced;
}

bool concurrency_is_possible(Unit *unit, const Facts *facts, const Stmt *loop)
{
    Sharing sharing = sharing_of(unit, facts, loop);
    for (int i = 0; i < sharing.arrays.count; i++)
        if (carried(&sharing, i).first)
            return false;
    return !stmt_changes(loop->body, loop->first) && !stmt_changes(loop->body, loop->end);
}

static const char *describe(Unit *unit, const Stmt *loop)
{
    const char *name = loop->symbol->name;
    if (loop->plan.mode == LOOP_REPLICATED)
        return arena_format(&unit->arena, "replicate loop '%s'", name);
    if (loop->plan.mode == LOOP_BOUND)
        return arena_format(&unit->arena, "bind loop '%s' to %s", name, axis_name(loop->plan.axis));
    return arena_format(
        &unit->arena,
        loop->plan.mode == LOOP_VECTOR ? "vectorize loop '%s'" : "run loop '%s' in parallel", name);
}

static bool check_independent(Schedule *schedule, const Facts *facts, const Stmt *loop)
{
    Unit *unit = schedule->unit;
    Sharing sharing = sharing_of(unit, facts, loop);
    for (int i = 0; i < sharing.arrays.count; i++) {
        const Array *array = sharing.arrays.items[i];
        bool is_reduction = accesses_common_update(sharing.accesses[i]) != UPDATE_NONE;
        if (edit_is_trusted(schedule, loop->symbol, array) ||
            (is_reduction && concurrency_method(loop, array) != REDUCE_NONE))
            continue;
        Conflict conflict = carried(&sharing, i);
        if (!conflict.first)
            continue;
        REFUSE(schedule, "cannot %s", describe(unit, loop));
        return edit_note_conflict(
            schedule, conflict,
            is_reduction && loop->plan.mode == LOOP_REPLICATED ? "choose another loop"
            : is_reduction
                ? "choose another loop, or a reduce method such as {reduce = \"private\"}"
            : !array->rank ? "choose another loop, or declare the variable inside this one"
                           : "choose another loop, or if that never happens say so with s:assume");
    }
    return true;
}

static bool clashes_inside(const Stmt *inner, void *context)
{
    const Stmt *outer = context;
    LoopMode mode = inner->plan.mode;
    if (mode < LOOP_VECTOR || outer->plan.mode == LOOP_VECTOR)
        return mode >= LOOP_VECTOR;
    if (mode == LOOP_BOUND)
        return inner->plan.axis == outer->plan.axis ||
               (stmt_is_item_loop(outer) && stmt_is_group_loop(inner));
    return mode == LOOP_PARALLEL;
}

static const Stmt *check_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Schedule *schedule = context;
    if (stmt->plan.mode >= LOOP_VECTOR && !unit->diagnostic.failed) {
        const Stmt *inner = stmt_find(stmt->body, clashes_inside, (void *)stmt);
        if (inner)
            REFUSE(schedule,
                   "cannot %s and also %s, which lies inside it; collapse the two, or nest "
                   "them in the order groups, items or threads, vector",
                   describe(unit, stmt), describe(unit, inner));
        else
            check_independent(schedule, facts, stmt);
    }
    if (stmt_find_mode(stmt, LOOP_VECTOR) || stmt_find_mode(stmt, LOOP_PARALLEL) ||
        stmt_find_mode(stmt, LOOP_BOUND))
        facts_map_children(unit, facts, stmt, check_within, schedule);
    return stmt;
}

bool concurrency_check(Schedule *schedule, const Stmt *body)
{
    check_within(schedule->unit, edit_facts(schedule), body, schedule);
    return !schedule->unit->diagnostic.failed;
}

typedef struct {
    Schedule *schedule;
    LoopPlan plan;
    const char *action;
} Marking;

static const Stmt *mark_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    (void)facts;
    const Marking *marking = context;
    if (edit_plan_name(&loop->plan))
        REFUSE(marking->schedule,
               "cannot %s loop '%s': it is already %s; split it first, and use one part for each",
               marking->action, loop->symbol->name, edit_plan_name(&loop->plan));
    if (unit->diagnostic.failed ||
        !edit_check_bounds_fixed(marking->schedule, loop, marking->action))
        return loop;
    Stmt marked = *loop;
    marked.plan = marking->plan;
    marked.plan.request = marking->schedule->request;
    return stmt_new(unit, &marked);
}

/* Loops over items go inside those over groups, in whatever order the author left them. */
static const Stmt *groups_outside(Schedule *schedule, const Stmt *body)
{
    Unit *unit = schedule->unit;
    StmtList loops = stmt_collect(unit, body, STMT_LOOP);
    SymbolList levels[2] = {{0}, {0}};
    for (int i = 0; i < loops.count; i++)
        if (loops.items[i]->plan.mode == LOOP_BOUND)
            UNIT_PUSH(unit, levels[stmt_is_item_loop(loops.items[i])], loops.items[i]->symbol);
    return reorder_by_levels(schedule, edit_facts(schedule), body, (Levels){levels, 2, 2});
}

static bool mark(Schedule *schedule, const char *name, LoopPlan plan, const char *action)
{
    const Symbol *counter = edit_find_loop(schedule, name);
    for (int i = 0; counter && i < plan.reduce.count; i++)
        if (plan.reduce.items[i].array && !edit_find_array(schedule, plan.reduce.items[i].array))
            return false;
    if (!counter)
        return false;
    const Stmt *body = edit_twins(schedule, schedule->kernel->body, counter, mark_twin,
                                  &(Marking){schedule, plan, action});
    return edit_commit(schedule, plan.mode == LOOP_BOUND ? groups_outside(schedule, body) : body);
}

bool schedule_vectorize(Schedule *schedule, const char *loop, ReduceChoices reduce)
{
    return mark(schedule, loop, (LoopPlan){.mode = LOOP_VECTOR, .reduce = reduce}, "vectorize");
}

bool schedule_parallel(Schedule *schedule, const char *loop, ReduceChoices reduce, bool dynamic)
{
    if (schedule->target->family != FAMILY_CPU)
        return REFUSE(schedule, "parallel makes CPU threads; in %s",
                      schedule->target->family == FAMILY_GPU ? "a gpu schedule use bind"
                                                             : "an fpga schedule use replicate");
    return mark(schedule, loop,
                (LoopPlan){.mode = LOOP_PARALLEL, .reduce = reduce, .dynamic = dynamic},
                "parallelize");
}

bool schedule_bind(Schedule *schedule, const char *loop, Axis axis, ReduceChoices reduce)
{
    if (schedule->target->family != FAMILY_GPU)
        return REFUSE(schedule, "bind makes work-groups and work-items; in %s",
                      schedule->target->family == FAMILY_CPU ? "a cpu schedule use parallel"
                                                             : "an fpga schedule use replicate");
    return mark(schedule, loop, (LoopPlan){.mode = LOOP_BOUND, .axis = axis, .reduce = reduce},
                "bind");
}
