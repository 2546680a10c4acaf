#include "dsl/declare/library.h"

#include "dsl/state/environment.h"
#include "dsl/state/read.h"
#include "dsl/trace/call.h"
#include "dsl/trace/control.h"
#include "dsl/trace/operators.h"
#include "dsl/trace/storage.h"
#include "dsl/trace/value.h"

static int open_core(lua_State *lua)
{
    lua_newtable(lua);
    value_open_types(lua);
    operators_open(lua);
    slice_open(lua);
    storage_open(lua);
    control_open(lua);
    call_open(lua);
    declaration_open(lua);
    read_make_strict(lua, "whet function");
    return 1;
}

void library_run_file(lua_State *lua)
{
    environment_open(lua);
    luaL_requiref(lua, "whet.core", open_core, false);
    lua_pop(lua, 1);
    environment_run(lua, session_of(lua)->sources->loaded.items[0]);
}

Declaration *library_load_kernel(lua_State *lua)
{
    library_run_file(lua);
    Declaration *declaration = declaration_test(lua, -1);
    if (!declaration)
        session_fail(lua, "this file does not return a kernel; make one with "
                          "local k = whet.kernel \"name\", and end the file with 'return k'");
    lua_pop(lua, 1);
    declaration_seal(lua, declaration);
    const KernelUse *use = &session_of(lua)->sources->use;
    for (int i = 0; use->without_source && i < NATIVE_NONE; i++)
        declaration->natives[i] = (Part){0};
    for (int i = 0; use->schedules == SCHEDULES_AUTOMATIC && i < FAMILY_COUNT; i++)
        declaration->schedules[i] = (Part){0};
    return declaration;
}
