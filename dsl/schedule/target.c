#include "dsl/schedule/target.h"

#include "dsl/declare/declaration.h"
#include "dsl/declare/knobs.h"
#include "dsl/schedule/binding.h"
#include "dsl/trace/value.h"

/* The type comes last, after a dot or a colon. */
static int count_lanes(lua_State *lua)
{
    lua_settop(lua, lua_istable(lua, 1) ? 2 : 1);
    lua_Integer lanes =
        lua_tointeger(lua, lua_upvalueindex(1)) / type_bytes(value_read_type(lua, -1));
    lua_pushinteger(lua, lanes > 1 ? lanes : 1);
    return 1;
}

static void set_axes(lua_State *lua, const char *name, int64_t x, int64_t y, int64_t z)
{
    const int64_t extents[] = {x, y, z};
    lua_createtable(lua, COUNT_OF(extents), 0);
    for (int i = 0; i < COUNT_OF(extents); i++) {
        lua_pushinteger(lua, extents[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, name);
}

static void set_number(lua_State *lua, const char *name, double value)
{
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, name);
}

static void push_resources(lua_State *lua, Resources resources)
{
    lua_createtable(lua, 0, RESOURCE_COUNT);
    for (int i = 0; i < RESOURCE_COUNT; i++)
        binding_set_integer(lua, resource_names[i], resources.of[i]);
}

static void set_board(lua_State *lua, const Board *board)
{
    binding_set_text(lua, "board", board->name);
    binding_set_text(lua, "vendor", vendor_names[board->vendor]);
    set_number(lua, "clock_mhz", board->clock_mhz);
    set_number(lua, "max_clock_mhz", board->max_clock_mhz);
    binding_set_integer(lua, "port_bits", board->port_bits);

    Resources total = {0};
    lua_createtable(lua, board->die_count, 0);
    for (int i = 0; i < board->die_count; i++) {
        Resources budget = board_budget(board, i);
        resources_add(&total, budget, 1);
        push_resources(lua, budget);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "dies");
    push_resources(lua, total);
    lua_setfield(lua, -2, "resources");

    lua_createtable(lua, board->bank_count, 0);
    for (int i = 0; i < board->bank_count; i++) {
        const Bank *bank = &board->banks[i];
        lua_createtable(lua, 0, 5);
        binding_set_text(lua, "name", bank->name);
        binding_set_text(lua, "kind", bank_kind_names[bank->kind]);
        binding_set_integer(lua, "die", bank->die + 1);
        binding_set_integer(lua, "bytes", bank->bytes);
        set_number(lua, "bytes_per_second", bank->bytes_per_second);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "banks");
}

void target_push(lua_State *lua, const Target *target)
{
    static const char *const languages[] = {[LANGUAGE_C] = "c",
                                            [LANGUAGE_OPENCL] = "opencl",
                                            [LANGUAGE_CUDA] = "cuda",
                                            [LANGUAGE_HLS] = "hls",
                                            [LANGUAGE_FORTRAN] = "fortran"};
    const struct {
        const char *name;
        KnobKind kind;
        int64_t value;
    } facts[] = {
        {"is_cpu", KNOB_BOOLEAN, target->is_cpu},
        {"threads", KNOB_INTEGER, target->threads},
        {"vector_bytes", KNOB_INTEGER, target->vector_bytes},
        {"registers", KNOB_INTEGER, target->registers},
        {"cache_line", KNOB_INTEGER, target->cache_line},
        {"l1_bytes", KNOB_INTEGER, target->l1_bytes},
        {"l2_bytes", KNOB_INTEGER, target->l2_bytes},
        {"l3_bytes", KNOB_INTEGER, target->l3_bytes},
        {"fp64", KNOB_BOOLEAN, target->fp64},
        {"local_memory", KNOB_INTEGER, target->local_memory},
        {"group_size", KNOB_INTEGER, target->group_size},
        {"warp_size", KNOB_INTEGER, target->warp_size},
        {"atomics_64", KNOB_BOOLEAN, target->atomics_64},
    };
    lua_createtable(lua, 0, 2 * COUNT_OF(facts));
    for (int i = 0; i < COUNT_OF(facts); i++) {
        knobs_push_value(lua, (KnobValue){.kind = facts[i].kind, .integer = facts[i].value});
        lua_setfield(lua, -2, facts[i].name);
    }
    binding_set_text(lua, "family", family_names[target->family]);
    binding_set_text(lua, "language", languages[target->language]);
    if (target->family == FAMILY_FPGA)
        set_board(lua, &target->board);
    set_axes(lua, "group_extent", target->group_extent[0], target->group_extent[1],
             target->group_extent[2]);
    set_axes(lua, "grid_extent", target->grid_extent[0], target->grid_extent[1],
             target->grid_extent[2]);
    lua_pushinteger(lua, target->vector_bytes);
    lua_pushcclosure(lua, count_lanes, 1);
    lua_setfield(lua, -2, "lanes");
    read_make_strict(lua, "target field");
}
