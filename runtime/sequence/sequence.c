#include "runtime/sequence/sequence.h"

#include "core/base/plain_locale.h"
#include "runtime/heap.h"
#include "runtime/runtime.h"
#include "runtime/sequence/fusion.h"

#include <inttypes.h>

struct whet_sequence {
    whet_runtime *runtime;

    /* Under the runtime's lock. The calls change only while they are being recorded. */
    whet_sequence *next;
    bool is_recording;
    pthread_t recorder;
    CallList recorded; /* each argument retains its storage */
    Failure failure;   /* of a call that could not be recorded */

    pthread_mutex_t lock;
    Arena arena;
    CallList calls; /* what a replay submits */
    bool is_final;
};

/* The caller holds the runtime's lock. */
static whet_sequence *find_recording(const whet_runtime *runtime)
{
    whet_sequence *sequence = runtime->sequences;
    while (sequence &&
           !(sequence->is_recording && pthread_equal(sequence->recorder, pthread_self())))
        sequence = sequence->next;
    return sequence;
}

static whet_sequence *own_recording(whet_runtime *runtime)
{
    if (!atomic_load(&runtime->recordings))
        return NULL;
    pthread_mutex_lock(&runtime->lock);
    whet_sequence *sequence = find_recording(runtime);
    pthread_mutex_unlock(&runtime->lock);
    return sequence;
}

static void for_each_storage(CallList calls, void (*visit)(Storage *))
{
    for (int i = 0; i < calls.count; i++)
        for (int j = 0; j < calls.items[i].count; j++)
            if (calls.items[i].arguments[j].storage)
                visit(calls.items[i].arguments[j].storage);
}

bool sequence_capture(const Call *call, whet_status status)
{
    whet_runtime *runtime = call->kernel->runtime;
    whet_sequence *sequence = own_recording(runtime);
    if (sequence && status && !sequence->failure.status)
        failure_set(&sequence->failure, status, "%s", whet_error());
    if (!sequence || status)
        return sequence;
    Call kept = *call;
    kept.arguments =
        arena_copy(&sequence->arena, call->arguments, (size_t)call->count * sizeof(CallArgument));
    for_each_storage((CallList){&kept, 1}, storage_retain);
    pthread_mutex_lock(&runtime->lock);
    LIST_PUSH(&sequence->arena, sequence->recorded, kept);
    pthread_mutex_unlock(&runtime->lock);
    return true;
}

static whet_status refuse_if_recording(whet_runtime *runtime, const char *function)
{
    return own_recording(runtime)
               ? runtime_fail(runtime, WHET_INVALID,
                              "%s: this thread is recording, and a sequence holds only calls of "
                              "kernels; call whet_record_end first",
                              function)
               : WHET_OK;
}

whet_status sequence_enter_unrecorded(whet_runtime *runtime, const char *function)
{
    whet_status status = runtime_enter(runtime, function);
    status = status ? status : refuse_if_recording(runtime, function);
    return status ? status : runtime_start(runtime);
}

whet_status whet_record(whet_runtime *runtime)
{
    whet_status status = runtime_enter(runtime, "whet_record");
    status = status ? status : refuse_if_recording(runtime, "whet_record");
    if (status)
        return status;
    whet_sequence *sequence = HEAP_NEW(whet_sequence, 1);
    pthread_mutex_lock(&runtime->lock);
    *sequence = (whet_sequence){runtime, runtime->sequences, true, pthread_self(),
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    runtime->sequences = sequence;
    runtime->recordings++;
    pthread_mutex_unlock(&runtime->lock);
    return WHET_OK;
}

whet_sequence *whet_record_end(whet_runtime *runtime)
{
    if (runtime_enter(runtime, "whet_record_end"))
        return NULL;
    pthread_mutex_lock(&runtime->lock);
    whet_sequence *sequence = find_recording(runtime);
    if (sequence) {
        sequence->is_recording = false;
        sequence->calls = sequence->recorded;
        runtime->recordings--;
    }
    pthread_mutex_unlock(&runtime->lock);
    if (sequence && !sequence->failure.status)
        return sequence;
    if (sequence)
        runtime_fail(runtime, sequence->failure.status, "%s", sequence->failure.diagnostic.text);
    else
        runtime_fail(runtime, WHET_INVALID,
                     "whet_record_end: this thread is not recording; call whet_record first");
    whet_sequence_free(sequence);
    return NULL;
}

static int count_uses(const Storage *storage, const Call *calls, int count)
{
    int uses = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < calls[i].count; j++)
            uses += calls[i].arguments[j].storage == storage;
    return uses;
}

static bool is_private(void *context, const Storage *storage, const Call *calls, int count)
{
    whet_runtime *runtime = context;
    if (storage->is_wrapped || !storage->is_freed)
        return false;
    int uses = 0;
    pthread_mutex_lock(&runtime->lock);
    for (const whet_sequence *each = runtime->sequences; each; each = each->next)
        uses += count_uses(storage, each->recorded.items, each->recorded.count);
    pthread_mutex_unlock(&runtime->lock);
    return uses == count_uses(storage, calls, count);
}

whet_status whet_finalise(whet_sequence *sequence)
{
    USE_PLAIN_LOCALE();
    if (!sequence)
        return runtime_fail_null(NULL, "whet_finalise", "the sequence");
    whet_status status = runtime_enter(sequence->runtime, "whet_finalise");
    if (status)
        return status;
    pthread_mutex_lock(&sequence->lock);
    if (!sequence->is_final)
        sequence->calls =
            fusion_apply(&sequence->arena, sequence->recorded, is_private, sequence->runtime);
    sequence->is_final = true;
    pthread_mutex_unlock(&sequence->lock);
    return WHET_OK;
}

whet_status whet_replay(whet_sequence *sequence, int64_t times)
{
    if (!sequence)
        return runtime_fail_null(NULL, "whet_replay", "the sequence");
    whet_status status = runtime_enter(sequence->runtime, "whet_replay");
    if (!status && times < 0)
        return runtime_fail(sequence->runtime, WHET_INVALID,
                            "whet_replay: a sequence cannot run %" PRId64 " times", times);
    pthread_mutex_lock(&sequence->lock);
    CallList calls = own_recording(sequence->runtime) ? sequence->recorded : sequence->calls;
    pthread_mutex_unlock(&sequence->lock);
    for (int64_t round = 0; round < times && calls.count && !status; round++)
        for (int i = 0; i < calls.count && !status; i++)
            if (!sequence_capture(&calls.items[i], WHET_OK))
                status = call_dispatch(&calls.items[i]);
    return status;
}

int whet_sequence_length(whet_sequence *sequence)
{
    if (!sequence)
        return 0;
    pthread_mutex_lock(&sequence->lock);
    int length = sequence->calls.count;
    pthread_mutex_unlock(&sequence->lock);
    return length;
}

void whet_sequence_free(whet_sequence *sequence)
{
    if (!sequence)
        return;
    whet_runtime *runtime = sequence->runtime;
    pthread_mutex_lock(&runtime->lock);
    whet_sequence **link = &runtime->sequences;
    while (*link != sequence)
        link = &(*link)->next;
    *link = sequence->next;
    pthread_mutex_unlock(&runtime->lock);
    for_each_storage(sequence->recorded, storage_release);
    arena_release(&sequence->arena);
    free(sequence);
}

void sequences_close(whet_runtime *runtime)
{
    while (runtime->sequences)
        whet_sequence_free(runtime->sequences);
}
