#include "autotune/measure/statistics.h"

#include "core/base/arena.h"

#include <math.h>
#include <stdlib.h>

/* Where code and data happen to lie moves a time by about this much from one process to the next,
 * so no smaller difference is called a win. */
static const double LEAST_DIFFERENCE = 1.02;

static const double RISK = 0.025; /* at each end of an interval */

static int compare_reals(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* How many samples to pass over at each end, for the true median to lie beyond either with no more
 * than this risk. The number of samples below it is binomial, whatever their distribution. */
static int outside_interval(int count, double risk)
{
    double chance = pow(0.5, count), tail = chance;
    int outside = -1;
    while (tail <= risk) {
        outside++;
        chance *= (double)(count - outside) / (outside + 1);
        tail += chance;
    }
    return outside;
}

/* For too few samples for that: Student's interval on their logarithms, as a factor. */
static double spread_factor(const double *samples, int count)
{
    static const double student[] = {[2] = 12.706, [3] = 4.303, [4] = 3.182, [5] = 2.776};
    if (count == 1)
        return 2;
    double mean = 0, squares = 0;
    for (int i = 0; i < count; i++)
        mean += log(samples[i]) / count;
    for (int i = 0; i < count; i++)
        squares += pow(log(samples[i]) - mean, 2);
    return exp(student[count] * sqrt(squares / (count - 1) / count));
}

Timing statistics_summarise(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof *samples, compare_reals);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    int outside = outside_interval(count, RISK);
    if (outside >= 0)
        return (Timing){median, samples[outside], samples[count - 1 - outside], count};
    double factor = spread_factor(samples, count);
    return (Timing){median, median / factor, median * factor, count};
}

static Timing summarise_ratios(const double *seconds, const double *against, int rounds)
{
    double ratios[LIMIT_ROUNDS];
    for (int round = 0; round < rounds; round++)
        ratios[round] = seconds[round] / against[round];
    return statistics_summarise(ratios, rounds);
}

/* Each rival is another chance of a false verdict, so they share the risk of one. */
static bool is_beaten(const Series *series, const Series *fastest, int rivals, int rounds)
{
    double ratios[LIMIT_ROUNDS];
    for (int round = 0; round < rounds; round++)
        ratios[round] = series->seconds[round] / fastest->seconds[round];
    int outside = outside_interval(rounds, RISK / rivals);
    return statistics_summarise(ratios, rounds).low > LEAST_DIFFERENCE &&
           ratios[outside > 0 ? outside : 0] > LEAST_DIFFERENCE;
}

void statistics_rank(const Series *series, int count, int rounds)
{
    Arena arena = {0};
    double *column = ARENA_NEW(&arena, double, count);
    double levels[LIMIT_ROUNDS], sorted[LIMIT_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++)
            column[i] = series[i].seconds[round];
        sorted[round] = levels[round] = statistics_summarise(column, count).seconds;
    }
    arena_release(&arena);

    Timing level = statistics_summarise(sorted, rounds);
    const Series *fastest = series;
    for (int i = 0; i < count; i++) {
        Timing share = summarise_ratios(series[i].seconds, levels, rounds);
        series[i].outcome->timing = (Timing){share.seconds * level.seconds, share.low * level.low,
                                             share.high * level.high, rounds};
        if (series[i].outcome->timing.seconds < fastest->outcome->timing.seconds)
            fastest = &series[i];
    }
    for (int i = 0; i < count; i++)
        series[i].outcome->tied =
            &series[i] == fastest || !is_beaten(&series[i], fastest, count - 1, rounds);
}
