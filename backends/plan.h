/* The host's part of a device program, run ahead of time for one set of sizes. */
#ifndef WHET_BACKENDS_PLAN_H
#define WHET_BACKENDS_PLAN_H

#include "backends/code.h"

/* Sets the code's passes, launches and temporaries, which live in the unit. Fails, with the unit's
 * diagnostic set, when the sizes or a launch are beyond the program or the device. */
bool plan_launches(Code *code, Unit *unit, const Program *program, const int64_t *sizes);

#endif
