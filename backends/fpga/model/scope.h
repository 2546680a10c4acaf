/* How often a place runs. Where bounds or guards vary, the answer is a mean over an even sample of
 * the iterations around it. */
#ifndef WHET_BACKENDS_FPGA_MODEL_SCOPE_H
#define WHET_BACKENDS_FPGA_MODEL_SCOPE_H

#include "core/ir/stmt.h"

/* The loops and conditions around a place, innermost first. NULL is the top of the first unit. */
typedef struct Scope {
    const struct Scope *outer;
    const Stmt *stmt;
    bool is_otherwise;
    int loops; /* so far, this one included */
} Scope;

/* For a loop whose length only the data decide. */
enum { ASSUMED_TRIPS = 16 };

const Scope *scope_enter(Arena *arena, const Scope *outer, const Stmt *stmt, bool is_otherwise);

/* The mean iterations of a loop that stands in `scope`; negative if the data decide. */
double scope_trips(Unit *unit, const Scope *scope, const Stmt *loop);

/* How often a condition holds there; negative if the data decide. */
double scope_chance(Unit *unit, const Scope *scope, const Expr *condition);

/* An integer operator, comparison or connective of two constants. False for any other kind. */
bool integer_result(ExprKind kind, int64_t left, int64_t right, int64_t *result);

#endif
