/* The energy that a whole device draws, idle power included. A source lasts as long as the process.
 */
#ifndef WHET_AUTOTUNE_ENERGY_H
#define WHET_AUTOTUNE_ENERGY_H

#include "backends/device.h"

typedef struct {
    /* Gives the source's state, or NULL with the cause and a remedy. */
    void *(*open)(Arena *arena, const Device *device, Diagnostic *diagnostic);

    /* The load must be steady from `start` until `is_ready`. */
    void (*start)(void *state);
    bool (*is_ready)(void *state);

    /* Joules since the start; NaN if the counter did not advance. */
    double (*stop)(void *state);
} EnergySource;

extern const EnergySource energy_rapl, energy_nvml;

#endif
