/* A small temporary whose rows or planes are walked by vectors gets room after each, so that all
 * start on a vector. No access then straddles two cache lines, a load finds its value in a single
 * earlier store, and the odd lanes at the end of a plane are moved as a whole vector. */
#include "core/lower/vector.h"

enum { MOST_BYTES = 8 << 10 };

typedef struct {
    const Lowering *lowering;
    StmtList *declarations; /* for the start of the kernel, or of a thread's work */
} Padder;

static const Stmt *lanes_of(const Access *access)
{
    const Stmt *last = access->loops.count ? access->loops.items[access->loops.count - 1] : NULL;
    return last && last->plan.mode == LOOP_VECTOR ? last : NULL;
}

/* The innermost dimension in which no vector moves, nor in any before it; or -1. */
static int plane_dimension(AccessList accesses, const Array *array)
{
    int dimension = array->rank - 1;
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        if (access->array != array)
            return -1;
        for (int j = 0; lanes_of(access) && j <= dimension; j++)
            if (expr_uses(access->subscripts[j], lanes_of(access)->symbol))
                dimension = j - 1;
    }
    return dimension < array->rank - 1 ? dimension : -1;
}

/* NULL if the array is best left as it is. */
static const Array *padded(const Lowering *lowering, const Array *array, const Stmt *scope)
{
    Unit *unit = lowering->unit;
    int64_t elements = constant_elements(unit, array), bytes = type_bytes(array->type),
            lanes = lowering->target->vector_bytes / bytes;
    if (array->is_buffer || array->memory == MEMORY_GLOBAL || elements < 1 ||
        elements * bytes > MOST_BYTES)
        return NULL;
    int dimension = plane_dimension(accesses_collect(unit, NULL, scope, array), array);
    const Expr *stride = dimension < 0 ? NULL : index_normal(unit, array->strides[dimension]);
    if (!stride || stride->integer < lanes || stride->integer % lanes == 0)
        return NULL;
    Array *result = arena_copy(&unit->arena, array, sizeof *array);
    result->memory = MEMORY_PRIVATE;
    result->strides =
        arena_copy(&unit->arena, array->strides, (size_t)array->rank * sizeof *array->strides);
    result->strides[dimension] =
        index_times(unit, index_ceiling_divide(unit, stride, lanes), lanes);
    for (int i = dimension - 1; i >= 0; i--)
        result->strides[i] = index_multiply(unit, result->strides[i + 1], array->shape[i + 1]);
    return result;
}

static const Stmt *pad_thread(const Lowering *lowering, const Stmt *body);

/* Idle lanes compute on the padding, which is therefore cleared: once, outside the loops. */
static const Stmt *pad_within(Unit *unit, const Stmt *stmt, void *context)
{
    const Padder *padder = context;
    if (!stmt_find_mode(stmt, LOOP_VECTOR))
        return stmt;
    if (stmt->plan.mode >= LOOP_PARALLEL)
        return stmt_with_body(unit, stmt, pad_thread(padder->lowering, stmt->body));
    for (int i = stmt->count - 1; i >= 0; i--) {
        if (stmt_at(stmt, i)->kind != STMT_DECLARE || stmt_at(stmt, i)->array->rank < 2)
            continue;
        Stmt declaration = *stmt_at(stmt, i);
        const Stmt *scope = stmt_slice(unit, stmt, i + 1, stmt_length(stmt));
        const Array *old = declaration.array;
        if (stmt_declares(scope, old) || stmt_find_mode(scope, LOOP_PARALLEL) ||
            stmt_find_mode(scope, LOOP_BOUND) ||
            !(declaration.array = padded(padder->lowering, old, scope)))
            continue;
        declaration.zeroed = true;
        UNIT_PUSH(unit, *padder->declarations, stmt_new(unit, &declaration));
        stmt = stmt_pair(unit, stmt_slice(unit, stmt, 0, i),
                         stmt_exchange_array(unit, scope, old, declaration.array));
    }
    return stmt_map_children(unit, stmt, pad_within, context);
}

static const Stmt *pad_thread(const Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    StmtList declarations = {0};
    body = pad_within(unit, body, &(Padder){lowering, &declarations});
    return stmt_pair(unit, stmt_block(unit, declarations.items, declarations.count), body);
}

const Stmt *align_planes(Lowering *lowering, const Stmt *body)
{
    return pad_thread(lowering, body);
}

bool plane_ends_within(Unit *unit, const Array *array, const Expr *offset, int64_t used, int lanes)
{
    if (array->kind != ARRAY_TEMPORARY || array->is_buffer)
        return false;
    for (int i = array->rank - 2; i >= 0; i--) {
        const Expr *stride = index_normal(unit, array->strides[i]),
                   *filled = index_multiply(unit, array->strides[i + 1], array->shape[i + 1]);
        if (stride->kind != EXPR_INTEGER || stride == filled)
            continue;
        int64_t start = polynomial_of(unit, offset).constant % stride->integer;
        return index_term_divisor(unit, offset) % stride->integer == 0 &&
               expr_is_integer(filled, start + used) && start + lanes <= stride->integer;
    }
    return false;
}
