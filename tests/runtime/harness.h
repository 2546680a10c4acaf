/* What the tests of libwhet share. */
#ifndef WHET_TESTS_HARNESS_H
#define WHET_TESTS_HARNESS_H

#include "runtime/whet.h"
#include "tests/support/support.h"

#include <stdatomic.h>

#define LONGS(...) ((const int64_t[]){__VA_ARGS__})

#define assert_done(status) harness_check(!(status), __FILE__, __LINE__)
#define assert_made(pointer) harness_check(pointer, __FILE__, __LINE__)
void harness_check(bool succeeded, const char *file, int line);

#define assert_fails(call, status, wording)                                                        \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_contains(whet_error(), wording);                                                    \
    } while (0)

#define assert_refused(pointer, wording)                                                           \
    do {                                                                                           \
        assert_null(pointer);                                                                      \
        assert_contains(whet_error(), wording);                                                    \
    } while (0)

/* With poison, even splits, two threads and no validation, whatever the environment says. PoCL has
 * two devices; the test is skipped if `devices` names OpenCL ones that are not there. */
whet_runtime *harness_open(const char *devices);

/* Kernels on u32 arrays of m by n, whose sums wrap, so that every order gives the same bits. */
typedef enum {
    SAMPLE_MIX,   /* (a, x, y): y = 3 y + x + a */
    SAMPLE_BLUR,  /* (x, y): inside its edge, y is the sum of x's four neighbours */
    SAMPLE_ROLL,  /* (x, y): y[i][j] = x[i + 1][j] + 5 x[i - 1][j + 1], wrapping around */
    SAMPLE_TOTAL, /* (x, y): y[0][j] grows by the sum of x's column j; y has one row */
    SAMPLE_COUNT
} Sample;

whet_kernel *sample_load(whet_runtime *runtime, Sample sample);

/* The same in plain C, on rows that are `stride` elements apart. */
void sample_apply(Sample sample, int64_t m, int64_t n, int64_t stride, uint32_t a,
                  const uint32_t *x, uint32_t *y);

/* A task's function, which returns once its context, a gate, is open. */
typedef struct {
    atomic_bool is_open, is_reached;
} Gate;

int gate_pass(void *gate, void *const *data);

/* Fails the test if the flag is not set within a minute. */
void harness_await(atomic_bool *flag);

/* A task's function that returns 7. */
int harness_fail(void *context, void *const *data);

#endif
