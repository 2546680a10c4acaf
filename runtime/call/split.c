/* One call on several places. All parts fetch their data before any is launched: a device works in
 * order, so a copy of its edge rows would otherwise wait for its own part to finish. */
#include "runtime/array/coherence.h"
#include "runtime/call/balance.h"
#include "runtime/call/execution.h"
#include "runtime/call/placement.h"
#include "runtime/heap.h"

typedef struct Split Split;

typedef struct {
    Job job;
    Split *split;
    int member; /* of the balance */
    Call call;
    CallArgument *arguments; /* where parts add to the same elements, a later one has its own */
    Use *uses;
    Execution execution;
} Share;

struct Split {
    Task *task;
    const Call *call;
    Balance *balance;
    bool is_timed;
    Range ranges[LIMIT_PLACES]; /* by member */
    atomic_int unfinished;
    atomic_bool has_failed;
    Failure failure;
    int count;
    Share shares[];
};

static void note_failure(Split *split, const Failure *failure)
{
    if (!atomic_exchange(&split->has_failed, true))
        split->failure = *failure;
}

/* `from` has the shape of the view, so what has no gaps in the whole array has none there. */
static void combine(Update reduction, const Use *into, const Storage *from, const Box *view,
                    Box box)
{
    if (box_is_contiguous(&box, &into->storage->frame)) {
        Box own = box;
        for (int i = 0; i < box.rank; i++)
            own.ranges[i] = (Range){box.ranges[i].first - view->ranges[i].first,
                                    box.ranges[i].end - view->ranges[i].first};
        kernel_combine(reduction, from->type, storage_address(into->storage, &box),
                       storage_address(from, &own), box_volume(&box));
        return;
    }
    Box slice = box_first_slice(&box);
    do
        combine(reduction, into, from, view, slice);
    while (box_next_slice(&box, &slice));
}

static bool add_partial_result(const Share *share, int index, Failure *failure)
{
    const Footprint *footprint = &share->execution.part->footprints[index];
    const CallArgument *whole = &share->split->call->arguments[index];
    Use uses[LIMIT_ARGUMENT_USES + 1];
    Footprint updated = {footprint->written, footprint->written};
    if (!call_argument_uses(whole, &updated, uses))
        return true;
    uses[1] = (Use){share->arguments[index].storage, footprint->written, WHET_READ};
    if (!coherence_acquire(whole->storage->runtime->places, uses, 2, failure))
        return false;
    combine(footprint->reduction, &uses[0], uses[1].storage, &whole->box, uses[0].box);
    return true;
}

static void finish_share(Split *split, Share *share)
{
    if (split->has_failed) /* it may have fetched and not run */
        place_await_uploads(share->execution.place, &(Failure){0});
    for (int i = 0; i < share->call.count; i++) {
        Storage *partial = share->arguments[i].storage;
        if (!partial || partial == split->call->arguments[i].storage)
            continue;
        Failure failure;
        if (!split->has_failed && !add_partial_result(share, i, &failure))
            note_failure(split, &failure);
        storage_destroy(partial);
    }
    free(share->arguments);
    free(share->uses);
}

static void report_times(const Split *split)
{
    double seconds[LIMIT_PLACES] = {0};
    for (int i = 0; i < split->count; i++)
        seconds[split->shares[i].member] = split->shares[i].execution.seconds;
    int64_t bytes = 0;
    for (const Use *use = split->task->uses; use < split->task->uses + split->task->use_count;
         use++)
        bytes += box_volume(&use->box) * (int64_t)use->storage->element_bytes;
    whet_runtime *runtime = split->task->runtime;
    pthread_mutex_lock(&runtime->lock);
    balance_learn(split->balance, split->ranges, seconds, placement_moving_seconds(bytes));
    pthread_mutex_unlock(&runtime->lock);
}

static Task *finish_split(Split *split)
{
    for (int i = 0; i < split->count; i++)
        finish_share(split, &split->shares[i]);
    Task *task = split->task;
    if (split->has_failed)
        task_fail(task, &split->failure);
    else if (split->is_timed)
        report_times(split);
    free(split);
    return task;
}

