#include "autotune/tuning/pace.h"

#include <math.h>

enum {
    ROUNDS = 10,        /* of feedback that a run should give the strategy, at least */
    FINALIST_CALLS = 5, /* the fewest timed calls of each */
};

static const double finals_share = 0.12, timing_share = 0.05;
static const double shortest_timing = 0.1, usual_timing = 1, longest_timing = 5;

void pace_note_batch(Pace *pace, int variants, double seconds)
{
    pace->seconds = pace->seconds / 2 + seconds;
    pace->variants = pace->variants / 2 + variants;
    pace->tried += variants;
}

void pace_note_validation(Pace *pace, double seconds)
{
    if (pace->validation == 0 || seconds < pace->validation)
        pace->validation = seconds;
}

int pace_batch(const Pace *pace, int wanted, double left)
{
    if (left <= 0)
        return 0;
    if (pace->tried == 0)
        return pace->cores;

    /* Cheap variants go in large batches, which share the compiler's start, but only once the
     * strategy has learnt enough to choose so many. No core is left idle while there is time. */
    double each = pace->seconds / pace->variants;
    double count = fmin(pace->budget / ROUNDS / each, pace->largest);
    count = fmin(count, fmax(wanted, pace->tried / 2.0));
    count = pace->cores * fmax(1, round(count / pace->cores));
    return (int)fmin(count, left / each);
}

FinalsPlan pace_finals(const Pace *pace, double best_seconds)
{
    double timing = usual_timing, affordable = 10 * usual_timing;
    if (pace->budget > 0) {
        timing = fmin(fmax(timing_share * pace->budget, shortest_timing), longest_timing);
        affordable = finals_share * pace->budget;
    }
    double calls = FINALIST_CALLS * fmax(best_seconds, pace->turn);
    double finalists =
        fmin(fmax(floor(affordable / (calls + pace->validation + 1e-9)), 2), PACE_MOST_FINALISTS);
    double seconds = fmax(timing, finalists * calls) + finalists * pace->validation;
    return (FinalsPlan){(int)finalists, timing, seconds};
}
