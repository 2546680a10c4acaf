/* What `whet.kernel` returns, and its methods: k:size, k:input, k:algorithm, k:schedule... */
#ifndef WHET_DSL_DECLARATION_H
#define WHET_DSL_DECLARATION_H

#include "core/ir/kernel.h"
#include "core/knob.h"
#include "core/target.h"
#include "dsl/native.h"

#include <lua.h>

/* A Lua value that the kernel keeps. */
typedef struct {
    int reference; /* in the registry; 0 if it was not given */
    Position position;
} Part;

typedef struct {
    Kernel kernel;
    KnobList knobs; /* of the algorithm, sorted by name */
    Part algorithm, data, schedules[FAMILY_COUNT], natives[NATIVE_NONE];
    bool is_sealed;
} Declaration;

/* Sets whet.kernel in the table on top. */
void declaration_open(lua_State *lua);

Declaration *declaration_test(lua_State *lua, int index); /* NULL for anything else */

/* Checks that the kernel is whole, and ends its declarations. */
void declaration_seal(lua_State *lua, Declaration *declaration);

const Argument *declaration_argument(const Kernel *kernel, const char *name); /* or NULL */

/* Pushes the sizes as plain numbers, by name. */
void declaration_push_sizes(lua_State *lua, const Kernel *kernel, const int64_t *sizes);

NativeLanguage declaration_native_language(const Declaration *declaration, const Target *target);

/* What says how variants differ on a target: its existing source, or else its family's schedule. */
const Part *declaration_variation(const Declaration *declaration, const Target *target);

/* Pushes `knobs`, `where`, `start` or `apply` of a schedule and returns true, if it is given. */
bool declaration_push_schedule_field(lua_State *lua, const Part *schedule, const char *field);

#endif
