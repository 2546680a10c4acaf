/* The primitives of an FPGA. */
#include "dsl/schedule/binding.h"

/* The number or the list of numbers on top, which Lua counts from 1 and the core from 0. */
static NumberList read_places(lua_State *lua, const char *what)
{
    NumberList places = {0};
    bool is_list = lua_istable(lua, -1);
    for (int i = 1, count = is_list ? read_list(lua, -1, what) : 1; i <= count; i++) {
        if (is_list)
            lua_rawgeti(lua, -1, i);
        int place = binding_small(lua, -1, what) - 1;
        UNIT_PUSH(unit_of(lua), places, place);
        lua_pop(lua, is_list);
    }
    return places;
}

static int pipeline(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 3, "s:pipeline(loop, ii, {reduce =})");
    const char *loop = binding_loop(lua, 2);
    int options = lua_istable(lua, 3) && lua_isnil(lua, 4) ? 3 : 4;
    read_options(lua, options, "s:pipeline", (const char *[]){"reduce", "ii", NULL});
    if (!read_option(lua, options, "ii"))
        lua_pushvalue(lua, options == 3 ? 4 : 3);
    int64_t interval = lua_isnil(lua, -1)       ? 1
                       : lua_isboolean(lua, -1) ? (lua_toboolean(lua, -1) ? 1 : PIPELINE_OFF)
                                                : read_integer(lua, -1, "the interval", 0);
    binding_check(lua, schedule_pipeline(schedule, loop, interval, binding_reduce(lua, options)));
    return 0;
}

static int dataflow(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 1, "s:dataflow(loop)");
    binding_check(lua, schedule_dataflow(schedule, binding_loop(lua, 2)));
    return 0;
}

static int replicate(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 2, "s:replicate(loop, {dies =})");
    const char *loop = binding_loop(lua, 2);
    read_options(lua, 3, "s:replicate", (const char *[]){"dies", NULL});
    NumberList dies = {0};
    if (read_option(lua, 3, "dies") && lua_istable(lua, -1)) {
        dies = read_places(lua, "a die");
    } else if (read_option(lua, 3, "dies")) {
        int64_t count = read_integer(lua, -1, "the number of dies", 1);
        for (int i = 0; i < count && i <= LIMIT_DIES; i++)
            UNIT_PUSH(unit_of(lua), dies, i);
    }
    binding_check(lua, schedule_replicate(schedule, loop, dies));
    return 0;
}

static int partition(lua_State *lua)
{
    static const char *const kinds[] = {"cyclic", "block", "complete", NULL};
    Schedule *schedule = binding_begin(lua, 2, "s:partition(array, {dim =, kind =, factor =})");
    PartitionRequest request = {.array = binding_array(lua, 2), .partition = {PARTITION_COMPLETE}};
    read_options(lua, 3, "s:partition", (const char *[]){"dim", "kind", "factor", NULL});
    bool has_factor = read_option(lua, 3, "factor");
    if (has_factor)
        request.partition =
            (Partition){.kind = PARTITION_CYCLIC, .factor = binding_integer(lua, -1, "the factor")};
    if (read_option(lua, 3, "kind"))
        request.partition.kind = PARTITION_CYCLIC + read_choice(lua, -1, "the kind", kinds);
    if (!has_factor && request.partition.kind != PARTITION_COMPLETE)
        session_fail(lua, "a %s partition needs a factor",
                     partition_kind_name(request.partition.kind));
    if (read_option(lua, 3, "dim"))
        request.dimension = binding_positive(lua, -1, "a dimension");
    binding_check(lua, schedule_partition(schedule, request));
    return 0;
}

static void read_banks(lua_State *lua, const Schedule *schedule, PortRequest *request)
{
    request->by_unit = lua_isfunction(lua, -1);
    for (int i = 0; !i || (request->by_unit && i < schedule->dies.count); i++) {
        lua_pushvalue(lua, -1);
        if (request->by_unit) {
            lua_pushinteger(lua, i);
            lua_call(lua, 1, 1);
        }
        NumberList banks = read_places(lua, "a bank");
        UNIT_PUSH(unit_of(lua), request->banks, banks);
        lua_pop(lua, 1);
    }
}

static int port(lua_State *lua)
{
    static const char *const kinds[] = {"axi", "ram", "fifo", NULL};
    Schedule *schedule = binding_begin(lua, 3, "s:port(array, kind, {width =, bank =})");
    PortRequest request = {.array = binding_array(lua, 2)};
    request.kind = read_choice(lua, 3, "the kind of port", kinds);
    read_options(lua, 4, "s:port", (const char *[]){"width", "bank", "stripes", "ports", NULL});
    if (read_option(lua, 4, "width"))
        request.bits = binding_small(lua, -1, "the width");
    if (read_option(lua, 4, "ports"))
        request.ram_ports = binding_small(lua, -1, "the number of ports");
    if (read_option(lua, 4, "stripes"))
        request.stripes = binding_positive(lua, -1, "the number of stripes");
    if (read_option(lua, 4, "bank") && lua_type(lua, -1) == LUA_TSTRING)
        request.bank_kind =
            bank_kind_names[read_choice(lua, -1, "the kind of bank", bank_kind_names)];
    else if (read_option(lua, 4, "bank"))
        read_banks(lua, schedule, &request);
    binding_check(lua, schedule_port(schedule, request));
    return 0;
}

const luaL_Reg hardware_primitives[] = {
    {"pipeline", pipeline},   {"dataflow", dataflow}, {"replicate", replicate},
    {"partition", partition}, {"port", port},         {0},
};
