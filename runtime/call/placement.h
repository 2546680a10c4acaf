/* Choosing the place that would finish a call first, by its queue, the data, and measured speed. */
#ifndef WHET_RUNTIME_PLACEMENT_H
#define WHET_RUNTIME_PLACEMENT_H

#include "runtime/call/call.h"

Speeds *speeds_new(int place_count);
void speeds_free(Speeds *speeds);

typedef struct {
    int place;
    bool is_guess; /* a place that might have won had not been measured */
} Placement;

Placement placement_choose(const Call *call, double work, const Use *uses, int count);

/* What moving so much to or from a device is taken to cost. */
double placement_moving_seconds(int64_t bytes);

/* Timing a call stalls a device's queue, so short calls are timed only now and then. */
bool placement_wants_time(const Call *call, double work, Placement placement);

/* After the launch. `seconds` is 0 if it was not timed. */
void placement_learn(const Call *call, double work, Placement placement, double seconds);

#endif
