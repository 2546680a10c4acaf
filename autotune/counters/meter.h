/* Inside a worker: all of a run's counters, over one stretch of calls at a time. */
#ifndef WHET_AUTOTUNE_METER_H
#define WHET_AUTOTUNE_METER_H

#include "autotune/counters/energy.h"
#include "autotune/counters/papi.h"

typedef struct {
    Papi papi;
    int descriptors[MOST_COUNTERS]; /* of software events; -1 for the other counters */
    const EnergySource *source;     /* NULL: energy is not counted */
    void *source_state;
    int energy; /* its place among the counters */
    double start;
    Counts at_start;
} Meter;

/* Marks what cannot be counted as missing. Threads that exist already are not counted. */
void meter_open(Meter *meter, Arena *arena, const Device *device, Counters *counters);

void meter_start(Meter *meter);
bool meter_is_ready(const Meter *meter); /* the stretch is long enough */
Counts meter_stop(const Meter *meter, int64_t calls);

#endif
