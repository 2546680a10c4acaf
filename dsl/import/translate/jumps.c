/* The language has no return, break or continue, so what follows one moves under a condition. */
#include "dsl/import/translate/translator.h"

bool jumps_always(const Stmt *stmt, const Array *flag)
{
    for (int i = 0; i < stmt->count; i++)
        if (jumps_always(stmt->children[i], flag))
            return true;
    if (stmt->kind == STMT_IF)
        return stmt->otherwise && jumps_always(stmt->body, flag) &&
               jumps_always(stmt->otherwise, flag);
    return stmt->kind == STMT_STORE && stmt->array == flag;
}

static const Expr *not_taken(Unit *unit, const Array *flag)
{
    return expr_unary(unit, EXPR_NOT, expr_load(unit, flag, NULL));
}

static const Stmt *unless_taken(Unit *unit, Position position, const Stmt *body, const Array *flag)
{
    return stmt_is_empty(body) ? body : stmt_if(unit, position, not_taken(unit, flag), body, NULL);
}

/* `stmt`, which may jump, and then `rest`. */
static const Stmt *settle_before(Unit *unit, const Stmt *stmt, const Stmt *rest, const Array *flag)
{
    if (stmt->kind == STMT_STORE)
        return stmt;
    const Stmt *body = stmt->body;
    if (stmt->kind == STMT_IF) {
        const Stmt *otherwise = stmt->otherwise ? stmt->otherwise : stmt_empty(unit);
        bool after_otherwise = jumps_always(body, flag), after_body = jumps_always(otherwise, flag);
        if (after_otherwise)
            otherwise = stmt_pair(unit, otherwise, rest);
        else if (after_body)
            body = stmt_pair(unit, body, rest);
        stmt = stmt_if(unit, stmt->position, stmt->condition, jumps_settle(unit, body, flag),
                       jumps_settle(unit, otherwise, flag));
        if (after_otherwise || after_body)
            return stmt;
    } else if (stmt->kind == STMT_LOOP) {
        stmt = stmt_with_body(
            unit, stmt, unless_taken(unit, stmt->position, jumps_settle(unit, body, flag), flag));
    } else {
        stmt = stmt_while(unit, stmt->position,
                          condition_and(unit, not_taken(unit, flag), stmt->condition),
                          jumps_settle(unit, body, flag));
    }
    return stmt_pair(unit, stmt,
                     unless_taken(unit, stmt->position, jumps_settle(unit, rest, flag), flag));
}

const Stmt *jumps_settle(Unit *unit, const Stmt *stmt, const Array *flag)
{
    int length = stmt_length(stmt);
    for (int i = 0; i < length; i++)
        if (stmt_writes(stmt_at(stmt, i), flag))
            return stmt_pair(
                unit, stmt_slice(unit, stmt, 0, i),
                settle_before(unit, stmt_at(stmt, i), stmt_slice(unit, stmt, i + 1, length), flag));
    return stmt;
}
