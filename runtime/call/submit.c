/* Calls as tasks. Where one runs is decided only when it is ready, by what is known then. */
#include "runtime/array/replica.h"
#include "runtime/call/execution.h"
#include "runtime/call/placement.h"

#include <string.h>

typedef struct {
    Call call;
    const KernelPart *part;
    double work;
    Placement placement;
    bool is_wide;
    CallArgument arguments[];
} CallTask;

static bool has_choice(const Call *call)
{
    return call->places & (call->places - 1);
}

static bool is_large_on_processor(const Task *task)
{
    const CallTask *queued = task->data;
    return !queued->placement.place && call_is_large(task->runtime, queued->work);
}

/* Large calls take all the cores, one call after another, unless there are enough of them to give
 * each core its own. */
static bool cores_are_spare(const whet_runtime *runtime)
{
    return runtime->scheduler->large_calls < runtime->options.threads;
}

static void count_in_queue(const Task *task, int change)
{
    const CallTask *queued = task->data;
    if (task->runtime->listed != PLACE_BIT(0))
        task->runtime->places[queued->placement.place].queued += change;
    if (is_large_on_processor(task))
        task->runtime->scheduler->large_calls += change;
}

/* Returns the lane. */
static int choose_place(Task *task)
{
    CallTask *queued = task->data;
    const Call *call = &queued->call;
    queued->placement = has_choice(call)
                            ? placement_choose(call, queued->work, task->uses, task->use_count)
                            : (Placement){__builtin_ctzll(call->places)};
    count_in_queue(task, 1);
    queued->is_wide = is_large_on_processor(task) && cores_are_spare(task->runtime);
    return queued->is_wide ? LANE_WIDE : queued->placement.place;
}

/* While it waited, speeds may have been measured, and other calls may have come. */
static bool move_elsewhere(Task *task)
{
    CallTask *queued = task->data;
    int lane = queued->is_wide ? LANE_WIDE : queued->placement.place, better = lane;
    if (queued->placement.is_guess) {
        count_in_queue(task, -1);
        better = choose_place(task);
        queued->placement.is_guess = false;
    } else if (queued->is_wide && !cores_are_spare(task->runtime)) {
        queued->is_wide = false;
        better = 0;
    }
    if (better != lane)
        scheduler_post(task->runtime->scheduler, better, &task->job);
    return better != lane;
}

static Task *try_elsewhere(Task *task)
{
    CallTask *queued = task->data;
    count_in_queue(task, -1);
    queued->call.places &= ~PLACE_BIT(queued->placement.place);
    scheduler_post(task->runtime->scheduler, choose_place(task), &task->job);
    return NULL;
}

static Task *run_call(Job *job)
{
    Task *task = (Task *)job;
    if (move_elsewhere(task))
        return NULL;
    const CallTask *queued = task->data;
    const Call *call = &queued->call;
    Placement placement = queued->placement;
    Execution execution = {task,
                           call,
                           queued->part,
                           task->uses,
                           task->use_count,
                           &task->runtime->places[placement.place],
                           queued->is_wide,
                           has_choice(call) && placement_wants_time(call, queued->work, placement)};
    Failure failure;
    bool succeeded = execution_run(&execution, &failure);
    if (execution.is_unable && has_choice(call))
        return try_elsewhere(task);
    if (!succeeded)
        task_fail(task, &failure);
    else if (has_choice(call))
        placement_learn(call, queued->work, placement, execution.seconds);
    count_in_queue(task, -1);
    return task;
}

static void queue_call(Task *task)
{
    task->job.run = run_call;
    scheduler_queue(task->runtime->scheduler, choose_place(task), &task->job);
}

static Task *run_split(Job *job)
{
    Task *task = (Task *)job;
    split_start(task, &((const CallTask *)task->data)->call);
    return NULL;
}

static void queue_split(Task *task)
{
    const CallTask *queued = task->data;
    task->job.run = run_split;
    scheduler_queue(task->runtime->scheduler, __builtin_ctzll(queued->call.places & ~PLACE_BIT(0)),
                    &task->job);
}

static bool can_split(const Call *call)
{
    return call->is_split && has_choice(call) && !call->sized->indivisible &&
           call->range.end - call->range.first > call->sized->granule;
}

/* Where the choice is ours, devices that are lost or too small drop out, and the processor stands
 * in for the last. */
static uint64_t able_places(const Call *call, const KernelPart *part)
{
    if (call->is_named || call->places == PLACE_BIT(0))
        return call->places;
    const whet_runtime *runtime = call->kernel->runtime;
    Use held[call->count + 1];
    int64_t bytes =
        can_split(call) ? 0 : replicas_least_bytes(held, call_holdings(call, part, held));
    uint64_t able = call->places;
    for (int i = 1; i < runtime->place_count; i++)
        if (able & PLACE_BIT(i) &&
            (runtime->places[i].is_lost || bytes > runtime->places[i].capacity))
            able &= ~PLACE_BIT(i);
    if (!able)
        able = call->kernel->suited & PLACE_BIT(0);
    return able ? able : call->places;
}

void call_submit(const Call *call)
{
    static const TaskKind whole = {.ready = queue_call}, split = {.ready = queue_split};
    const KernelPart *part = kernel_part(call->sized, call->range);
    Use uses[call->count * LIMIT_ARGUMENT_USES + 1];
    int use_count = call_uses(call, part, uses);
    Call own = *call;
    own.places = able_places(call, part);
    size_t argument_bytes = sizeof(CallArgument) * (size_t)call->count;
    Task *task =
        task_new(call->kernel->runtime, can_split(&own) ? &split : &whole,
                 call->kernel->signature->name, use_count, sizeof(CallTask) + argument_bytes);
    memcpy(task->uses, uses, sizeof *uses * (size_t)use_count);
    task->job.sort = own.places & PLACE_BIT(0) ? (uintptr_t)part : 0;
    CallTask *queued = task->data;
    *queued = (CallTask){own, part, call_work(call, part)};
    queued->call.arguments = memcpy(queued->arguments, call->arguments, argument_bytes);
    task_submit(task);
}
