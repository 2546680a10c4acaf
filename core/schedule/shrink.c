/* `shrink`: a temporary of which each iteration of a loop has a slice to itself becomes that slice,
 * declared inside the loop. */
#include "core/schedule/edit.h"

#include <string.h>

/* The dimension whose subscript is the same in every access, and differs between iterations. */
static int private_dimension(Unit *unit, const Stmt *loop, const Array *array)
{
    AccessList accesses = accesses_collect(unit, NULL, loop, array);
    SymbolList inner = loop_counters(unit, stmt_collect(unit, loop->body, STMT_LOOP));
    for (int dimension = 0; accesses.count && dimension < array->rank; dimension++) {
        bool is_same = true;
        for (int i = 0; is_same && i < accesses.count; i++) {
            const Access *access = &accesses.items[i];
            is_same = access->array == array && access->stmt != loop &&
                      !(access->load && access->load->kind == EXPR_PADDED_LOAD) &&
                      index_normal(unit, access->subscripts[dimension]) ==
                          index_normal(unit, accesses.items[0].subscripts[dimension]);
        }
        const Expr *subscript = is_same ? accesses.items[0].subscripts[dimension] : NULL;
        int64_t step = 0;
        if (subscript && !subscript->has_load && !expr_uses_any(subscript, inner) &&
            index_step(unit, subscript, loop->symbol, &step) && step)
            return dimension;
    }
    return -1;
}

static void drop_subscript(Unit *unit, const Array *accessed, const Expr **subscripts,
                           void *dropped)
{
    (void)unit;
    for (int i = *(int *)dropped; i + 1 < accessed->rank; i++)
        subscripts[i] = subscripts[i + 1];
}

static const Stmt *declare_inside(Unit *unit, const Stmt *loop, const Array *array, int dimension)
{
    const Expr **shape =
        arena_copy(&unit->arena, array->shape, (size_t)array->rank * sizeof *shape);
    drop_subscript(unit, array, shape, &dimension);
    Array *slice =
        array_new(unit, ARRAY_TEMPORARY, array->type, array->name, array->rank - 1, shape);
    slice->position = array->position;
    slice->memory = array->memory;
    slice->is_buffer = array->is_buffer;
    Redirection redirection = {
        .from = array, .to = slice, .move = drop_subscript, .context = &dimension};
    return stmt_with_body(unit, loop,
                          stmt_pair(unit, stmt_declare(unit, slice),
                                    accesses_redirect(unit, loop->body, &redirection)));
}

static const Stmt *shrink_within(Unit *unit, const Stmt *stmt, void *name)
{
    for (int i = 0; i < stmt->count; i++) {
        const Array *array = stmt->children[i]->array;
        if (stmt->children[i]->kind != STMT_DECLARE || strcmp(array->name, name) != 0)
            continue;
        int user = i, users = 0;
        for (int j = i + 1; j < stmt->count; j++)
            if (stmt_touches(stmt->children[j], array)) {
                user = j;
                users++;
            }
        const Stmt *loop = stmt->children[user];
        int dimension =
            users == 1 && loop->kind == STMT_LOOP ? private_dimension(unit, loop, array) : -1;
        if (dimension < 0)
            break;
        const Stmt *parts[] = {stmt_slice(unit, stmt, 0, i), stmt_slice(unit, stmt, i + 1, user),
                               declare_inside(unit, loop, array, dimension),
                               stmt_slice(unit, stmt, user + 1, stmt->count)};
        stmt = stmt_block(unit, parts, COUNT_OF(parts));
        break;
    }
    return stmt_map_children(unit, stmt, shrink_within, name);
}

bool schedule_shrink(Schedule *schedule, const char *array)
{
    if (!edit_find_array(schedule, array))
        return false;
    const Stmt *body = shrink_within(schedule->unit, schedule->kernel->body, (void *)array);
    if (body == schedule->kernel->body)
        return REFUSE(
            schedule,
            "cannot shrink '%s': it must be a whet.array that one loop alone uses, each "
            "iteration at a subscript of its own; fuse its loops first, or use compute_at",
            array);
    return edit_commit(schedule, body);
}
