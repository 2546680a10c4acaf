/* Simplification by what the surrounding loops and conditions imply. */
#ifndef WHET_CORE_SIMPLIFY_H
#define WHET_CORE_SIMPLIFY_H

#include "core/analysis/facts.h"

const Expr *simplify_expr(Unit *unit, const Facts *facts, const Expr *expr);

/* Also removes what cannot run, and serial loops of one iteration. */
const Stmt *simplify_stmt(Unit *unit, const Facts *facts, const Stmt *stmt);

#endif
