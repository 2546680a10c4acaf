/* Arrays, views, and the storage that they share. */
#ifndef WHET_RUNTIME_ARRAY_H
#define WHET_RUNTIME_ARRAY_H

#include "runtime/array/box_map.h"
#include "runtime/error.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Replica Replica;
typedef struct Storage Storage;

enum { READERS = 3 };

/* References to tasks. More readers than fit are replaced by one join that waits for them. */
typedef struct {
    uint64_t writer, readers[READERS];
} Users;

/* The elements of an array and its views. It outlives its handles until its last task has run. */
struct Storage {
    whet_runtime *runtime;
    int64_t number; /* from 1, in the order made */
    Type type;
    size_t element_bytes;
    Box frame;  /* from 0 */
    char *host; /* holds `frame`. Of the runtime's own, only pages that are used take memory. */
    bool is_wrapped;
    atomic_bool is_freed; /* by whet_free, after which wrapped memory is not ours to use */
    atomic_int holders;   /* its handles together, and each storage_retain */
    void *cluster;

    /* Under the runtime's `arrays_lock`. */
    whet_array *handles;
    Storage *next, *previous;

    /* See runtime/task/dependences.c; under the scheduler's lock. */
    BoxMap users;
    Users bystanders; /* whose uses are empty */
    int64_t users_to_sweep;

    /* See runtime/array/coherence.c. */
    pthread_mutex_t lock;
    atomic_bool is_plain; /* all is on the host alone, and nothing is spoiled */
    BoxMap states;
    char *spoiled_by;  /* the message of the last failure that spoiled a part */
    Replica *replicas; /* one for each place */
};

struct whet_array {
    Storage *storage;
    Box box;  /* in the storage */
    int rank; /* that of the box, or 0 */
    bool is_view;
    whet_array *next, *previous;
};

/* What a task does with some elements. WHET_WRITE alone means that it sets every one of them. */
typedef struct {
    Storage *storage;
    Box box; /* in the storage */
    whet_mode mode;
} Use;

/* Zeros, held once and with no handle; `frame` starts at 0. NULL if memory is short. */
Storage *storage_new(whet_runtime *runtime, Type type, const Box *frame, Failure *failure);

/* The same over the caller's memory. */
Storage *storage_wrap(whet_runtime *runtime, Type type, const Box *frame, void *memory);

/* At once: no task may use it. */
void storage_destroy(Storage *storage);

/* The last release frees it, once the tasks that have been submitted are done with it. */
void storage_retain(Storage *storage);
void storage_release(Storage *storage);

/* Chooses between small and huge pages for the host's memory. */
void storage_advise_pages(const Storage *storage);

/* The host's address of the first element of a box. */
void *storage_address(const Storage *storage, const Box *box);

/* runtime_enter and sequence_enter_unrecorded, for a function that takes an array. */
whet_status array_enter(const whet_array *array, const char *function);
whet_status array_enter_unrecorded(const whet_array *array, const char *function);

/* `type` must be one that exists. */
Type array_core_type(whet_type type);

/* whet_access within this process. It reports as the public functions do. */
whet_status array_access(const Use *use);

/* For whet_close. */
void arrays_free_all(whet_runtime *runtime);

#endif
