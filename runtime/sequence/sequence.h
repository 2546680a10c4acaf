/* Calls that are recorded once and replayed. */
#ifndef WHET_RUNTIME_SEQUENCE_H
#define WHET_RUNTIME_SEQUENCE_H

#include "runtime/call/call.h"

/* Whether this thread is recording. If so the call is recorded; or, if `status` says that it was
 * refused, the sequence is spoiled. */
bool sequence_capture(const Call *call, whet_status status);

/* runtime_enter and runtime_start, for a public function that cannot be recorded. It also refuses a
 * thread that is recording, for which the function would run out of its order. */
whet_status sequence_enter_unrecorded(whet_runtime *runtime, const char *function);

/* For whet_close, before the arrays go. */
void sequences_close(whet_runtime *runtime);

#endif
