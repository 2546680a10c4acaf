/* Each rank keeps a running digest of its operations, and the latest values of it. One that has
 * waited long sends its own, and whichever of the two has come further compares them. */
#include "runtime/cluster/agreement.h"

#include <stdio.h>

enum { NUMBERS = 1 << 19 }; /* far more than one channel has under way */

void agreement_add(Cluster *cluster, int64_t fact)
{
    uint64_t mixed = (cluster->digest ^ (uint64_t)fact) * 0x9e3779b97f4a7c15 + 1;
    cluster->digest = mixed ^ mixed >> 32;
}

void agreement_end_operation(Cluster *cluster)
{
    uint64_t done = cluster->operations;
    if (cluster->history[done % HISTORY_LENGTH] == (uint32_t)cluster->digest)
        return; /* it changed nothing, so a rank may leave it out */
    cluster->history[(done + 1) % HISTORY_LENGTH] = (uint32_t)cluster->digest;
    cluster->operations = done + 1;
}

int agreement_tag(const Cluster *cluster, Channel channel, uint32_t number)
{
    uint32_t room = (uint32_t)cluster->tag_count / CHANNEL_COUNT;
    uint32_t numbers = room < NUMBERS ? room : NUMBERS;
    uint32_t check = channel == CHANNEL_COMMON ? (uint32_t)(cluster->digest % (room / numbers)) : 0;
    return (int)((check * numbers + number % numbers) * CHANNEL_COUNT + channel);
}

static void tell(Cluster *cluster, int rank, bool is_answer)
{
    uint64_t done = cluster->operations;
    ranks_remark(cluster->ranks, rank,
                 &(Remark){{done, cluster->history[done % HISTORY_LENGTH], is_answer}});
}

void agreement_ask(Cluster *cluster)
{
    for (int rank = 0; rank < cluster->size; rank++)
        if (cluster->correspondents[rank].under_way)
            tell(cluster, rank, false);
}

void agreement_hear(void *context, int from, const Remark *remark)
{
    Cluster *cluster = context;
    uint64_t theirs = remark->words[0];
    if (theirs > cluster->operations) {
        if (!remark->words[2])
            tell(cluster, from, true);
        return;
    }
    uint32_t digest = cluster->history[theirs % HISTORY_LENGTH];
    bool is_remembered = cluster->operations - theirs < HISTORY_LENGTH - 1;
    if (!is_remembered || digest == remark->words[1])
        return;
    char cause[256];
    snprintf(cause, sizeof cause,
             "it and rank %d have queued different work; all ranks must make the same calls, "
             "accesses and collectives, in the same order",
             from);
    ranks_fail(cluster->ranks, cause);
}
