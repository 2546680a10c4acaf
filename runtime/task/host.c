/* Tasks that run an application's function. */
#include "runtime/array/coherence.h"
#include "runtime/cluster/cluster.h"
#include "runtime/sequence/sequence.h"
#include "runtime/task/scheduler.h"
#include "runtime/timeline.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_HOST_USES = 1 << 16, LIMIT_CONTEXT_BYTES = 1 << 20, LIMIT_NAME = 200 };

/* The addresses and the name follow the copy of the context. */
typedef struct {
    whet_function function;
    void *context;
    void **addresses;
    alignas(max_align_t) char copy[];
} HostTask;

static _Thread_local bool is_calling;

bool task_is_calling(void)
{
    return is_calling;
}

static bool call_function(Task *task, Failure *failure)
{
    const HostTask *host = task->data;
    Timeline *timeline = task->runtime->timeline;
    double started = timeline_now(timeline);
    is_calling = true;
    int result = host->function(host->context, host->addresses);
    is_calling = false;
    place_count(task->runtime->places, TALLY_TASKS, 1);
    if (timeline)
        timeline_add(timeline, &(Event){"task", task->name, started, task->job.serial,
                                        .after = task->released_by});
    return !result ||
           failure_set(failure, WHET_FAILED, "the task '%s' returned %d", task->name, result);
}

static Task *run_host_task(Job *job)
{
    Task *task = (Task *)job;
    Failure failure;
    if (!coherence_acquire(task->runtime->places, task->uses, task->use_count, &failure) ||
        !call_function(task, &failure))
        task_fail(task, &failure);
    return task;
}

static void queue_host_task(Task *task)
{
    task->job.run = run_host_task;
    scheduler_queue(task->runtime->scheduler, 0, &task->job);
}

static const TaskKind host_kind = {.ready = queue_host_task};

static whet_status check_uses(whet_runtime *runtime, const char *name, int count,
                              const whet_use *uses)
{
    if (count < 0 || count > LIMIT_HOST_USES || (count && !uses))
        return runtime_fail(runtime, WHET_INVALID,
                            "the task '%s' has %d uses%s; give a list of 0 to %d", name, count,
                            uses ? "" : " at NULL", LIMIT_HOST_USES);
    for (int i = 0; i < count; i++) {
        if (!uses[i].array)
            return runtime_fail_null(runtime, "whet_task", "an array");
        if (uses[i].array->storage->runtime != runtime)
            return runtime_fail(runtime, WHET_INVALID,
                                "the task '%s': array %d belongs to another runtime", name, i + 1);
        if (uses[i].mode < WHET_READ || uses[i].mode > WHET_READ_WRITE)
            return runtime_fail(runtime, WHET_INVALID,
                                "the task '%s': array %d has the mode %d; give WHET_READ, "
                                "WHET_WRITE or WHET_READ_WRITE",
                                name, i + 1, (int)uses[i].mode);
    }
    return WHET_OK;
}

static Task *make_task(whet_runtime *runtime, const char *name, whet_function function,
                       void *context, size_t context_bytes, int count, const whet_use *uses)
{
    size_t name_length = strnlen(name, LIMIT_NAME);
    size_t addresses = (context_bytes + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    size_t text = addresses + sizeof(void *) * (size_t)count;
    Task *task =
        task_new(runtime, &host_kind, NULL, count, sizeof(HostTask) + text + name_length + 1);
    HostTask *host = task->data;
    task->job.sort = (uintptr_t)function;
    host->function = function;
    host->context = context_bytes ? memcpy(host->copy, context, context_bytes) : context;
    host->addresses = (void **)(host->copy + addresses);
    task->name = memcpy(host->copy + text, name, name_length);
    host->copy[text + name_length] = '\0';
    for (int i = 0; i < count; i++) {
        const whet_array *array = uses[i].array;
        task->uses[i] = (Use){array->storage, array->box, uses[i].mode};
        host->addresses[i] = storage_address(array->storage, &array->box);
    }
    return task;
}

whet_status whet_task(whet_runtime *runtime, const char *name, whet_function function,
                      void *context, size_t context_bytes, int count, const whet_use *uses)
{
    name = name ? name : "task";
    whet_status status = sequence_enter_unrecorded(runtime, "whet_task");
    if (status)
        return status;
    if (!function || (context_bytes && !context))
        return runtime_fail(runtime, WHET_INVALID, "the task '%s': its %s is NULL", name,
                            function ? "context" : "function");
    if (context_bytes > LIMIT_CONTEXT_BYTES)
        return runtime_fail(runtime, WHET_INVALID,
                            "the task '%s' has a context of %zu bytes, and the limit is %d; give "
                            "it an array",
                            name, context_bytes, LIMIT_CONTEXT_BYTES);
    status = check_uses(runtime, name, count, uses);
    if (status)
        return status;
    Task *task = make_task(runtime, name, function, context, context_bytes, count, uses);
    if (!cluster_is_implicit(runtime) || cluster_task(runtime->cluster, task->uses, count))
        task_submit(task);
    else
        free(task);
    return WHET_OK;
}
