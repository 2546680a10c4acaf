#include "dsl/schedule/apply.h"

#include "dsl/declare/knobs.h"
#include "dsl/schedule/binding.h"
#include "dsl/schedule/journal.h"
#include "dsl/schedule/target.h"
#include "dsl/trace/call.h"

#include <string.h>

static bool any_starts_with(NameList names, const char *prefix)
{
    for (int i = 0; i < names.count; i++)
        if (strncmp(names.items[i], prefix, strlen(prefix)) == 0)
            return true;
    return false;
}

static int enter_scope(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:scope(name)");
    if (lua_type(lua, 2) != LUA_TSTRING)
        read_fail(lua, 2, "a scope's name", "a string");
    const char *scope =
        arena_format(&unit_of(lua)->arena, "%s%s.", binding_scope(lua), lua_tostring(lua, 2));
    NameList loops = schedule_loops(schedule);
    if (!any_starts_with(loops, scope) && !any_starts_with(schedule->retired, scope) &&
        !any_starts_with(schedule_arrays(schedule), scope))
        session_fail(lua, "there is no scope '%s%s'; the loops are: %s", binding_scope(lua),
                     lua_tostring(lua, 2), name_list_text(&unit_of(lua)->arena, loops));
    binding_push_schedule(lua, scope);
    return 1;
}

static int push_list(lua_State *lua, NameList names, const char *prefix,
                     int (*push)(lua_State *, const char *))
{
    lua_createtable(lua, names.count, 0);
    for (int i = 0, count = 0; i < names.count; i++) {
        if (strncmp(names.items[i], prefix, strlen(prefix)) != 0)
            continue;
        push(lua, names.items[i]);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

static int list_loops(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 0, "s:loops()");
    return push_list(lua, schedule_loops(schedule), binding_scope(lua), binding_push_loop);
}

static int list_arrays(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 0, "s:arrays()");
    return push_list(lua, schedule_arrays(schedule), "", binding_push_array);
}

static int find_loop(lua_State *lua)
{
    binding_begin(lua, 1, "s:loop(name)");
    return binding_push_loop(lua, binding_loop(lua, 2));
}

static int find_array(lua_State *lua)
{
    binding_begin(lua, 1, "s:array(name)");
    return binding_push_array(lua, binding_array(lua, 2));
}

static int reject(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:reject(reason)");
    if (lua_type(lua, 2) != LUA_TSTRING)
        read_fail(lua, 2, "the reason", "a string");
    diagnose(&schedule->unit->diagnostic, schedule->request, "%s", lua_tostring(lua, 2));
    session_raise_diagnostic(lua, true);
}

/* As pcall, but it catches refusals only, and undoes the primitives that came before. */
static int try_steps(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, -1, NULL), saved = *schedule;
    const Stmt *body = schedule->kernel->body;
    read_function(lua, 2, "the argument of s:try");
    bool succeeded = lua_pcall(lua, lua_gettop(lua) - 2, LUA_MULTRET, 0) == LUA_OK;
    if (!succeeded && !session_is_refusal(lua, -1))
        return lua_error(lua);
    if (!succeeded) {
        *schedule = saved;
        schedule->kernel->body = body;
    }
    luaL_checkstack(lua, 1, NULL);
    lua_pushboolean(lua, succeeded);
    lua_replace(lua, 1);
    return lua_gettop(lua);
}

void apply_begin(lua_State *lua, Declaration *declaration, const Target *target,
                 const KnobValue *values)
{
    Session *session = session_of(lua);
    Unit *unit = session->unit;
    call_trace_kernel(lua, declaration, values);
    session->schedule = UNIT_NEW(unit, Schedule, 1);
    *session->schedule = (Schedule){.unit = unit,
                                    .kernel = &declaration->kernel,
                                    .target = arena_copy(&unit->arena, target, sizeof *target),
                                    .request = declaration->kernel.position,
                                    .assumptions = session->tracer.assumptions};
    const Restriction *restriction = session->sources->use.restriction;
    if (restriction && !schedule_restrict(session->schedule, restriction))
        session_raise_diagnostic(lua, true);
}

void apply_push_schedule(lua_State *lua, const int64_t *sizes)
{
    static const luaL_Reg general[] = {
        {"scope", enter_scope}, {"loops", list_loops},  {"arrays", list_arrays},
        {"loop", find_loop},    {"array", find_array},  {"reject", reject},
        {"try", try_steps},     {"note", journal_note}, {0},
    };
    static const luaL_Reg *const families[] = {loop_primitives, memory_primitives,
                                               concurrency_primitives, hardware_primitives};
    session_of(lua)->sizes = sizes;
    lua_newtable(lua);
    luaL_setfuncs(lua, general, 0);
    luaL_setfuncs(lua, inquiries, 0);
    for (int i = 0; i < COUNT_OF(families); i++)
        journal_set_primitives(lua, families[i]);
    read_define_methods(lua, SCHEDULE_TYPE, "primitive");
    binding_open_handles(lua);
    binding_push_schedule(lua, "");
}

bool apply_adopt_automatic(lua_State *lua, Declaration *declaration, Family family)
{
    Part *schedule = &declaration->schedules[family];
    if (schedule->reference)
        return false;
    session_of(lua)->fallback = declaration->algorithm.position;
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "whet.automatic");
    lua_call(lua, 1, 1);
    knobs_push_table(lua, declaration->knobs, NULL);
    lua_call(lua, 1, 1);
    *schedule = (Part){luaL_ref(lua, LUA_REGISTRYINDEX), declaration->algorithm.position};
    return true;
}

/* On an FPGA, a knob called `clock` is the frequency that the design aims at, in MHz. */
static void take_clock(lua_State *lua, const KernelSpace *space, const KnobValue *values)
{
    Schedule *schedule = session_of(lua)->schedule;
    const Board *board = &space->target->board;
    int index = space->target->family == FAMILY_FPGA ? knob_find(space->knobs, "clock") : -1;
    if (index < 0)
        return;
    const Knob *knob = &space->knobs.items[index];
    KnobValue clock = values ? values[index] : knob->values[0];
    schedule->clock_mhz = (double)clock.integer;
    if (clock.kind == KNOB_INTEGER && clock.integer >= LOWEST_CLOCK_MHZ &&
        schedule->clock_mhz <= board->max_clock_mhz)
        return;
    diagnose(&schedule->unit->diagnostic, knob->position,
             "the knob clock is %s, and is the design's frequency; on %s give MHz from %d to %g",
             knob_value_text(&schedule->unit->arena, clock), board->name, LOWEST_CLOCK_MHZ,
             board->max_clock_mhz);
    session_raise_diagnostic(lua, clock.kind == KNOB_INTEGER);
}

void apply_schedule(lua_State *lua, Declaration *declaration, const KernelSpace *space,
                    const KnobValue *values)
{
    const Part *schedule = &declaration->schedules[space->target->family];
    apply_adopt_automatic(lua, declaration, space->target->family);
    take_clock(lua, space, values);
    if (!declaration_push_schedule_field(lua, schedule, "apply"))
        return;
    session_of(lua)->fallback = schedule->position;
    apply_push_schedule(lua, space->sizes);
    knobs_push_table(lua, space->knobs, values);
    target_push(lua, space->target);
    declaration_push_sizes(lua, &declaration->kernel, space->sizes);
    lua_call(lua, 4, 0);
}
