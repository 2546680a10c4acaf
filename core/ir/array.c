#include "core/ir/array.h"

Array *array_new(Unit *unit, ArrayKind kind, Type type, const char *name, int rank,
                 const Expr *const *shape)
{
    Array *array = UNIT_NEW(unit, Array, 1);
    *array = (Array){.kind = kind, .type = type, .rank = rank};
    array->name = arena_format(&unit->arena, "%s", name);
    array->shape = arena_copy(&unit->arena, shape, (size_t)rank * sizeof(const Expr *));
    array->strides = UNIT_NEW(unit, const Expr *, rank);
    array->lower_bounds = UNIT_NEW(unit, const Expr *, rank);
    for (int i = 0; i < rank; i++)
        array->lower_bounds[i] = expr_index(unit, 0);
    array_pad_rows(unit, array, 0);
    return array;
}

void array_pad_rows(Unit *unit, Array *array, int64_t pad)
{
    const Expr *stride = expr_index(unit, 1);
    for (int i = array->rank - 1; i >= 0; i--) {
        array->strides[i] = stride;
        stride = expr_binary(unit, EXPR_MULTIPLY, array->shape[i], stride);
        if (i == array->rank - 1)
            stride = expr_binary(unit, EXPR_ADD, stride, expr_index(unit, pad));
    }
}

const Array *array_storage(const Array *array)
{
    return array->base ? array->base : array;
}

const Expr *array_elements(Unit *unit, const Array *array)
{
    if (!array->rank)
        return expr_index(unit, 1);
    return expr_binary(unit, EXPR_MULTIPLY, array->shape[0], array->strides[0]);
}

const Expr *array_offset(Unit *unit, const Array *array, const Expr *const *subscripts)
{
    const Expr *offset = expr_index(unit, 0);
    for (int i = 0; i < array->rank; i++)
        offset = expr_binary(unit, EXPR_ADD, offset,
                             expr_binary(unit, EXPR_MULTIPLY, subscripts[i], array->strides[i]));
    return offset;
}

const char *memory_name(Memory memory)
{
    static const char *const names[MEMORY_COUNT] = {"automatic", "private", "local", "global",
                                                    "bram",      "uram",    "lutram"};
    return names[memory];
}

const char *partition_kind_name(PartitionKind kind)
{
    static const char *const names[] = {"none", "cyclic", "block", "complete"};
    return names[kind];
}

int array_dimension(const Array *array, int dimension)
{
    return array->column_major ? array->rank - 1 - dimension : dimension;
}
