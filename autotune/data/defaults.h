/* Seeded random inputs, chosen so that mistakes show. */
#ifndef WHET_AUTOTUNE_DEFAULTS_H
#define WHET_AUTOTUNE_DEFAULTS_H

#include "autotune/data/problem.h"

/* Reals have either sign and a magnitude from 0.25 to 1, so that no term of a sum is negligible.
 * Integers span their type, unless they are subscripts, loop bounds or likely to overflow. */
void defaults_fill(Problem *problem, Unit *unit, const Kernel *kernel, const int64_t *sizes,
                   uint64_t seed);

/* For an algorithm that takes roots or logarithms of its inputs. */
void defaults_make_positive(Problem *problem);

#endif
