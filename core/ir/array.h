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
} ArrayKind;

typedef enum {
    MEMORY_AUTOMATIC, /* lowering chooses */
    MEMORY_PRIVATE,   /* registers, or else a thread's stack or a work-item's memory */
    MEMORY_LOCAL,     /* work-group memory; on a CPU, as automatic */
    MEMORY_GLOBAL,    /* the heap, or device memory */
    MEMORY_COUNT
} Memory;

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
    const Array *base;         /* of a view; never a view itself */
    const Expr **values;       /* of a table, in memory order */
    Memory memory;
    bool is_buffer; /* made by `stage`, so nothing the author assumes is about it */
    int lanes;      /* nonzero once lowering has made it a plain variable, of so many lanes */
};

typedef LIST(const Array *) ArrayList;

/* Copies the name and the shape. */
Array *array_new(Unit *unit, ArrayKind kind, Type type, const char *name, int rank,
                 const Expr *const *shape);

/* Leaves `pad` unused elements after each row. */
void array_pad_rows(Unit *unit, Array *array, int64_t pad);

/* The array that owns the memory: a view's base, or else the array itself. */
const Array *array_storage(const Array *array);

/* The elements that it spans in memory, padding included. */
const Expr *array_elements(Unit *unit, const Array *array);

/* The distance of an element from the first. */
const Expr *array_offset(Unit *unit, const Array *array, const Expr *const *subscripts);

const char *memory_name(Memory memory);

#endif
