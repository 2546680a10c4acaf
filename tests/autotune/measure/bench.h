/* One small problem, y = 2 x or in place y += 2 x, and variants of it written by hand. */
#ifndef WHET_TESTS_BENCH_H
#define WHET_TESTS_BENCH_H

#include "autotune/measure/tester.h"
#include "tests/support/support.h"

typedef struct {
    Unit unit;
    Device device;
    Kernel kernel;
    Problem problem;
    Tester *tester;
    Diagnostic diagnostic;
    int64_t size;
} Bench;

typedef struct {
    const char *target; /* NULL: "cpu". The test is skipped if it is absent. */
    int threads;
    int64_t size;
    bool in_place;
    TesterOptions tester;
} BenchOptions;

void bench_open(Bench *bench, BenchOptions options);
void bench_close(Bench *bench);

/* `body` sees n, x and y, of floats, and the macro RIGHT, which does the work correctly. A CPU
 * variant returns 0 after it. On a device, `i` is the item's number among all. */
Code *bench_variant(Bench *bench, const char *body);

Outcome bench_check(Bench *bench, const Code *code);
Outcome bench_time(Bench *bench, const Code *code, double best_seconds);

void assert_outcome(const Outcome *outcome, Status status, const char *message_part);

typedef struct {
    const char *body;
    Status status;
    const char *message_part;
} Case;

/* Builds the variants together and times each. A correct one must still pass after every one. */
void bench_try_all(Bench *bench, const Case *cases, int count);

/* Two rows of a table of tests, whose state is the name of a device target. */
// clang-format off
#define ON_BOTH(test) \
    {#test " on opencl", test, NULL, NULL, "opencl"}, {#test " on cuda", test, NULL, NULL, "cuda"}
// clang-format on

#endif
