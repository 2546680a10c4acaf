/* Gaussian process regression on a few hundred observations. The covariance of two inputs is
 *
 *     signal * exp(-sum of weight[f] * distance[f]) + a constant + a linear term in the trends
 *
 * and the weights, the signal and the noise are fitted, which finds the features that matter. */
#ifndef WHET_AUTOTUNE_GAUSSIAN_PROCESS_H
#define WHET_AUTOTUNE_GAUSSIAN_PROCESS_H

#include "core/base/arena.h"

#include <stdbool.h>

/* The distance along a feature is the difference of two values, capped at 1, so that whole numbers
 * serve as categories. */
typedef struct {
    bool smooth; /* the difference is squared */
    bool trend;  /* the output may also be linear in it */
    float prior; /* the weight expected before any observation */
} Feature;

/* What fitting adjusts. It is kept from one fit to the next, which then needs few steps. */
typedef struct {
    const Feature *features;
    int count;
    float *logarithms; /* of each weight, the signal and the noise, relative to their priors */
} Covariance;

Covariance covariance_create(Arena *arena, const Feature *features, int count);

typedef struct GaussianProcess GaussianProcess;

/* `inputs` has a row of features for each output; outputs should be near 0 with a spread near 1.
 * Takes `steps` towards the likeliest covariance first. */
GaussianProcess *gaussian_process_fit(Arena *arena, Covariance *covariance, const float *inputs,
                                      const float *outputs, int count, int steps);

float gaussian_process_mean(GaussianProcess *process, const float *input);

typedef struct {
    const float *input;
    float mean, variance;
    float
        *explained; /* the share of each observation, made or expected, in reducing the variance */
} Prediction;

/* `input` must last as long as the result, which leaves room for `expected` calls of
 * gaussian_process_expect. */
Prediction gaussian_process_predict(GaussianProcess *process, const float *input, int expected);

/* Reduces the predictions' variances as observing number `chosen` will, whatever its outcome. */
void gaussian_process_expect(GaussianProcess *process, Prediction *predictions, int count,
                             int chosen);

#endif
