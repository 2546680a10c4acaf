/* Whether linear constraints have a solution in integers, by Fourier-Motzkin elimination. */
#ifndef WHET_CORE_SOLVER_H
#define WHET_CORE_SOLVER_H

#include "core/analysis/polynomial.h"

/* The polynomial is at least zero, or exactly zero. Each distinct atom is one unknown. */
typedef struct {
    Polynomial polynomial;
    bool exact;
} LinearConstraint;

/* False is a proof that there is none. True may also mean that the system was too hard. */
bool solver_may_hold(const LinearConstraint *constraints, int count);

#endif
