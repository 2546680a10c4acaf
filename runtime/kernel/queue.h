/* An engine as preparing and launching see it. */
#ifndef WHET_RUNTIME_QUEUE_H
#define WHET_RUNTIME_QUEUE_H

#include "runtime/kernel/engine.h"

#include <pthread.h>
#include <stdatomic.h>

struct Engine {
    Device device;
    const Backend *backend;
    Context *context;
    bool is_processor;
    atomic_int holders; /* whoever opened it, and each kernel that is prepared for it */

    pthread_mutex_t lock;  /* for the context, */
    Diagnostic diagnostic; /* and what it reports */
};

/* Around any use of the context. The second passes on the context's failure unless `succeeded`,
 * which it returns. */
void engine_enter(Engine *engine);
bool engine_leave(Engine *engine, bool succeeded, Diagnostic *diagnostic);

#endif
