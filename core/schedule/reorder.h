/* Moving loops inside one another, cutting nests where that takes it. */
#ifndef WHET_CORE_REORDER_H
#define WHET_CORE_REORDER_H

#include "core/schedule/edit.h"

/* The loops of each level go inside those of earlier levels. Others do not matter. */
typedef LIST(SymbolList) Levels;

/* The body so arranged, unless it refuses by setting the diagnostic. */
const Stmt *reorder_by_levels(Schedule *schedule, const Facts *facts, const Stmt *body,
                              Levels levels);

/* Whether the part `earlier` of the loop's body may run for all iterations before `later` runs for
 * any. If not, refuses with "cannot ACTION". */
bool reorder_check_cut(Schedule *schedule, const Facts *facts, const Stmt *loop,
                       const Stmt *earlier, const Stmt *later, const char *action);

/* nest_distribute, checked. Returns `loop` when it refuses. */
const Stmt *reorder_distribute(Schedule *schedule, const Facts *facts, const Stmt *loop,
                               const bool *cuts, const char *action);

#endif
