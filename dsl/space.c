#include "dsl/space.h"

#include "dsl/declare/knobs.h"
#include "dsl/declare/library.h"
#include "dsl/declare/native.h"
#include "dsl/schedule/apply.h"
#include "dsl/schedule/target.h"
#include "dsl/state/read.h"
#include "dsl/t1/t1.h"
#include "dsl/trace/value.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    KernelSpace space; /* first, so that one pointer gives both */
    Unit unit;
    Session session;
    Target target;
    const Kernel *kernel;
    int target_table, sizes_table; /* in the registry */
} OpenSpace;

/* A parameter is one of the constraint's knobs, or else a value that the registry keeps. */
typedef struct {
    int knob, reference;
} Parameter;

typedef struct {
    OpenSpace *owner;
    int function; /* in the registry */
    Position position;
    LIST(Parameter) parameters;
    LIST(int) knobs;
    const KnobValue *values; /* during a test */
    bool holds;
} Condition;

static void run_condition(lua_State *lua, void *context)
{
    Condition *condition = context;
    luaL_checkstack(lua, condition->parameters.count + LUA_MINSTACK, NULL);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, condition->function);
    for (int i = 0; i < condition->parameters.count; i++) {
        Parameter parameter = condition->parameters.items[i];
        if (parameter.reference)
            lua_rawgeti(lua, LUA_REGISTRYINDEX, parameter.reference);
        else
            knobs_push_value(lua, condition->values[parameter.knob]);
    }
    lua_call(lua, condition->parameters.count, LUA_MULTRET);
    if (lua_isnone(lua, 1) || (!lua_isboolean(lua, 1) && !lua_isnil(lua, 1)))
        session_fail(lua, "a constraint must return true or false, not %s%s",
                     lua_isnone(lua, 1) ? "nothing" : read_describe(lua, 1),
                     value_test(lua, 1) ? "; name the sizes that it needs as its parameters" : "");
    condition->holds = lua_toboolean(lua, 1);
}

static ConstraintResult test_condition(void *context, const KnobValue *values,
                                       Diagnostic *diagnostic)
{
    Condition *condition = context;
    condition->values = values;
    condition->owner->session.fallback = condition->position;
    if (session_run(&condition->owner->session, run_condition, condition, diagnostic) != TRACE_OK)
        return CONSTRAINT_ERROR;
    return condition->holds ? CONSTRAINT_HOLDS : CONSTRAINT_BROKEN;
}

_Noreturn static void fail_parameter(lua_State *lua, const Condition *condition, const char *name)
{
    const OpenSpace *open = condition->owner;
    NameList known = {0};
    for (int i = 0; i < open->space.knobs.count; i++)
        UNIT_PUSH(unit_of(lua), known, open->space.knobs.items[i].name);
    for (int i = 0; i < open->kernel->arguments.count; i++)
        if (open->kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            UNIT_PUSH(unit_of(lua), known, open->kernel->arguments.items[i].name);
    UNIT_PUSH(unit_of(lua), known, "target");
    session_fail_at(lua, condition->position,
                    "this constraint asks for '%s', which is no knob or size; its parameters may "
                    "be: %s",
                    name, name_list_text(&unit_of(lua)->arena, known));
}

static void add_parameter(lua_State *lua, Condition *condition, const char *name)
{
    const OpenSpace *open = condition->owner;
    Parameter parameter = {0};
    int knob = knob_find(open->space.knobs, name);
    const Argument *argument = declaration_argument(open->kernel, name);
    if (knob >= 0) {
        while (parameter.knob < condition->knobs.count &&
               condition->knobs.items[parameter.knob] != knob)
            parameter.knob++;
        if (parameter.knob == condition->knobs.count)
            UNIT_PUSH(unit_of(lua), condition->knobs, knob);
    } else if (argument && argument->kind == ARGUMENT_SIZE) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, open->sizes_table);
        lua_getfield(lua, -1, name);
        parameter.reference = luaL_ref(lua, LUA_REGISTRYINDEX);
        lua_pop(lua, 1);
    } else if (strcmp(name, "target") == 0) {
        parameter.reference = open->target_table;
    } else if (strcmp(name, "sizes") == 0) {
        parameter.reference = open->sizes_table;
    } else {
        fail_parameter(lua, condition, name);
    }
    UNIT_PUSH(unit_of(lua), condition->parameters, parameter);
}

