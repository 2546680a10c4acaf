/* Moves each declaration as far in as it can go, so that a variable which C declares at the top is
 * private to the loop that uses it. One that serves several purposes in turn becomes several. */
#include "dsl/import/passes/passes.h"

static bool reads_itself(Unit *unit, const Stmt *stmt, const Array *array)
{
    ExprList exprs = stmt_own_exprs(unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        if (expr_reads(exprs.items[i], array))
            return true;
    return false;
}

FirstUse first_use(Unit *unit, const Stmt *stmt, const Array *array)
{
    for (int i = 0; i < stmt->count; i++) {
        FirstUse use = first_use(unit, stmt->children[i], array);
        if (use != FIRST_MAY_WRITE)
            return use;
    }
    if (reads_itself(unit, stmt, array))
        return FIRST_MAY_READ;
    if (!stmt->body)
        return stmt->kind == STMT_STORE && stmt->array == array ? FIRST_WRITES : FIRST_MAY_WRITE;
    FirstUse body = first_use(unit, stmt->body, array);
    FirstUse otherwise =
        stmt->otherwise ? first_use(unit, stmt->otherwise, array) : FIRST_MAY_WRITE;
    if (body == FIRST_MAY_READ || otherwise == FIRST_MAY_READ)
        return FIRST_MAY_READ;
    return body == otherwise ? body : FIRST_MAY_WRITE;
}

static const Stmt *place(Unit *unit, const Stmt *stmt, void *context);

/* The part starts with its first use of the array, and no value enters or leaves it. */
static const Stmt *place_in_part(Unit *unit, const Stmt *part, const Array *array)
{
    const Stmt *first = stmt_at(part, 0), *rest = stmt_slice(unit, part, 1, stmt_length(part));
    bool enters = first->body && !stmt_touches(rest, array) && !reads_itself(unit, first, array) &&
                  (first->kind == STMT_IF ||
                   (!array->rank && first_use(unit, first->body, array) != FIRST_MAY_READ));
    if (enters)
        return stmt_pair(unit, stmt_map_children(unit, first, place, (void *)array), rest);
    const Array *own = arena_copy(&unit->arena, array, sizeof *array);
    return stmt_pair(unit, stmt_declare(unit, own), stmt_exchange_array(unit, part, array, own));
}

static const Stmt *place(Unit *unit, const Stmt *stmt, void *context)
{
    const Array *array = context;
    const Stmt *placed = stmt_empty(unit);
    int end = stmt_length(stmt), start = end;
    bool is_live = false;
    for (int i = end - 1; i >= 0; i--) {
        if (!stmt_touches(stmt_at(stmt, i), array))
            continue;
        FirstUse use = array->rank ? FIRST_MAY_READ : first_use(unit, stmt_at(stmt, i), array);
        is_live = use == FIRST_MAY_READ || (is_live && use == FIRST_MAY_WRITE);
        start = i;
        if (is_live)
            continue;
        placed =
            stmt_pair(unit, place_in_part(unit, stmt_slice(unit, stmt, i, end), array), placed);
        end = i;
    }
    if (start < end)
        placed =
            stmt_pair(unit, place_in_part(unit, stmt_slice(unit, stmt, start, end), array), placed);
    return stmt_pair(unit, stmt_slice(unit, stmt, 0, start), placed);
}

static const Stmt *place_in_block(Unit *unit, const Stmt *block, void *unused)
{
    (void)unused;
    for (int i = block->count - 1; i >= 0; i--) {
        const Stmt *stmt = stmt_at(block, i);
        if (stmt->kind != STMT_DECLARE || stmt->array->memory == MEMORY_LOCAL)
            continue;
        const Stmt *rest = stmt_slice(unit, block, i + 1, stmt_length(block));
        block =
            stmt_pair(unit, stmt_slice(unit, block, 0, i), place(unit, rest, (void *)stmt->array));
    }
    return block;
}

void place_declarations(Importer *importer)
{
    importer->body = stmt_rewrite(importer->unit, importer->body, place_in_block, NULL);
}
