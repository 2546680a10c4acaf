/* What a worker is asked, and what it answers. Both ends are one build of whet, so structures go
 * over the socket as they are. Each request gets one reply. */
#ifndef WHET_AUTOTUNE_PROTOCOL_H
#define WHET_AUTOTUNE_PROTOCOL_H

#include "autotune/counters/counters.h"
#include "autotune/data/outcome.h"
#include "backends/device.h"
#include "backends/system/cache.h"
#include "backends/system/process.h"

enum {
    WORKER_SOCKET = PROCESS_FIRST_DESCRIPTOR,
    WORKER_MEMORY,      /* the problem's */
    LIMIT_LOADED = 16,  /* variants that a worker holds at once */
    LIMIT_SAMPLES = 16, /* in one reply */
};

typedef enum {
    PLACEMENT_GUARDED,    /* each array ends at a page that cannot be touched */
    PLACEMENT_TIMED,      /* aligned to 64 bytes, as aligned_alloc would place them */
    PLACEMENT_MISALIGNED, /* aligned to one element only */
} Placement;

typedef enum {
    REQUEST_LIST,    /* payload: a backend's name. The reply's is its Devices. */
    REQUEST_PROBE,   /* payload: an Opening. The reply's is its Counters, once they are tried. */
    REQUEST_OPEN,    /* payload: an Opening, then the problem's Slots */
    REQUEST_LOAD,    /* payload: packed code, to hold in place of what `module` held */
    REQUEST_PREPARE, /* gives every array its initial values, in `placement` */
    REQUEST_CALL,    /* takes `count` samples of `batch` calls each */
    REQUEST_COUNT,   /* makes as many calls as the counters need */
    REQUEST_JUDGE,   /* the last call */
    REQUEST_FETCH,   /* its outputs */
} RequestKind;

typedef struct {
    RequestKind kind;
    int module;
    Placement placement;
    int count;
    int64_t batch;       /* 0: as many calls as the clock needs, which also warms up */
    double warm_seconds; /* of calls before the samples; any amount makes at least one */
    bool as_expected;    /* fetches into the expected values, not the results */
    size_t payload_bytes;
} Request;

typedef struct {
    Device device;
    Cache cache;
    size_t memory_bytes;
    Counters counters;
} Opening;

typedef struct {
    Outcome outcome;
    bool unharmed; /* by a failure, so that the worker may go on */
    int64_t batch;
    double samples[LIMIT_SAMPLES]; /* seconds for one call */
    Counts counts;
    size_t payload_bytes;
} Reply;

/* These block, and fail when the other end is gone. */
bool protocol_send(int socket, const void *bytes, size_t count);
bool protocol_receive(int socket, void *bytes, size_t count);

#endif
