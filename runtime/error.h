/* How failures reach the application. */
#ifndef WHET_RUNTIME_ERROR_H
#define WHET_RUNTIME_ERROR_H

#include "core/base/diagnostic.h"
#include "runtime/whet.h"

typedef struct {
    whet_status status;
    Diagnostic diagnostic;
} Failure;

/* For a public function that fails: sets this thread's message, keeps the failure for whet_wait if
 * `runtime` is not NULL, and returns the status. */
whet_status runtime_fail(whet_runtime *runtime, whet_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For one that was given a NULL handle: repeats this thread's last failure, or if there was none
 * says that `function` lacks its `what`. */
whet_status runtime_fail_null(whet_runtime *runtime, const char *function, const char *what);

/* Both keep a failure for whet_wait, unless an earlier one is waiting. The first also stops the
 * other ranks; the second is for one that they all know of. */
void runtime_keep_failure(whet_runtime *runtime, whet_status status, const char *text);
void runtime_keep_shared_failure(whet_runtime *runtime, whet_status status, const char *text);

/* Sets a failure anew, so that it need not be zeroed first. Returns false. */
bool failure_set(Failure *failure, whet_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
