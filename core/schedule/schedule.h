/* The schedule primitives. Each changes the kernel's body and keeps its meaning, the order of
 * floating-point sums aside, for every size. Otherwise it returns false with the unit's diagnostic
 * set and the body as it was, so a caller may clear the diagnostic and try something else.
 *
 * Loops and arrays go by their full names. A primitive that has to cut an imperfect nest leaves
 * several loops of one name, twins, and later primitives act on them all. Returned names live in
 * the unit. */
#ifndef WHET_CORE_SCHEDULE_H
#define WHET_CORE_SCHEDULE_H

#include "core/base/names.h"
#include "core/ir/kernel.h"
#include "core/target.h"

typedef struct {
    const Symbol *loop;
    const char *array; /* NULL: every array */
} Independence;

typedef enum { PORT_AXI, PORT_RAM, PORT_FIFO, PORT_KIND_COUNT } PortKind;

typedef LIST(int) NumberList;

typedef struct {
    const char *array;
    PortKind kind;
    int bits;      /* 0: one element */
    int ram_ports; /* 0: one */

    /* The banks to stripe over, counted from 0: no list, one for all units, or one for each. */
    LIST(NumberList) banks;
    bool by_unit;
    int stripes;           /* 0: as many as each list has, or else one */
    const char *bank_kind; /* without lists, "hbm" or "ddr"; NULL for that of the board's first */
    Position request;
} PortRequest;

typedef struct {
    const char *array;
    int dimension; /* counted from 1; 0 for all */
    Partition partition;
    Position request;
} PartitionRequest;

/* Start with `Schedule schedule = {.unit = unit, .kernel = kernel, .target = target}`. */
typedef struct {
    Unit *unit;
    Kernel *kernel;
    const Target *target;
    Position request; /* the caller sets it to the line that asks for each primitive */

    ExprList assumptions; /* about sizes */
    LIST(Independence) independences;
    NameList streamed;
    NameList retired; /* loops that other loops have replaced */
    NameList journal; /* for whoever calls the primitives: those calls, as lines of its language */
    bool keep_sum_order;

    /* Of a part of a call: the arrays that a loop without iterations would write. */
    NameList untouched;

    /* On a GPU, for arrays that start inside their buffers. */
    bool takes_offsets; /* each pass ends with a parameter for each: its start, in elements */
    bool is_unaligned;  /* they may start anywhere */

    /* On an FPGA. */
    LIST(PortRequest) ports;
    LIST(PartitionRequest) partitions;
    NumberList dies;  /* of each compute unit, from 0; empty without `replicate` */
    double clock_mhz; /* 0: the board's */
} Schedule;

/* The most iterations that a primitive takes as a size, a factor or a distance. */
enum { LIMIT_FACTOR = 1 << 30 };

/* The names of the loops, outermost first, and of the arrays that the kernel now has. */
NameList schedule_loops(const Schedule *schedule);
NameList schedule_arrays(const Schedule *schedule);

typedef struct {
    const char *outer, *inner;
} SplitLoops;

/* The inner loop gets `size` iterations; or the outer one gets `parts`. */
bool schedule_split(Schedule *schedule, const char *loop, int64_t size, SplitLoops *result);
bool schedule_split_parts(Schedule *schedule, const char *loop, int64_t parts, SplitLoops *result);

/* The first tile starts `shift` iterations before the loop does, so that the others are aligned. */
bool schedule_split_shifted(Schedule *schedule, const char *loop, int64_t size, int64_t shift,
                            SplitLoops *result);

/* Outermost first. The loops trade places among themselves, and others stay where they are. */
bool schedule_reorder(Schedule *schedule, NameList loops);

/* The `first` and `last` iterations become loops of their own, which are returned (NULL for a count
 * of 0). The name stays with the rest. */
bool schedule_peel(Schedule *schedule, const char *loop, int64_t first, int64_t last,
                   const char **before, const char **after);

/* The iterations below the counter's first multiple of `multiple` become the loop `before`. Its
 * inner loops have names of their own. */
bool schedule_peel_to_multiple(Schedule *schedule, const char *loop, int64_t multiple,
                               const char **before);

/* The statements before the loop, in its block, move into its first iteration. */
bool schedule_absorb(Schedule *schedule, const char *loop);

