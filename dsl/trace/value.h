/* Values that are known only when the kernel runs, as Lua holds them, and the rules of their types.
 * Functions that read an argument raise a mistake when it does not fit. */
#ifndef WHET_DSL_VALUE_H
#define WHET_DSL_VALUE_H

#include "dsl/trace/tracer.h"

#define VALUE_TYPE "traced value"

typedef struct {
    const Expr *expr;
    const Block *block; /* in which it was made, or NULL */
    bool is_literal;    /* a choice among Lua numbers, which like them takes its partner's type */
} Value;

Value *value_push(lua_State *lua, const Expr *expr);

/* An integer constant as a Lua number, anything else as a traced value. */
void value_push_extent(lua_State *lua, const Expr *expr);

const Value *value_test(lua_State *lua, int index); /* NULL for anything else */
bool value_is_traced(lua_State *lua, int index);    /* a value or an array */
const Symbol *value_counter(const Value *value);    /* NULL unless it is a loop's counter */

/* A traced value of any type. Inside whet.call, the callee's arguments become the caller's. */
const Expr *value_read(lua_State *lua, int index);

/* A value or a Lua number, converted as by a store. A number that the type cannot hold is a
 * mistake. */
const Expr *value_read_as(lua_State *lua, int index, Type type);
const Expr *value_read_index(lua_State *lua, int index, const char *what);
const Expr *value_read_condition(lua_State *lua, int index);

/* Two numeric operands in the type in which `operation` combines them. */
void value_read_pair(lua_State *lua, int first, int second, ExprKind operation,
                     const Expr *operands[2]);

/* A numeric operand in the type in which it computes. */
const Expr *value_read_number(lua_State *lua, int index);

/* As expr_cast, but a choice among constants keeps no trace of its first type. */
const Expr *value_convert(Unit *unit, Type type, const Expr *expr);

/* Element types, such as whet.f32. */
void value_open_types(lua_State *lua); /* sets them in the table on top */
void value_push_type(lua_State *lua, Type type);
Type value_read_type(lua_State *lua, int index);

#endif
