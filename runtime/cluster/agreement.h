/* Notices when ranks have queued different work, which would otherwise hang or mix up messages. */
#ifndef WHET_RUNTIME_CLUSTER_AGREEMENT_H
#define WHET_RUNTIME_CLUSTER_AGREEMENT_H

#include "runtime/cluster/state.h"

/* Adds a fact, which every rank adds, to the present operation; and ends that. */
void agreement_add(Cluster *cluster, int64_t fact);
void agreement_end_operation(Cluster *cluster);

/* The tag of a channel's message. Ranks that disagree are unlikely to get the same. */
int agreement_tag(const Cluster *cluster, Channel channel, uint32_t number);

/* Asks the ranks that we wait for whether they agree. `transport` is held. */
void agreement_ask(Cluster *cluster);
RemarkListener agreement_hear;

#endif