/* A factor of 0 unrolls in full. */
bool schedule_unroll(Schedule *schedule, const char *loop, int64_t factor);

/* Two or more nested loops, outermost first, become one. */
bool schedule_collapse(Schedule *schedule, NameList loops, const char **result);

/* Two or more adjacent loops become one, which keeps the first one's name. */
bool schedule_fuse(Schedule *schedule, NameList loops);

/* Cuts `loop`, and the loops down to `inner`, just before or after `inner`, with which the names
 * stay. Returns the loops of the new nest, outermost first. */
bool schedule_fission(Schedule *schedule, const char *loop, const char *inner, NameList *new_nest);
bool schedule_fission_after(Schedule *schedule, const char *loop, const char *inner,
                            NameList *new_nest);

/* Likewise, just before the last statement in `loop` that writes the array. */
bool schedule_fission_at_store(Schedule *schedule, const char *loop, const char *array,
                               NameList *new_nest);

/* Adds `count` to the number of each iteration, or `count` times the counter of the loop `per`
 * around it if that is not NULL. The order stays. */
bool schedule_shift(Schedule *schedule, const char *loop, int64_t count, const char *per);

typedef struct {
    Memory memory;
    LIST(int) order; /* the array's dimensions, counted from 1, as the buffer holds them */
    NameList layout; /* loops that index the buffer, in place of dimensions */
    int64_t pad;     /* unused elements after each row of the buffer */
    int buffers;     /* 0 or 1, or 2 to overlap the next copy */
    bool slide;
    const char *along; /* only the reads that move with this loop; or NULL */
    const char *still; /* only those that do not move with this one; or NULL */
    const char *lines; /* FPGA: the enclosing loop along which a sliding window moves too */
    bool without_halo; /* a dimension that wraps or clamps is held whole */
} StageOptions;

typedef struct {
    const char *buffer;
    NameList copy_loops; /* one for each dimension of the buffer; the copies in and out are twins */
} Staged;

/* `loop` may be NULL, for the whole kernel. */
bool schedule_stage(Schedule *schedule, const char *array, const char *loop,
                    const StageOptions *options, Staged *result);
bool schedule_compute_at(Schedule *schedule, const char *array, const char *loop);
bool schedule_shrink(Schedule *schedule, const char *array);
bool schedule_place(Schedule *schedule, const char *array, Memory memory);

/* Each iteration of `loop` asks for what the one `distance` later will touch: at its start, or
 * a share in each iteration of the inner loop `along`, which may be NULL. */
bool schedule_prefetch(Schedule *schedule, const char *array, const char *loop, int64_t distance,
                       const char *along);

/* Likewise, without what earlier iterations of the loops around have touched. */
bool schedule_prefetch_new(Schedule *schedule, const char *array, const char *loop,
                           int64_t distance, const char *along);
bool schedule_stream(Schedule *schedule, const char *array);

/* The choices must live in the unit. */
bool schedule_vectorize(Schedule *schedule, const char *loop, ReduceChoices reduce);
bool schedule_parallel(Schedule *schedule, const char *loop, ReduceChoices reduce, bool dynamic);
bool schedule_bind(Schedule *schedule, const char *loop, Axis axis, ReduceChoices reduce);

/* For an FPGA. `interval` is at least 1, or PIPELINE_OFF. */
bool schedule_pipeline(Schedule *schedule, const char *loop, int64_t interval,
                       ReduceChoices reduce);
bool schedule_dataflow(Schedule *schedule, const char *loop);

/* Units take the `dies`, counted from 0, in turn; or with an empty list all of the board's. */
bool schedule_replicate(Schedule *schedule, const char *loop, NumberList dies);

/* The requests' lists must live in the unit. */
bool schedule_partition(Schedule *schedule, PartitionRequest request);
bool schedule_port(Schedule *schedule, PortRequest request);

/* A condition on sizes. Sizes that break it are refused, by lowering or by the generated code. */
bool schedule_assume(Schedule *schedule, const Expr *condition);

/* Takes on trust that iterations which differ in `loop` never share an element of `array` (NULL:
 * of any array) that one of them writes. */
bool schedule_assume_independent(Schedule *schedule, const char *loop, const char *array);

/* Makes a slow reference quicker with threads and interchange, and keeps the order of each sum. */
void schedule_quicken_reference(Schedule *schedule);

#endif
