/* From a scheduled kernel to a program that prints line for line. */
#ifndef WHET_CORE_LOWER_H
#define WHET_CORE_LOWER_H

#include "core/schedule/schedule.h"

typedef struct {
    const int64_t *sizes;   /* to specialise for; NULL for code that takes any */
    bool check_bounds;      /* C only: test each subscript that cannot be proved to be in range */
    const char *stop_after; /* the name of the last pass to run, or NULL for all */
    const int64_t *typical; /* NULL, or sizes near those that code for any will meet */
} LowerOptions;

/* Values under a select cannot always be named, and a graph of them can print without end. */
enum { MOST_NODES_IN_A_STATEMENT = 100000 };

/* What a generated C function returns. */
enum {
    RETURN_OK = 0,
    RETURN_BAD_SIZE = 1, /* outside its range, against an assumption, or not the one fixed */
    RETURN_NO_MEMORY = 2,
    RETURN_FIRST_CHECK = 100, /* plus the number of the bounds check that failed */
};

typedef struct {
    Position position;
    const char *array;
    int dimension;       /* counted from 1 */
    const char *indices; /* the argument whose elements the subscript comes from, or NULL */
    bool is_direct; /* it is an element but for a constant, which must then lie in this range */
    int64_t first, last;
} BoundsCheck;

/* A temporary that a C function takes from the heap, once, when it starts. */
typedef struct {
    const Array *array;
    bool per_thread, zeroed;
} Scratch;

/* One device kernel. Its parameters are the kernel's arguments in order (sizes as 64-bit integers),
 * then all of the program's temporaries, then `counters` and any offsets as 64-bit integers. Its
 * arrays must be aligned to 16 bytes, unless the schedule says otherwise. */
typedef struct {
    const Stmt *body;
    const Expr *groups[3]; /* of sizes and counters; the pass is skipped when one is below 1 */
    int items[3];
    int64_t local_bytes;
    SymbolList counters; /* of the host's loops around the launch */
} DevicePass;

typedef struct Design Design;

typedef struct {
    const Kernel *kernel;
    const Target *target;
    const int64_t *sizes;
    const Expr *valid_sizes; /* the condition under which the code may run */

    /* For a CPU, the function. For a GPU, the host's part: launches, in blocks, loops and
     * conditions that use only sizes and the counters of those loops. */
    const Stmt *body;
    LIST(BoundsCheck) checks;
    LIST(Scratch) scratch;

    LIST(DevicePass) passes;
    ArrayList temporaries; /* in device memory, for the host to allocate; of array_elements each */
    bool takes_offsets;    /* as the schedule does */
    bool narrow_indices;   /* every index fits 32 bits */

    Design *design; /* of an FPGA, whose body is one compute unit: see core/lower/fpga/design.h */
} Program;

/* NULL, with the unit's diagnostic set, when the variant cannot be made or exceeds the device's
 * limits. A schedule on which no primitive was called gives the plain algorithm. */
const Program *lower(Schedule *schedule, const LowerOptions *options);

/* The passes for a target, in order; NULL past the last. */
const char *lower_pass_name(const Target *target, int index);

/* The program's IR as text, device passes included. */
const char *program_dump(Unit *unit, const Program *program);

#endif
