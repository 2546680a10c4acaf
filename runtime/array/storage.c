#include "runtime/array/coherence.h"
#include "runtime/array/replica.h"
#include "runtime/cluster/cluster.h"
#include "runtime/heap.h"
#include "runtime/task/scheduler.h"
#include "runtime/timeline.h"

#include <sys/mman.h>

enum { ALIGNMENT = 64, MAPPED_BYTES = 128 << 10, HUGE_PAGE_BYTES = 4 << 20 };

static size_t bytes_of(Type type, const Box *frame)
{
    return (size_t)box_volume(frame) * (size_t)type_bytes(type);
}

/* A rank touches only its share of an array, which as a whole may be larger than its machine. */
static void *allocate_zeros(const whet_runtime *runtime, size_t bytes)
{
    if (bytes < MAPPED_BYTES) {
        void *memory = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
        return memory ? memset(memory, 0, bytes) : NULL;
    }
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (cluster_is_implicit(runtime) ? MAP_NORESERVE : 0);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void storage_advise_pages(const Storage *storage)
{
    size_t bytes = bytes_of(storage->type, &storage->frame);
    if (storage->is_wrapped || bytes < HUGE_PAGE_BYTES)
        return;
    if (cluster_is_implicit(storage->runtime))
        cluster_advise_pages(storage->runtime->cluster, storage);
    else
        madvise(storage->host, bytes, MADV_HUGEPAGE);
}

static Storage *make(whet_runtime *runtime, Type type, const Box *frame, void *memory,
                     bool is_wrapped)
{
    Storage *storage = HEAP_NEW(Storage, 1);
    *storage = (Storage){.runtime = runtime,
                         .number = ++runtime->storages_made,
                         .type = type,
                         .element_bytes = (size_t)type_bytes(type),
                         .frame = *frame,
                         .host = memory,
                         .is_wrapped = is_wrapped,
                         .holders = 1,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .replicas = HEAP_NEW(Replica, runtime->place_count)};
    for (int i = 0; i < runtime->place_count; i++)
        storage->replicas[i].storage = storage;
    dependences_start(storage);
    coherence_start(storage);
    return storage;
}

Storage *storage_new(whet_runtime *runtime, Type type, const Box *frame, Failure *failure)
{
    void *memory = allocate_zeros(runtime, bytes_of(type, frame));
    if (!memory) {
        failure_set(failure, WHET_NO_MEMORY, "the host has no memory for an array of %zu bytes",
                    bytes_of(type, frame));
        return NULL;
    }
    Storage *storage = make(runtime, type, frame, memory, false);
    storage_advise_pages(storage);
    return storage;
}

Storage *storage_wrap(whet_runtime *runtime, Type type, const Box *frame, void *memory)
{
    return make(runtime, type, frame, memory, true);
}

void storage_destroy(Storage *storage)
{
    replicas_drop(storage);
    cluster_forget(storage);
    size_t bytes = bytes_of(storage->type, &storage->frame);
    if (!storage->is_wrapped && bytes < MAPPED_BYTES)
        free(storage->host);
    else if (!storage->is_wrapped)
        munmap(storage->host, bytes);
    box_map_release(&storage->users);
    box_map_release(&storage->states);
    pthread_mutex_destroy(&storage->lock);
    free(storage->spoiled_by);
    free(storage->replicas);
    free(storage);
}

void storage_retain(Storage *storage)
{
    storage->holders++;
}

static Task *run_destruction(Job *job)
{
    Task *task = (Task *)job;
    storage_destroy(task->uses->storage);
    return task;
}

static void queue_destruction(Task *task)
{
    task->job.run = run_destruction;
    scheduler_queue(task->runtime->scheduler, 0, &task->job);
}

void storage_release(Storage *storage)
{
    static const TaskKind destruction = {.ready = queue_destruction};
    if (--storage->holders)
        return;
    Task *task = task_new(storage->runtime, &destruction, "free", 1, 0);
    *task->uses = (Use){storage, storage->frame, WHET_WRITE};
    task_submit(task);
}

void *storage_address(const Storage *storage, const Box *box)
{
    int64_t offset = box_is_empty(box) ? 0 : box_offset(box, &storage->frame);
    return storage->host + (size_t)offset * storage->element_bytes;
}

/* The host's access is a task that the application's thread runs itself. */
static void rouse_host(Task *task)
{
    scheduler_rouse(task->runtime->scheduler);
}

static bool is_ready(const Scheduler *scheduler, const void *task)
{
    (void)scheduler;
    return !((const Task *)task)->waiting_for;
}

whet_status array_access(const Use *use)
{
    static const TaskKind access = {.ready = rouse_host};
    whet_runtime *runtime = use->storage->runtime;
    Task *task = task_new(runtime, &access, "access", 1, 0);
    *task->uses = *use;
    double started = timeline_now(runtime->timeline);
    task_submit(task);
    pthread_mutex_lock(&runtime->scheduler->lock);
    scheduler_sleep(runtime->scheduler, is_ready, task, 0);
    pthread_mutex_unlock(&runtime->scheduler->lock);

    Failure failure;
    bool acquired = coherence_acquire(runtime->places, use, 1, &failure);
    if (started)
        timeline_add(runtime->timeline,
                     &(Event){"wait", "access", started, task->job.serial,
                              .array = use->storage->number, .after = task->released_by});
    task_finish(task, NULL);
    return acquired ? WHET_OK
                    : runtime_fail(runtime, failure.status, "%s", failure.diagnostic.text);
}
