/* Keeps each load in its place among the stores. Lua holds a loaded value as a placeholder. When
 * the algorithm has ended, the load goes back into the expressions that use it, unless a store may
 * come in between: then a temporary captures it where it was read. */
#ifndef WHET_DSL_READS_H
#define WHET_DSL_READS_H

#include "dsl/trace/tracer.h"

/* The placeholder for a load, or `load` itself if nothing can change it. */
const Expr *reads_load(lua_State *lua, const Expr *load);

/* For a select, an `and` or an `or`. It is captured as a whole, since the operands that it skips
 * may lie outside their arrays. */
const Expr *reads_lazy(lua_State *lua, const Expr *expr);

void reads_use(Tracer *tracer, const Expr *placeholder);

void reads_choose_captures(Tracer *tracer);

/* In program order: maps the read's placeholder to its meaning. Returns the capture, or NULL. */
const Stmt *reads_resolve(lua_State *lua, const Read *read, Map *resolved);

#endif