static void add_declared_parameters(lua_State *lua, Condition *condition)
{
    lua_Debug function;
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">u", &function);
    if (function.isvararg)
        session_fail_at(lua, condition->position,
                        "this constraint does not name its parameters; write "
                        "{\"a\", \"b\", function(...) ... end}");
    for (int i = 1; i <= function.nparams; i++)
        add_parameter(lua, condition, lua_getlocal(lua, NULL, i));
}

/* Pops a function, or a list of names and then a function. */
static void read_constraint(lua_State *lua, OpenSpace *open)
{
    int entry = lua_gettop(lua);
    int names = lua_istable(lua, entry) ? read_list(lua, entry, "a constraint") - 1 : -1;
    if (names >= 0)
        lua_rawgeti(lua, entry, names + 1);
    if (!lua_isfunction(lua, -1))
        read_fail(lua, -1, "a constraint", "a function, or {\"a\", \"b\", function}");
    Condition *condition = UNIT_NEW(&open->unit, Condition, 1);
    *condition = (Condition){.owner = open, .position = session_function_position(lua, -1)};
    if (names < 0)
        add_declared_parameters(lua, condition);
    for (int i = 1; i <= names; i++) {
        lua_rawgeti(lua, entry, i);
        add_parameter(lua, condition, read_name(lua, -1, "a name in a constraint"));
        lua_pop(lua, 1);
    }
    condition->function = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_settop(lua, entry - 1);
    UNIT_PUSH(&open->unit, open->space.constraints,
              (Constraint){condition->knobs.items, condition->knobs.count, test_condition,
                           condition, condition->position});
}

/* Pops a table of knob values. */
static void read_start(lua_State *lua, OpenSpace *open)
{
    KnobList knobs = open->space.knobs;
    if (!lua_istable(lua, -1))
        read_fail(lua, -1, "a start", "a table of knob values, such as {tile = 16}");
    knobs_check_names(lua, -1, knobs);
    int *start = UNIT_NEW(&open->unit, int, knobs.count);
    for (int i = 0; i < knobs.count; i++) {
        const Knob *knob = &knobs.items[i];
        bool is_given = read_option(lua, -1, knob->name);
        start[i] = is_given ? knob_find_value(knob, knobs_read_value(lua, -1, knob->name)) : -1;
        lua_pop(lua, is_given ? 1 : 0);
    }
    lua_pop(lua, 1);
    UNIT_PUSH(&open->unit, open->space.starts, start);
}

static int first_item_type(lua_State *lua)
{
    if (!lua_istable(lua, -1))
        return LUA_TNONE;
    int type = lua_rawgeti(lua, -1, 1);
    lua_pop(lua, 1);
    return type;
}

/* Pops a list, or a lone item. */
static void read_each(lua_State *lua, OpenSpace *open, bool is_list, const char *what,
                      void (*read)(lua_State *, OpenSpace *))
{
    if (!is_list) {
        read(lua, open);
        return;
    }
    for (int i = 1, count = read_list(lua, -1, what); i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        read(lua, open);
    }
    lua_pop(lua, 1);
}

/* Pushes a field of the schedule, or what it returns if it is a function(target, sizes). */
static bool push_computed(lua_State *lua, const OpenSpace *open, const Part *schedule,
                          const char *field)
{
    session_of(lua)->fallback = schedule->position;
    if (!declaration_push_schedule_field(lua, schedule, field))
        return false;
    if (lua_isfunction(lua, -1)) {
        session_of(lua)->fallback = session_function_position(lua, -1);
        lua_rawgeti(lua, LUA_REGISTRYINDEX, open->target_table);
        lua_rawgeti(lua, LUA_REGISTRYINDEX, open->sizes_table);
        lua_call(lua, 2, 2);
    } else {
        lua_pushnil(lua);
    }
    lua_insert(lua, -2);
    return true;
}

static void read_constraints(lua_State *lua, OpenSpace *open)
{
    read_each(lua, open, lua_istable(lua, -1) && first_item_type(lua) != LUA_TSTRING, "where",
              read_constraint);
}

/* Adds the parameters and conditions of a T1 file. A knob that is already listed keeps its values.
 */
