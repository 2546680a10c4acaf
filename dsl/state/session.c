#include "dsl/state/session.h"

#include "dsl/trace/value.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { INSTRUCTIONS_PER_HOOK = 10000 };

static void *allocate(void *context, void *memory, size_t old_bytes, size_t new_bytes)
{
    Session *session = context;
    size_t bytes = session->bytes - (memory ? old_bytes : 0) + new_bytes;
    if (new_bytes > session->byte_limit || bytes > session->byte_limit)
        return NULL;
    session->bytes = bytes;
    if (new_bytes)
        return realloc(memory, new_bytes);
    free(memory);
    return NULL;
}

static double seconds_used(Session *session)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    session->started = session->started ? session->started : seconds;
    return seconds - session->started;
}

static void count_instructions(lua_State *lua, lua_Debug *event)
{
    (void)event;
    session_of(lua)->instructions += INSTRUCTIONS_PER_HOOK;
    session_check_limits(lua);
}

void session_check_limits(lua_State *lua)
{
    Session *session = session_of(lua);
    double seconds = LIMIT_SECONDS * ((double)session->instruction_limit / LIMIT_INSTRUCTIONS);
    bool is_large = !session->schedule && session->unit->arena.bytes > session->traced_limit;
    bool is_long = session->instructions > session->instruction_limit;
    if (!session->is_full && !is_large && !is_long && seconds_used(session) <= seconds)
        return;
    /* From now on every instruction fails, so that no pcall can carry on. */
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
    if (session->is_full)
        session_fail(lua,
                     "this variant passed the limit of %d MB of IR; use fewer primitives, or write "
                     "long loops with 'loop' rather than Lua's 'for'",
                     LIMIT_VARIANT_MB);
    if (is_large)
        session_fail(lua,
                     "the traced kernel passed the limit of %d MB; write long loops with 'loop' "
                     "rather than Lua's 'for'",
                     LIMIT_MEMORY >> 20);
    session_fail(lua,
                 "Lua passed its limit of %.0f %s; look for a loop that never ends, and write long "
                 "loops with 'loop' rather than Lua's 'for'",
                 is_long ? 1e-6 * (double)session->instruction_limit : seconds,
                 is_long ? "million instructions" : "seconds");
}

static void leave_full_unit(void *context)
{
    Session *session = context;
    session->is_full = true;
    luaL_checkstack(session->lua, LUA_MINSTACK, NULL);
    session_check_limits(session->lua);
}

void session_open(Session *session, Sources *sources, Unit *unit)
{
    *session = (Session){.sources = sources,
                         .unit = unit,
                         .byte_limit = LIMIT_MEMORY,
                         .traced_limit = unit->arena.bytes + LIMIT_MEMORY,
                         .instruction_limit = LIMIT_INSTRUCTIONS,
                         .fallback = {sources->loaded.items[0]->file.name, 0}};
    session->lua = lua_newstate(allocate, session);
    if (!session->lua)
        abort();
    *(Session **)lua_getextraspace(session->lua) = session;
}

void session_close(Session *session)
{
    lua_close(session->lua);
}

static const Script *find_script(lua_State *lua, const lua_Debug *frame)
{
    const Sources *sources = session_of(lua)->sources;
    for (int i = 0; frame->source[0] == '@' && i < sources->loaded.count; i++)
        if (strcmp(sources->loaded.items[i]->file.name, frame->source + 1) == 0)
            return sources->loaded.items[i];
    return NULL;
}

Position session_position(lua_State *lua)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "Sl", &frame);
        const Script *script = find_script(lua, &frame);
        if (script && !script->is_library)
            return (Position){script->file.name, frame.currentline};
    }
    return session_of(lua)->fallback;
}

Position session_function_position(lua_State *lua, int index)
{
    lua_Debug function;
    lua_pushvalue(lua, index);
    lua_getinfo(lua, ">S", &function);
    const Script *script = find_script(lua, &function);
    return script && !script->is_library ? (Position){script->file.name, function.linedefined}
                                         : session_position(lua);
}

static void push_message(lua_State *lua, Position position, const char *cause)
{
    Diagnostic message = {0};
    diagnose(&message, position, "%s", cause);
    lua_pushstring(lua, message.text);
}

_Noreturn static void raise_error(lua_State *lua)
{
    lua_error(lua);
    abort();
}

void session_fail(lua_State *lua, const char *format, ...)
{
    Diagnostic cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    push_message(lua, session_position(lua), cause.text);
    raise_error(lua);
}

void session_fail_at(lua_State *lua, Position position, const char *format, ...)
{
    Diagnostic cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    push_message(lua, position, cause.text);
    raise_error(lua);
}

