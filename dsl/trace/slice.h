/* An array as Lua holds it: with none, or the first few, of its subscripts given. */
#ifndef WHET_DSL_SLICE_H
#define WHET_DSL_SLICE_H

#include "dsl/trace/shape.h"

typedef struct {
    const Array *array;
    int given, given_last;  /* subscripts at the start, and by a column-major author at the end */
    const Shape *numbering; /* of a kernel that it was passed to, in place of its own; or NULL */
    const Expr *subscripts[LIMIT_RANK];
    const Expr *outside; /* of a padded array */
    const Block *block;  /* in which it was made, or NULL */
    const char *input;   /* the name under which it may only be read, or NULL */
    bool is_formal;      /* an argument, or a view of one: what it means depends on whet.call */
} Slice;

void slice_open(lua_State *lua);

/* `slice` takes the open block as its own. */
void slice_push(lua_State *lua, Slice slice);

const Slice *slice_test(lua_State *lua, int index); /* NULL for anything else */

/* What an array means here. Outside an algorithm, it may still be formal. */
Slice slice_read(lua_State *lua, int index);

/* Of the dimensions that have no subscript yet. */
Shape slice_shape(const Slice *slice);

/* The slice, with those dimensions ordered and counted as `formal` does. */
Slice slice_renumber(Unit *unit, Slice slice, Shape formal);

/* For an array that is used as a value. */
_Noreturn void slice_fail_incomplete(lua_State *lua, const Slice *slice);

/* Pushes an array's name, type, rank or shape, as the key at `index` asks. */
void slice_push_fact(lua_State *lua, int index, const Slice *slice);

#endif
