/* Random small kernels, as Lua files. They suit any target, and stay inside their arrays at every
 * size. The sizes are n, m and l, and reals hold only whole numbers, so any order of a sum gives
 * one result. */
#ifndef WHET_TESTS_GENERATE_H
#define WHET_TESTS_GENERATE_H

#include "autotune/space/random.h"
#include "core/base/arena.h"

#include <stdbool.h>

enum { SIZE_COUNT = 3 };

/* The file lacks its last line, `return k`. With `only_i64` its arithmetic is Lua's own. */
const char *generate_kernel(Arena *arena, Random *random, bool only_i64);

static inline bool chance(Random *random, int percent)
{
    return random_below(random, 100) < percent;
}

#define PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

#endif
