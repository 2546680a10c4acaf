/* What the constructors of expressions simplify on sight, knowing nothing of the context. */
#ifndef WHET_CORE_FOLD_H
#define WHET_CORE_FOLD_H

#include "core/ir/expr.h"

/* A simpler expression with the value of `model`, which need not be interned, or NULL. */
const Expr *fold(Unit *unit, const Expr *model);

/* Division that rounds down, and its remainder. The divisor is not 0. */
int64_t floor_divide(int64_t dividend, int64_t divisor);
int64_t floor_modulo(int64_t dividend, int64_t divisor);

#endif
