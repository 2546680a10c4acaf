/* The tuner's end of a worker: the program whet-worker, our companion or at $WHET_WORKER. */
#ifndef WHET_AUTOTUNE_WORKER_H
#define WHET_AUTOTUNE_WORKER_H

#include "autotune/worker/protocol.h"
#include "backends/system/watch.h"

#include <limits.h>

/* A zeroed Worker is not running. */
typedef struct {
    bool running;
    Process process;
    int socket;
} Worker;

bool worker_find_program(char path[PATH_MAX], Diagnostic *diagnostic);

/* `memory` is a problem's descriptor, or -1. `settings` are as for a Command. */
bool worker_start(Worker *worker, int memory, const char *const *settings, Diagnostic *diagnostic);
void worker_stop(Worker *worker);

typedef struct {
    double seconds; /* 0: no limit */
    Watch watch;
    const char *activity;
} Patience;

/* A worker that dies or takes too long gives a reply of `crashed` or `timeout`. After those, and
 * any other harm, it is no longer running. Fails only when interrupted. The reply's payload is left
 * for the caller to receive. */
bool worker_ask(Worker *worker, const Request *request, const void *payload, Patience patience,
                Reply *reply, Diagnostic *diagnostic);

#endif
