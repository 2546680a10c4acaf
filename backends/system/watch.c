#include "backends/system/watch.h"

#include <time.h>

bool watch_continues(Watch watch, const char *activity, Diagnostic *diagnostic)
{
    if (!watch.keep_going || watch.keep_going(watch.context, activity))
        return true;
    return diagnose(diagnostic, NO_POSITION, "interrupted");
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
