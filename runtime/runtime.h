/* All that one whet_open makes. */
#ifndef WHET_RUNTIME_RUNTIME_H
#define WHET_RUNTIME_RUNTIME_H

#include "runtime/array/array.h"
#include "runtime/device/place.h"
#include "runtime/error.h"
#include "runtime/kernel/kernel.h"

typedef struct Balance Balance;
typedef struct Cluster Cluster;
typedef struct Scheduler Scheduler;
typedef struct Timeline Timeline;

typedef enum { CLUSTER_IMPLICIT, CLUSTER_EXPLICIT, CLUSTER_NONE } ClusterMode;

/* What whet_set sets. Each has a row in runtime/options.c. */
typedef struct {
    KernelPolicy policy;
    char *trace;
    int threads;
    int64_t device_memory; /* bytes that each device may hold; 0 for all that it has */
    ClusterMode cluster;
    bool split_evenly;
    bool poison; /* whatever is not valid in a memory is overwritten there */
} RuntimeOptions;

struct whet_runtime {
    pthread_mutex_t start_lock;
    RuntimeOptions options; /* fixed once it has started */
    atomic_bool has_started;
    Place *places;
    int place_count;
    uint64_t listed;     /* a bit for each place */
    Engine *wide_engine; /* the processor, for a call on all threads */
    Balance *balances;   /* under `lock` */
    Scheduler *scheduler;
    Timeline *timeline; /* NULL without a trace */

    pthread_mutex_t lock;
    Failure failure; /* the first since the last whet_wait; under `lock` */

    pthread_mutex_t arrays_lock;
    Storage *storages;
    _Atomic int64_t storages_made;
    void *wrapped; /* a tree of the wrapped storages, by address */

    whet_kernel *kernels;     /* under `lock` */
    whet_sequence *sequences; /* likewise */
    atomic_int recordings;    /* those of them that have not ended */
    Cluster *cluster;
};

/* Fixes the options and starts the threads, the first time. Whatever makes an array, a kernel or a
 * task calls it. It reports as the public functions do. */
whet_status runtime_start(whet_runtime *runtime);

/* How a public function begins: it refuses a NULL runtime, and a call from inside a task. */
whet_status runtime_enter(whet_runtime *runtime, const char *function);

/* Until all tasks so far have finished, on the devices too. What fails is kept. */
void runtime_wait(whet_runtime *runtime);

/* Takes the defaults from the environment. */
whet_status options_start(whet_runtime *runtime);

/* Ties them to the present working folder. */
void options_fix(RuntimeOptions *options);
void options_release(RuntimeOptions *options);

#endif
