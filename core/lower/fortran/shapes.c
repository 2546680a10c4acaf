/* A Fortran array has one shape, so memory that is seen in several gets offsets, as does an array
 * that a collapsed loop runs through. All others keep their subscripts. Updates become plain
 * stores. */
#include "core/lower/vector.h"

enum { MOST_DIMENSIONS = 14 };  /* Fortran's 15, less one for the thread */
enum { LONGEST_TABLE = 65535 }; /* that gfortran builds */

typedef struct {
    Unit *unit;
    Map shapes; /* by storage: the one array through which it is reached, or this map */
} Shaper;

static bool can_be_declared(Unit *unit, const Array *array)
{
    const Array *storage = array_storage(array);
    int rank = array->rank;
    if (rank == 0 || storage->rank == 0 || rank > MOST_DIMENSIONS ||
        (array->base && storage->kind == ARRAY_CONSTANT))
        return false;
    for (int i = 1; i < rank - 1; i++)
        if (index_normal(unit, array->strides[i - 1]) !=
            index_multiply(unit, array->shape[i], array->strides[i]))
            return false;
    return expr_is_integer(array->strides[rank - 1], 1);
}

static bool is_quotient(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_FLOOR_DIVIDE;
}

static bool offset_saves_dividing(Unit *unit, const Array *array, const Expr *const *subscripts)
{
    for (int i = 0; i < array->rank; i++)
        if (expr_find(subscripts[i], is_quotient, NULL))
            return !expr_find(flat_offset(unit, NULL, array, subscripts), is_quotient, NULL);
    return false;
}

static void note(Shaper *shaper, const Array *array, const Expr *const *subscripts)
{
    const Array *storage = array_storage(array);
    if (storage->kind == ARRAY_CONSTANT && constant_elements(shaper->unit, storage) > LONGEST_TABLE)
        diagnose(&shaper->unit->diagnostic, storage->position,
                 "in Fortran a constant has at most %d elements; make '%s' an input", LONGEST_TABLE,
                 storage->name);
    const void *known = map_get(&shaper->shapes, storage);
    bool keeps = (known ? known == array : can_be_declared(shaper->unit, array)) &&
                 !offset_saves_dividing(shaper->unit, array, subscripts);
    map_put(&shaper->shapes, storage, keeps ? (const void *)array : &shaper->shapes);
}

static bool note_load(const Expr *expr, void *shaper)
{
    if (expr_is_load(expr))
        note(shaper, expr->array, expr->operands);
    return false;
}

static bool note_store(const Stmt *stmt, void *shaper)
{
    if (stmt->kind == STMT_STORE)
        note(shaper, stmt->array, stmt->subscripts);
    return false;
}

static const Stmt *spell_out_update(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    if (stmt->kind != STMT_STORE || stmt->update == UPDATE_NONE || stmt->atomic)
        return stmt;
    Stmt store = *stmt;
    store.value = updated_value(unit, stmt, expr_load(unit, stmt->array, stmt->subscripts));
    store.update = UPDATE_NONE;
    return stmt_new(unit, &store);
}

static bool keeps_shape(const Shaper *shaper, const Array *array)
{
    return map_get(&shaper->shapes, array_storage(array)) == array;
}

static const Expr *shape_load(Unit *unit, const Expr *expr, void *shaper)
{
    if (!expr_is_load(expr) || keeps_shape(shaper, expr->array))
        return expr;
    return vector_load(unit, expr->array, flat_offset(unit, NULL, expr->array, expr->operands), 1,
                       NULL);
}

static const Stmt *shape_store(Unit *unit, const Stmt *stmt, void *shaper)
{
    if (stmt->kind != STMT_STORE || keeps_shape(shaper, stmt->array))
        return stmt;
    return vector_store(unit, stmt, flat_offset(unit, NULL, stmt->array, stmt->subscripts),
                        stmt->value, NULL);
}

const Stmt *settle_shapes(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    Shaper shaper = {unit, {.arena = &unit->arena}};
    body = stmt_rewrite(unit, body, spell_out_update, NULL);
    stmt_find(body, note_store, &shaper);
    stmt_find_expr(body, note_load, &shaper);
    return stmt_rewrite(unit, stmt_rewrite_exprs(unit, body, shape_load, &shaper), shape_store,
                        &shaper);
}
