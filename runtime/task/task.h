/* Tasks: work that starts once the earlier tasks whose uses conflict with its own have finished. */
#ifndef WHET_RUNTIME_TASK_H
#define WHET_RUNTIME_TASK_H

#include "runtime/array/array.h"
#include "runtime/error.h"

typedef struct Task Task;

typedef struct {
    /* Runs on one of the processor's threads, once the uses are valid in the host's memory. It sees
     * to it that task_finish is called, at once or later and by any thread. If an input is spoiled
     * or cannot be fetched, it is still called, with `failure` set, which it hands on. */
    void (*start)(Task *task, const Failure *failure);

    /* For kinds that queue jobs of their own, in place of `start`: called under the scheduler's
     * lock when nothing holds the task back any more. */
    void (*ready)(Task *task);
} TaskKind;

/* Work for one of the runtime's threads. It may return a task, which has then finished. */
typedef struct Job Job;
struct Job {
    Task *(*run)(Job *job);
    uint64_t serial; /* the lowest goes first, */
    bool is_urgent;  /* after these */
    uintptr_t sort;  /* not 0 if the thread that queues it may run it: see brevity.h */
};

enum { NEAR_SUCCESSORS = 6 };

/* What a finishing predecessor touches comes first, in one cache line. */
struct Task {
    Job job;
    const TaskKind *kind;
    whet_runtime *runtime;
    int waiting_for; /* the scheduler's */
    int use_count;
    Use *uses;
    void *data;       /* the kind's own, aligned for any type */
    const char *name; /* must last until the task finishes */

    /* The scheduler's. */
    uint64_t reference;
    LIST(Task *) successors; /* in `near_successors` while they fit */
    Task *near_successors[NEAR_SUCCESSORS];
    Task *older, *newer; /* among those pending */
    Task *next;
    double started;       /* for the trace, */
    uint64_t released_by; /* as is the serial of the last task that it waited for */
};

/* The caller fills in the uses and the data, and then submits it. */
Task *task_new(whet_runtime *runtime, const TaskKind *kind, const char *name, int use_count,
               size_t data_bytes);

/* While very many tasks are pending, an application's thread waits, which keeps memory flat. */
void task_submit(Task *task);

/* Frees the task. A failure, which is NULL otherwise, spoils what the task was to write, and is
 * kept for whet_wait. */
void task_finish(Task *task, const Failure *failure);

/* What task_finish does with a failure, for a job that is about to return its task. */
void task_fail(Task *task, const Failure *failure);

/* Whether this thread is inside an application's whet_function. */
bool task_is_calling(void);

#endif
