/* Chooses between the stack and the heap for the temporaries of a C function. */
#include "core/lower/passes.h"

#include <inttypes.h>

/* Threads' stacks can be small, and what is zeroed on the stack is zeroed at every entry. */
enum { STACK_ARRAY_BYTES = 16 << 10, ZEROED_STACK_BYTES = 1 << 10, STACK_BYTES = 256 << 10 };
#define LIMIT_SCRATCH_BYTES ((int64_t)1 << 36)

typedef struct {
    Lowering *lowering;
    int64_t stack_bytes;
    bool in_thread;
} Allocator;

static void place(Allocator *allocator, const Stmt *declaration)
{
    Unit *unit = allocator->lowering->unit;
    Program *program = allocator->lowering->program;
    const Array *array = declaration->array;
    for (int i = 0; i < program->scratch.count; i++) {
        Scratch *scratch = &program->scratch.items[i];
        if (scratch->array == array) {
            scratch->per_thread |= allocator->in_thread;
            scratch->zeroed |= declaration->zeroed;
            return;
        }
    }
    int64_t bytes = constant_elements(unit, array) * type_bytes(array->type);
    /* Fortran's register tiles are still arrays, which its compiler must see to be local. */
    const Target *target = allocator->lowering->target;
    bool is_tile = target->language == LANGUAGE_FORTRAN &&
                   fits_registers(target, array->type, constant_elements(unit, array));
    int64_t room = array->memory == MEMORY_PRIVATE   ? STACK_BYTES
                   : array->memory == MEMORY_GLOBAL  ? -1
                   : declaration->zeroed && !is_tile ? ZEROED_STACK_BYTES
                                                     : STACK_ARRAY_BYTES;
    if (bytes >= 0 && bytes <= room && allocator->stack_bytes + bytes <= STACK_BYTES)
        allocator->stack_bytes += bytes;
    else if (bytes > LIMIT_SCRATCH_BYTES)
        diagnose(&unit->diagnostic, array->position,
                 "'%s' would take more than %" PRId64 " GiB; declare or stage it in "
                 "a loop further in",
                 array->name, LIMIT_SCRATCH_BYTES >> 30);
    else
        UNIT_PUSH(unit, program->scratch,
                  (Scratch){array, allocator->in_thread, declaration->zeroed});
}

static const Stmt *allocate_within(Unit *unit, const Stmt *stmt, void *context)
{
    Allocator *allocator = context;
    if (stmt->kind == STMT_DECLARE && !stmt->array->lanes)
        place(allocator, stmt);
    bool in_thread = allocator->in_thread;
    allocator->in_thread |= stmt->plan.mode == LOOP_PARALLEL;
    stmt_map_children(unit, stmt, allocate_within, context);
    allocator->in_thread = in_thread;
    return stmt;
}

const Stmt *allocate_scratch(Lowering *lowering, const Stmt *body)
{
    return allocate_within(lowering->unit, body, &(Allocator){.lowering = lowering});
}
