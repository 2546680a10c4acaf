/* Random schedules, from every primitive. */
#ifndef WHET_TESTS_STEPS_H
#define WHET_TESTS_STEPS_H

#include "core/base/text.h"
#include "core/schedule/schedule.h"
#include "tests/property/generate.h"

typedef enum {
    STEP_ASSUME,
    STEP_SPLIT,
    STEP_REORDER,
    STEP_PEEL,
    STEP_COLLAPSE,
    STEP_FUSE,
    STEP_FISSION,
    STEP_SHIFT,
    STEP_SHRINK,
    STEP_COMPUTE_AT,
    STEP_STAGE,
    STEP_STAGE_LAYOUT,
    STEP_STAGE_SLIDE,
    STEP_STAGE_BUFFERS,
    STEP_PLACE,
    STEP_PREFETCH,
    STEP_STREAM,
    STEP_UNROLL,
    STEP_VECTORIZE,
    STEP_PARALLEL,
    STEP_BIND,
    STEP_STAGE_LINES, /* the rest are for FPGAs */
    STEP_PIPELINE,
    STEP_DATAFLOW,
    STEP_UNITS,
    STEP_REPLICATE,
    STEP_PARTITION,
    STEP_PORT,
    STEP_COUNT
} StepKind;

enum { MOST_STEPS = 64, SIZE_SETS = 3 };

typedef int64_t SizeSets[SIZE_SETS][SIZE_COUNT];

const char *step_name(StepKind kind);

/* A schedule's kinds of step, in a plausible order. Returns how many. */
int steps_plan(Random *random, Family family, StepKind kinds[MOST_STEPS]);

/* Tries one primitive with random arguments, and leaves its Lua form in `attempt` before it starts.
 * Any assumption holds at all of `sizes`. Returns whether it was accepted. */
bool steps_try(Schedule *schedule, Random *random, StepKind kind, SizeSets sizes, char *attempt,
               size_t attempt_bytes);

#endif
