/* How much rounding an algorithm suffers, found by running it in the other precision too. */
#ifndef WHET_AUTOTUNE_PRECISION_H
#define WHET_AUTOTUNE_PRECISION_H

#include "autotune/data/problem.h"

/* The kernel with f64 for f32 or, if it has no f32, with f32 for f64. */
typedef struct {
    Kernel kernel;
    bool wider;
} Twin;

Twin precision_twin(Unit *unit, const Kernel *kernel);

/* A problem's `fill`, whose context is the original problem. */
bool precision_copy_data(void *original, Problem *twin, Diagnostic *diagnostic);

/* The largest rounding error among a slot's expected values, from those of the twin problem. */
double precision_error(const Problem *problem, const Problem *twin, int slot, bool wider);

/* Sets a written slot's magnitude and tolerance. `error` is as above, or 0 if it is not known. */
void precision_set_tolerance(const Problem *problem, Slot *slot, const Kernel *kernel,
                             double error);

#endif
