/* A traced kernel means what Lua would compute if it ran the algorithm on the data itself. */
#include "tests/property/trial.h"
#include "tests/support/support.h"

#include <lauxlib.h>
#include <lualib.h>

enum { TRIALS = 400, BATCH = 100, AT_DATA = 1 };

static void run_in_lua(Trial *trial)
{
    const Kernel *kernel = trial->schedule->kernel;
    const Argument *arguments = kernel->arguments.items;
    Cells *data = interpret_copy_data(&trial->unit, kernel, trial->initial[0]);
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_newtable(lua);
    for (int i = 0; i < kernel->arguments.count; i++) {
        if (arguments[i].kind == ARGUMENT_SIZE)
            lua_pushinteger(lua, trial->sizes[0][i]);
        else
            lua_newtable(lua);
        for (int64_t j = 0; j < data[i].count; j++) {
            lua_pushinteger(lua, data[i].cells[j].integer);
            lua_rawseti(lua, -2, j + 1);
        }
        lua_setfield(lua, AT_DATA, arguments[i].name);
    }
    luaL_loadfile(lua, TEST_SOURCE_DIR "/tests/property/plain_whet.lua");
    lua_pushvalue(lua, AT_DATA);
    bool has_run = lua_pcall(lua, 1, 0, 0) == LUA_OK && !luaL_dostring(lua, trial->source);
    for (int i = 0; has_run && i < kernel->arguments.count; i++) {
        lua_getfield(lua, AT_DATA, arguments[i].name);
        for (int64_t j = 0; j < data[i].count; j++) {
            lua_rawgeti(lua, -1, j + 1);
            data[i].cells[j].integer = lua_tointeger(lua, -1);
            lua_pop(lua, 1);
        }
        lua_pop(lua, 1);
    }
    trial_focus(trial, 0);
    if (has_run)
        trial_compare(trial, 0, data);
    else
        trial_fail(trial, lua_tostring(lua, -1));
    lua_close(lua);
}

static void trace_batch(Tally *tally, uint64_t first_seed, int count, const void *target)
{
    for (int i = 0; i < count; i++) {
        Trial trial;
        if (trial_open(&trial, tally, first_seed + (uint64_t)i, target, true) && trial.expected[0])
            run_in_lua(&trial);
        trial_close(&trial);
    }
}

static void tracing_keeps_the_meaning(void **state)
{
    (void)state;
    Tally tally = trial_campaign(TRIALS, BATCH, trace_batch, &(Target){0});
    assert_true(tally.compared >= tally.trials * 3 / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tracing_keeps_the_meaning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
