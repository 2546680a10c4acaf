/* Lua has no metamethod for truth, for equality with a number, for a table's key or for assignment,
 * so a traced value would pass through them in silence. This rewrites a source to call a check
 * (dsl/guard/checks.h) at each. Lines keep their numbers, and plain values their meaning. */
#ifndef WHET_DSL_REWRITE_H
#define WHET_DSL_REWRITE_H

#include "core/base/arena.h"

/* `text` must be valid Lua. The result is a chunk that takes the checks, and returns the original
 * chunk as a function. */
const char *guard_rewrite(Arena *arena, const char *text);

#endif
