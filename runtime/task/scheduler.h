/* The runtime's threads, their queues, and the tasks that are pending. One lock covers it all. */
#ifndef WHET_RUNTIME_SCHEDULER_H
#define WHET_RUNTIME_SCHEDULER_H

#include "runtime/runtime.h"
#include "runtime/task/brevity.h"
#include "runtime/task/task.h"

/* A queue of jobs with its threads. Each place has one, under its own index. */
typedef struct {
    Scheduler *scheduler;
    LIST(Job *) jobs;     /* a heap */
    atomic_bool has_jobs; /* for a look without the lock */
    pthread_cond_t wake;
    int searching; /* threads that are awake, or being woken, and have no job */
    int sleeping, wakes;
    bool is_watched; /* by a thread that has yet to go to sleep */
    LIST(pthread_t) threads;
    int named_threads;
    const char *name;
} Lane;

/* The one thread that runs calls on all of the processor's cores. */
enum { LANE_WIDE = LIMIT_PLACES };

/* Where a reference finds its task. */
typedef struct {
    uint64_t reference; /* of the task that is pending here, or of the next one to be */
    Task *task;
} TaskSlot;

typedef struct Sleeper Sleeper;

struct Scheduler {
    whet_runtime *runtime;
    pthread_mutex_t lock;
    Lane lanes[LANE_WIDE + 1];
    int active_jobs; /* queued or running */
    bool is_stopping;

    LIST(TaskSlot) slots;
    LIST(int) free_slots;
    uint64_t submitted, finished;
    int64_t pending_limit;
    uint64_t self_sufficient; /* tasks up to this one never wait for any that are yet to be made */
    Task *oldest, *newest;
    Task *spent; /* freed by those who submit, as their own threads allocated them */
    Sleeper *sleepers;
    Brevity brevity;
    pthread_t poller; /* of the other ranks: the thread that last ran out of work */

    atomic_int large_calls; /* ready or running on the processor: see runtime/call/submit.c */
};

bool scheduler_start(whet_runtime *runtime, int threads, Failure *failure);

/* No task may be pending. */
void scheduler_stop(whet_runtime *runtime);

/* Under the lock. */
void scheduler_queue(Scheduler *scheduler, int lane, Job *job);

/* The same, taking the lock. */
void scheduler_post(Scheduler *scheduler, int lane, Job *job);

/* Under the lock, around making a brief task ready. No thread is woken for it meanwhile; then this
 * one runs a few of the processor's jobs itself, as long as they are brief. */
void scheduler_offer_help(Scheduler *scheduler);
void scheduler_help(Scheduler *scheduler);

/* Under the lock: sleeps until `is_over` holds, which is asked under the lock whenever a task
 * finishes. False if `seconds` pass first; 0 is no limit. */
bool scheduler_sleep(Scheduler *scheduler, bool (*is_over)(const Scheduler *, const void *),
                     const void *context, double seconds);

/* Under the lock: asks every sleeper's question again. */
void scheduler_rouse(Scheduler *scheduler);

bool scheduler_owns_this_thread(void);

/* In task.c. Under the lock: starts what waited only for this task, and frees it. */
void task_retire(Task *task);

/* Under the lock: a task without uses, that finishes as soon as nothing holds it back. */
Task *task_new_join(whet_runtime *runtime);

/* Under the lock: NULL if the task has finished, or the reference is 0. */
Task *task_find(const Scheduler *scheduler, uint64_t reference);

/* Under the lock. */
void task_order(Task *earlier, Task *later);

/* Until every task that has been submitted so far has finished. */
void tasks_wait(whet_runtime *runtime);

/* In dependences.c. Under the lock: orders a task after those that conflict with its uses. */
void dependences_add(Task *task);
void dependences_start(Storage *storage);

#endif
