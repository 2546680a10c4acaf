/* The ways to let iterations that run together update one element. Each takes a loop and arrays
 * that its body only updates, and returns statements in which no such iterations collide. */
#ifndef WHET_CORE_REDUCE_H
#define WHET_CORE_REDUCE_H

#include "core/lower/passes.h"

/* Partial results for each thread, or for each work-group. */
const Stmt *reduce_by_parts(Lowering *lowering, const Facts *facts, const Stmt *loop,
                            ArrayList arrays);

/* Partial results for each lane or item, kept across as many enclosing serial loops as can be. */
const Stmt *reduce_by_lanes(Lowering *lowering, const Stmt *body);

/* Whether every update of `array` in the loop is to an element that stays the same throughout. */
bool reduce_has_fixed_targets(Unit *unit, const Stmt *loop, const Array *array);

/* The loop only records the values. Returns the statements for before and after it. */
typedef struct {
    const Stmt *before, *loop, *after;
} Surrounded;

Surrounded reduce_by_replay(Lowering *lowering, const Facts *facts, const Stmt *loop,
                            const Array *array);

/* The loop, in `loop`, runs the iterations of one colour, named by `colour`, of `colours`. */
Surrounded reduce_by_colour(Lowering *lowering, const Facts *facts, const Stmt *loop,
                            ArrayList arrays, const Symbol *colour, const Expr **colours);

/* Each part of the loop updates its share of the array in place, and the rest through a copy. */
Surrounded reduce_by_owner(Lowering *lowering, const Facts *facts, const Stmt *loop,
                           const Array *array);

/* A loop over threads or groups as `outer`, whose body is to be replaced, over `parts` of `work`.
 * The parts are fixed, not one for each running thread, so a result is the same in every run. */
typedef struct {
    const Stmt *outer, *work;
    const Expr *part, *parts; /* the second is NULL if it has no bound */
} Division;

Division reduce_divide(Lowering *lowering, const Facts *facts, const Stmt *loop);

/* The runs of elements that are updated together, such as the components of a node: those under the
 * outermost subscript if that is loaded, and else single elements. */
typedef struct {
    int dimension; /* -1 for single elements */
    const Expr *count, *length;
} Rows;

Rows rows_of(Unit *unit, AccessList updates);
const Expr *rows_locate(Unit *unit, Rows rows, const Stmt *update);

/* An update like `model` by a partial result. If no update ran, the element may belong to another
 * thread, or not exist, so it is left alone. */
const Stmt *reduce_merge(Unit *unit, const Stmt *model, const Expr *total);

/* A temporary named after `model`. */
Array *reduce_temporary(Unit *unit, const Array *model, const char *role, Type type, int rank,
                        const Expr *const *shape);

/* The statement with each update of `array` replaced by what `change` gives. */
const Stmt *reduce_map_updates(Unit *unit, const Stmt *stmt, const Array *array,
                               StmtRewrite *change, void *context);

#endif
