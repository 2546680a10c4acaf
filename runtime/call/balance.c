#include "runtime/call/balance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Shares are in steps, so that one run finds the builds of another. */
enum { STEPS = 64, SAMPLING_PERIOD = 64 };

static const double least_gain = 0.08, building_seconds = 0.1, long_seconds = 2e-3;

/* Each place gets at least one step, and is thus measured again. */
static void round_shares(int count, const double *weights, double *shares)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += weights[i];
    double sum = 0;
    for (int i = 0; i < count; i++) {
        shares[i] = fmax(1, round(STEPS * weights[i] / total));
        sum += shares[i];
    }
    for (int i = 0; i < count; i++)
        shares[i] /= sum;
}

void balance_start(Balance *balance, int count, const double *presumed_speeds)
{
    balance->count = count;
    round_shares(count, presumed_speeds, balance->shares);
}

void balance_cut(const Balance *balance, Range range, int64_t granule, Range *parts)
{
    int64_t granules = (range.end - range.first + granule - 1) / granule, first = range.first;
    double reached = 0;
    for (int i = 0; i < balance->count; i++) {
        reached += balance->shares[i];
        int64_t end = range.first + granule * llround(reached * (double)granules);
        parts[i] = (Range){first, end > range.end || i == balance->count - 1 ? range.end : end};
        first = parts[i].end;
    }
}

bool balance_wants_time(Balance *balance)
{
    return balance->calls++ % SAMPLING_PERIOD <= BALANCE_WINDOW ||
           balance->call_seconds > long_seconds;
}

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double sorted_at(const double *window, int index)
{
    double sorted[BALANCE_WINDOW];
    memcpy(sorted, window, sizeof sorted);
    qsort(sorted, BALANCE_WINDOW, sizeof *sorted, compare_doubles);
    return sorted[index];
}

/* The time of a sampled call in these shares, where that of a perfect split is 1. */
static double relative_time(const Balance *balance, const double *shares, int sample)
{
    double longest = 0;
    for (int i = 0; i < balance->count; i++)
        longest = fmax(longest, shares[i] / balance->wishes[i][sample]);
    return longest;
}

/* The fraction of their time that all the sampled calls but one would have saved. */
static double sure_gain(const Balance *balance, const double *shares)
{
    double gains[BALANCE_WINDOW];
    for (int i = 0; i < BALANCE_WINDOW; i++)
        gains[i] =
            1 - relative_time(balance, shares, i) / relative_time(balance, balance->shares, i);
    return sorted_at(gains, 1);
}

static bool add_sample(Balance *balance, const Range *parts, const double *seconds)
{
    double speeds[LIMIT_PLACES], total = 0, longest = 0;
    for (int i = 0; i < balance->count; i++) {
        if (parts[i].first == parts[i].end || seconds[i] <= 0)
            return false;
        speeds[i] = (double)(parts[i].end - parts[i].first) / seconds[i];
        total += speeds[i];
        longest = fmax(longest, seconds[i]);
    }
    for (int i = 0; i < balance->count; i++)
        balance->wishes[i][balance->samples % BALANCE_WINDOW] = speeds[i] / total;
    balance->samples++;
    balance->call_seconds = longest;
    return true;
}

void balance_learn(Balance *balance, const Range *parts, const double *seconds,
                   double moving_seconds)
{
    if (!add_sample(balance, parts, seconds) || balance->samples < BALANCE_WINDOW)
        return;
    double wishes[LIMIT_PLACES] = {0}, shares[LIMIT_PLACES];
    for (int i = 0; i < balance->count; i++)
        wishes[i] = sorted_at(balance->wishes[i], BALANCE_WINDOW / 2);
    round_shares(balance->count, wishes, shares);
    double gain = sure_gain(balance, shares);
    double calls =
        balance->call_seconds > long_seconds ? 1 : (double)SAMPLING_PERIOD / (BALANCE_WINDOW + 1);
    double lost = (gain < least_gain ? -least_gain : gain) * balance->call_seconds * calls;
    balance->lost_seconds = fmax(0, balance->lost_seconds + lost);
    if (gain < least_gain || balance->lost_seconds < building_seconds + moving_seconds)
        return;
    memcpy(balance->shares, shares, sizeof *shares * (size_t)balance->count);
    balance->samples = balance->calls = 0;
    balance->lost_seconds = 0;
}
