/* Puts the language together. */
#ifndef WHET_DSL_LIBRARY_H
#define WHET_DSL_LIBRARY_H

#include "dsl/declare/declaration.h"

/* In a fresh session: runs the kernel's file and pushes what it returns. */
void library_run_file(lua_State *lua);

/* Likewise, and raises a mistake unless that is a whole kernel. */
Declaration *library_load_kernel(lua_State *lua);

#endif
