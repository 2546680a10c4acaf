/* Running a call, or a part of one, at a place. */
#ifndef WHET_RUNTIME_EXECUTION_H
#define WHET_RUNTIME_EXECUTION_H

#include "runtime/call/call.h"
#include "runtime/task/scheduler.h"

typedef struct {
    const Task *task;
    const Call *call;
    const KernelPart *part;
    const Use *uses; /* of the part */
    int use_count;
    Place *place;
    bool is_wide;   /* on all of the processor's threads */
    bool is_timed;  /* which makes it wait for the device */
    double seconds; /* then set: of the kernel alone */
    bool is_unable; /* set if it failed for want of memory or of a variant, and changed nothing */
} Execution;

/* On a thread of the place. The first is optional, and does ahead of time all that only reads;
 * if the second does not follow it, place_await_uploads must. */
bool execution_fetch(Execution *execution, Failure *failure);
bool execution_run(Execution *execution, Failure *failure);

/* Flops, or failing those elements. */
double call_work(const Call *call, const KernelPart *part);

/* Whether so much work pays for starting all of the processor's threads. */
bool call_is_large(const whet_runtime *runtime, double work);

/* Into room for LIMIT_ARGUMENT_USES for each argument. Returns their number. An array that
 * is not touched gets an empty use, which keeps it alive. */
int call_uses(const Call *call, const KernelPart *part, Use *uses);

/* The boxes that a device must have memory for, into room for each argument. They have no mode. */
int call_holdings(const Call *call, const KernelPart *part, Use *held);

/* In split.c: the job of a call that is split. It finishes the task when all parts have run. */
void split_start(Task *task, const Call *call);

#endif
