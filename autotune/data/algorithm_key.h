/* What tells one algorithm from another, so that no result outlives the formula that it was
 * validated against. */
#ifndef WHET_AUTOTUNE_ALGORITHM_KEY_H
#define WHET_AUTOTUNE_ALGORITHM_KEY_H

#include "backends/system/key.h"
#include "core/ir/kernel.h"

/* Of an unscheduled kernel. It covers the arguments, the body with its tables and views, and the
 * tolerance; and no name, position or default value. */
Key algorithm_key(const Kernel *kernel);

#endif
