/* The tuning loop over the members of a team. */
#ifndef WHET_AUTOTUNE_TUNING_SPREAD_H
#define WHET_AUTOTUNE_TUNING_SPREAD_H

#include "autotune/team/member.h"
#include "autotune/tuning/tuning.h"

/* The leader's part: spends the budget. */
bool spread_explore(Tuning *tuning);

/* A member's. */
bool member_build(Member *member, Letter *request, Letter *answer);
bool member_measure(Member *member, Letter *request, Letter *answer);

/* What comes before the record in a LETTER_RESULT. */
typedef struct {
    int index; /* among the points that the member has had since it last measured */
    double timing_seconds, counting_seconds;
} ResultHead;

#endif
