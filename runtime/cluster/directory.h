/* For implicit ranks: who holds the current value of each element. Every rank keeps the same
 * directory by following all ranks' work, so both ends of a message know of it without asking. */
#ifndef WHET_RUNTIME_CLUSTER_DIRECTORY_H
#define WHET_RUNTIME_CLUSTER_DIRECTORY_H

#include "runtime/cluster/state.h"

enum { EVERY_RANK = -1 };

/* Queues this rank's ends of the messages that bring the elements to `rank`, or to EVERY_RANK. */
void directory_fetch(Cluster *cluster, Storage *storage, const Box *box, int rank);

/* From now on `rank` alone, or EVERY_RANK, has these elements. */
void directory_claim(Cluster *cluster, Storage *storage, const Box *box, int rank);

/* The rank that should run work which writes these elements. */
int directory_home(Cluster *cluster, Storage *storage, const Box *box);
void directory_deal_tiles(Cluster *cluster, Storage *storage, const int64_t *tile);

typedef void PieceVisitor(void *context, const Box *piece, int rank);

/* Both cut a box into pieces: by their homes, or by one rank that holds each. */
void directory_visit_homes(Cluster *cluster, Storage *storage, const Box *box,
                           PieceVisitor *visitor, void *context);
void directory_visit_holders(Cluster *cluster, Storage *storage, const Box *box,
                             PieceVisitor *visitor, void *context);

#endif
