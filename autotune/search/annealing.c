/* Simulated annealing, a batch of moves at a time. Energy is a result's rank, as a fraction of all
 * results, so one temperature suits any kernel. The budget is not known, so it cools in cycles. */
#include "autotune/search/strategy.h"

enum { CYCLE = 96, WANDERINGS = 200 };
static const double HOT = 0.25, COLD = 0.01;

typedef struct {
    int current; /* a number in the history */
    int heard;   /* the history before this has been judged */
} Chain;

/* Moves to the best of the new results, by the Metropolis rule. */
static void judge(Search *search, const int *ranking, int count)
{
    Chain *chain = search->state;
    int current = -1, best_new = -1;
    for (int rank = count - 1; rank >= 0; rank--) {
        if (ranking[rank] == chain->current)
            current = rank;
        if (ranking[rank] >= chain->heard && isfinite(search->history.costs.items[ranking[rank]]))
            best_new = rank;
    }
    if (best_new < 0)
        return;
    double temperature = HOT * pow(COLD / HOT, (double)(count % CYCLE) / CYCLE);
    double rise = (double)(best_new - current) / count;
    if (current < 0 || random_fraction(&search->random) < exp(-rise / temperature))
        chain->current = ranking[best_new];
    chain->heard = count;
}

static void propose(Search *search)
{
    History *history = &search->history;
    Chain *chain = search->state;
    int count = 0;
    const int *ranking = history_ranking(history, &count);
    judge(search, ranking, count);
    if (chain->heard == 0)
        return;

    /* A move to a point that has been tried goes on from there, away from the exhausted centre. */
    Point from = point_set_at(&history->set, chain->current);
    PointList neighbours = {0};
    for (int misses = 0; search->wanted > 0 && misses < WANDERINGS;) {
        neighbours.count = 0;
        space_neighbours(search->space, &from, &search->scratch, &neighbours);
        if (neighbours.count == 0)
            return;
        from = neighbours.items[random_below(&search->random, neighbours.count)];
        if (search_take(search, &from))
            from = point_set_at(&history->set, chain->current);
        else
            misses++;
    }
}

const Strategy strategy_annealing = {
    .name = "annealing",
    .summary = "simulated annealing: local moves that sometimes go uphill",
    .learns = true,
    .state_bytes = sizeof(Chain),
    .propose = propose,
};
