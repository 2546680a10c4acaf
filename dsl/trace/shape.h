/* Shapes: expressions of sizes alone, and what must hold between them. */
#ifndef WHET_DSL_SHAPE_H
#define WHET_DSL_SHAPE_H

#include "dsl/trace/tracer.h"

/* As in an Array, the last dimension is contiguous. */
typedef struct {
    int rank;
    const Expr *extents[LIMIT_RANK], *lower_bounds[LIMIT_RANK];
    bool column_major;
} Shape;

/* A list of extents or of ranges {first, last}, with the options `order` and `from`. */
Shape shape_read(lua_State *lua, int index);

Shape shape_of(const Array *array);
Array *shape_new_array(Unit *unit, ArrayKind kind, Type type, const char *name, Shape shape);

/* Raises a mistake unless the shape is made of numbers and of the sizes of `kernel`. */
void shape_check(lua_State *lua, Shape shape, const Kernel *kernel);

/* Raises a mistake unless `expr` is made of numbers and of the sizes of `kernel`, or of any
 * kernel if that is NULL. */
void shape_check_sizes(lua_State *lua, const Expr *expr, const Kernel *kernel, const char *what);

/* Whether `left` is equal to `right`, or less or equal, at the default sizes. Where other sizes
 * could break that, the traced kernel refuses them. */
bool shape_require(lua_State *lua, ExprKind relation, const Expr *left, const Expr *right);

/* "[n][m + 1]", in the author's order. */
const char *shape_text(Unit *unit, Shape shape);

/* Pushes the extents as a list, from which shape_read makes the same shape. */
void shape_push(lua_State *lua, Shape shape);

#endif