static void add_exchanged_space(lua_State *lua, OpenSpace *open, const Part *schedule)
{
    if (!declaration_push_schedule_field(lua, schedule, "space"))
        return;
    session_of(lua)->fallback = schedule->position;
    if (lua_type(lua, -1) != LUA_TSTRING)
        read_fail(lua, -1, "`space`", "the path of a T1 file");
    Unit *unit = &open->unit;
    const char *path = lua_tostring(lua, -1);
    path = arena_format(&unit->arena, "%s%s",
                        *path == '/' ? "" : native_folder(&unit->arena, schedule->position), path);
    lua_pop(lua, 1);
    KnobList knobs, *all = &open->space.knobs;
    ConstraintList constraints;
    if (!t1_read(&unit->arena, path, &knobs, &constraints, &unit->diagnostic))
        session_raise_diagnostic(lua, false);
    for (int i = 0; i < knobs.count; i++)
        if (knob_find(*all, knobs.items[i].name) < 0)
            UNIT_PUSH(unit, *all, knobs.items[i]);
    for (int i = 0; i < constraints.count; i++) {
        Constraint constraint = constraints.items[i];
        int *places = UNIT_NEW(unit, int, constraint.count + 1);
        for (int k = 0; k < constraint.count; k++)
            places[k] = knob_find(*all, knobs.items[constraint.knobs[k]].name);
        constraint.knobs = places;
        UNIT_PUSH(unit, open->space.constraints, constraint);
    }
}

/* An automatic schedule finds its knobs by trying itself on the kernel. */
static void survey(lua_State *lua, const OpenSpace *open, Declaration *declaration)
{
    apply_begin(lua, declaration, &open->target, NULL);
    declaration_push_schedule_field(lua, &declaration->schedules[open->target.family], "survey");
    apply_push_schedule(lua, open->space.sizes);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, open->target_table);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, open->sizes_table);
    lua_call(lua, 3, 0);
}

static void read_space(lua_State *lua, void *context)
{
    OpenSpace *open = context;
    KernelSpace *space = &open->space;
    Declaration *declaration = library_load_kernel(lua);
    const Part *schedule = declaration_variation(declaration, &open->target);
    open->kernel = &declaration->kernel;
    space->sizes = arena_copy(&open->unit.arena, space->sizes,
                              (size_t)kernel_size_count(open->kernel) * sizeof(int64_t));
    target_push(lua, &open->target);
    open->target_table = luaL_ref(lua, LUA_REGISTRYINDEX);
    declaration_push_sizes(lua, open->kernel, space->sizes);
    open->sizes_table = luaL_ref(lua, LUA_REGISTRYINDEX);

    if (declaration_native_language(declaration, &open->target) == NATIVE_NONE &&
        apply_adopt_automatic(lua, declaration, open->target.family))
        survey(lua, open, declaration);

    space->knobs = declaration->knobs;
    space->algorithm_knobs = declaration->knobs.count;
    bool has_knobs = push_computed(lua, open, schedule, "knobs");
    if (has_knobs)
        knobs_read(lua, -1, &space->knobs);
    add_exchanged_space(lua, open, schedule);
    knobs_check_clashes(lua, open->kernel, space->knobs);
    /* Knobs that depend on the target bring their own constraints, as a second result. */
    if (has_knobs && !lua_isnil(lua, -2)) {
        lua_pop(lua, 1);
        read_constraints(lua, open);
    }
    if (push_computed(lua, open, schedule, "start"))
        read_each(lua, open, first_item_type(lua) > LUA_TNIL, "start", read_start);
    session_of(lua)->fallback = schedule->position;
    if (declaration_push_schedule_field(lua, schedule, "where"))
        read_constraints(lua, open);
}

KernelSpace *space_read(Sources *sources, const Target *target, const int64_t *sizes,
                        Diagnostic *diagnostic)
{
    OpenSpace *open = calloc(1, sizeof *open);
    if (!open)
        abort();
    open->target = *target;
    open->space = (KernelSpace){.target = &open->target, .sizes = sizes};
    session_open(&open->session, sources, &open->unit);
    if (session_run(&open->session, read_space, open, diagnostic) == TRACE_OK)
        return &open->space;
    kernel_space_release(&open->space);
    return NULL;
}

void kernel_space_release(KernelSpace *space)
{
    OpenSpace *open = (OpenSpace *)space;
    if (!open)
        return;
    session_close(&open->session);
    unit_release(&open->unit);
    free(open);
}
