/* Dead stores, which compilers would warn of and people would wonder at. */
#include "core/lower/passes.h"

static bool note_read(const Expr *expr, void *read)
{
    if (expr_is_load(expr))
        map_put(read, array_storage(expr->array), expr);
    return false;
}

static const Stmt *drop_if_unread(Unit *unit, const Stmt *stmt, void *read)
{
    if (stmt->array && array_storage(stmt->array)->kind == ARRAY_TEMPORARY &&
        !map_get(read, array_storage(stmt->array)))
        return stmt_empty(unit);
    bool is_hollow =
        stmt->body && stmt->kind != STMT_WHILE && stmt_is_empty(stmt->body) && !stmt->otherwise;
    return is_hollow ? stmt->body : stmt;
}

const Stmt *drop_unread(Unit *unit, const Stmt *body)
{
    for (const Stmt *before = NULL; before != body;) {
        Map read = {.arena = &unit->arena};
        stmt_find_expr(body, note_read, &read);
        before = body;
        body = stmt_rewrite(unit, body, drop_if_unread, &read);
    }
    return body;
}
