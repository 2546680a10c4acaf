/* A device as the runtime uses it. */
#ifndef WHET_RUNTIME_PLACE_H
#define WHET_RUNTIME_PLACE_H

#include "runtime/error.h"
#include "runtime/kernel/engine.h"

#include <pthread.h>
#include <stdatomic.h>

enum { LIMIT_PLACES = 60 };

typedef enum {
    TALLY_CALLS, /* a part of a split call counts as one */
    TALLY_LAUNCHES,
    TALLY_TASKS, /* on the host */
    TALLY_TRANSFERS,
    TALLY_BYTES_TO_DEVICE,
    TALLY_BYTES_FROM_DEVICE,
    TALLY_BYTES_HELD,
    TALLY_EVICTIONS,
    TALLY_MESSAGES_SENT, /* between ranks, which count as the processor's */
    TALLY_MESSAGES_RECEIVED,
    TALLY_BYTES_SENT,
    TALLY_BYTES_RECEIVED,
    TALLY_COUNT
} Tally;

typedef struct Replica Replica;

/* Place 0 is always the processor, whose memory is the host's, and which has a thread for each
 * core. Any other has one thread, and buffers of its own. */
typedef struct {
    whet_runtime *runtime;
    int index;
    char *name;    /* "opencl:1" */
    bool is_spare; /* an OpenCL device that is opened only for a kernel that suits no other */

    Engine *engine; /* on the processor, for calls on one thread */

    /* Held while data leaves it, and while its buffers change. Only its own thread makes or evicts
     * buffers. It comes before a storage's lock. */
    pthread_mutex_t lock;
    Replica *newest, *oldest; /* by their last use */
    int64_t capacity;         /* bytes */

    /* A call counts as finished once it is in the engine's queue, as all else on that device
     * follows it there. So a fault may show later, and then nothing on the device is trusted. */
    _Atomic int64_t launched, settled; /* the second counts those known to have ended */
    atomic_bool is_lost;

    /* For choosing among places; times are in seconds, by clock_seconds. */
    atomic_int queued;
    _Atomic double usual_seconds, busy_until;

    _Atomic int64_t tallies[TALLY_COUNT];
} Place;

#define PLACE_BIT(index) (UINT64_C(1) << (index))

/* Opens the devices of whet_open. They report as the public functions do. */
whet_status places_open(whet_runtime *runtime, const char *devices);
void places_close(whet_runtime *runtime);

/* Once the options are fixed. The second may leave the engine NULL. */
void place_set_capacity(Place *place);
void place_open_spare(Place *place);

/* The places that a list of names stands for; 0 after a failure. */
uint64_t places_named(whet_runtime *runtime, const char *names);

/* They wait for the engine's queue: for all of it, or until it has read what was sent from the
 * host. If they fail, the device is lost. */
bool place_settle(Place *place, Failure *failure);
bool place_await_uploads(Place *place, Failure *failure);

/* Fails if the device is lost. */
bool place_check(const Place *place, Failure *failure);

/* Before anything is measured: how many times faster than the processor it is taken to be. */
double place_presumed_speed(const Place *place);

static inline void place_count(Place *place, Tally tally, int64_t amount)
{
    atomic_fetch_add_explicit(&place->tallies[tally], amount, memory_order_relaxed);
}

#endif
