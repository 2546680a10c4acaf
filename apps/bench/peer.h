/* What whet is timed beside. Each form of a peer runs in a process of its own, with the same seeded
 * data, so that no two share an OpenMP runtime or a library's settings. A new peer is a Peer, and a
 * Rival in cases.c. */
#ifndef WHET_BENCH_PEER_H
#define WHET_BENCH_PEER_H

#include "apps/bench/accelerator.h"
#include "apps/bench/job.h"
#include "core/base/library.h"

/* One form of a peer, as its own process sees it. Failures go to the bench's diagnostic. */
typedef struct {
    Bench *bench;
    const Job *job;
    int form;
    /* On the accelerator, if there is one. A copy or a peak has two; others have a place for each
     * of the kernel's arguments. */
    void **arrays;
    void **spares; /* the first values of in-out arrays, on the accelerator */
    Accelerator *accelerator;
    const char *label; /* `open` describes the form, with its version */
    void (*entry)(void);
    void *state;
} Trial;

typedef enum {
    WORK_KERNEL, /* the kernel's own, so results must agree */
    WORK_CHECK,  /* the same, but it is not timed */
    WORK_COPY,   /* from one array to another, with the kernel's footprint */
    WORK_FLOPS,  /* as many as the kernel's, with the arrays of a copy */
} Work;

struct Peer {
    const char *name;
    Work work;
    const char *backend; /* NULL: the host. "": the target's. Else that one, on the same device. */
    int forms;           /* of which the fastest counts */
    /* False with no diagnostic: this form makes no sense here. */
    bool (*open)(Trial *trial);
    bool (*call)(Trial *trial); /* on a device, it only queues the work */
    enum { OWN_CODE, LIBRARY, BLAS_LIBRARY } origin;
};

extern const Peer peer_openblas, peer_other_openblas, peer_blis, peer_mkl, peer_mkl_jit;
extern const Peer peer_libxsmm, peer_halide, peer_cublas, peer_clblast;
extern const Peer peer_loops, peer_loops_check, peer_polly;
extern const Peer peer_copy, peer_peak, peer_device_copy, peer_device_peak;

/* A copy of the values where the trial runs; NULL on failure. */
void *trial_place(Trial *trial, const void *values, size_t bytes);

/* Loads a shared object that the benchmark built, and finds a function in it. */
bool trial_load(Trial *trial, const char *path, const char *name);

/* Makes the trial's state a table of so many bytes, with the library's functions in it. */
bool trial_load_library(Trial *trial, const Library *library, size_t table_bytes);

/* Builds C that defines `peer`, as for Loops, with the form's compiler and a list of other options,
 * and loads it as a JobCall. `arguments` are those of that call of `peer`. */
bool trial_compile(Trial *trial, const char *source, const char *arguments,
                   const char *const *options);

/* Calls that function, which is a JobCall. */
bool trial_run(Trial *trial);

#endif
