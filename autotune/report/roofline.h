/* How near a time comes to what the device allows. The roofline's time is the longer of a copy with
 * the problem's footprint, and of its flops at the peak rate of multiply-adds. */
#ifndef WHET_AUTOTUNE_ROOFLINE_H
#define WHET_AUTOTUNE_ROOFLINE_H

#include "autotune/database/json.h"
#include "autotune/database/limits.h"

typedef struct {
    double share; /* the roofline's time over the variant's; 0 if either is unknown */
    double seconds;
    bool is_memory_bound;
    bool is_measured; /* otherwise the limits come from a board's file */
    Limits limits;    /* without the peak, if the kernel counts no flops */
    const char *precision;
} Roofline;

/* For a variant of the problem that takes `seconds`, from the recorded limits. */
bool roofline_find(Database *database, const ProblemRecord *problem, double seconds,
                   Roofline *roofline);

/* Whether the problem's roofline depends on the peak. */
bool roofline_needs_peak(const ProblemRecord *problem);

/* A new reference, to JSON's null if the share is unknown. */
json_t *roofline_json(const Roofline *roofline);

/* "83% of the measured roofline (1.50 ms), which memory sets: ..." */
const char *roofline_words(Arena *arena, const Roofline *roofline);

#endif