void session_raise_diagnostic(lua_State *lua, bool is_refusal)
{
    Unit *unit = unit_of(lua);
    const char *message = arena_format(&unit->arena, "%s", unit->diagnostic.text);
    unit->diagnostic = (Diagnostic){0};
    if (is_refusal)
        UNIT_PUSH(unit, session_of(lua)->refusals, message);
    lua_pushstring(lua, message);
    raise_error(lua);
}

bool session_is_refusal(lua_State *lua, int index)
{
    NameList refusals = session_of(lua)->refusals;
    for (int i = refusals.count - 1; i >= 0 && lua_type(lua, index) == LUA_TSTRING; i--)
        if (strstr(lua_tostring(lua, index), refusals.items[i]))
            return true;
    return false;
}

/* Pushes `message` with the full name of the author's file that it starts with, if it does. Lua
 * shortens a long name to three dots and its end. */
static bool push_placed(lua_State *lua, const char *message)
{
    const Sources *sources = session_of(lua)->sources;
    enum { KEPT = LUA_IDSIZE - sizeof "..." };
    for (int i = 0; i < sources->loaded.count; i++) {
        const char *name = sources->loaded.items[i]->file.name, *rest = NULL;
        size_t length = strlen(name);
        if (strncmp(message, name, length) == 0)
            rest = message + length;
        else if (length > KEPT && strncmp(message, "...", 3) == 0 &&
                 strncmp(message + 3, name + length - KEPT, KEPT) == 0)
            rest = message + 3 + KEPT;
        if (rest && rest[0] == ':' && !sources->loaded.items[i]->is_library) {
            lua_pushfstring(lua, "%s%s", name, rest);
            return true;
        }
    }
    return false;
}

/* Gives every error a place, and those that Lua raises over a traced value a remedy. */
static int explain_error(lua_State *lua)
{
    const char *message = luaL_tolstring(lua, 1, NULL);
    if (!push_placed(lua, message))
        push_message(lua, session_position(lua), message);
    if (strstr(message, "got " VALUE_TYPE ")")) {
        lua_pushstring(lua, strstr(message, "'for'")
                                ? "; it is known only when the kernel runs, so write "
                                  "for i in whet.loop(\"i\", from, to)"
                                : "; it is known only when the kernel runs, so use whet's own "
                                  "functions, such as whet.sqrt and whet.floor");
        lua_concat(lua, 2);
    }
    return 1;
}

typedef struct {
    SessionBody *body;
    void *context;
} Job;

static int run_job(lua_State *lua)
{
    const Job *job = lua_touserdata(lua, 1);
    lua_settop(lua, 0);
    job->body(lua, job->context);
    return 0;
}

TraceStatus session_run(Session *session, SessionBody *body, void *context, Diagnostic *diagnostic)
{
    lua_State *lua = session->lua;
    session->instructions = 0;
    session->started = 0;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT,
                session->is_full ? 1 : INSTRUCTIONS_PER_HOOK);
    lua_settop(lua, 0);
    lua_pushcfunction(lua, explain_error);
    lua_pushcfunction(lua, run_job);
    lua_pushlightuserdata(lua, &(Job){body, context});
    Arena *arena = &session->unit->arena;
    arena->ceiling = &(ArenaCeiling){(size_t)LIMIT_VARIANT_MB << 20, leave_full_unit, session};
    int status = lua_pcall(lua, 1, 0, 1);
    arena->ceiling = NULL;
    if (status == LUA_OK)
        return TRACE_OK;
    if (status == LUA_ERRMEM)
        diagnose(diagnostic, session->fallback,
                 "Lua passed its limit of %zu MB of memory; look for a table or a string that "
                 "grows without end",
                 session->byte_limit >> 20);
    else
        diagnose(diagnostic, status == LUA_ERRRUN ? NO_POSITION : session->fallback, "%s",
                 lua_tostring(lua, -1));
    bool is_refusal = session_is_refusal(lua, -1) || (session->is_full && session->schedule);
    return is_refusal ? TRACE_REJECTED : TRACE_MISTAKE;
}

void session_keep_weak_table(lua_State *lua, const char *name)
{
    lua_newtable(lua);
    lua_createtable(lua, 0, 1);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_setfield(lua, LUA_REGISTRYINDEX, name);
}

void session_define_type(lua_State *lua, const char *name, const luaL_Reg *metamethods)
{
    luaL_newmetatable(lua, name);
    luaL_setfuncs(lua, metamethods, 0);
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_pop(lua, 1);
}

void *session_push_object(lua_State *lua, const char *name, const void *model, size_t bytes)
{
    void *object = memcpy(lua_newuserdatauv(lua, bytes, 0), model, bytes);
    luaL_setmetatable(lua, name);
    return object;
}
