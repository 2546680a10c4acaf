#include "runtime/error.h"

#include "runtime/cluster/cluster.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local Failure last_failure;

static void failure_format(Failure *failure, whet_status status, const char *format, va_list list)
{
    Diagnostic made = {.failed = true}; /* as the old text may be among the arguments */
    vsnprintf(made.text, sizeof made.text, format, list);
    *failure = (Failure){status, made};
}

bool failure_set(Failure *failure, whet_status status, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    failure_format(failure, status, format, list);
    va_end(list);
    return false;
}

void runtime_keep_shared_failure(whet_runtime *runtime, whet_status status, const char *text)
{
    pthread_mutex_lock(&runtime->lock);
    if (!runtime->failure.status)
        failure_set(&runtime->failure, status, "%s", text);
    pthread_mutex_unlock(&runtime->lock);
}

void runtime_keep_failure(whet_runtime *runtime, whet_status status, const char *text)
{
    runtime_keep_shared_failure(runtime, status, text);
    cluster_fail(runtime, text);
}

whet_status runtime_fail(whet_runtime *runtime, whet_status status, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    failure_format(&last_failure, status, format, list);
    va_end(list);
    if (runtime)
        runtime_keep_failure(runtime, status, last_failure.diagnostic.text);
    return status;
}

whet_status runtime_fail_null(whet_runtime *runtime, const char *function, const char *what)
{
    if (last_failure.status)
        return runtime_fail(runtime, last_failure.status, "%s", last_failure.diagnostic.text);
    return runtime_fail(runtime, WHET_INVALID, "%s: %s is NULL", function, what);
}

const char *whet_error(void)
{
    return last_failure.diagnostic.text;
}
