/* Who calls MPI, and when. Nothing moves unless it is polled.
 *
 * An idle thread polls eagerly, as its core has nothing better to do. While all are busy, a thread
 * of our own looks in now and then. If the application started MPI for one thread, its waits do it
 * all.
 */
#ifndef WHET_RUNTIME_CLUSTER_PROGRESS_H
#define WHET_RUNTIME_CLUSTER_PROGRESS_H

#include "runtime/cluster/transfer.h"

bool progress_open(Cluster *cluster, Failure *failure);
void progress_close(Cluster *cluster);

/* It sees to it that transfer_finish is called. */
void progress_start(Transfer *transfer);

/* Between these two the ranks are the caller's alone. No transfer may be queued. */
Ranks *progress_borrow(Cluster *cluster);
void progress_return(Cluster *cluster);

#endif
