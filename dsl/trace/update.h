/* Finds the reductions: `c[i] = a + c[i] - b` is the update `c[i] += a - b`. */
#ifndef WHET_DSL_UPDATE_H
#define WHET_DSL_UPDATE_H

#include "core/ir/stmt.h"

/* The store as an update with the same meaning, or else the store itself. */
const Stmt *update_recognise(Unit *unit, const Stmt *store);

#endif
