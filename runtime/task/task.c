#include "runtime/task/task.h"

#include "runtime/array/coherence.h"
#include "runtime/heap.h"
#include "runtime/task/scheduler.h"
#include "runtime/timeline.h"

#include <stdalign.h>

/* A reference is the index of a slot, under a count of the tasks that the slot has held. */
enum { SLOT_BITS = 26 };

/* Enough pending tasks to keep every thread busy, and few enough to stay in the cache. */
enum { PENDING_TASKS = 1024, PENDING_TASKS_PER_THREAD = 64 };

/* With nothing running for this long, the pending tasks may be waiting for one not yet made, and
 * twice as many are allowed. The next time the wait is twice as long. */
static const double stall_seconds = 0.1;

static size_t aligned(size_t bytes)
{
    return (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
}

static TaskSlot *slot_of(const Scheduler *scheduler, uint64_t reference)
{
    return &scheduler->slots.items[reference & ((UINT64_C(1) << SLOT_BITS) - 1)];
}

Task *task_new(whet_runtime *runtime, const TaskKind *kind, const char *name, int use_count,
               size_t data_bytes)
{
    size_t data = aligned(sizeof(Task)), uses = data + aligned(data_bytes);
    char *memory = heap_resize(NULL, uses + sizeof(Use) * (size_t)use_count);
    Task *task = (Task *)memory; /* not zeroed as a whole, which would take a tenth of its cost */
    task->job = (Job){0};
    task->kind = kind;
    task->runtime = runtime;
    task->waiting_for = 0;
    task->use_count = use_count;
    task->uses = (Use *)(memory + uses);
    task->data = memory + data;
    task->name = name;
    task->successors = (__typeof__(task->successors)){task->near_successors, 0, NEAR_SUCCESSORS};
    task->newer = NULL;
    task->started = 0;
    task->released_by = 0;
    return task;
}

static void give_slot(Scheduler *scheduler, Task *task)
{
    if (!scheduler->free_slots.count) {
        HEAP_PUSH(scheduler->free_slots, scheduler->slots.count);
        TaskSlot fresh = {(UINT64_C(1) << SLOT_BITS) | (uint64_t)scheduler->slots.count};
        HEAP_PUSH(scheduler->slots, fresh);
    }
    int index = scheduler->free_slots.items[--scheduler->free_slots.count];
    scheduler->slots.items[index].task = task;
    task->reference = scheduler->slots.items[index].reference;
}

Task *task_new_join(whet_runtime *runtime)
{
    Task *join = task_new(runtime, NULL, NULL, 0, 0);
    give_slot(runtime->scheduler, join);
    return join;
}

Task *task_find(const Scheduler *scheduler, uint64_t reference)
{
    const TaskSlot *slot = slot_of(scheduler, reference);
    return slot->reference == reference ? slot->task : NULL;
}

void task_order(Task *earlier, Task *later)
{
    int count = earlier->successors.count;
    if (earlier == later || (count && earlier->successors.items[count - 1] == later))
        return;
    if (count == NEAR_SUCCESSORS)
        earlier->successors.items = (Task **)heap_copy((const void *)earlier->near_successors,
                                                       sizeof earlier->near_successors);
    HEAP_PUSH(earlier->successors, later);
    later->waiting_for++;
}

static Task *run_start(Job *job)
{
    Task *task = (Task *)job;
    Failure failure;
    bool fetched = coherence_acquire(task->runtime->places, task->uses, task->use_count, &failure);
    task->started = timeline_now(task->runtime->timeline);
    task->kind->start(task, fetched ? NULL : &failure);
    return NULL;
}

static void make_ready(Task *task)
{
    if (task->kind->ready) {
        task->kind->ready(task);
        return;
    }
    task->job.run = run_start;
    scheduler_queue(task->runtime->scheduler, 0, &task->job);
}

static bool has_room(const Scheduler *scheduler, const void *context)
{
    (void)context;
    return (int64_t)(scheduler->submitted - scheduler->finished) <= scheduler->pending_limit / 2;
}

static void hold_back(Scheduler *scheduler)
{
    int64_t pending = (int64_t)(scheduler->submitted - scheduler->finished);
    int64_t usual = PENDING_TASKS + PENDING_TASKS_PER_THREAD * scheduler->lanes[0].threads.count;
    if (pending < usual)
        scheduler->pending_limit = usual;
    if (pending < scheduler->pending_limit || scheduler_owns_this_thread())
        return;
    double patience = stall_seconds * (double)scheduler->pending_limit / (double)usual;
    for (uint64_t finished = scheduler->finished;
         !scheduler_sleep(scheduler, has_room, NULL, patience); finished = scheduler->finished)
        if (finished == scheduler->finished && !scheduler->active_jobs &&
            scheduler->oldest->job.serial > scheduler->self_sufficient) {
            scheduler->pending_limit *= 2;
            return;
        }
}

static Task *take_spent(Scheduler *scheduler)
{
    Task *spent = scheduler->spent;
    if (spent)
        scheduler->spent = spent->next;
    return spent;
}

void task_submit(Task *task)
{
    Scheduler *scheduler = task->runtime->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    hold_back(scheduler);
    give_slot(scheduler, task);
    task->job.serial = ++scheduler->submitted;
    task->older = scheduler->newest;
    *(task->older ? &task->older->newer : &scheduler->oldest) = task;
    scheduler->newest = task;
    dependences_add(task);
    bool is_brief = brevity_holds(&scheduler->brevity, task->job.sort);
    if (is_brief)
        scheduler_offer_help(scheduler);
    if (!task->waiting_for)
        make_ready(task);
    if (is_brief)
        scheduler_help(scheduler);
    Task *spent = take_spent(scheduler), *another = take_spent(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
    free(spent);
    free(another);
}

/* Joins come in long chains, so those that are done go on a list and not on the stack. */
static void release_successor(const Task *task, Task *successor, Task **joins)
{
    if (--successor->waiting_for)
        return;
    successor->released_by = task->kind ? task->job.serial : task->released_by;
    if (successor->kind) {
        make_ready(successor);
    } else {
        successor->next = *joins;
        *joins = successor;
    }
}

static void release_successors(Scheduler *scheduler, Task *task, Task **joins)
{
    TaskSlot *slot = slot_of(scheduler, task->reference);
    slot->reference += UINT64_C(1) << SLOT_BITS;
    HEAP_PUSH(scheduler->free_slots, (int)(slot - scheduler->slots.items));
    for (int i = 0; i < task->successors.count; i++)
        release_successor(task, task->successors.items[i], joins);
    if (task->successors.count > NEAR_SUCCESSORS)
        free((void *)task->successors.items);
}

void task_retire(Task *task)
{
    Scheduler *scheduler = task->runtime->scheduler;
    *(task->older ? &task->older->newer : &scheduler->oldest) = task->newer;
    *(task->newer ? &task->newer->older : &scheduler->newest) = task->older;
    scheduler->finished++;
    Task *joins = NULL;
    release_successors(scheduler, task, &joins);
    task->next = scheduler->spent;
    scheduler->spent = task;
    while (joins) {
        Task *join = joins;
        joins = join->next;
        release_successors(scheduler, join, &joins);
        free(join);
    }
    scheduler_rouse(scheduler);
}

void task_fail(Task *task, const Failure *failure)
{
    runtime_keep_failure(task->runtime, failure->status, failure->diagnostic.text);
    for (int i = 0; i < task->use_count; i++)
        if (task->uses[i].mode & WHET_WRITE)
            coherence_spoil(&task->uses[i], failure);
}

void task_finish(Task *task, const Failure *failure)
{
    if (failure)
        task_fail(task, failure);
    if (task->started)
        timeline_add_overlapping(task->runtime->timeline, task->name, task->started,
                                 task->job.serial);
    Scheduler *scheduler = task->runtime->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    task_retire(task);
    pthread_mutex_unlock(&scheduler->lock);
}

static bool have_finished(const Scheduler *scheduler, const void *context)
{
    return !scheduler->oldest || scheduler->oldest->job.serial > *(const uint64_t *)context;
}

void tasks_wait(whet_runtime *runtime)
{
    Scheduler *scheduler = runtime->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    uint64_t last = scheduler->submitted;
    double started = scheduler->oldest ? timeline_now(runtime->timeline) : 0;
    scheduler_sleep(scheduler, have_finished, &last, 0);
    pthread_mutex_unlock(&scheduler->lock);
    if (started)
        timeline_add(runtime->timeline, &(Event){"wait", "wait for all", started});
}
