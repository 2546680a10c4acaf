/* How a caller follows, and ends, work that waits for other processes. */
#ifndef WHET_BACKENDS_WATCH_H
#define WHET_BACKENDS_WATCH_H

#include "core/base/diagnostic.h"

/* `keep_going` is called at least twenty times a second during any wait, with words for a progress
 * line ("building"). Once it returns false, the children are killed and the function that waited
 * fails with the diagnostic "interrupted". A zeroed Watch never interrupts. */
typedef struct {
    bool (*keep_going)(void *context, const char *activity);
    void *context;
} Watch;

enum { WATCH_MILLISECONDS = 40 };

bool watch_continues(Watch watch, const char *activity, Diagnostic *diagnostic);

/* Seconds on a clock that never steps back. */
double clock_seconds(void);

#endif
