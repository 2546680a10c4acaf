/* Reads the table that `k:native` was given. */
#ifndef WHET_DSL_DECLARE_NATIVE_H
#define WHET_DSL_DECLARE_NATIVE_H

#include "dsl/declare/declaration.h"
#include "dsl/native.h"

/* Checks what can be checked of the table at `index` before any knob has a value. */
void native_check(lua_State *lua, int index, NativeLanguage language);

const Native *native_read(lua_State *lua, const Declaration *declaration, const KernelSpace *space,
                          const KnobValue *values);

/* The folder of the file that holds a position: "", or ending in a slash. */
const char *native_folder(Arena *arena, Position position);

#endif
