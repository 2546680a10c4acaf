/* `fission`: cuts a nest in two. */
#include "core/schedule/reorder.h"

#include <string.h>

typedef struct {
    Schedule *schedule;
    const Symbol *inner;
    const char *stored; /* without `inner`, the cut comes before the last store to this array */
    bool after;         /* the cut comes after `inner` */
    const char *action;
    Map renamed;
    NameList new_nest; /* innermost first */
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

static bool marks_cut(const Stmt *stmt, void *context)
{
    const Fission *fission = context;
    return fission->inner ? stmt->kind == STMT_LOOP && stmt->symbol == fission->inner
                          : stmt->kind == STMT_STORE && !strcmp(stmt->array->name, fission->stored);
}

static Halves uncut(const Fission *fission, const Stmt *stmt)
{
    const Stmt *nothing = stmt_empty(fission->schedule->unit);
    return fission->after ? (Halves){stmt, nothing} : (Halves){nothing, stmt};
}

static bool leaves_work(const Fission *fission, Halves halves)
{
    return stmt_find(fission->after ? halves.after : halves.before, does_work, NULL);
}

static const Stmt *rename_loop(Fission *fission, const Stmt *loop)
{
    Unit *unit = fission->schedule->unit;
    const Symbol *old = loop->symbol;
    Stmt renamed = *loop;
    renamed.symbol = map_get(&fission->renamed, old);
    if (!renamed.symbol) {
        renamed.symbol = edit_new_counter(fission->schedule, old->name,
                                          fission->after ? "after" : "before", old->stem);
        map_put(&fission->renamed, old, renamed.symbol);
        UNIT_PUSH(unit, fission->new_nest, renamed.symbol->name);
    }
    renamed.body = stmt_substitute(unit, loop->body, old, expr_symbol(unit, renamed.symbol));
    return stmt_new(unit, &renamed);
}

static Halves cut_loop(Fission *fission, const Facts *facts, const Stmt *loop)
{
    Unit *unit = fission->schedule->unit;
    Halves body = cut(fission, facts_in_body(unit, facts, loop), loop->body),
           whole = uncut(fission, loop);
    if (!leaves_work(fission, body))
        return whole;
    loop = stmt_with_body(unit, loop, stmt_pair(unit, body.before, body.after));
    bool *cuts = UNIT_NEW(unit, bool, stmt_length(loop->body));
    cuts[stmt_length(body.before)] = true;
    const Stmt *twins = reorder_distribute(fission->schedule, facts, loop, cuts, fission->action);
    if (unit->diagnostic.failed)
        return whole;
    const Stmt *first = twins->children[twins->count - 2],
               *second = twins->children[twins->count - 1];
    return (Halves){stmt_pair(unit, stmt_slice(unit, twins, 0, twins->count - 2),
                              fission->after ? first : rename_loop(fission, first)),
                    fission->after ? rename_loop(fission, second) : second};
}

static Halves cut(Fission *fission, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = fission->schedule->unit;
    if (stmt->kind == STMT_LOOP && stmt->symbol != fission->inner)
        return cut_loop(fission, facts, stmt);
    for (int step = 0; step < stmt->count; step++) {
        int i = fission->inner ? step : stmt->count - 1 - step;
        if (stmt_find(stmt->children[i], marks_cut, fission)) {
            Halves halves = cut(fission, facts, stmt->children[i]);
            return (Halves){
                stmt_pair(unit, stmt_slice(unit, stmt, 0, i), halves.before),
                stmt_pair(unit, halves.after, stmt_slice(unit, stmt, i + 1, stmt->count))};
        }
    }
    /* A condition stays whole, and goes with the loop inside it. */
    return uncut(fission, stmt);
}

static const Stmt *fission_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    Fission *fission = context;
    if (!stmt_find(loop->body, marks_cut, fission))
        return loop;
    Halves halves = cut_loop(fission, facts, loop);
    return leaves_work(fission, halves) ? stmt_pair(unit, halves.before, halves.after) : loop;
}

static bool cut_nest(Fission *fission, const char *loop, const char *remedy, NameList *new_nest)
{
    Schedule *schedule = fission->schedule;
    Unit *unit = schedule->unit;
    const Symbol *counter = edit_find_loop(schedule, loop);
    if (unit->diagnostic.failed)
        return false;
    fission->renamed.arena = &unit->arena;
    const Stmt *body = edit_twins(schedule, schedule->kernel->body, counter, fission_twin, fission);
    if (body == schedule->kernel->body)
        return REFUSE(schedule, "cannot %s: nothing comes %s it there; %s", fission->action,
                      fission->after ? "after" : "before", remedy);
    *new_nest = (NameList){0};
    for (int i = fission->new_nest.count - 1; i >= 0; i--)
        UNIT_PUSH(unit, *new_nest, fission->new_nest.items[i]);
    return edit_commit(schedule, body);
}

static bool cut_beside(Schedule *schedule, const char *loop, const char *inner, bool after,
                       NameList *new_nest)
{
    Arena *arena = &schedule->unit->arena;
    Fission fission = {.schedule = schedule,
                       .inner = edit_find_loop(schedule, inner),
                       .after = after,
                       .action = arena_format(arena, "cut loop '%s' %s loop '%s'", loop,
                                              after ? "after" : "before", inner)};
    return cut_nest(&fission, loop,
                    arena_format(arena, "name a loop inside '%s' that %s other statements", loop,
                                 after ? "precedes" : "follows"),
                    new_nest);
}

bool schedule_fission(Schedule *schedule, const char *loop, const char *inner, NameList *new_nest)
{
    return cut_beside(schedule, loop, inner, false, new_nest);
}

bool schedule_fission_after(Schedule *schedule, const char *loop, const char *inner,
                            NameList *new_nest)
{
    return cut_beside(schedule, loop, inner, true, new_nest);
}

bool schedule_fission_at_store(Schedule *schedule, const char *loop, const char *array,
                               NameList *new_nest)
{
    Arena *arena = &schedule->unit->arena;
    Fission fission = {
        .schedule = schedule,
        .stored = array,
        .action = arena_format(arena, "cut loop '%s' before its last store to '%s'", loop, array)};
    return edit_find_array(schedule, array) &&
           cut_nest(&fission, loop, "name an array that the loop writes after other statements",
                    new_nest);
}
