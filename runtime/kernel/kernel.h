/* From a kernel's source to its launch on a device:
 *
 *     kernel_load -> kernel_bind (sizes) -> kernel_part (iterations) -> kernel_prepare (a device)
 *     -> kernel_launch
 *
 * Each step's result is kept by the kernel, so asking again takes well under a microsecond, and it
 * lives until kernel_release. Up to kernel_part, no device is touched and every process gets the
 * same answers. Any thread may call any of these at any time. */
#ifndef WHET_RUNTIME_KERNEL_H
#define WHET_RUNTIME_KERNEL_H

#include "core/analysis/box.h"
#include "runtime/kernel/engine.h"

typedef struct LoadedKernel LoadedKernel;

/* Exactly one of the first three is set. */
typedef struct {
    const char *name;   /* a Lua file's path, or a shipped kernel's name */
    const char *lua;    /* the text of a kernel file */
    const char *opencl; /* OpenCL C, which the rest describes */

    const char *entry;
    const char *arguments; /* "size n, f32 a, in f32 x[n], inout f32 y[n]", in the entry's order */
    const char *global;    /* "n" or "m, n" */
    const char *local;     /* "16, 16"; NULL lets the driver choose */

    /* NULL unless a call may be split along the last axis of `global`. Then, for each array that is
     * not needed whole, the rows that item i touches: "x[i - 1 : i + 1], y[i]". */
    const char *regions;
} KernelSource;

LoadedKernel *kernel_load(const KernelSource *source, Diagnostic *diagnostic);

/* Accepts NULL. No launch of it may be running. Engines may be closed before or after. */
void kernel_release(LoadedKernel *kernel);

/* The name, and each argument's kind, name and type; an array's rank and direction are in its
 * `array`. Evaluate none of its expressions. */
const Kernel *kernel_signature(const LoadedKernel *kernel);

/* The kernel at one set of sizes. Its arrays have an entry for each argument. */
typedef struct {
    LoadedKernel *kernel;
    const int64_t *values; /* of the arguments that are sizes */
    const Box *shapes;     /* of those that are arrays; each range starts at 0 */
    double flops;          /* 0 if the kernel does not say */

    /* The iterations of the outermost loop; 0 to 1 if a call cannot be split. */
    Range range;
    int64_t granule;         /* parts start at `range.first` plus a multiple of this */
    const char *indivisible; /* why a call cannot be split; NULL if it can */
} SizedKernel;

/* `values[i]` is the value of argument i if that is a size, or 0 to infer it from the shapes;
 * `shapes[i]` has the extents of argument i if that is an array, in memory order. Other entries are
 * ignored, and ranks are not checked. NULL if the sizes and the shapes do not agree. */
const SizedKernel *kernel_bind(LoadedKernel *kernel, const int64_t *values,
                               const int64_t *const *shapes, Diagnostic *diagnostic);

/* Some of a call's iterations. The parts of a partition of the range may run in any order or at
 * once: none writes what another touches, reductions aside. */
typedef struct {
    const SizedKernel *sized;
    Range range;
    const Footprint *footprints; /* for each argument; zeroed unless it is an array */
} KernelPart;

/* `range` is not empty and lies in the call's. The whole range is a plain call: it has no
 * reductions, holds each array whole, and none of its boxes sticks out. */
const KernelPart *kernel_part(const SizedKernel *sized, Range range);

/* One argument of a launch. Sizes need none: they are filled in. */
typedef struct {
    Value value; /* a scalar, or an array's buffer */

    /* Element [i][j] of the argument lies origin + i * strides[0] + j * strides[1] elements into
     * the buffer. Only the part's `held` box need be inside it, so `origin` may be negative.
     * A dimension in which that box sticks out is held whole. */
    int64_t origin, strides[LIMIT_RANK];
} Operand;

/* How variants are chosen. A zeroed one takes what is recorded, or else a first guess. */
typedef struct {
    const char *database; /* NULL: $WHET_DB, else whet.db. Only tuning creates it. */
    double tune_seconds;  /* the budget where nothing is recorded for the device, or */
    int tune_count;       /* as a number of variants */
    bool skip_validation;
} KernelPolicy;

const char *kernel_policy_database(const KernelPolicy *policy);

typedef struct PreparedKernel PreparedKernel;

/* Chooses, builds and validates a variant, on data of its own and of the part's size. The first
 * time takes from milliseconds (all cached on disk) to seconds, and each length of range is a
 * build of its own, so keep ranges few. Of the operands it looks only at where they lie,
 * and most origins share a variant; launch with the same ones, or else ask again. A failure is
 * kept too. Arrays that a part writes must overlap no other argument. */
PreparedKernel *kernel_prepare(const KernelPart *part, Engine *engine, const Operand *operands,
                               const KernelPolicy *policy, Diagnostic *diagnostic);

typedef enum {
    LAUNCH_END_DONE,
    LAUNCH_END_NO_ROOM, /* for a temporary or a dense copy. Nothing has run, so try again. */
    LAUNCH_END_FAILED,
} LaunchEnd;

/* On the processor it runs in the calling thread, and any number of threads may at once. On another
 * device it joins the engine's queue, from one thread at a time: see engine_wait. */
LaunchEnd kernel_launch(PreparedKernel *prepared, const Operand *operands, Diagnostic *diagnostic);

typedef struct {
    const char *knobs;  /* as JSON */
    const char *origin; /* "recorded", "nearest", "tuned" or "guess" */
    int launches;       /* of device kernels in one call; 1 on the processor */
} VariantFacts;

VariantFacts kernel_variant(const PreparedKernel *prepared);

/* Whether the kernel has an algorithm or source for the device, and the device its types. */
bool kernel_suits(const LoadedKernel *kernel, const Engine *engine);

/* Whether existing source takes the algorithm's place on the device. */
bool kernel_has_source(const LoadedKernel *kernel, const Engine *engine);

/* Whether it is an algorithm that does little with each element, and needs no data of its own. */
bool kernel_gains_by_fusion(const SizedKernel *sized);

/* Loads text that requires the callees as CALLEE_MODULE "1" and so on. They must outlive it. */
LoadedKernel *kernel_compose(const char *lua, LoadedKernel *const *callees, int count,
                             Diagnostic *diagnostic);

/* For a footprint's reduction: into[i] = into[i] OP from[i], in the host's memory. */
void kernel_combine(Update reduction, Type type, void *into, const void *from, int64_t count);

#endif
