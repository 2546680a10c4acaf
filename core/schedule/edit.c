#include "core/schedule/edit.h"

#include "core/schedule/concurrency.h"
#include "core/schedule/hardware.h"

#include <inttypes.h>
#include <string.h>

const Facts *edit_facts(const Schedule *schedule)
{
    return facts_assume(schedule->unit, NULL,
                        condition_join(schedule->unit, schedule->assumptions));
}

NameList schedule_loops(const Schedule *schedule)
{
    Unit *unit = schedule->unit;
    StmtList loops = stmt_collect(unit, schedule->kernel->body, STMT_LOOP);
    NameList names = {0};
    Map seen = {.arena = &unit->arena};
    for (int i = 0; i < loops.count; i++) {
        const Symbol *counter = loops.items[i]->symbol;
        if (!map_get(&seen, counter))
            UNIT_PUSH(unit, names, counter->name);
        map_put(&seen, counter, counter);
    }
    return names;
}

/* The arguments come first, and again if the body uses them. */
static ArrayList kernel_arrays(const Schedule *schedule)
{
    const Kernel *kernel = schedule->kernel;
    ArrayList arrays = {0}, used = arrays_in(schedule->unit, kernel->body);
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].array)
            UNIT_PUSH(schedule->unit, arrays, kernel->arguments.items[i].array);
    for (int i = 0; i < used.count; i++)
        UNIT_PUSH(schedule->unit, arrays, used.items[i]);
    return arrays;
}

static const Array *array_named(ArrayList arrays, const char *name)
{
    for (int i = 0; i < arrays.count; i++)
        if (!strcmp(arrays.items[i]->name, name))
            return arrays.items[i];
    return NULL;
}

NameList schedule_arrays(const Schedule *schedule)
{
    ArrayList arrays = kernel_arrays(schedule);
    NameList names = {0};
    Map seen = {.arena = &schedule->unit->arena, .by_text = true};
    for (int i = 0; i < arrays.count; i++) {
        const char *name = arrays.items[i]->name;
        if (!map_get(&seen, name))
            UNIT_PUSH(schedule->unit, names, name);
        map_put(&seen, name, name);
    }
    return names;
}

static bool is_loop_named(const Stmt *stmt, void *name)
{
    return stmt->kind == STMT_LOOP && !strcmp(stmt->symbol->name, name);
}

const Symbol *edit_find_loop(Schedule *schedule, const char *name)
{
    const Stmt *loop = stmt_find(schedule->kernel->body, is_loop_named, (void *)name);
    if (loop)
        return loop->symbol;
    const char *loops = name_list_text(&schedule->unit->arena, schedule_loops(schedule));
    if (name_list_has(schedule->retired, name))
        REFUSE(schedule,
               "loop '%s' was replaced by an earlier primitive; use the loops that it "
               "returned (the loops are now: %s)",
               name, loops);
    else
        REFUSE(schedule, "there is no loop '%s'; the loops are: %s", name, loops);
    return NULL;
}

bool edit_find_loops(Schedule *schedule, NameList names, SymbolList *counters)
{
    for (int i = 0; i < names.count; i++) {
        const Symbol *counter = edit_find_loop(schedule, names.items[i]);
        if (!counter)
            return false;
        if (name_list_has((NameList){names.items, i, i}, names.items[i]))
            return REFUSE(schedule, "loop '%s' is named twice; name each loop once", counter->name);
        UNIT_PUSH(schedule->unit, *counters, counter);
    }
    return true;
}

const Array *edit_find_array(Schedule *schedule, const char *name)
{
    const Array *array = array_named(kernel_arrays(schedule), name);
    if (!array)
        REFUSE(schedule, "there is no array '%s'; the arrays are: %s", name,
               name_list_text(&schedule->unit->arena, schedule_arrays(schedule)));
    return array;
}

const Array *edit_array_in(Unit *unit, const Stmt *stmt, const char *name)
{
    return array_named(arrays_in(unit, stmt), name);
}

const char *edit_fresh_name(Schedule *schedule, const char *name)
{
    NameList loops = schedule_loops(schedule), arrays = schedule_arrays(schedule);
    const char *fresh = name;
    for (int number = 2; name_list_has(loops, fresh) || name_list_has(arrays, fresh) ||
                         name_list_has(schedule->retired, fresh);
         number++)
        fresh = arena_format(&schedule->unit->arena, "%s%d", name, number);
    return fresh;
}

const Symbol *edit_new_counter(Schedule *schedule, const char *name, const char *role,
                               const char *stem)
{
    Unit *unit = schedule->unit;
    name = edit_fresh_name(schedule, arena_format(&unit->arena, "%s.%s", name, role));
    Symbol *counter = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, name);
    counter->stem = stem;
    counter->is_derived = true;
    return counter;
}

typedef struct {
    const Symbol *counter;
    FactsRewrite *edit;
    void *context;
} TwinEdit;

static const Stmt *edit_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    TwinEdit *twins = context;
    if (unit->diagnostic.failed || !stmt_find_loop(stmt, twins->counter))
        return stmt;
    if (stmt->kind == STMT_LOOP && stmt->symbol == twins->counter)
        return twins->edit(unit, facts, stmt, twins->context);
    return facts_map_children(unit, facts, stmt, edit_within, twins);
}

const Stmt *edit_twins(Schedule *schedule, const Stmt *body, const Symbol *counter,
                       FactsRewrite *edit, void *context)
{
    return edit_within(schedule->unit, edit_facts(schedule), body,
                       &(TwinEdit){counter, edit, context});
}

