/* One run of the benchmark, and its cases. A new case is a row of the table in cases.c. */
#ifndef WHET_BENCH_BENCH_H
#define WHET_BENCH_BENCH_H

#include "backends/device.h"
#include "core/schedule/schedule.h"

typedef struct {
    Arena arena;
    Diagnostic diagnostic; /* of the present case */
    const char *target, *budget, *database, *spaces, *t1;
    const char *sizes; /* NULL, or "n=8,m=8" in place of the cases' own */
    int rounds;
    const char *whet;   /* the program, which stands beside this one */
    const char *folder; /* for scratch files */
    Device host, device;
} Bench;

enum { MOST_SIZES = 3 };

/* A kernel's signature: `count` sizes, then as many arrays, of which the last is the output. */
typedef struct {
    const char *kernel;
    Type type;
    int count;
    const char *sizes[MOST_SIZES];
    void (*measure)(const int64_t *sizes, int64_t *elements, double *flops);
} Shape;

typedef struct Peer Peer;

typedef struct {
    const Peer *peer;
    double goal; /* the least speed of whet's, over the peer's; 0 for none */
} Rival;

enum { ON_CPU = 1, ON_GPU = 2, ON_CPU_DEVICE = 4, ON_DEVICES = ON_GPU | ON_CPU_DEVICE };
enum { MOST_RIVALS = 4 };

typedef struct Case Case;
struct Case {
    const char *name;
    unsigned targets;
    bool (*run)(Bench *bench, const Case *self); /* false sets the bench's diagnostic */

    /* Of a case that runs a shipped kernel. */
    const Shape *shape;
    int64_t sizes[MOST_SIZES];
    int threads; /* 0: all */
    Rival rivals[MOST_RIVALS];
};

/* NULL past the last. */
const Case *case_at(int index);

/* What a case is run at. */
typedef struct {
    const Shape *shape;
    int64_t sizes[MOST_SIZES];
    size_t bytes[MOST_SIZES], total_bytes;
    double flops;
    int threads;
    const char *option; /* the sizes, for whet's --size */
    bool standard;      /* they are the case's own, to which its goals apply */
} Job;

Job case_job(Bench *bench, const Case *self);

bool run_kernel(Bench *bench, const Case *self);
bool run_variant_cost(Bench *bench, const Case *self);
bool run_memory(Bench *bench, const Case *self);
bool run_search(Bench *bench, const Case *self);
bool run_spaces(Bench *bench, const Case *self);

#endif
