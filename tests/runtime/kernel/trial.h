/* Running a kernel through runtime/kernel/ alone, whole or in parts, against its plain result. */
#ifndef WHET_TESTS_RUNTIME_KERNEL_TRIAL_H
#define WHET_TESTS_RUNTIME_KERNEL_TRIAL_H

#include "runtime/kernel/kernel.h"
#include "tests/support/support.h"

/* The call may name `diagnostic`. */
#define assert_works(call)                                                                         \
    do {                                                                                           \
        Diagnostic diagnostic = {0};                                                               \
        if (!(call))                                                                               \
            fail_msg("%s", diagnostic.text);                                                       \
    } while (0)

enum { TRIAL_ARGUMENTS = 32 };

/* A call's arrays on the host. Inputs are small whole numbers, of which no real is 0. */
typedef struct {
    const SizedKernel *sized;
    char *arrays[TRIAL_ARGUMENTS];
    size_t bytes[TRIAL_ARGUMENTS];
} Arrays;

/* How each part's buffers lie. They hold poison but for what the part is said to read. */
typedef struct {
    int margin; /* elements before and after the held box, in every dimension */
    KernelPolicy policy;
} Lodging;

/* The test is skipped if there is no such device. */
Engine *trial_engine(const char *target, int threads);

/* After `local whet = require "whet"` and locals `k`, `loop` and `f32`, and before `return k`. */
LoadedKernel *trial_load(const char *name, const char *text);

/* `sizes` are the kernel's, in order. */
const SizedKernel *trial_bind(LoadedKernel *kernel, const int64_t *sizes);

Arrays trial_arrays(const SizedKernel *sized);
void trial_free(Arrays *arrays);

/* Runs one part, and puts what it is said to write into the arrays. */
VariantFacts trial_run(Arrays *arrays, Engine *engine, Range range, const Lodging *lodging);

/* Runs the whole range, cut before each of `cuts`, which end with 0. */
VariantFacts trial_run_parts(Arrays *arrays, Engine *engine, const int64_t *cuts,
                             const Lodging *lodging);

/* Reals may differ by rounding. */
void trial_expect_same(const Arrays *first, const Arrays *second);

#endif
