/* What a strategy is, and what it sees of a search. A new one is a file and a row in search.c. */
#ifndef WHET_AUTOTUNE_STRATEGY_H
#define WHET_AUTOTUNE_STRATEGY_H

#include "autotune/search/search.h"

/* Points with their costs; NaN is a cost that has not been reported yet. */
typedef struct {
    PointSet set;
    LIST(double) costs;
    LIST(int) ranking;  /* of those that had a cost when it was last asked for */
    LIST(int) unranked; /* those that it lacks */
} History;

typedef struct {
    const char *name, *summary;
    bool learns;        /* from results, so that it gains from small batches */
    size_t state_bytes; /* of Search.state, zeroed at the start */
    /* Calls search_take until `search->wanted` is 0. Random points fill what it leaves, so it may
     * be NULL. */
    void (*propose)(Search *search);
} Strategy;

extern const Strategy strategy_model, strategy_local, strategy_annealing, strategy_genetic,
    strategy_random, strategy_exhaustive;

struct Search {
    Arena *arena;
    Arena scratch; /* released after each proposal */
    Space *space;
    Random random;
    const Strategy *strategy;
    void *state;
    History history; /* all that was proposed or reported */
    History sources[SEARCH_MAX_SOURCES];
    PointList guesses;
    bool started;
    int wanted; /* points that the present batch still lacks */
};

/* Adds the point to the batch, unless the batch is full or the point is in the history. */
bool search_take(Search *search, const Point *point);

/* The numbers of the points that have a cost, cheapest first and failures last. They last
 * until it is asked again. */
const int *history_ranking(History *history, int *count);

#endif
