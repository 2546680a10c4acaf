/* A device as the runtime uses it. */
#ifndef WHET_RUNTIME_PLACE_H
#define WHET_RUNTIME_PLACE_H

#include "runtime/kernel/engine.h"
#include "runtime/whet.h"

#include <pthread.h>
#include <stdatomic.h>

enum { LIMIT_PLACES = 60 };

typedef enum {
    TALLY_CALLS, /* a part of a split call counts as one */
    TALLY_TASKS, /* on the host */
    TALLY_TRANSFERS,
    TALLY_BYTES_TO_DEVICE,
    TALLY_BYTES_FROM_DEVICE,
    TALLY_BYTES_HELD,
    TALLY_EVICTIONS,
    TALLY_COUNT
} Tally;

typedef struct Replica Replica;

/* Place 0 is always the processor, whose memory is the host's, and which has a thread for each
 * core. Any other has one thread, and buffers of its own. */
typedef struct {
    whet_runtime *runtime;
    int index;
    char name[96];  /* "opencl:1" */
    bool is_listed; /* whet_open named it */
    Engine *engine; /* on the processor, for calls on one thread */

    pthread_mutex_t lock; /* held while data moves to or from it */

    /* Its buffers, the one used last at the head; under `lock`. */
    Replica *newest, *oldest;
    int64_t capacity;

    _Atomic int64_t tallies[TALLY_COUNT];
} Place;

#endif
