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

    /* For the kinds in runtime/task/, in place of `start`: called under the scheduler's lock when
     * nothing holds the task back any more. */
    void (*ready)(Task *task);
} TaskKind;

/* Work for one of a place's threads. */
typedef struct Job Job;
struct Job {
    void (*run)(Job *job, int place);
    uint64_t serial; /* the lowest goes first */
};

struct Task {
    Job job;
    const TaskKind *kind;
    whet_runtime *runtime;
    const char *name; /* must last until the task finishes */
    Use *uses;
    int use_count;
    void *data; /* the kind's own, aligned for any type */

    /* The scheduler's. */
    uint64_t reference;
    int waiting_for;
    struct {
        Task **items;
        int count, capacity;
    } successors;
    size_t capacity; /* bytes at `uses` */
    Task *next;
};

/* The caller fills in the uses and the data, and then submits it. */
Task *task_new(whet_runtime *runtime, const TaskKind *kind, const char *name, int use_count,
               size_t data_bytes);

/* While very many tasks are pending and some can run, it waits, which keeps memory flat. */
void task_submit(Task *task);

/* Frees the task. A failure, which is NULL otherwise, spoils what the task was to write, and is
 * kept for whet_wait. */
void task_finish(Task *task, const Failure *failure);

#endif
