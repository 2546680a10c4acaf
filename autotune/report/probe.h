/* Finds a device's limits: by timing the kernels in dsl/lua/whet/probes/, or from a board's file.
 */
#ifndef WHET_AUTOTUNE_PROBE_H
#define WHET_AUTOTUNE_PROBE_H

#include "autotune/database/limits.h"
#include "autotune/tuning/setup.h"

/* Records those limits of the problem, on the setup's device, that the database lacks, or with
 * `again` all of them. One that cannot be measured stays as it was, and `failure` tells why. Only
 * the database or an interruption makes this return false. */
bool probe_limits(Database *database, const Setup *setup, const ProblemRecord *problem, bool again,
                  Diagnostic *failure);

#endif