static int nesting(const Stmt *stmt)
{
    int deepest = 0;
    const Stmt *branches[] = {stmt->body, stmt->otherwise};
    for (int i = 0; i < stmt->count + COUNT_OF(branches); i++) {
        const Stmt *inner = i < stmt->count ? stmt->children[i] : branches[i - stmt->count];
        int depth = inner ? nesting(inner) + (i >= stmt->count) : 0;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

bool edit_commit(Schedule *schedule, const Stmt *body)
{
    if (schedule->unit->diagnostic.failed)
        return false;
    if (nesting(body) > 2 * LIMIT_NESTING ||
        stmt_collect(schedule->unit, body, STMT_STORE).count > LIMIT_STATEMENTS)
        return REFUSE(schedule,
                      "the schedule makes more than %d nested loops or %d statements; "
                      "use fewer primitives",
                      2 * LIMIT_NESTING, LIMIT_STATEMENTS);
    if ((schedule->target->family == FAMILY_FPGA && !hardware_check(schedule, body)) ||
        !concurrency_check(schedule, body))
        return false;
    schedule->kernel->body = body;
    return true;
}

bool edit_commit_doubting(Schedule *schedule, Schedule *doubting, const Stmt *body)
{
    if (!edit_commit(doubting, body))
        return false;
    *schedule = *doubting;
    return true;
}

void edit_retire(Schedule *schedule, const Symbol *old, const Symbol *const *heirs, int count)
{
    UNIT_PUSH(schedule->unit, schedule->retired, old->name);
    for (int i = schedule->independences.count - 1; i >= 0; i--)
        for (int j = 0; schedule->independences.items[i].loop == old && j < count; j++) {
            Independence inherited = {heirs[j], schedule->independences.items[i].array};
            UNIT_PUSH(schedule->unit, schedule->independences, inherited);
        }
}

void edit_doubt(Schedule *schedule, const Symbol *counter)
{
    Schedule trusting = *schedule;
    schedule->independences.count = schedule->independences.capacity = 0;
    for (int i = 0; i < trusting.independences.count; i++)
        if (trusting.independences.items[i].loop != counter)
            UNIT_PUSH(schedule->unit, schedule->independences, trusting.independences.items[i]);
}

void edit_doubt_array(Schedule *schedule, const Symbol *counter, const Array *array)
{
    Unit *unit = schedule->unit;
    array = array_storage(array);
    if (!edit_is_trusted(schedule, counter, array))
        return;
    Schedule trusting = *schedule;
    edit_doubt(schedule, counter);
    ArrayList arrays = kernel_arrays(schedule);
    for (int i = 0; i < arrays.count; i++) {
        const Array *other = array_storage(arrays.items[i]);
        if (strcmp(other->name, array->name) != 0 && edit_is_trusted(&trusting, counter, other))
            UNIT_PUSH(unit, schedule->independences, (Independence){counter, other->name});
    }
}

bool edit_is_trusted(const Schedule *schedule, const Symbol *counter, const Array *array)
{
    for (int i = 0; i < schedule->independences.count; i++) {
        const Independence *assumed = &schedule->independences.items[i];
        if (assumed->loop == counter &&
            (assumed->array ? !strcmp(assumed->array, array->name) : !array->is_buffer))
            return true;
    }
    return false;
}

bool edit_check_factor(Schedule *schedule, const char *what, int64_t value, int64_t least)
{
    if (value >= least && value <= LIMIT_FACTOR)
        return true;
    return REFUSE(schedule, "%s is %" PRId64 "; give a whole number from %" PRId64 " to %d", what,
                  value, least, LIMIT_FACTOR);
}

bool edit_check_bounds_fixed(Schedule *schedule, const Stmt *loop, const char *action)
{
    if (!stmt_changes(loop->body, loop->first) && !stmt_changes(loop->body, loop->end))
        return true;
    return REFUSE(schedule,
                  "cannot %s loop '%s': its body writes what its bounds load; copy the "
                  "bounds into a whet.var before the loop",
                  action, loop->symbol->name);
}

const char *edit_plan_name(const LoopPlan *plan)
{
    if (plan->mode != LOOP_SERIAL || plan->unroll > 1)
        return loop_mode_name(plan->mode == LOOP_SERIAL ? LOOP_UNROLLED : plan->mode);
    return plan->dataflow                   ? "divided into processes"
           : plan->pipeline == PIPELINE_OFF ? "kept from being pipelined"
           : plan->pipeline                 ? "pipelined"
                                            : NULL;
}

bool edit_check_plain(Schedule *schedule, const Stmt *loop, const char *action)
{
    if (!edit_plan_name(&loop->plan))
        return edit_check_bounds_fixed(schedule, loop, action);
    return REFUSE(schedule, "cannot %s loop '%s': it is already %s; do this first", action,
                  loop->symbol->name, edit_plan_name(&loop->plan));
}

bool edit_note_conflict(Schedule *schedule, Conflict conflict, const char *remedy)
{
    const Access *store = conflict.first->load ? conflict.second : conflict.first;
    const Access *other = store == conflict.first ? conflict.second : conflict.first;
    return diagnose_note(&schedule->unit->diagnostic, store->stmt->position,
                         "one iteration may write an element of '%s' that another %s; %s",
                         store->array->name, other->load ? "reads" : "writes", remedy);
}
