/* A kernel written in Lua, as the rest of whet sees it. One thread at a time may use a KernelFile
 * and what came from it; different KernelFiles share nothing. Each source file is read once, so an
 * edit never reaches a run in progress. */
#ifndef WHET_DSL_KERNEL_FILE_H
#define WHET_DSL_KERNEL_FILE_H

#include "core/knob.h"
#include "core/parts/restrict.h"

typedef struct KernelFile KernelFile;

/* `kernel` is a path if it holds a slash or ends in ".lua". Otherwise it is the name of a shipped
 * kernel, or failing that a path. Runs the file and traces its reference, so most mistakes show
 * here. NULL, with the diagnostic set, on any. */
KernelFile *kernel_file_open(const char *kernel, Diagnostic *diagnostic);

/* The same for the text of a file, which messages call `name`. Its `require` looks in the folder
 * that the name has. */
KernelFile *kernel_file_open_text(const char *name, const char *text, Diagnostic *diagnostic);

/* The same in steps, for text that calls other files' kernels: it requires the first that is added
 * as CALLEE_MODULE "1", and so on. They must outlive it, and no two may have different modules of
 * one name. Finishing closes the file if it fails. */
#define CALLEE_MODULE "callee "
KernelFile *kernel_file_begin_text(const char *name, const char *text, Diagnostic *diagnostic);
bool kernel_file_add_callee(KernelFile *file, const KernelFile *callee, Diagnostic *diagnostic);
KernelFile *kernel_file_finish(KernelFile *file, Diagnostic *diagnostic);

/* What the library makes of a file. A zeroed one takes the file as it is. */
typedef struct {
    const Restriction *restriction; /* of every trace, the reference's too */
    bool without_source;            /* the algorithm serves where there is existing source */
    enum { SCHEDULES_OWN, SCHEDULES_AUTOMATIC } schedules;
} KernelUse;

/* It holds for all that follows; the signature stays as it was. */
void kernel_file_use(KernelFile *file, KernelUse use);

/* Ends everything that came from the file, the Positions in traced IR included. Accepts NULL. */
void kernel_file_close(KernelFile *file);

/* The shipped kernels, sorted by name. */
NameList kernel_file_shipped(Arena *arena);

/* The reference, in a unit that the file owns: the name, the arguments with their defaults and
 * limits, the flops and the tolerance. Every variant has the same. */
const Kernel *kernel_file_signature(const KernelFile *file);

/* The value of an expression of the signature's sizes: its flops, an extent, array_elements. The
 * result is a constant, unless the expression divides by zero. */
const Expr *kernel_file_evaluate(KernelFile *file, const int64_t *sizes, const Expr *expr);

bool kernel_file_has_schedule(const KernelFile *file, Family family);

typedef struct {
    const char *name; /* the path as given, or "kernels/blas/gemm_f32.lua" for a shipped file */
    const char *text;
    size_t length;
} SourceFile;

/* Every file that has been loaded so far, the kernel's own first; NULL past the last. */
const SourceFile *kernel_file_source(const KernelFile *file, int index);

/* What may vary for one target and one set of sizes. */
typedef struct {
    /* The algorithm's knobs, then those of the family's schedule, if there is one. Each group is
     * sorted by name. */
    KnobList knobs;
    int algorithm_knobs; /* how many of them come first */
    ConstraintList constraints;

    /* The author's first guesses, best first. Each is an index into the values of every knob, or
     * -1 where the author named none, or a value that the knob lacks here. They may break
     * constraints. */
    LIST(const int *) starts;

    const Target *target; /* copies */
    const int64_t *sizes;
} KernelSpace;

/* NULL, with the diagnostic set, on a mistake in the file. Release it before closing the file: it
 * holds the Lua state in which the constraints run. */
KernelSpace *kernel_file_space(KernelFile *file, const Target *target, const int64_t *sizes,
                               Diagnostic *diagnostic);
void kernel_space_release(KernelSpace *space); /* accepts NULL */

typedef enum {
    TRACE_OK,
    TRACE_REJECTED, /* a primitive, or `s:reject`, refused this variant; others may be fine */
    TRACE_MISTAKE,  /* the file is at fault, and its author must hear of it */
} TraceStatus;

/* These run the file afresh and build in `unit`, whose diagnostic tells of a failure. On success
 * `*schedule` is ready for lower(); it, its kernel and a copy of the target live in the unit. The
 * sizes stay symbolic. */

/* The algorithm with the first values of its knobs, and no schedule. */
TraceStatus kernel_file_trace_reference(KernelFile *file, Unit *unit, const Target *target,
                                        Schedule **schedule);

/* `values` has one for each knob of the space. They need not be among those listed, and the
 * constraints are not consulted. A family without a schedule gets an automatic one. */
TraceStatus kernel_file_trace(KernelFile *file, Unit *unit, const KernelSpace *space,
                              const KnobValue *values, Schedule **schedule);

/* Whether the kernel makes its own test inputs, with `k:data`. */
bool kernel_file_has_data(const KernelFile *file);

/* Runs `k:data`, if there is one. `buffers` has an entry for each argument, of which those of the
 * input and in-out arrays are used: dense, and already filled with the default data, which stays
 * wherever the function does not write. One seed always gives the same data. */
bool kernel_file_make_data(KernelFile *file, const int64_t *sizes, uint64_t seed,
                           void *const *buffers, Diagnostic *diagnostic);

#endif
