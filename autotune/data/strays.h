/* Words for a subscript that left its array, which name the data that led it there. */
#ifndef WHET_AUTOTUNE_STRAYS_H
#define WHET_AUTOTUNE_STRAYS_H

#include "autotune/data/problem.h"
#include "core/lower/lower.h"

/* Sets the diagnostic for a check that failed on this problem, and returns false. */
bool strays_refuse(const Problem *problem, const BoundsCheck *check, const char *remedy,
                   Diagnostic *diagnostic);

#endif
