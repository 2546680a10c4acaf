/* Building vector code. */
#ifndef WHET_CORE_VECTOR_H
#define WHET_CORE_VECTOR_H

#include "core/lower/passes.h"

/* A loop of more vectors than this stays a loop, of one vector a turn. */
enum { MOST_VECTORS_IN_A_ROW = 16 };

const Expr *vector_broadcast(Unit *unit, const Expr *scalar, int lanes);
const Expr *vector_of(Unit *unit, const Expr *const *scalars, int lanes);
const Expr *vector_lane(Unit *unit, const Expr *vector, int lane);
const Expr *vector_shuffle(Unit *unit, const Expr *first, const Expr *second, const int *indices,
                           int lanes);
const Expr *vector_slice(Unit *unit, const Expr *vector, int first, int lanes);

/* The signed integers as wide as a type, which hold the results of its comparisons. */
Type vector_mask_type(Type type);
const Expr *vector_compare(Unit *unit, ExprKind kind, const Expr *left, const Expr *right);
const Expr *vector_select(Unit *unit, const Expr *mask, const Expr *chosen, const Expr *otherwise);

/* Consecutive elements from an offset in the array's storage. `active` is NULL for all lanes. */
const Expr *vector_load(Unit *unit, const Array *array, const Expr *offset, int lanes,
                        const Expr *active);

/* A vector of separate loads, as shuffles of whole vectors if their distances are constant and
 * short. `loaded` lists the whole vectors that the statement has so far. */
const Expr *gather_by_windows(Unit *unit, const Facts *facts, const Expr *vector, ExprList *loaded);

/* Whether so many elements from an offset may be read, whatever rows they lie in. */
bool window_is_inside(Unit *unit, const Facts *facts, const Array *array, const Expr *offset,
                      int lanes);

/* Whether, of so many lanes from an offset, all but the first `used` lie in a plane's padding. */
bool plane_ends_within(Unit *unit, const Array *array, const Expr *offset, int64_t used, int lanes);

/* A store like `model`, to an offset in its storage. */
const Stmt *vector_store(Unit *unit, const Stmt *model, const Expr *offset, const Expr *value,
                         const Expr *active);

/* A plain variable, of the array's type. */
Array *variable_new(Unit *unit, const Array *array, const char *name, int lanes);
const Expr *variable_read(Unit *unit, const Array *variable);
const Stmt *variable_write(Unit *unit, const Array *variable, const Expr *value);

/* `value`, computing in 16 bits where it has been seen to fit. */
const Expr *narrow_integers(Unit *unit, const Facts *facts, const Expr *value);

/* The lanes of one register for the widest value that varies in the vector loop. */
int vector_natural_lanes(const Lowering *lowering, const Facts *facts, const Stmt *loop);

/* One step from a vector loop whose lanes take different ways towards selects, or NULL. */
const Stmt *converge_lanes(const Lowering *lowering, const Facts *facts, const Stmt *lanes);

/* A copy between rows and columns, in an unrolled loop around a vector loop, as shuffles of whole
 * rows; or NULL if `loop` is no such thing. */
const Stmt *transpose_copy(const Lowering *lowering, const Facts *facts, const Stmt *loop);

#endif
