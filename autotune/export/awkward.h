/* Sizes at which general code is likeliest to be wrong. */
#ifndef WHET_AUTOTUNE_AWKWARD_H
#define WHET_AUTOTUNE_AWKWARD_H

#include "autotune/tuning/sizes.h"

/* Adds, unless they are there: every size 1; two sets of primes; and each size in turn one past the
 * largest tile that `knobs`, a JSON object or NULL, suggests. All lie within the sizes' ranges, and
 * none far above its default. */
void awkward_add_sizes(Arena *arena, const Kernel *kernel, const char *knobs, SizesList *list);

#endif
