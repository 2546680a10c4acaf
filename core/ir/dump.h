/* The IR as text, for people and for tests. */
#ifndef WHET_CORE_DUMP_H
#define WHET_CORE_DUMP_H

#include "core/ir/stmt.h"

const char *dump_expr(Unit *unit, const Expr *expr);
const char *dump_stmt(Unit *unit, const Stmt *stmt);

/* The shortest digits that read back as the same constant, with a point or an exponent. */
const char *dump_real(Unit *unit, const Expr *real);

#endif
