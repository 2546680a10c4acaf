/* Decides which temporaries live on the chip. */
#include "core/lower/fpga/passes.h"

#include <inttypes.h>

enum { BRAM_BYTES = 2304, URAM_BYTES = 36864 };

bool array_is_off_chip(const Array *array)
{
    array = array_storage(array);
    return array->kind <= ARRAY_INOUT ||
           (array->kind == ARRAY_TEMPORARY && array->memory == MEMORY_GLOBAL);
}

static void move_to_offset(Unit *unit, const Array *accessed, const Expr **subscripts, void *unused)
{
    (void)unused;
    subscripts[0] = flat_offset(unit, NULL, accessed, subscripts);
}

const Stmt *accesses_flatten(Unit *unit, const Stmt *stmt, const Array *storage, const Array *flat)
{
    return accesses_redirect(
        unit, stmt,
        &(Redirection){.from = storage, .to = flat, .with_views = true, .move = move_to_offset});
}

static void choose_memory(const Lowering *lowering, Array *array)
{
    Unit *unit = lowering->unit;
    const Resources *die = &lowering->target->board.dies[0];
    int64_t elements = constant_elements(unit, array), bytes = elements * type_bytes(array->type);
    int64_t block_ram = die->of[RESOURCE_BRAM18K] * BRAM_BYTES;
    int64_t capacity = block_ram + die->of[RESOURCE_URAM] * URAM_BYTES;
    if (!array->rank) {
        array->memory = MEMORY_PRIVATE;
    } else if (design_port_request(lowering->schedule, array->name)) {
        array->memory = MEMORY_GLOBAL;
    } else if (array->memory == MEMORY_AUTOMATIC) {
        bool stays = elements >= 0 && (array->is_buffer || bytes <= block_ram / 2);
        array->memory = stays ? MEMORY_LOCAL : MEMORY_GLOBAL;
    }
    if (array->memory == MEMORY_GLOBAL)
        return;
    if (elements < 0)
        diagnose(&unit->diagnostic, array->position,
                 "'%s' is to live on the chip, but its size is not fixed; fix the sizes, or stage "
                 "it in a loop that was split",
                 array->name);
    else if (bytes > capacity)
        diagnose(&unit->diagnostic, array->position,
                 "'%s' takes %" PRId64 " bytes, and a die of %s has %" PRId64 "; use smaller tiles",
                 array->name, bytes, lowering->target->board.name, capacity);
}

typedef struct {
    const Array *old, *new;
} Change;

static const Stmt *declare_anew(Unit *unit, const Stmt *stmt, void *context)
{
    const Change *change = context;
    if (stmt->kind != STMT_DECLARE || stmt->array != change->old)
        return stmt;
    return change->new ? stmt_declare(unit, change->new) : stmt_empty(unit);
}

static const Stmt *with_one_dimension(Unit *unit, const Stmt *body, const Array *storage)
{
    const Expr *elements = index_normal(unit, array_elements(unit, storage));
    Array *flat = array_new(unit, storage->kind, storage->type, storage->name, 1, &elements);
    flat->position = storage->position;
    flat->values = storage->values;
    flat->memory = storage->memory;
    flat->is_buffer = storage->is_buffer;
    flat->is_doubled = storage->is_doubled;
    return stmt_rewrite(unit, accesses_flatten(unit, body, storage, flat), declare_anew,
                        &(Change){storage, flat});
}

/* A view in its base's own shape has only served to stage some accesses apart. */
static const Array *without_plain_view(Unit *unit, const Array *array, void *unused)
{
    (void)unit, (void)unused;
    const Array *base = array->base;
    bool is_plain = base && base->rank == array->rank;
    for (int i = 0; is_plain && i < array->rank; i++)
        is_plain = array->shape[i] == base->shape[i] && array->strides[i] == base->strides[i];
    return is_plain ? base : array;
}

const Stmt *place_on_chip(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    body = stmt_rewrite_arrays(unit, body, without_plain_view, NULL);
    ArrayList arrays = arrays_in(unit, body);
    for (int i = 0; i < arrays.count; i++) {
        const Array *array = arrays.items[i];
        if (array->kind == ARRAY_TEMPORARY)
            choose_memory(lowering, (Array *)array);
        if (array->kind == ARRAY_TEMPORARY && array_is_off_chip(array))
            body = stmt_rewrite(unit, body, declare_anew, &(Change){array, NULL});
    }
    for (int i = 0; i < arrays.count; i++) {
        const Array *array = arrays.items[i];
        bool has_shapes = array->base || (array->kind == ARRAY_CONSTANT && array->rank != 1);
        if (has_shapes && !array_is_off_chip(array))
            body = with_one_dimension(unit, body, array_storage(array));
    }
    return body;
}
