/* Until they are outlined, launches hold their code: the loops over groups, perfectly nested and
 * counting from 0, around the statements of one group. */
#ifndef WHET_CORE_LAUNCH_H
#define WHET_CORE_LAUNCH_H

#include "core/lower/passes.h"

typedef struct {
    Lowering *lowering;
    int items[3]; /* along each axis: the longest of the loops bound to it */
    int item_count;
} Launch;

/* Rewrites the statements of a group, in each launch. */
typedef const Stmt *GroupRewrite(const Launch *launch, const Facts *facts, const Stmt *body);
const Stmt *launches_rewrite(Lowering *lowering, const Stmt *body, GroupRewrite *rewrite);

bool has_item_loop(const Stmt *stmt);

/* Whether it uses the counter of a loop over items around the place. */
bool differs_by_item(const Facts *facts, const Expr *expr);

/* The loop around an access that is bound to an item axis (0 to 2), or NULL: then item 0 of that
 * axis makes the access, unless it is collective. */
const Stmt *access_item_loop(const Access *access, int axis);

/* Whether all the items make the access, as it decides what the loops over them do. */
bool access_is_collective(const Access *access);

/* A loop over the items of each axis that has several, around `body`. `counters` gets their
 * counters, and 0 for the other axes. Call it once for the counters, with no body. */
const Stmt *launch_item_loops(const Launch *launch, const Expr **counters, const Stmt *body);

#endif
