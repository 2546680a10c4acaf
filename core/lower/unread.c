/* Dead stores, which compilers would warn of and people would wonder at. */
#include "core/lower/passes.h"

typedef struct {
    Unit *unit;
    Map stores; /* to each temporary, as a StmtList */
    Map read;
    StmtList needed; /* stores whose loads are still to be noted */
} Liveness;

static bool note_read(const Expr *expr, void *context)
{
    Liveness *liveness = context;
    const Array *array = expr_is_load(expr) ? array_storage(expr->array) : NULL;
    if (!array || map_get(&liveness->read, array))
        return false;
    map_put(&liveness->read, array, expr);
    const StmtList *stores = map_get(&liveness->stores, array);
    for (int i = 0; stores && i < stores->count; i++)
        UNIT_PUSH(liveness->unit, liveness->needed, stores->items[i]);
    return false;
}

static bool is_of_temporary(const Stmt *stmt)
{
    return stmt->array && array_storage(stmt->array)->kind == ARRAY_TEMPORARY;
}

static bool sort_statement(const Stmt *stmt, void *context)
{
    Liveness *liveness = context;
    StmtList *list = &liveness->needed;
    if (is_of_temporary(stmt)) {
        const Array *array = array_storage(stmt->array);
        if (!map_get(&liveness->stores, array))
            map_put(&liveness->stores, array, UNIT_NEW(liveness->unit, StmtList, 1));
        list = (StmtList *)map_get(&liveness->stores, array);
    }
    if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_DECLARE)
        UNIT_PUSH(liveness->unit, *list, stmt);
    return false;
}

/* What is read only for the sake of unread temporaries is left out, however long the chain. */
static Map find_read(Unit *unit, const Stmt *body)
{
    Liveness liveness = {unit, {.arena = &unit->arena}, {.arena = &unit->arena}};
    stmt_find(body, sort_statement, &liveness);
    while (liveness.needed.count) {
        Stmt head = *liveness.needed.items[--liveness.needed.count];
        head.body = head.otherwise = NULL;
        stmt_find_load(&head, note_read, &liveness);
    }
    return liveness.read;
}

static const Stmt *drop_if_unread(Unit *unit, const Stmt *stmt, void *read)
{
    if (is_of_temporary(stmt) && !map_get(read, array_storage(stmt->array)))
        return stmt_empty(unit);
    bool is_hollow =
        stmt->body && stmt->kind != STMT_WHILE && stmt_is_empty(stmt->body) && !stmt->otherwise;
    return is_hollow ? stmt->body : stmt;
}

const Stmt *drop_unread(Unit *unit, const Stmt *body)
{
    for (const Stmt *before = NULL; before != body;) {
        Map read = find_read(unit, body);
        before = body;
        body = stmt_rewrite(unit, body, drop_if_unread, &read);
    }
    return body;
}
