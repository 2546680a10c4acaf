/* The trace: a file in the Trace Event format, which Perfetto opens. It is written as things
 * happen. Any thread may add to it, and every function accepts a NULL timeline. */
#ifndef WHET_RUNTIME_TIMELINE_H
#define WHET_RUNTIME_TIMELINE_H

#include "runtime/error.h"

typedef struct Timeline Timeline;

Timeline *timeline_open(const char *path, Failure *failure);
bool timeline_close(Timeline *timeline, Failure *failure);

/* By clock_seconds; 0 for a NULL timeline. */
double timeline_now(const Timeline *timeline);

/* A negative number is left out. */
void timeline_name_thread(Timeline *timeline, const char *name, int number);

/* What this thread has done from `started` until now. Details that are zero are left out. */
typedef struct {
    const char *category, *name;
    double started;
    uint64_t task;
    const char *device, *region, *knobs, *origin;
    int64_t array, bytes;
    uint64_t after; /* the last task that it waited for */
} Event;

void timeline_add(Timeline *timeline, const Event *event);

/* For a task that held no thread, and so may overlap others. */
void timeline_add_overlapping(Timeline *timeline, const char *name, double started, uint64_t task);

#endif
