#include "dsl/trace/control.h"

#include "core/analysis/polynomial.h"
#include "dsl/state/read.h"
#include "dsl/trace/names.h"
#include "dsl/trace/value.h"

#define LOOP_TYPE "loop iterator"

/* Lua's `for` calls it twice, to open the body and to close it. */
typedef struct {
    Stmt loop;
    const Block *home; /* where it was made */
    Block *body;
} LoopIterator;

static int push_loop(lua_State *lua, bool includes_end)
{
    tracer_require(lua, "whet.loop");
    const char *name = read_name(lua, 1, "a loop's name");
    LoopIterator iterator = {.loop = {.kind = STMT_LOOP, .position = session_position(lua)},
                             .home = tracer_of(lua)->block};
    iterator.loop.first = value_read_index(lua, 2, "a loop's start");
    iterator.loop.end = value_read_index(lua, 3, "a loop's end");
    if (includes_end)
        iterator.loop.end = index_plus(unit_of(lua), iterator.loop.end, 1);
    iterator.loop.symbol = names_new_counter(lua, name);
    session_push_object(lua, LOOP_TYPE, &iterator, sizeof iterator);
    lua_pushnil(lua);
    lua_pushnil(lua);
    lua_pushvalue(lua, -3);
    return 4;
}

static int make_loop(lua_State *lua)
{
    read_at_most(lua, 3, "for i in loop(name, from, to) do ... end; for a step, multiply i");
    return push_loop(lua, false);
}

static int make_range(lua_State *lua)
{
    read_at_most(lua, 3, "for i in range(name, first, last) do ... end; for a step, multiply i");
    return push_loop(lua, true);
}

static int advance_loop(lua_State *lua)
{
    LoopIterator *iterator = lua_touserdata(lua, 1);
    Unit *unit = unit_of(lua);
    const Symbol *counter = iterator->loop.symbol;
    if (iterator->body && iterator->body->closed)
        session_fail(lua, "loop '%s' has run already; call whet.loop again, with another name",
                     counter->name);
    if (iterator->body) {
        tracer_close(lua, iterator->body);
        tracer_emit(lua, (Step){.stmt = iterator->loop, .body = iterator->body});
        return 0;
    }
    tracer_require(lua, "whet.loop");
    tracer_check_alive(lua, iterator->home, "this loop");
    tracer_use(lua, iterator->loop.first);
    tracer_use(lua, iterator->loop.end);
    iterator->body = tracer_open(lua, arena_format(&unit->arena, "loop '%s'", counter->name), true);
    tracer_of(lua)->last_jump = iterator->loop.position;
    value_push(lua, expr_symbol(unit, counter));
    return 1;
}

/* Lua calls this however its `for` ends, and passes the error if there is one. */
static int leave_loop(lua_State *lua)
{
    const LoopIterator *iterator = lua_touserdata(lua, 1);
    if (iterator->body && !iterator->body->closed && lua_isnil(lua, 2))
        session_fail_at(lua, tracer_of(lua)->last_jump,
                        "break, return and goto cannot leave %s, whose body Lua runs just once; "
                        "use whet.when to skip work, or whet.repeat_while to stop early",
                        iterator->body->title);
    return 0;
}

static void call_body(lua_State *lua, int index)
{
    lua_pushvalue(lua, index);
    lua_call(lua, 0, 0);
}

static const Block *trace_branch(lua_State *lua, int index)
{
    Block *block = tracer_open(lua, "whet.when", false);
    call_body(lua, index);
    tracer_close(lua, block);
    return block;
}

static int trace_when(lua_State *lua)
{
    enum { CONDITION = 1, BODY, OTHERWISE };
    read_at_most(lua, OTHERWISE, "whet.when(condition, body, otherwise)");
    tracer_require(lua, "whet.when");
    const Expr *condition = value_read_condition(lua, CONDITION);
    read_function(lua, BODY, "the body of whet.when");
    bool has_otherwise = !lua_isnil(lua, OTHERWISE);
    if (has_otherwise)
        read_function(lua, OTHERWISE, "the second body of whet.when");
    if (expr_is_constant(condition)) {
        if (condition->integer || has_otherwise)
            call_body(lua, condition->integer ? BODY : OTHERWISE);
        return 0;
    }
    tracer_use(lua, condition);
    Step step = {
        .stmt = {.kind = STMT_IF, .position = session_position(lua), .condition = condition}};
    step.body = trace_branch(lua, BODY);
    step.otherwise = has_otherwise ? trace_branch(lua, OTHERWISE) : NULL;
    tracer_emit(lua, step);
    return 0;
}

static int trace_repeat_while(lua_State *lua)
{
    enum { CONDITION = 1, BODY, RESULT };
    read_at_most(lua, BODY, "whet.repeat_while(condition, body)");
    tracer_require(lua, "whet.repeat_while");
    read_function(lua, CONDITION, "the condition of whet.repeat_while, to be tested each time,");
    read_function(lua, BODY, "the body of whet.repeat_while");

    Block *block = tracer_open(lua, "whet.repeat_while", true);
    int statements = tracer_of(lua)->statements;
    lua_pushvalue(lua, CONDITION);
    lua_call(lua, 0, 1);
    if (tracer_of(lua)->statements != statements)
        session_fail(lua, "the condition of whet.repeat_while may only compute a value; move its "
                          "stores, variables and loops into the body");
    const Expr *condition = value_read_condition(lua, RESULT);
    if (expr_is_integer(condition, true))
        session_fail(lua, "this condition is always true, so the kernel would never end; test a "
                          "whet.var that the body changes");
    tracer_use(lua, condition);
    call_body(lua, BODY);
    tracer_close(lua, block);
    Stmt stmt = {.kind = STMT_WHILE, .position = block->position, .condition = condition};
    tracer_emit(lua, (Step){.stmt = stmt, .body = block});
    return 0;
}

static int trace_scope(lua_State *lua)
{
    read_at_most(lua, 2, "whet.scope(name, body)");
    tracer_require(lua, "whet.scope");
    const char *name = read_name(lua, 1, "a scope's name"), *outer = tracer_of(lua)->scope;
    read_function(lua, 2, "the body of whet.scope");
    tracer_of(lua)->scope = arena_format(&unit_of(lua)->arena, "%s%s.", outer, name);
    lua_call(lua, 0, LUA_MULTRET);
    tracer_of(lua)->scope = outer;
    return lua_gettop(lua) - 1;
}

void control_open(lua_State *lua)
{
    session_define_type(lua, LOOP_TYPE,
                        (const luaL_Reg[]){{"__call", advance_loop}, {"__close", leave_loop}, {0}});
    static const luaL_Reg functions[] = {
        {"loop", make_loop},    {"range", make_range},
        {"when", trace_when},   {"repeat_while", trace_repeat_while},
        {"scope", trace_scope}, {0}};
    luaL_setfuncs(lua, functions, 0);
}
