#include "autotune/search/gaussian_process.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Variances expected before any observation, and how far their logarithms are expected to stray. */
static const float SIGNAL = 1, NOISE = 0.03F, OFFSET = 1, TREND = 0.05F;
static const float WEIGHT_SPREAD = 0.8F, SIGNAL_SPREAD = 0.5F, NOISE_SPREAD = 1;
static const float LEAST_NOISE = 0.002F; /* keeps single precision enough */

/* Rows are padded with zeros to whole vectors. */
enum { LANES = 4 };
typedef float Vector __attribute__((vector_size(LANES * sizeof(float)), may_alias));
typedef int32_t Mask __attribute__((vector_size(LANES * sizeof(float))));

struct GaussianProcess {
    Arena *arena;
    const Covariance *covariance;
    int count, stride, expected;
    const float *inputs;
    float *columns; /* the inputs, a row for each feature */
    float *weights, signal, noise;
    float *decay;    /* the exponential part of the covariance matrix, below the diagonal */
    float *factor;   /* its Cholesky factor, all parts included */
    float *whitener; /* the inverse of that */
    float *coefficients;
    float *row; /* scratch */
};

static int padded(int count)
{
    return (count + LANES - 1) / LANES * LANES;
}

static float lane_sum(Vector sums)
{
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static float dot(const float *first, const float *second, int count)
{
    const Vector *a = (const Vector *)first, *b = (const Vector *)second;
    Vector even = {0}, odd = {0};
    int vectors = padded(count) / LANES, i = 0;
    for (; i + 1 < vectors; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    if (i < vectors)
        even += a[i] * b[i];
    return lane_sum(even + odd);
}

static void add_scaled(float *sum, float scale, const float *addend, int count)
{
    for (int i = 0; i < count; i += LANES)
        *(Vector *)&sum[i] += scale * *(const Vector *)&addend[i];
}

static inline Vector distances(const Feature *feature, Vector differences)
{
    const Vector ones = {1, 1, 1, 1};
    if (feature->smooth)
        return differences * differences;
    Vector sizes = (Vector)((Mask)differences & INT32_MAX);
    Mask near = sizes < ones;
    return (Vector)(((Mask)sizes & near) | ((Mask)ones & ~near));
}

/* The exponential part of the covariances of `input` with the first `count` observations. */
static void decay_row(const GaussianProcess *process, const float *input, int count, float *row)
{
    memset(row, 0, sizeof(float) * (size_t)process->stride);
    for (int f = 0; f < process->covariance->count; f++) {
        const float *column = &process->columns[f * process->stride];
        Feature feature = process->covariance->features[f];
        float value = input[f], weight = process->weights[f];
        for (int i = 0; i < count; i += LANES)
            *(Vector *)&row[i] += weight * distances(&feature, *(const Vector *)&column[i] - value);
    }
    for (int i = 0; i < padded(count); i++)
        row[i] = i < count ? process->signal * expf(-row[i]) : 0;
}

static void add_linear_parts(const GaussianProcess *process, const float *input, int count,
                             float *row)
{
    for (int i = 0; i < count; i++)
        row[i] += OFFSET;
    for (int f = 0; f < process->covariance->count; f++)
        if (process->covariance->features[f].trend)
            add_scaled(row, TREND * input[f], &process->columns[f * process->stride], count);
}

static float prior_covariance(const GaussianProcess *process, const float *first,
                              const float *second)
{
    float exponent = 0, linear = OFFSET;
    for (int f = 0; f < process->covariance->count; f++) {
        const Feature *feature = &process->covariance->features[f];
        exponent += process->weights[f] * distances(feature, (Vector){first[f] - second[f]})[0];
        if (feature->trend)
            linear += TREND * first[f] * second[f];
    }
    return process->signal * expf(-exponent) + linear;
}

static void factorise(GaussianProcess *process, const float *outputs)
{
    const Covariance *covariance = process->covariance;
    int count = process->count, stride = process->stride, features = covariance->count;
    for (int f = 0; f < features; f++)
        process->weights[f] = covariance->features[f].prior * expf(covariance->logarithms[f]);
    process->signal = SIGNAL * expf(covariance->logarithms[features]);
    process->noise = NOISE * expf(covariance->logarithms[features + 1]) + LEAST_NOISE;

    size_t row_bytes = sizeof(float) * (size_t)stride;
    memset(process->coefficients, 0, row_bytes);
    for (int i = 0; i < count; i++) {
        const float *input = &process->inputs[i * features];
        float *row = process->row, *factor = &process->factor[i * stride];
        decay_row(process, input, i + 1, &process->decay[i * stride]);
        memcpy(row, &process->decay[i * stride], row_bytes);
        add_linear_parts(process, input, i + 1, row);

        memset(factor, 0, row_bytes);
        for (int j = 0; j < i; j++)
            factor[j] = dot(&process->whitener[j * stride], row, j + 1);
        float pivot = row[i] + process->noise - dot(factor, factor, i);
        pivot = sqrtf(fmaxf(pivot, LEAST_NOISE));

        float *whitener = &process->whitener[i * stride];
        memset(whitener, 0, row_bytes);
        for (int j = 0; j < i; j++)
            add_scaled(whitener, -factor[j] / pivot, &process->whitener[j * stride], j + 1);
        whitener[i] = 1 / pivot;
        add_scaled(process->coefficients, dot(whitener, outputs, i + 1), whitener, i + 1);
    }
}

/* Of the logarithm of the posterior density, with respect to covariance->logarithms. */
static void find_gradient(GaussianProcess *process, float *gradient)
{
    const Covariance *covariance = process->covariance;
    int stride = process->stride, features = covariance->count;
    memset(gradient, 0, sizeof(float) * (size_t)(features + 2));
    for (int i = 0; i < process->count; i++) {
        /* Row i of coefficients * coefficients' - inverse, up to the diagonal. */
        float *row = process->row;
        memset(row, 0, sizeof(float) * (size_t)stride);
        add_scaled(row, process->coefficients[i], process->coefficients, i + 1);
        for (int k = i; k < process->count; k++)
            add_scaled(row, -process->whitener[k * stride + i], &process->whitener[k * stride],
                       i + 1);
        row[i] /= 2;
        gradient[features + 1] += row[i] * (process->noise - LEAST_NOISE);
        for (int j = 0; j < padded(i + 1); j++) {
            row[j] *= process->decay[i * stride + j];
            gradient[features] += row[j];
        }
        for (int f = 0; f < features; f++) {
            const float *column = &process->columns[f * stride];
            Feature feature = covariance->features[f];
            Vector sums = {0};
            for (int j = 0; j < i; j += LANES)
                sums += *(Vector *)&row[j] *
                        distances(&feature, *(const Vector *)&column[j] - column[i]);
            gradient[f] -= process->weights[f] * lane_sum(sums);
        }
    }
    for (int f = 0; f < features + 2; f++) {
        float spread = f < features ? WEIGHT_SPREAD : f == features ? SIGNAL_SPREAD : NOISE_SPREAD;
        gradient[f] -= covariance->logarithms[f] / (spread * spread);
    }
}

Covariance covariance_create(Arena *arena, const Feature *features, int count)
{
    return (Covariance){features, count, ARENA_NEW(arena, float, count + 2)};
}

GaussianProcess *gaussian_process_fit(Arena *arena, Covariance *covariance, const float *inputs,
                                      const float *outputs, int count, int steps)
{
    int stride = padded(count), features = covariance->count;
    GaussianProcess *process = ARENA_NEW(arena, GaussianProcess, 1);
    *process = (GaussianProcess){
        .arena = arena,
        .covariance = covariance,
        .count = count,
        .stride = stride,
        .inputs = inputs,
        .columns = ARENA_NEW(arena, float, features *stride),
        .weights = ARENA_NEW(arena, float, features),
        .decay = ARENA_NEW(arena, float, count *stride),
        .factor = ARENA_NEW(arena, float, count *stride),
        .whitener = ARENA_NEW(arena, float, count *stride),
        .coefficients = ARENA_NEW(arena, float, stride),
        .row = ARENA_NEW(arena, float, stride),
    };
    float *padded_outputs = ARENA_NEW(arena, float, stride);
    for (int i = 0; i < count; i++) {
        padded_outputs[i] = outputs[i];
        for (int f = 0; f < features; f++)
            process->columns[f * stride + i] = inputs[i * features + f];
    }

    /* Resilient steps: each follows its derivative's sign, and is halved when that turns. */
    float *gradient = ARENA_NEW(arena, float, features + 2);
    float *moves = ARENA_NEW(arena, float, features + 2);
    factorise(process, padded_outputs);
    for (int step = 0; step < steps; step++) {
        find_gradient(process, gradient);
        for (int f = 0; f < features + 2; f++) {
            float growth = moves[f] * gradient[f] > 0 ? 1.2F : 0.5F;
            float size = step == 0 ? 0.3F : growth * fabsf(moves[f]);
            moves[f] = copysignf(size, gradient[f]);
            covariance->logarithms[f] += copysignf(fminf(size, fabsf(gradient[f])), gradient[f]);
        }
        factorise(process, padded_outputs);
    }
    return process;
}

float gaussian_process_mean(GaussianProcess *process, const float *input)
{
    decay_row(process, input, process->count, process->row);
    add_linear_parts(process, input, process->count, process->row);
    return dot(process->row, process->coefficients, process->count);
}

Prediction gaussian_process_predict(GaussianProcess *process, const float *input, int expected)
{
    Prediction prediction = {
        input, gaussian_process_mean(process, input),
        .explained = ARENA_NEW(process->arena, float, padded(process->count + expected))};
    for (int i = 0; i < process->count; i++)
        prediction.explained[i] = dot(&process->whitener[i * process->stride], process->row, i + 1);
    prediction.variance = prior_covariance(process, input, input) -
                          dot(prediction.explained, prediction.explained, process->count);
    return prediction;
}

void gaussian_process_expect(GaussianProcess *process, Prediction *predictions, int count,
                             int chosen)
{
    int known = process->count + process->expected++;
    Prediction observed = predictions[chosen];
    observed.explained =
        arena_copy(process->arena, observed.explained, sizeof(float) * (size_t)padded(known));
    float deviation = sqrtf(fmaxf(observed.variance, 0) + process->noise);
    for (int i = 0; i < count; i++) {
        Prediction *prediction = &predictions[i];
        float share = (prior_covariance(process, prediction->input, observed.input) -
                       dot(prediction->explained, observed.explained, known)) /
                      deviation;
        prediction->explained[known] = share;
        prediction->variance -= share * share;
    }
}
