/* Shapes: expressions of sizes alone, and what must hold between them. */
#ifndef WHET_DSL_SHAPE_H
#define WHET_DSL_SHAPE_H

#include "dsl/trace/tracer.h"

typedef struct {
    int rank;
    const Expr *extents[LIMIT_RANK];
} Shape;

/* A list of extents, outermost first. */
Shape shape_read(lua_State *lua, int index);

/* Raises a mistake unless `expr` is made of numbers and of the sizes of `kernel`, or of any
 * kernel if that is NULL. */
void shape_check_sizes(lua_State *lua, const Expr *expr, const Kernel *kernel, const char *what);

/* Whether `left` is equal to `right`, or less or equal, at the default sizes. Where other sizes
 * could break that, the traced kernel refuses them. */
bool shape_require(lua_State *lua, ExprKind relation, const Expr *left, const Expr *right);

/* "[n][m + 1]" */
const char *shape_text(Unit *unit, const Expr *const *extents, int rank);

/* Pushes the extents as a list. */
void shape_push(lua_State *lua, const Expr *const *extents, int rank);

#endif
