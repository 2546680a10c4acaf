/* The shares in which calls are split across a set of places. All kernels use the same ones, so
 * that their data stays where it is. */
#ifndef WHET_RUNTIME_BALANCE_H
#define WHET_RUNTIME_BALANCE_H

#include "core/analysis/box.h"
#include "runtime/device/place.h"

enum { BALANCE_WINDOW = 7 };

typedef struct Balance Balance;

/* Places count from 0 within the set. It is plain data, under the runtime's lock. */
struct Balance {
    uint64_t places;
    int count;
    double shares[LIMIT_PLACES]; /* they add up to 1 */

    /* What each of the latest timed calls says the shares should be. */
    double wishes[LIMIT_PLACES][BALANCE_WINDOW];
    int64_t samples, calls;
    double call_seconds; /* of the last that was timed */
    double lost_seconds; /* by keeping the shares as they are */
    Balance *next;
};

void balance_start(Balance *balance, int count, const double *presumed_speeds);

/* Cuts a range at multiples of `granule` from its start. Some parts may be empty. */
void balance_cut(const Balance *balance, Range range, int64_t granule, Range *parts);

/* Counts a call, and says whether to time it. */
bool balance_wants_time(Balance *balance);

/* Hears how long the parts took. New shares mean new builds and moved data, so they change only
 * when the old ones are clearly wrong and have lost more time than `moving_seconds`. */
void balance_learn(Balance *balance, const Range *parts, const double *seconds,
                   double moving_seconds);

#endif
