/* The progress line, on standard error: rewritten in place on a terminal, and otherwise a plain
 * line every few seconds, or just one where there are no figures. */
#ifndef WHET_APPS_PROGRESS_H
#define WHET_APPS_PROGRESS_H

#include "autotune/tuning/tune.h"

/* A zeroed Progress is ready. */
typedef struct {
    TuneProgress tuning;
    const char *subject; /* "2 of 10: ", where a command has several; or NULL */
    double next;         /* when to show it */
    bool on_screen;
    bool said_activity; /* in a plain line without figures */
} Progress;

/* A Watch's function, whose context is a Progress. */
bool progress_update(void *context, const char *activity);

/* Makes way for other output. */
void progress_clear(Progress *progress);

#endif
