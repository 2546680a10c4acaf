/* Collects the statements of an algorithm while Lua runs it. */
#ifndef WHET_DSL_TRACER_H
#define WHET_DSL_TRACER_H

#include "core/base/map.h"
#include "core/schedule/schedule.h"

#include <lua.h>

typedef struct Block Block;
typedef struct Read Read;
typedef struct Call Call;

/* A statement whose expressions may still hold placeholders, or else the place of a read. */
typedef struct {
    Stmt stmt;
    const Block *body, *otherwise;
    const Read *read;
} Step;

/* The algorithm's body, a loop's, or a branch. Time is counted in stores. */
struct Block {
    Block *parent;
    int serial, depth;
    const char *title; /* for messages: "loop 'i'" */
    Position position;
    bool repeats, closed;
    int end_time;
    LIST(Step) steps;
};

typedef struct {
    const char *name, *array;
} Alias;

typedef struct {
    const Kernel *kernel; /* once its algorithm has started */
    Block *block;         /* the innermost open one; NULL outside the algorithm */
    int blocks_opened, statements;
    Position last_jump; /* of Lua's break, return or goto */
    Call *call;

    /* dsl/trace/reads.h */
    StmtList stores;
    LIST(Read *) reads;
    Map placeholders;
    Map captures; /* by value, the latest read to be held in a variable */

    /* dsl/trace/names.h */
    const char *scope; /* "" or "pass1." */
    LIST(Array *) unnamed;
    LIST(Alias) aliases;

    ExprList assumptions; /* about sizes, on which views and calls rest */
} Tracer;

void tracer_start(lua_State *lua, const Kernel *kernel, Position position);
const Stmt *tracer_finish(lua_State *lua);

/* Raises a mistake unless an algorithm is running. */
void tracer_require(lua_State *lua, const char *what);

Block *tracer_open(lua_State *lua, const char *title, bool repeats);
void tracer_close(lua_State *lua, Block *block);

/* Raises a mistake if `block`, in which something was made, has ended. It may be NULL. */
void tracer_check_alive(lua_State *lua, const Block *block, const char *what);

/* Says that the kernel evaluates `expr` now. */
void tracer_use(lua_State *lua, const Expr *expr);

/* Appends to the open block. The statement's expressions must have been used. */
void tracer_emit(lua_State *lua, Step step);
void tracer_declare(lua_State *lua, const Array *array);
void tracer_store(lua_State *lua, const Array *array, const Expr *const *subscripts,
                  const Expr *value);

void tracer_check_depth(lua_State *lua, Position position, const Expr *expr);

#endif
