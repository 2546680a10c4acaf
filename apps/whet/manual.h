/* `whet --manual`: the man page, made from the tables of commands and options. */
#ifndef WHET_APPS_MANUAL_H
#define WHET_APPS_MANUAL_H

#include "core/base/arena.h"

void manual_print(Arena *arena);

#endif
