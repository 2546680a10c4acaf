/* A steady-state genetic algorithm, whose population is the best results so far. */
#include "autotune/search/strategy.h"

enum { POPULATION = 16, ATTEMPTS = 100 /* for each child */ };

/* The better of two members. */
static Point choose_parent(Search *search, const int *ranking, int population)
{
    int one = random_below(&search->random, population);
    int other = random_below(&search->random, population);
    return point_set_at(&search->history.set, ranking[one < other ? one : other]);
}

static Point breed(Search *search, const int *ranking, int population)
{
    KnobList knobs = space_knobs(search->space);
    Point child = choose_parent(search, ranking, population);
    Point mate = choose_parent(search, ranking, population);
    for (int k = 0; k < knobs.count; k++) {
        if (random_below(&search->random, 2))
            child.choice[k] = mate.choice[k];
        if (random_below(&search->random, knobs.count) == 0)
            child.choice[k] = (uint16_t)random_below(&search->random, knobs.items[k].count);
    }
    return child;
}

static void propose(Search *search)
{
    int count = 0, population = 0;
    const int *ranking = history_ranking(&search->history, &count);
    if (count < POPULATION)
        return;
    while (population < POPULATION && isfinite(search->history.costs.items[ranking[population]]))
        population++;
    for (int left = ATTEMPTS * search->wanted; population && search->wanted && left > 0; left--) {
        Point child = breed(search, ranking, population);
        if (space_contains(search->space, &child))
            search_take(search, &child);
    }
}

const Strategy strategy_genetic = {
    .name = "genetic",
    .summary = "crosses and mutates the best points so far",
    .learns = true,
    .propose = propose,
};
