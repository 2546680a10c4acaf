/* The values that variants must give, and how closely. */
#ifndef WHET_AUTOTUNE_REFERENCE_H
#define WHET_AUTOTUNE_REFERENCE_H

#include "autotune/data/problem.h"
#include "backends/system/watch.h"

/* Runs the unscheduled algorithm on the host's processor, whatever the target, or takes its outputs
 * from the cache. No time limit applies. Sets the problem's expected values, tolerances and
 * reference_seconds, and leaves the kernel as it is. Fails when the algorithm is at fault: a
 * subscript outside its array, NaN among its outputs, or a crash. */
bool reference_compute(Problem *problem, Unit *unit, const Kernel *kernel, Watch watch,
                       Diagnostic *diagnostic);

/* The first NaN among the expected values that is not an output's untouched poison. */
bool reference_find_nan(const Problem *problem, ElementName *name);

/* Any integer can be a result. Where one equals its poison, the poison changes; after another run,
 * only the elements that are never written still equal theirs. */
bool reference_change_ambiguous_poison(Problem *problem);

#endif
