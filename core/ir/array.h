/* Arrays: arguments, temporaries, tables, and views of them. A `var` is an array of rank 0. */
#ifndef WHET_CORE_ARRAY_H
#define WHET_CORE_ARRAY_H

#include "core/ir/expr.h"

typedef enum {
    ARRAY_INPUT,
    ARRAY_OUTPUT,
    ARRAY_INOUT,
    ARRAY_TEMPORARY, /* lives from its STMT_DECLARE to the end of that block */
    ARRAY_CONSTANT,  /* a table of constant shape, which needs no declaration */
    ARRAY_VIEW,      /* the memory of `base`, in another shape */
    ARRAY_STREAM,    /* between two processes of an FPGA: `depth` words of shape[0] elements */
} ArrayKind;

typedef enum {
    MEMORY_AUTOMATIC, /* lowering chooses */
    MEMORY_PRIVATE,   /* registers, or else a thread's stack or a work-item's memory */
    MEMORY_LOCAL,     /* work-group memory; on a CPU, as automatic */
    MEMORY_GLOBAL,    /* the heap, or device memory */

    /* On an FPGA, where lowering leaves nothing automatic: private is registers, and local is
     * whichever RAM the vendor's tool chooses. */
    MEMORY_BRAM,
    MEMORY_URAM,
    MEMORY_LUTRAM,
    MEMORY_COUNT
} Memory;

typedef enum {
    PARTITION_NONE,
    PARTITION_CYCLIC,
    PARTITION_BLOCK,
    PARTITION_COMPLETE
} PartitionKind;

/* How one dimension is spread over an FPGA's memories. */
typedef struct {
    PartitionKind kind;
    int64_t factor; /* the number of parts, also where it is complete */
    bool reshaped;  /* the parts always share an address, so they are one memory of wide words */
} Partition;

/* Set its fields after array_new and before its first use; then it is immutable. */
struct Array {
    ArrayKind kind;
    Type type;
    const char *name; /* unique in a kernel */
    Position position;
    int rank;
    const Expr **shape;   /* expressions of sizes alone */
    const Expr **strides; /* in elements; dense, with the last dimension contiguous, at first */
    const Expr **lower_bounds; /* as the author counts; subscripts in the IR start at 0 */
    bool column_major;   /* the author numbers the dimensions from the last, as Fortran does */
    const Array *base;   /* of a view; never a view itself */
    const Expr **values; /* of a table, in memory order */
    Memory memory;
    bool is_buffer; /* made by `stage`, so nothing the author assumes is about it */
    int lanes;      /* nonzero once lowering has made it a plain variable, of so many lanes */

    /* On an FPGA. */
    const Partition *partitions; /* by lowering: one for each dimension, or NULL for none */
    bool is_doubled;             /* staged with two buffers */
    bool is_word;                /* registers that STMT_READ or STMT_WRITE moves at once */
    int depth;                   /* of a stream */
};

typedef LIST(const Array *) ArrayList;

/* Copies the name and the shape. */
Array *array_new(Unit *unit, ArrayKind kind, Type type, const char *name, int rank,
                 const Expr *const *shape);

/* Leaves `pad` unused elements after each row. */
void array_pad_rows(Unit *unit, Array *array, int64_t pad);

/* From a dimension's place in `shape` to its place among the author's subscripts, and back. Both
 * count from 0. */
int array_dimension(const Array *array, int dimension);

/* The array that owns the memory: a view's base, or else the array itself. */
const Array *array_storage(const Array *array);

/* The elements that it spans in memory, padding included. */
const Expr *array_elements(Unit *unit, const Array *array);

/* The distance of an element from the first. */
const Expr *array_offset(Unit *unit, const Array *array, const Expr *const *subscripts);

const char *memory_name(Memory memory);
const char *partition_kind_name(PartitionKind kind);

#endif