static void queue_shares(Split *split, Task *(*run)(Job *))
{
    Scheduler *scheduler = split->task->runtime->scheduler;
    split->unfinished = split->count;
    pthread_mutex_lock(&scheduler->lock);
    for (Share *share = split->shares; share < split->shares + split->count; share++) {
        share->job = (Job){run, split->task->job.serial};
        const Execution *execution = &share->execution;
        scheduler_queue(scheduler, execution->is_wide ? LANE_WIDE : execution->place->index,
                        &share->job);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

static Task *run_share(Job *job)
{
    Share *share = (Share *)job;
    Split *split = share->split;
    Failure failure;
    if (!execution_run(&share->execution, &failure))
        note_failure(split, &failure);
    return --split->unfinished ? NULL : finish_split(split);
}

static Task *fetch_share(Job *job)
{
    Share *share = (Share *)job;
    Split *split = share->split;
    Failure failure;
    if (!split->has_failed && !execution_fetch(&share->execution, &failure))
        note_failure(split, &failure);
    if (--split->unfinished)
        return NULL;
    if (split->has_failed)
        return finish_split(split);
    queue_shares(split, run_share);
    return NULL;
}

static void give_own_sums(Split *split, Share *share, const KernelPart *part)
{
    for (int i = 0; i < share->call.count; i++) {
        CallArgument *argument = &share->arguments[i];
        if (!argument->storage || part->footprints[i].reduction == UPDATE_NONE)
            continue;
        Failure failure;
        const Box *shape = &part->sized->shapes[i];
        Storage *own = storage_new(split->task->runtime, argument->storage->type, shape, &failure);
        if (own)
            *argument = (CallArgument){.storage = own, .box = *shape};
        else
            note_failure(split, &failure);
    }
}

static void add_share(Split *split, int member, Place *place)
{
    const Call *call = split->call;
    const KernelPart *part = kernel_part(call->sized, split->ranges[member]);
    Share *share = &split->shares[split->count++];
    *share = (Share){.split = split, .member = member, .call = *call};
    share->call.arguments = share->arguments =
        heap_copy(call->arguments, sizeof *call->arguments * (size_t)call->count);
    if (share != split->shares)
        give_own_sums(split, share, part);
    Use uses[call->count * LIMIT_ARGUMENT_USES + 1];
    int count = call_uses(&share->call, part, uses);
    share->uses = heap_copy(uses, sizeof *uses * (size_t)count);
    bool is_wide = !place->index && call_is_large(place->runtime, call_work(call, part));
    share->execution = (Execution){split->task, &share->call, part,    share->uses,
                                   count,       place,        is_wide, split->is_timed};
}

static Balance *find_balance(whet_runtime *runtime, uint64_t places)
{
    for (Balance *balance = runtime->balances; balance; balance = balance->next)
        if (balance->places == places)
            return balance;
    double speeds[LIMIT_PLACES];
    int count = 0;
    for (int i = 0; i < runtime->place_count; i++)
        if (places & PLACE_BIT(i))
            speeds[count++] =
                runtime->options.split_evenly ? 1 : place_presumed_speed(&runtime->places[i]);
    Balance *balance = HEAP_NEW(Balance, 1);
    balance_start(balance, count, speeds);
    balance->places = places;
    balance->next = runtime->balances;
    return runtime->balances = balance;
}

void split_start(Task *task, const Call *call)
{
    whet_runtime *runtime = task->runtime;
    size_t most = (size_t)__builtin_popcountll(call->places);
    Split *split = (Split *)HEAP_NEW(char, sizeof(Split) + sizeof(Share) * most);
    split->task = task;
    split->call = call;
    pthread_mutex_lock(&runtime->lock);
    split->balance = find_balance(runtime, call->places);
    split->is_timed = !runtime->options.split_evenly && balance_wants_time(split->balance);
    balance_cut(split->balance, call->range, call->sized->granule, split->ranges);
    pthread_mutex_unlock(&runtime->lock);
    for (int i = 0, member = -1; i < runtime->place_count; i++) {
        if (!(call->places & PLACE_BIT(i)))
            continue;
        member++;
        if (split->ranges[member].first < split->ranges[member].end)
            add_share(split, member, &runtime->places[i]);
    }
    queue_shares(split, fetch_share);
}
