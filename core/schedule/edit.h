/* What the primitives share: names, refusals, and replacing a loop's twins. */
#ifndef WHET_CORE_EDIT_H
#define WHET_CORE_EDIT_H

#include "core/analysis/dependence.h"
#include "core/schedule/schedule.h"

/* Records an error at the line of the current primitive, and is false. */
#define REFUSE(schedule, ...)                                                                      \
    diagnose(&(schedule)->unit->diagnostic, (schedule)->request, __VA_ARGS__)

/* The facts at the top of the kernel. */
const Facts *edit_facts(const Schedule *schedule);

/* These refuse, and return NULL, when there is no such name. */
const Symbol *edit_find_loop(Schedule *schedule, const char *name);
const Array *edit_find_array(Schedule *schedule, const char *name);
bool edit_find_loops(Schedule *schedule, NameList names, SymbolList *counters);

/* The array of that name as `stmt` accesses it, or NULL. Twins may each have their own. */
const Array *edit_array_in(Unit *unit, const Stmt *stmt, const char *name);

/* `name`, or `name` with a number if that is taken. */
const char *edit_fresh_name(Schedule *schedule, const char *name);

/* A counter named "NAME.ROLE", which generated code calls after `stem`. */
const Symbol *edit_new_counter(Schedule *schedule, const char *name, const char *role,
                               const char *stem);

/* The body with each loop of `counter` replaced. To refuse, `edit` sets the diagnostic and returns
 * its loop. */
const Stmt *edit_twins(Schedule *schedule, const Stmt *body, const Symbol *counter,
                       FactsRewrite *edit, void *context);

/* Makes `body` the kernel's, unless the primitive has refused, or the loops that run concurrently
 * no longer may. */
bool edit_commit(Schedule *schedule, const Stmt *body);

/* Likewise through `doubting`, a copy of the schedule that assumes less, and which replaces it. */
bool edit_commit_doubting(Schedule *schedule, Schedule *doubting, const Stmt *body);

/* Notes that loops made from `old`, which the kernel no longer has, take over what was assumed. */
void edit_retire(Schedule *schedule, const Symbol *old, const Symbol *const *heirs, int count);

/* Forgets what was assumed of a loop. A copy of the schedule that was made before keeps it. */
void edit_doubt(Schedule *schedule, const Symbol *counter);
void edit_doubt_array(Schedule *schedule, const Symbol *counter, const Array *array);

bool edit_is_trusted(const Schedule *schedule, const Symbol *counter, const Array *array);
bool edit_check_factor(Schedule *schedule, const char *what, int64_t value, int64_t least);

/* What a schedule has made of a loop, such as "unrolled"; NULL for nothing. */
const char *edit_plan_name(const LoopPlan *plan);

/* Refuses a loop that has been given a mode, or whose body changes its bounds. */
bool edit_check_plain(Schedule *schedule, const Stmt *loop, const char *action);
bool edit_check_bounds_fixed(Schedule *schedule, const Stmt *loop, const char *action);

/* Adds to a refusal the accesses that caused it. Returns false. */
bool edit_note_conflict(Schedule *schedule, Conflict conflict, const char *remedy);

#endif
