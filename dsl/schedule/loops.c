/* The primitives that reshape loops. */
#include "dsl/schedule/binding.h"

static int split(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:split(loop, size) or s:split(loop, {parts = n})");
    const char *loop = binding_loop(lua, 2);
    SplitLoops result;
    if (!lua_istable(lua, 3)) {
        int64_t size = binding_integer(lua, 3, "the size of a split");
        binding_check(lua, schedule_split(schedule, loop, size, &result));
    } else {
        read_options(lua, 3, "s:split", (const char *[]){"parts", "size", "shift", NULL});
        bool has_shift = read_option(lua, 3, "shift");
        int64_t shift = has_shift ? binding_integer(lua, -1, "the shift of a split") : 0;
        bool has_parts = read_option(lua, 3, "parts"), has_size = read_option(lua, 3, "size");
        if (has_parts == has_size || (has_parts && has_shift))
            session_fail(lua, "s:split takes either {parts = n} or {size = n, shift = m}");
        int64_t count = binding_integer(lua, -1, has_parts ? "the number of parts" : "the size");
        binding_check(lua, has_parts
                               ? schedule_split_parts(schedule, loop, count, &result)
                               : schedule_split_shifted(schedule, loop, count, shift, &result));
    }
    binding_push_loop(lua, result.outer);
    binding_push_loop(lua, result.inner);
    return 2;
}

static int reorder(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, -1, NULL);
    binding_check(lua, schedule_reorder(schedule, binding_loops(lua, 2)));
    return 0;
}

static int peel(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:peel(loop, {first = n, last = m})");
    const char *loop = binding_loop(lua, 2), *before = NULL, *after = NULL;
    const char *what = "the number of iterations to peel";
    int64_t first = 0, last = 0, multiple = 0;
    bool aligns = false;
    if (lua_istable(lua, 3)) {
        read_options(lua, 3, "s:peel", (const char *[]){"first", "last", "align", NULL});
        first = read_option(lua, 3, "first") ? binding_integer(lua, -1, what) : 0;
        last = read_option(lua, 3, "last") ? binding_integer(lua, -1, what) : 0;
        aligns = read_option(lua, 3, "align");
        multiple = aligns ? binding_integer(lua, -1, "the multiple to align to") : 0;
        if (aligns && (first || last))
            session_fail(lua, "s:peel takes either {first = n, last = m} or {align = n}");
    } else {
        first = binding_integer(lua, 3, what);
    }
    binding_check(lua, aligns ? schedule_peel_to_multiple(schedule, loop, multiple, &before)
                              : schedule_peel(schedule, loop, first, last, &before, &after));
    int count = binding_push_loop(lua, loop);
    count += binding_push_loop(lua, before);
    return count + binding_push_loop(lua, after);
}

static int absorb(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:absorb(loop)");
    binding_check(lua, schedule_absorb(schedule, binding_loop(lua, 2)));
    return 0;
}

static int unroll(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:unroll(loop, factor), for one loop at a time");
    const char *loop = binding_loop(lua, 2);
    int64_t factor = lua_isnil(lua, 3) ? 0 : binding_integer(lua, 3, "the factor of s:unroll");
    binding_check(lua, schedule_unroll(schedule, loop, factor));
    return 0;
}

static int collapse(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, -1, NULL);
    const char *result = NULL;
    binding_check(lua, schedule_collapse(schedule, binding_loops(lua, 2), &result));
    return binding_push_loop(lua, result);
}

static int fuse(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, -1, NULL);
    NameList loops = binding_loops(lua, 2);
    binding_check(lua, schedule_fuse(schedule, loops));
    return binding_push_loop(lua, loops.count ? loops.items[0] : NULL);
}

static int fission(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 3, "s:fission(loop, inner, {after =})");
    const char *loop = binding_loop(lua, 2);
    NameList new_nest = {0};
    if (lua_istable(lua, 3) && lua_isnil(lua, 4)) {
        read_options(lua, 3, "s:fission", (const char *[]){"store", NULL});
        lua_getfield(lua, 3, "store");
        const char *array = binding_array(lua, lua_gettop(lua));
        binding_check(lua, schedule_fission_at_store(schedule, loop, array, &new_nest));
        return binding_push_loops(lua, new_nest);
    }
    const char *inner = binding_loop(lua, 3);
    read_options(lua, 4, "s:fission", (const char *[]){"after", NULL});
    bool after = read_option(lua, 4, "after") && read_boolean(lua, -1, "after");
    binding_check(
        lua, (after ? schedule_fission_after : schedule_fission)(schedule, loop, inner, &new_nest));
    return binding_push_loops(lua, new_nest);
}

static int shift(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 3, "s:shift(loop, count, per)");
    const char *loop = binding_loop(lua, 2);
    int64_t count = binding_integer(lua, 3, "the count of a shift");
    const char *per = lua_isnil(lua, 4) ? NULL : binding_loop(lua, 4);
    binding_check(lua, schedule_shift(schedule, loop, count, per));
    return 0;
}

const luaL_Reg loop_primitives[] = {
    {"split", split},       {"reorder", reorder},
    {"peel", peel},         {"unroll", unroll},
    {"collapse", collapse}, {"fuse", fuse},
    {"fission", fission},   {"shift", shift},
    {"absorb", absorb},     {0},
};
