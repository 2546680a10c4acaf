/* Keeps one user's whet processes on a host from disturbing each other's timings. Any number may
 * build at once, but one that times has the processor, or its accelerator, to itself. The file is
 * $WHET_LOCK, else /tmp/whet-UID.lock; a process that ends lets go of it. */
#ifndef WHET_AUTOTUNE_LOCK_H
#define WHET_AUTOTUNE_LOCK_H

#include "backends/device.h"
#include "backends/system/watch.h"

typedef struct {
    int descriptor;
} Lock;

bool lock_open(Lock *lock, Diagnostic *diagnostic);
void lock_close(Lock *lock);

/* `device` is NULL for the processor. */
bool lock_share(const Lock *lock, const Device *device, Watch watch, Diagnostic *diagnostic);
bool lock_take(const Lock *lock, const Device *device, Watch watch, Diagnostic *diagnostic);
void lock_release(const Lock *lock);

#endif
