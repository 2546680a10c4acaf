/* The primitives that run iterations together, and what the author may vouch for to that end. */
#include "dsl/schedule/binding.h"

#include "dsl/trace/shape.h"
#include "dsl/trace/value.h"

#include <stdlib.h>
#include <string.h>

static ReduceMethod read_method(lua_State *lua, int index)
{
    const char *names[REDUCE_COUNT] = {0};
    for (int method = REDUCE_PRIVATE; method < REDUCE_COUNT; method++)
        names[method - REDUCE_PRIVATE] = reduce_method_name(method);
    return REDUCE_PRIVATE + read_choice(lua, index, "reduce", names);
}

static int compare_choices(const void *first, const void *second)
{
    return strcmp(((const ReduceChoice *)first)->array, ((const ReduceChoice *)second)->array);
}

ReduceChoices binding_reduce(lua_State *lua, int options)
{
    LIST(ReduceChoice) choices = {0};
    if (!read_option(lua, options, "reduce"))
        return (ReduceChoices){0};
    if (!lua_istable(lua, -1)) {
        ReduceChoice choice = {NULL, read_method(lua, -1)};
        UNIT_PUSH(unit_of(lua), choices, choice);
        return (ReduceChoices){choices.items, choices.count};
    }
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        ReduceChoice choice = {.array = binding_array(lua, -2)};
        choice.method = read_method(lua, -1);
        for (int i = 0; i < choices.count; i++)
            if (compare_choices(&choices.items[i], &choice) == 0)
                session_fail(lua, "reduce names '%s' twice; keep one", choice.array);
        UNIT_PUSH(unit_of(lua), choices, choice);
    }
    if (choices.count)
        qsort(choices.items, (size_t)choices.count, sizeof(ReduceChoice), compare_choices);
    return (ReduceChoices){choices.items, choices.count};
}

static int vectorize(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:vectorize(loop, {reduce =})");
    const char *loop = binding_loop(lua, 2);
    read_options(lua, 3, "s:vectorize", (const char *[]){"reduce", NULL});
    binding_check(lua, schedule_vectorize(schedule, loop, binding_reduce(lua, 3)));
    return 0;
}

static int parallel(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:parallel(loop, {reduce =, dynamic =})");
    const char *loop = binding_loop(lua, 2);
    read_options(lua, 3, "s:parallel", (const char *[]){"reduce", "dynamic", NULL});
    bool dynamic = read_option(lua, 3, "dynamic") && read_boolean(lua, -1, "dynamic");
    binding_check(lua, schedule_parallel(schedule, loop, binding_reduce(lua, 3), dynamic));
    return 0;
}

static int bind_to_axis(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 3, "s:bind(loop, axis, {reduce =})");
    const char *loop = binding_loop(lua, 2), *names[AXIS_COUNT + 1] = {0};
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        names[axis] = axis_name(axis);
    Axis axis = read_choice(lua, 3, "the axis", names);
    read_options(lua, 4, "s:bind", (const char *[]){"reduce", NULL});
    binding_check(lua, schedule_bind(schedule, loop, axis, binding_reduce(lua, 4)));
    return 0;
}

static int assume(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:assume(condition), joining several by whet.all");
    if (lua_isboolean(lua, 2))
        session_fail(lua, "s:assume got a plain boolean, which says nothing of other sizes; build "
                          "the condition from what k:size returned, as in whet.eq(n %% 8, 0)");
    if (!lua_istable(lua, 2)) {
        const Expr *condition = value_read_condition(lua, 2);
        shape_check_sizes(lua, condition, schedule->kernel, "an assumption");
        binding_check(lua, schedule_assume(schedule, condition));
        return 0;
    }
    read_options(lua, 2, "s:assume", (const char *[]){"independent", "array", NULL});
    if (!read_option(lua, 2, "independent"))
        session_fail(lua, "s:assume{...} needs independent = loop");
    const char *loop = binding_loop(lua, -1);
    const char *array = read_option(lua, 2, "array") ? binding_array(lua, -1) : NULL;
    binding_check(lua, schedule_assume_independent(schedule, loop, array));
    return 0;
}

const luaL_Reg concurrency_primitives[] = {
    {"vectorize", vectorize},
    {"parallel", parallel},
    {"bind", bind_to_axis},
    {"assume", assume},
    {0},
};
