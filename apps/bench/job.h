/* What a case's kernel is run at. Its signature, flops and data come from the kernel's own file. */
#ifndef WHET_BENCH_JOB_H
#define WHET_BENCH_JOB_H

#include "apps/bench/bench.h"
#include "autotune/tuning/workload.h"

typedef struct {
    const Case *row;
    const char *kernel, *path; /* its name, and what whet's commands take */
    const char *knob;          /* NULL, or one that is fixed: "level=plain" */
    const char *budget;        /* NULL, or in place of the case's */
    const char *option;        /* the sizes, for whet's --size */
    const char *tuned_for;     /* the same, unless the export is to meet other sizes */
    bool standard;             /* they are the case's own, to which its goals apply */
    int threads;

    const int64_t *sizes;
    const Problem *problem; /* whose results, which child processes share, are whet's */
    Type type;              /* of the first array that is written */
    size_t total_bytes;     /* read once plus written once */
    double flops;

    Setup *setup;
    Workload *workload;
} Job;

/* Close it even after a failure, which sets the bench's diagnostic. */
bool job_open(Job *job, Bench *bench, const Case *row);
void job_close(Job *job);

/* What a job's shared objects define as `call`. It has the sizes and scalars built in, and `arrays`
 * has a place for each of the kernel's arguments. */
typedef int JobCall(void *state, void **arrays);

/* C for the arguments inside a JobCall: "124, 17160, arrays[2], arrays[3]". */
const char *job_arguments(const Job *job, Arena *arena, bool with_sizes);

/* The types that match them all: "int64_t, int64_t, void *, void *". */
const char *job_parameters(const Job *job, Arena *arena);

#endif
