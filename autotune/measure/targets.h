/* Finding devices by name. A worker asks the drivers, so none is loaded into this process. */
#ifndef WHET_AUTOTUNE_TARGETS_H
#define WHET_AUTOTUNE_TARGETS_H

#include "backends/backend.h"

/* `name` is "cpu", "opencl[:N]" or "cuda[:N]". `threads` is for the cpu; 0 takes every usable
 * core. A failure's message lists what is there. */
bool target_find(const char *name, int threads, Device *device, Diagnostic *diagnostic);

/* Adds the backend's devices. With none, it fails and says what to install. */
bool target_list(const Backend *backend, Arena *arena, DeviceList *devices, Diagnostic *diagnostic);

/* Adds to an error a line that lists this machine's targets, or those that can compute in f64. */
void target_note_choices(Diagnostic *diagnostic, bool with_fp64);

#endif
