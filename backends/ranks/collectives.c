/* Collectives over binomial trees of plain messages, so that they too sleep and hear of failure. */
#include "backends/ranks/ranks.h"

#include <string.h>

int ranks_tree_reach(int place, int size)
{
    int reach = 1;
    while (reach < size && !(place & reach))
        reach *= 2;
    return reach;
}

bool ranks_broadcast(Ranks *ranks, int root, void *data, size_t bytes, Diagnostic *diagnostic)
{
    int size = ranks_facts(ranks)->size, place = (ranks_facts(ranks)->rank - root + size) % size;
    int reach = ranks_tree_reach(place, size);
    if (place && !ranks_receive(ranks, (place - reach + root) % size, TAG_COLLECTIVE, data, bytes,
                                diagnostic))
        return false;
    for (int step = reach / 2; step; step /= 2)
        if (place + step < size && !ranks_send(ranks, (place + step + root) % size, TAG_COLLECTIVE,
                                               data, bytes, diagnostic))
            return false;
    return true;
}

static size_t subtree_bytes(int rank, int size, size_t bytes)
{
    int reach = ranks_tree_reach(rank, size);
    return bytes * (size_t)(rank + reach < size ? reach : size - rank);
}

bool ranks_all_gather(Ranks *ranks, void *all, size_t bytes, Diagnostic *diagnostic)
{
    int size = ranks_facts(ranks)->size, rank = ranks_facts(ranks)->rank;
    int reach = ranks_tree_reach(rank, size);
    char *ours = (char *)all + (size_t)rank * bytes;
    for (int step = 1; step < reach && rank + step < size; step *= 2)
        if (!ranks_receive(ranks, rank + step, TAG_COLLECTIVE, ours + (size_t)step * bytes,
                           subtree_bytes(rank + step, size, bytes), diagnostic))
            return false;
    if (rank && !ranks_send(ranks, rank - reach, TAG_COLLECTIVE, ours,
                            subtree_bytes(rank, size, bytes), diagnostic))
        return false;
    return ranks_broadcast(ranks, 0, all, (size_t)size * bytes, diagnostic);
}

/* Leaves the least of all ranks' values with every rank. */
static bool find_least(Ranks *ranks, int *value, Diagnostic *diagnostic)
{
    int size = ranks_facts(ranks)->size, rank = ranks_facts(ranks)->rank;
    int reach = ranks_tree_reach(rank, size);
    for (int step = 1; step < reach && rank + step < size; step *= 2) {
        int other = 0;
        if (!ranks_receive(ranks, rank + step, TAG_COLLECTIVE, &other, sizeof other, diagnostic))
            return false;
        *value = other < *value ? other : *value;
    }
    if (rank && !ranks_send(ranks, rank - reach, TAG_COLLECTIVE, value, sizeof *value, diagnostic))
        return false;
    return ranks_broadcast(ranks, 0, value, sizeof *value, diagnostic);
}

bool ranks_agree(Ranks *ranks, Diagnostic *diagnostic)
{
    const RankFacts *facts = ranks_facts(ranks);
    int first = diagnostic->failed ? facts->rank : facts->size;
    if (!find_least(ranks, &first, diagnostic))
        return false;
    if (first == facts->size)
        return true;
    Diagnostic shared = {0};
    if (first == facts->rank)
        memcpy(shared.text, diagnostic->text, strlen(diagnostic->text));
    if (!ranks_broadcast(ranks, first, shared.text, sizeof shared.text, diagnostic))
        return false;
    shared.failed = true;
    *diagnostic = shared;
    return false;
}
