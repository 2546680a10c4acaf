/* One run of a kernel file, in a Lua state of its own with limits on its memory and its time.
 * Lua's errors skip C's cleanup, so functions that Lua calls hold only the unit's memory. */
#ifndef WHET_DSL_SESSION_H
#define WHET_DSL_SESSION_H

#include "dsl/state/sources.h"
#include "dsl/trace/tracer.h"

#include <lauxlib.h>

enum { LIMIT_INSTRUCTIONS = 100000000, LIMIT_SECONDS = 60, LIMIT_MEMORY = 256 << 20 };

typedef struct {
    lua_State *lua;
    Sources *sources;
    Unit *unit;
    size_t bytes, byte_limit;
    size_t traced_limit;                     /* of the unit, until there is a schedule */
    int64_t instruction_limit, instructions; /* for each session_run */
    double started;    /* by the thread's processor time, once a run has lasted a while; else 0 */
    bool is_full;      /* the unit has hit its ceiling, and nothing in it is sound any more */
    Position fallback; /* for when none of the author's lines is running */
    NameList refusals; /* the messages of those raised so far */
    Tracer tracer;
    Schedule *schedule;   /* while one is applied */
    const int64_t *sizes; /* for which it is */
} Session;

/* The state has no library yet. `session` must not move until it is closed. */
void session_open(Session *session, Sources *sources, Unit *unit);
void session_close(Session *session);

/* Runs `body` with Lua's errors caught. What it leaves on the stack is dropped. */
typedef void SessionBody(lua_State *lua, void *context);
TraceStatus session_run(Session *session, SessionBody *body, void *context, Diagnostic *diagnostic);

/* Raises a mistake once the run has passed a limit. Lua does so as it goes, and so must whatever
 * works long for few of its instructions. */
void session_check_limits(lua_State *lua);

static inline Session *session_of(lua_State *lua)
{
    return *(Session **)lua_getextraspace(lua);
}

static inline Unit *unit_of(lua_State *lua)
{
    return session_of(lua)->unit;
}

static inline Tracer *tracer_of(lua_State *lua)
{
    return &session_of(lua)->tracer;
}

/* The nearest running line that is the author's, and not the library's. */
Position session_position(lua_State *lua);

/* Where the Lua function at `index` is defined. */
Position session_function_position(lua_State *lua, int index);

/* These raise the author's mistake as a Lua error. */
_Noreturn void session_fail(lua_State *lua, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void session_fail_at(lua_State *lua, Position position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Raises the unit's diagnostic, which it clears, as a refusal or else as a mistake. */
_Noreturn void session_raise_diagnostic(lua_State *lua, bool is_refusal);

/* Whether the error at `index` is a refusal, even one that was caught and raised again. */
bool session_is_refusal(lua_State *lua, int index);

/* Registers the metatable of a kind of userdata. Lua's own messages call it `name`. */
void session_define_type(lua_State *lua, const char *name, const luaL_Reg *metamethods);

/* Pushes a copy of `model` as userdata of that kind. */
void *session_push_object(lua_State *lua, const char *name, const void *model, size_t bytes);

/* Puts a new table in the registry, whose entries go when their keys do. */
void session_keep_weak_table(lua_State *lua, const char *name);

#endif
