/* The data that a kernel runs on at one set of sizes, and the tester that runs it. */
#ifndef WHET_AUTOTUNE_WORKLOAD_H
#define WHET_AUTOTUNE_WORKLOAD_H

#include "autotune/database/records.h"
#include "autotune/measure/adoption.h"
#include "autotune/tuning/setup.h"

typedef struct {
    const Setup *setup;
    const int64_t *sizes;
    const char *folder;
    Unit unit;
    const Kernel *algorithm;
    Problem problem;
    bool has_problem;
    ReferenceKind reference;
    FirstVariant first; /* where that is the reference */
    Tester *tester;
} Workload;

/* `folder` holds the data; with NULL it is generated, the same every time. Close the workload even
 * after a failure. It must not move while it is open. */
bool workload_open(Workload *workload, const Setup *setup, const int64_t *sizes,
                   const char *folder);
void workload_close(Workload *workload);

/* Computes the values that variants must give, unless that is done. */
bool workload_expect(Workload *workload);

/* Opens `workload->tester` on a device, in place of any earlier one. */
bool workload_start(Workload *workload, const Device *device, Watch watch);

/* The user's limit for one build or one call, or else the least that whet would choose. */
double workload_timeout(const Setup *setup);

/* What the database calls this workload on the setup's device; the id is 0. */
ProblemRecord workload_record(const Workload *workload, Arena *arena);

/* The same without an open workload. An FPGA's generated data is not made for this, as the model
 * ranks designs at sizes whose arrays the host may have no room for. */
bool workload_identify(const Setup *setup, const int64_t *sizes, const char *folder, Arena *arena,
                       ProblemRecord *record);

/* The same for sizes alone: without the key, the data and the bytes, which take time to get. */
ProblemRecord workload_outline(const Setup *setup, Arena *arena, const int64_t *sizes);

#endif
