/* Best-first local search: it tries the neighbours of the best point that has any left, so it moves
 * at the first improvement, and leaves a local optimum by way of the runners-up. */
#include "autotune/search/strategy.h"

enum { RANDOM_START = 16 };

typedef struct {
    LIST(bool) is_spent; /* by number in the history: all of its neighbours have been tried */
} Frontier;

static void propose(Search *search)
{
    History *history = &search->history;
    int count = 0;
    const int *ranking = history_ranking(history, &count);
    if (count < RANDOM_START)
        return;
    Frontier *frontier = search->state;
    while (frontier->is_spent.count < history->costs.count)
        LIST_PUSH(search->arena, frontier->is_spent, false);
    PointList neighbours = {0};
    for (int i = 0; i < count && search->wanted > 0; i++) {
        if (!isfinite(history->costs.items[ranking[i]]))
            return;
        if (frontier->is_spent.items[ranking[i]])
            continue;
        Point centre = point_set_at(&history->set, ranking[i]);
        space_neighbours(search->space, &centre, &search->scratch, &neighbours);
        while (neighbours.count > 0) {
            Point *drawn = &neighbours.items[random_below(&search->random, neighbours.count)];
            search_take(search, drawn);
            *drawn = neighbours.items[--neighbours.count];
        }
        frontier->is_spent.items[ranking[i]] = search->wanted > 0;
    }
}

const Strategy strategy_local = {
    .name = "local",
    .summary = "changes one knob at a time, from the best points so far",
    .learns = true,
    .state_bytes = sizeof(Frontier),
    .propose = propose,
};
