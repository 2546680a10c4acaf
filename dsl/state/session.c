#include "dsl/state/session.h"

#include "dsl/trace/value.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void count_instructions(lua_State *lua, lua_Debug *event)
{
    (void)event;
    Session *session = session_of(lua);
    session->instructions += INSTRUCTIONS_PER_HOOK;
    bool is_full = session->unit->arena.bytes > LIMIT_MEMORY;
    if (session->instructions <= session->instruction_limit && !is_full)
        return;
    /* From now on every instruction fails, so that no pcall can carry on. */
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
    if (is_full)
        session_fail(lua,
                     "the traced kernel passed the limit of %d MB; write long loops with 'loop' "
                     "rather than Lua's 'for'",
                     LIMIT_MEMORY >> 20);
    session_fail(lua,
                 "Lua passed its limit of %" PRId64 " million instructions; look for a loop that "
                 "never ends, and write long loops with 'loop' rather than Lua's 'for'",
                 session->instruction_limit / 1000000);
}

void session_open(Session *session, Sources *sources, Unit *unit)
{
    *session = (Session){.sources = sources,
                         .unit = unit,
                         .byte_limit = LIMIT_MEMORY,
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
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, INSTRUCTIONS_PER_HOOK);
    lua_settop(lua, 0);
    lua_pushcfunction(lua, explain_error);
    lua_pushcfunction(lua, run_job);
    lua_pushlightuserdata(lua, &(Job){body, context});
    int status = lua_pcall(lua, 1, 0, 1);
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
    return session_is_refusal(lua, -1) ? TRACE_REJECTED : TRACE_MISTAKE;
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
