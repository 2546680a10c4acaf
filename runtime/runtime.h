/* All that one whet_open makes. */
#ifndef WHET_RUNTIME_RUNTIME_H
#define WHET_RUNTIME_RUNTIME_H

#include "runtime/array/array.h"
#include "runtime/device/place.h"
#include "runtime/error.h"
#include "runtime/kernel/kernel.h"

typedef struct Scheduler Scheduler;
typedef struct Timeline Timeline;

/* What whet_set sets. Each has a row in runtime/options.c. */
typedef struct {
    KernelPolicy policy;
    char *trace;
    int64_t threads;
    int64_t device_memory; /* bytes that each device may hold; 0 for all that it has */
    bool poison;           /* whatever is not valid in a memory is overwritten there */
} RuntimeOptions;

struct whet_runtime {
    RuntimeOptions options; /* fixed once it has started */
    atomic_bool has_started;
    Place *places;
    int place_count;
    Scheduler *scheduler;
    Timeline *timeline; /* NULL without a trace */

    pthread_mutex_t lock; /* for starting, and for `failure` */
    Failure failure;      /* the first since the last whet_wait */

    pthread_mutex_t arrays_lock;
    Storage *storages;
    int64_t storages_made;
    void *wrapped; /* a tree of the wrapped storages, by address */

    whet_kernel *kernels; /* under `lock` */
    void *sequences;
    void *cluster;
};

/* Fixes the options and starts the threads, the first time. Whatever makes an array, a kernel or a
 * task calls it. It reports as the public functions do. */
whet_status runtime_start(whet_runtime *runtime);

#endif
