/* Spends a budget of time: how large a batch to try next, and what to keep for the finals. */
#ifndef WHET_AUTOTUNE_PACE_H
#define WHET_AUTOTUNE_PACE_H

enum { PACE_MOST_FINALISTS = 12 };

/* Start with the first three set. */
typedef struct {
    double budget; /* seconds for the whole run, earlier parts included; 0 if a count limits it */
    int cores;     /* that build */
    int largest;   /* batch that is worth building at once */

    double seconds, variants; /* of the batches so far, the older ones counting less */
    int tried;
    double validation; /* the least that validating and timing one variant has taken */
    double turn;       /* what counting the objective takes, where that is not time */
} Pace;

void pace_note_batch(Pace *pace, int variants, double seconds);
void pace_note_validation(Pace *pace, double seconds);

/* How many variants to try with `left` seconds to go, where the strategy would like `wanted`. It is
 * 0 when the time is too short for one. */
int pace_batch(const Pace *pace, int wanted, double left);

typedef struct {
    int finalists;  /* at most */
    double timing;  /* seconds to time them for */
    double seconds; /* that the finals should take in all */
} FinalsPlan;

FinalsPlan pace_finals(const Pace *pace, double best_seconds);

#endif
