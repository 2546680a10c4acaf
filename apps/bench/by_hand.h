/* OpenCL host code as a careful programmer writes it, for a kernel `entry(n, first, second)` whose
 * rows are split evenly over one device or two. It counts every byte that it moves. */
#ifndef WHET_BENCH_BY_HAND_H
#define WHET_BENCH_BY_HAND_H

#include "backends/opencl/api.h"

enum { MOST_HAND_DEVICES = 2, ALL_ROWS = -1 };

typedef struct {
    const char *entry;
    int64_t n, columns; /* each array has n rows of so many floats */
    bool has_grid;      /* a work-item for each element, and not for each row */
    int halo;           /* rows of `first` that a row needs on either side; or ALL_ROWS */
    int steps;          /* after each the arrays swap. With 0, one call updates `second`. */
} HostProgram;

typedef struct {
    Handle context, queue, program, kernel, buffers[2];
    int64_t first, end; /* its rows */
} HandDevice;

typedef struct {
    const HostProgram *program;
    Opencl api;
    HandDevice devices[MOST_HAND_DEVICES];
    int count;
    int32_t error; /* the first */
    int64_t bytes; /* moved so far, both ways */
} ByHand;

/* Takes `count` devices from this index on. Close it even after a failure. */
bool by_hand_open(ByHand *hand, const HostProgram *program, const char *source, int index,
                  int count, Diagnostic *diagnostic);
void by_hand_close(ByHand *hand);

/* Which of the two arrays has the result. */
int host_program_result(const HostProgram *program);

/* Sends the inputs, makes the calls and fetches the result. */
bool by_hand_run(ByHand *hand, float *const arrays[2], Diagnostic *diagnostic);

#endif
