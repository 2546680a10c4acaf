/* Predicts how good untried points are, from a search's results and its hints. */
#ifndef WHET_AUTOTUNE_SURROGATE_H
#define WHET_AUTOTUNE_SURROGATE_H

#include "autotune/search/gaussian_process.h"
#include "autotune/search/strategy.h"

typedef struct Surrogate Surrogate;

/* Learns what the search's hints teach. It lives in the search's arena. */
Surrogate *surrogate_create(Search *search);

bool surrogate_has_hints(const Surrogate *surrogate);

/* What the results so far say; it lives in the search's scratch arena. Higher scores are better. */
typedef struct {
    GaussianProcess *process;
    float best_score;
} Belief;

Belief surrogate_update(Surrogate *surrogate);

/* Leaves room for expecting each point that the batch still lacks. */
Prediction surrogate_predict(const Surrogate *surrogate, Belief belief, const Point *point);

#endif
