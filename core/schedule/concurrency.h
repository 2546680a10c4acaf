/* When the iterations of a loop may run together: as lanes, threads, groups or items. */
#ifndef WHET_CORE_CONCURRENCY_H
#define WHET_CORE_CONCURRENCY_H

#include "core/schedule/edit.h"

/* Checks every such loop in `body`, and refuses at the first that may not. */
bool concurrency_check(Schedule *schedule, const Stmt *body);

/* Whether the loop's iterations could run together with no method, and with nothing assumed. */
bool concurrency_is_possible(Unit *unit, const Facts *facts, const Stmt *loop);

/* The method that the loop's plan gives for updates of `array`, or REDUCE_NONE. */
ReduceMethod concurrency_method(const Stmt *loop, const Array *array);

/* The arrays in which different iterations of a checked loop may update one element. */
ArrayList concurrency_reductions(const Schedule *schedule, const Facts *facts, const Stmt *loop);

#endif
