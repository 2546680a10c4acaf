#include "runtime/call/execution.h"

#include "backends/system/watch.h"
#include "runtime/array/coherence.h"
#include "runtime/array/replica.h"
#include "runtime/timeline.h"

/* A driver's queue takes memory too. */
enum { LIMIT_UNSETTLED = 1024 };

static Engine *engine_of(const Execution *execution)
{
    return execution->is_wide ? execution->place->runtime->wide_engine : execution->place->engine;
}

static bool blame(const Execution *execution, Failure *failure)
{
    return failure_set(failure, failure->status, "%s on %s: %s", execution->task->name,
                       execution->place->name, failure->diagnostic.text);
}

static bool reserve(const Execution *execution, Failure *failure)
{
    Use held[execution->call->count + 1];
    int count = call_holdings(execution->call, execution->part, held);
    return place_check(execution->place, failure) &&
           replicas_reserve(execution->place, held, count, failure);
}

static void locate(const CallArgument *argument, const Place *place, Operand *operand)
{
    operand->value = argument->value;
    const Storage *storage = argument->storage;
    if (!storage)
        return;
    const Replica *replica = &storage->replicas[place->index];
    const Box *frame = place->index && replica->buffer ? &replica->frame : &storage->frame;
    operand->value.buffer = place->index ? replica->buffer : storage->host;
    operand->origin = box_offset(&argument->box, frame);
    box_strides(frame, operand->strides);
}

/* Zeroing all its text would take longer than a small call. */
static void start_failure(Failure *failure)
{
    failure->status = WHET_FAILED;
    failure->diagnostic.failed = false;
    failure->diagnostic.text[0] = '\0';
}

static PreparedKernel *prepare(const Execution *execution, Operand *operands, Failure *failure)
{
    const Place *place = execution->place;
    if (place->index && !reserve(execution, failure))
        return NULL;
    for (int i = 0; i < execution->call->count; i++)
        locate(&execution->call->arguments[i], place, &operands[i]);
    Timeline *timeline = place->runtime->timeline;
    double started = timeline_now(timeline);
    start_failure(failure);
    PreparedKernel *prepared =
        kernel_prepare(execution->part, engine_of(execution), operands,
                       &place->runtime->options.policy, &failure->diagnostic);
    if (timeline_now(timeline) > started + 1e-4) /* otherwise it was at hand */
        timeline_add(timeline,
                     &(Event){"build", "choose and build", started,
                              .task = execution->task->job.serial, .device = place->name});
    return prepared;
}

bool execution_fetch(Execution *execution, Failure *failure)
{
    Operand operands[execution->call->count + 1];
    return (prepare(execution, operands, failure) &&
            coherence_fetch(execution->place, execution->uses, execution->use_count, failure)) ||
           blame(execution, failure);
}

static void add_to_timeline(const Execution *execution, const PreparedKernel *prepared,
                            double started)
{
    VariantFacts variant = kernel_variant(prepared);
    BoxText range = box_text(&(Box){1, {execution->part->range}});
    timeline_add(execution->place->runtime->timeline,
                 &(Event){"call", execution->task->name, started, execution->task->job.serial,
                          execution->place->name, range.text, variant.knobs, variant.origin,
                          .after = execution->task->released_by});
}

/* Arrays that are merely kept on a device give way to a kernel's temporaries. */
static bool launch_with_room(const Execution *execution, PreparedKernel *prepared,
                             const Operand *operands, Failure *failure)
{
    LaunchEnd end;
    do {
        start_failure(failure);
        end = kernel_launch(prepared, operands, &failure->diagnostic);
    } while (end == LAUNCH_END_NO_ROOM &&
             replicas_make_room(execution->place, execution->uses, execution->use_count));
    if (end == LAUNCH_END_NO_ROOM)
        failure->status = WHET_NO_MEMORY;
    return end == LAUNCH_END_DONE;
}

static bool launch(Execution *execution, PreparedKernel *prepared, const Operand *operands,
                   Failure *failure)
{
    Place *place = execution->place;
    bool is_timed = execution->is_timed || place->runtime->timeline;
    if ((is_timed || place->launched - place->settled >= LIMIT_UNSETTLED) &&
        !(place_await_uploads(place, failure) && place_settle(place, failure)))
        return false;
    double started = is_timed ? clock_seconds() : 0;
    if (!launch_with_room(execution, prepared, operands, failure))
        return false;
    place_count(place, TALLY_CALLS, 1);
    place_count(place, TALLY_LAUNCHES, kernel_variant(prepared).launches);
    if (place->index)
        place->launched++;
    if (!is_timed)
        return true;
    if (!place_settle(place, failure))
        return false;
    execution->seconds = clock_seconds() - started;
    if (place->runtime->timeline)
        add_to_timeline(execution, prepared, started);
    return true;
}

/* The launch joins the queue right behind its uploads, so the device does not wait for this thread
 * to wake between them. */
bool execution_run(Execution *execution, Failure *failure)
{
    Operand operands[execution->call->count + 1];
    PreparedKernel *prepared = prepare(execution, operands, failure);
    execution->is_unable = !prepared;
    bool launched =
        prepared &&
        coherence_acquire(execution->place, execution->uses, execution->use_count, failure) &&
        launch(execution, prepared, operands, failure);
    return (place_await_uploads(execution->place, failure) && launched) ||
           blame(execution, failure);
}
