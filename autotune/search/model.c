/* Bayesian optimisation. Each batch holds the candidates with the greatest expected improvement;
 * each choice lowers the uncertainty around it, which spreads the batch out. */
#include "autotune/search/surrogate.h"

enum {
    RANDOM_START = 8,
    /* Where candidates come from: */
    BEST_RESULTS = 4, /* whose neighbours are taken */
    BEST_HINTS = 64,  /* of each source */
    DRAWS = 200,
    CLIMBS = 8, /* from the most promising candidate to its neighbours */
};

/* A model fitted to few points is too sure of itself. */
static const float DOUBT = 1.2F;

typedef struct {
    Surrogate *surrogate;
} Model;

typedef struct {
    Search *search;
    const Surrogate *surrogate;
    Belief belief;
    PointSet candidates;
    PointList points; /* the same, in order */
    LIST(Prediction) predictions;
} Pool;

static float expected_improvement(const Prediction *prediction, float best)
{
    float deviation = DOUBT * sqrtf(fmaxf(prediction->variance, 1e-6F));
    float z = (prediction->mean - best) / deviation;
    float chance = erfcf(-z * (float)M_SQRT1_2) / 2;
    float density = expf(-z * z / 2) / sqrtf(2 * (float)M_PI);
    return deviation * (z * chance + density);
}

static void consider(Pool *pool, const Point *point)
{
    Search *search = pool->search;
    if (point_set_find(&search->history.set, point) >= 0 ||
        !point_set_add(&pool->candidates, point))
        return;
    LIST_PUSH(&search->scratch, pool->points, *point);
    LIST_PUSH(&search->scratch, pool->predictions,
              surrogate_predict(pool->surrogate, pool->belief, point));
}

static void consider_neighbours(Pool *pool, Point centre)
{
    PointList neighbours = {0};
    space_neighbours(pool->search->space, &centre, &pool->search->scratch, &neighbours);
    for (int i = 0; i < neighbours.count; i++)
        consider(pool, &neighbours.items[i]);
}

/* A candidate's number, or -1 if all are excluded. */
static int most_promising(const Pool *pool, const PointSet *excluded)
{
    int chosen = -1;
    float most = -INFINITY;
    for (int i = 0; i < pool->predictions.count; i++) {
        float gain = expected_improvement(&pool->predictions.items[i], pool->belief.best_score);
        if (gain > most && point_set_find(excluded, &pool->points.items[i]) < 0) {
            most = gain;
            chosen = i;
        }
    }
    return chosen;
}

static void gather_candidates(Pool *pool, const int *ranking, int count)
{
    Search *search = pool->search;
    for (int i = 0; i < count && i < BEST_RESULTS; i++)
        consider_neighbours(pool, point_set_at(&search->history.set, ranking[i]));
    for (int s = 0; s < SEARCH_MAX_SOURCES; s++) {
        int hints = 0;
        const int *order = history_ranking(&search->sources[s], &hints);
        for (int i = 0; i < hints && i < BEST_HINTS; i++) {
            Point hinted = point_set_at(&search->sources[s].set, order[i]);
            consider(pool, &hinted);
        }
    }
    for (int i = 0; i < DRAWS; i++) {
        Point point = space_sample(search->space, &search->random);
        consider(pool, &point);
    }
    PointSet climbed = {.arena = &search->scratch};
    for (int i = 0; i < CLIMBS; i++) {
        int top = most_promising(pool, &climbed);
        if (top < 0)
            return;
        point_set_add(&climbed, &pool->points.items[top]);
        consider_neighbours(pool, pool->points.items[top]);
    }
}

static void propose(Search *search)
{
    Model *model = search->state;
    if (!model->surrogate)
        model->surrogate = surrogate_create(search);
    int count = 0;
    const int *ranking = history_ranking(&search->history, &count);

    /* Until there is something to learn from, points are random; hints are good for half. */
    int left_random = 0;
    if (count < RANDOM_START || !isfinite(search->history.costs.items[ranking[0]])) {
        if (!surrogate_has_hints(model->surrogate))
            return;
        left_random = search->wanted / 2;
    }

    Pool pool = {search, model->surrogate, surrogate_update(model->surrogate),
                 .candidates = {.arena = &search->scratch}};
    gather_candidates(&pool, ranking, count);
    while (search->wanted > left_random) {
        int chosen = most_promising(&pool, &search->history.set);
        if (chosen < 0)
            return;
        search_take(search, &pool.points.items[chosen]);
        gaussian_process_expect(pool.belief.process, pool.predictions.items, pool.predictions.count,
                                chosen);
    }
}

const Strategy strategy_model = {
    .name = "model",
    .summary = "learns from the results so far where the best is likely to be",
    .learns = true,
    .state_bytes = sizeof(Model),
    .propose = propose,
};
