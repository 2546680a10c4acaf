/* Messages as tasks, which read or write some elements in the host's memory. */
#ifndef WHET_RUNTIME_CLUSTER_TRANSFER_H
#define WHET_RUNTIME_CLUSTER_TRANSFER_H

#include "runtime/cluster/state.h"
#include "runtime/task/task.h"

struct Transfer {
    Cluster *cluster;
    Task *task;
    Message message;
    Update reduction;
    void *packed; /* NULL if the message goes straight to or from the array */
    Transfer *next;
};

/* With a reduction, what arrives is combined with what is there. */
void transfer_send(Cluster *cluster, Storage *storage, const Box *box, int to, Channel channel);
void transfer_receive(Cluster *cluster, Storage *storage, const Box *box, int from, Channel channel,
                      Update reduction);

/* Binomial trees. The first `count` ranks reduce into rank 0, in an order that never varies. */
void transfer_broadcast(Cluster *cluster, Storage *storage, const Box *box, int root);
void transfer_reduce(Cluster *cluster, Storage *storage, const Box *box, Update reduction,
                     int count);

/* Once its message has ended. */
void transfer_finish(Transfer *transfer, const Diagnostic *cause);

#endif
