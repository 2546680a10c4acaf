/* Which counters a device really has, which only a worker may try. */
#ifndef WHET_AUTOTUNE_WORKER_PROBE_H
#define WHET_AUTOTUNE_WORKER_PROBE_H

#include "autotune/counters/counters.h"

/* Marks those that are missing. */
bool counters_probe(Counters *counters, const Device *device, Diagnostic *diagnostic);

#endif
