/* The primitives that say where data lives and how it moves. */
#include "dsl/schedule/binding.h"

static Memory read_memory(lua_State *lua, int index)
{
    static const char *const names[] = {"private", "registers", "stack",  "local",
                                        "shared",  "global",    "heap",   "automatic",
                                        "bram",    "uram",      "lutram", NULL};
    static const Memory memories[] = {
        MEMORY_PRIVATE, MEMORY_PRIVATE,   MEMORY_PRIVATE, MEMORY_LOCAL, MEMORY_LOCAL, MEMORY_GLOBAL,
        MEMORY_GLOBAL,  MEMORY_AUTOMATIC, MEMORY_BRAM,    MEMORY_URAM,  MEMORY_LUTRAM};
    return memories[read_choice(lua, index, "the memory", names)];
}

static StageOptions read_stage_options(lua_State *lua, int index)
{
    read_options(lua, index, "s:stage",
                 (const char *[]){"memory", "order", "layout", "pad", "buffers", "slide", "along",
                                  "still", "halo", NULL});
    StageOptions options = {0};
    if (read_option(lua, index, "memory"))
        options.memory = read_memory(lua, -1);
    if (read_option(lua, index, "order")) {
        for (int i = 1, count = read_list(lua, -1, "the order"); i <= count; i++) {
            lua_rawgeti(lua, -1, i);
            int dimension = binding_positive(lua, -1, "a dimension");
            UNIT_PUSH(unit_of(lua), options.order, dimension);
            lua_pop(lua, 1);
        }
    }
    if (read_option(lua, index, "layout"))
        options.layout = binding_loops(lua, -1);
    if (read_option(lua, index, "pad"))
        options.pad = binding_integer(lua, -1, "the pad");
    if (read_option(lua, index, "buffers"))
        options.buffers = binding_positive(lua, -1, "the number of buffers");
    if (read_option(lua, index, "slide")) {
        bool names_loop = lua_type(lua, -1) == LUA_TSTRING || lua_isuserdata(lua, -1);
        options.lines = names_loop ? binding_loop(lua, -1) : NULL;
        options.slide = names_loop || read_boolean(lua, -1, "slide");
    }
    if (read_option(lua, index, "halo"))
        options.without_halo = !read_boolean(lua, -1, "halo");
    if (read_option(lua, index, "along"))
        options.along = binding_loop(lua, -1);
    if (read_option(lua, index, "still"))
        options.still = binding_loop(lua, -1);
    return options;
}

static int stage(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 3, "s:stage(array, loop, options)");
    const char *array = binding_array(lua, 2);
    const char *loop = lua_isnil(lua, 3) ? NULL : binding_loop(lua, 3);
    StageOptions options = read_stage_options(lua, 4);
    Staged staged = {0};
    binding_check(lua, schedule_stage(schedule, array, loop, &options, &staged));
    binding_push_array(lua, staged.buffer);
    return 1 + binding_push_loops(lua, staged.copy_loops);
}

static int compute_at(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:compute_at(array, loop)");
    const char *array = binding_array(lua, 2), *loop = binding_loop(lua, 3);
    binding_check(lua, schedule_compute_at(schedule, array, loop));
    return 0;
}

static int shrink(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:shrink(array), for one array at a time");
    binding_check(lua, schedule_shrink(schedule, binding_array(lua, 2)));
    return 0;
}

static int place(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:place(array, memory)");
    const char *array = binding_array(lua, 2);
    binding_check(lua, schedule_place(schedule, array, read_memory(lua, 3)));
    return 0;
}

static int prefetch(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 4, "s:prefetch(array, loop, distance, along)");
    const char *array = binding_array(lua, 2), *loop = binding_loop(lua, 3);
    int64_t distance = lua_isnil(lua, 4) ? 1 : binding_integer(lua, 4, "the distance");
    const char *along = NULL;
    bool only_new = false;
    if (lua_istable(lua, 5)) {
        read_options(lua, 5, "s:prefetch", (const char *[]){"along", "new", NULL});
        along = read_option(lua, 5, "along") ? binding_loop(lua, -1) : NULL;
        only_new = read_option(lua, 5, "new") && read_boolean(lua, -1, "new");
    } else if (!lua_isnil(lua, 5)) {
        along = binding_loop(lua, 5);
    }
    binding_check(lua, (only_new ? schedule_prefetch_new : schedule_prefetch)(schedule, array, loop,
                                                                              distance, along));
    return 0;
}

static int stream(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:stream(array), for one array at a time");
    binding_check(lua, schedule_stream(schedule, binding_array(lua, 2)));
    return 0;
}

const luaL_Reg memory_primitives[] = {
    {"stage", stage},
    {"compute_at", compute_at},
    {"shrink", shrink},
    {"place", place},
    {"prefetch", prefetch},
    {"stream", stream},
    {0},
};
