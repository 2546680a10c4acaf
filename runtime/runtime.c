#include "runtime/runtime.h"

#include "runtime/call/balance.h"
#include "runtime/call/call.h"
#include "runtime/cluster/cluster.h"
#include "runtime/heap.h"
#include "runtime/sequence/sequence.h"
#include "runtime/task/scheduler.h"
#include "runtime/timeline.h"

const char *whet_version(void)
{
    return WHET_VERSION;
}

whet_status runtime_enter(whet_runtime *runtime, const char *function)
{
    if (!runtime)
        return runtime_fail_null(NULL, function, "the runtime");
    if (task_is_calling())
        return runtime_fail(runtime, WHET_INVALID,
                            "a task may not call %s; list the arrays that it needs as its uses",
                            function);
    return WHET_OK;
}

static void release(whet_runtime *runtime)
{
    kernels_release(runtime);
    engine_close(runtime->wide_engine);
    places_close(runtime);
    options_release(&runtime->options);
    while (runtime->balances) {
        Balance *balance = runtime->balances;
        runtime->balances = balance->next;
        free(balance);
    }
    free(runtime);
}

whet_runtime *whet_open(const char *devices)
{
    whet_runtime *runtime = HEAP_NEW(whet_runtime, 1);
    pthread_mutex_init(&runtime->start_lock, NULL);
    pthread_mutex_init(&runtime->lock, NULL);
    pthread_mutex_init(&runtime->arrays_lock, NULL);
    if (!options_start(runtime) && !places_open(runtime, devices))
        return runtime;
    release(runtime);
    return NULL;
}

/* After a failure it can be tried again, with other options. */
static bool start(whet_runtime *runtime, Failure *failure)
{
    RuntimeOptions *options = &runtime->options;
    Diagnostic diagnostic = {0};
    options_fix(options);
    if (!cluster_open(runtime, failure))
        return false;
    engine_close(runtime->wide_engine);
    runtime->wide_engine = engine_open("cpu", options->threads, &diagnostic);
    if (!runtime->wide_engine)
        return failure_set(failure, WHET_UNAVAILABLE, "%s", diagnostic.text);
    options->threads = engine_device(runtime->wide_engine)->target.threads;
    for (int i = 1; i < runtime->place_count; i++)
        if (runtime->places[i].engine)
            place_set_capacity(&runtime->places[i]);
    if (options->trace && !runtime->timeline) {
        runtime->timeline = timeline_open(options->trace, failure);
        if (!runtime->timeline)
            return false;
    }
    return scheduler_start(runtime, options->threads, failure);
}

whet_status runtime_start(whet_runtime *runtime)
{
    if (runtime->has_started)
        return WHET_OK;
    Failure failure;
    pthread_mutex_lock(&runtime->start_lock);
    bool started = runtime->has_started || start(runtime, &failure);
    runtime->has_started = started;
    pthread_mutex_unlock(&runtime->start_lock);
    return started ? WHET_OK : runtime_fail(runtime, failure.status, "%s", failure.diagnostic.text);
}

void runtime_wait(whet_runtime *runtime)
{
    if (!runtime->has_started)
        return;
    tasks_wait(runtime);
    Failure failure;
    for (int i = 1; i < runtime->place_count; i++)
        if (!place_settle(&runtime->places[i], &failure))
            runtime_keep_failure(runtime, failure.status, failure.diagnostic.text);
}

static whet_status report_failure(whet_runtime *runtime)
{
    pthread_mutex_lock(&runtime->lock);
    whet_status status = runtime->failure.status;
    if (status)
        runtime_fail(NULL, status, "%s", runtime->failure.diagnostic.text);
    runtime->failure.status = WHET_OK;
    pthread_mutex_unlock(&runtime->lock);
    return status;
}

whet_status whet_wait(whet_runtime *runtime)
{
    whet_status status = runtime_enter(runtime, "whet_wait");
    if (status)
        return status;
    runtime_wait(runtime);
    return report_failure(runtime);
}

whet_status whet_close(whet_runtime *runtime)
{
    whet_status status = runtime_enter(runtime, "whet_close");
    if (status)
        return status;
    runtime_wait(runtime);
    sequences_close(runtime);
    if (runtime->has_started) {
        cluster_drop_parcels(runtime);
        arrays_free_all(runtime);
        tasks_wait(runtime);
        scheduler_stop(runtime);
    }
    cluster_close(runtime);
    Failure failure;
    if (!timeline_close(runtime->timeline, &failure))
        runtime_keep_failure(runtime, failure.status, failure.diagnostic.text);
    status = report_failure(runtime);
    release(runtime);
    return status;
}
