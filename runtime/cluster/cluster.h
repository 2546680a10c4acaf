/* Where the rest of the runtime meets the other ranks. `runtime->cluster` is NULL if there are none
 * to meet, and then only the functions that take the runtime may be called. */
#ifndef WHET_RUNTIME_CLUSTER_H
#define WHET_RUNTIME_CLUSTER_H

#include "runtime/call/call.h"
#include "runtime/runtime.h"

/* It also fits the options `threads` and `trace` to this rank. */
bool cluster_open(whet_runtime *runtime, Failure *failure);

/* Once all tasks have finished. It waits for the other ranks, and keeps any failure of theirs. */
void cluster_close(whet_runtime *runtime);

/* Stops all messages, on all ranks: they can no longer be sure to match. Any lock may be held. */
void cluster_fail(whet_runtime *runtime, const char *cause);

/* For a thread that has had nothing to do for `idle` seconds, and holds no lock: moves messages on.
 * Returns how long it may sleep before it asks again, which is INFINITY if it need not, and
 * negative if a message has just ended. */
double cluster_poll(Cluster *cluster, double idle, bool is_application);

/* Whether ranks share the arrays, so that work goes through the functions below. */
bool cluster_is_implicit(const whet_runtime *runtime);

/* Queues the messages that a call needs, and this rank's part of it. */
void cluster_call(Cluster *cluster, const Call *call);

/* Queue the messages for a host's task, or for every rank's access to some elements. The first
 * returns whether the task is to run here. */
bool cluster_task(Cluster *cluster, const Use *uses, int count);
void cluster_access(Cluster *cluster, const Use *use);

/* Asks for huge pages under this rank's block of a new array's memory, and for none elsewhere,
 * where it would use little of each. */
void cluster_advise_pages(const Cluster *cluster, const Storage *storage);

/* For whet_close, before the last tasks: forgets what a rank sent to itself and never received. */
void cluster_drop_parcels(whet_runtime *runtime);

/* Before a storage is freed. */
void cluster_forget(Storage *storage);

#endif
