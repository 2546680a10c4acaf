/* What a device can do at best with so many threads: its rate of copying, and of arithmetic. */
#ifndef WHET_AUTOTUNE_LIMITS_H
#define WHET_AUTOTUNE_LIMITS_H

#include "autotune/database/records.h"

/* Each is 0 where it is not known. */
typedef struct {
    double bytes_per_second; /* read and written, by a copy with the problem's footprint */
    double flops_per_second; /* of multiply-adds in the problem's precision */
} Limits;

bool limits_find(Database *database, const ProblemRecord *problem, Limits *limits);

/* Keeps the greater of each figure and the one recorded, as a disturbance can only lower it. */
bool limits_save(Database *database, const ProblemRecord *problem, Limits limits);

#endif
