/* Recognising the copies that `stage` made and the author left unscheduled. */
#ifndef WHET_CORE_COPIES_H
#define WHET_CORE_COPIES_H

#include "core/lower/passes.h"

bool copy_loop_is_free(const Stmt *stmt);

/* The loops of such a copy, outermost first, and the stores inside them; or no loops. */
StmtList copy_loops_of(Unit *unit, const Stmt *stmt, const Stmt **body);

/* Whether the counter moves the access along the array's last dimension alone. */
bool copy_runs_along(Unit *unit, const Access *access, const Symbol *counter);

/* The iterations of a copy loop before the first place where its source wraps, is clamped, or
 * starts or stops being padding; 0 unless there are a few such places, all at constant counts. */
int64_t copy_first_seam(Unit *unit, const Stmt *loop);

/* A copy loop whose source wraps at a size that is not known, as a loop over the laps around it,
 * in each of which nothing wraps; or NULL. The bounds of the laps depend on the sizes alone. */
const Stmt *copy_in_laps(Unit *unit, const Stmt *loop);

#endif
