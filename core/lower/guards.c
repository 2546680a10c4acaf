/* Guards start on each statement, and end up around as many as share them. */
#include "core/lower/passes.h"

/* The parts of a guard that may be tested earlier than they are: those that cannot fault. */
static ExprList movable_parts(Unit *unit, const Stmt *stmt)
{
    ExprList parts = stmt->is_guard ? condition_parts(unit, stmt->condition) : (ExprList){0},
             movable = {0};
    for (int i = 0; i < parts.count; i++)
        if (!expr_may_fault(parts.items[i]))
            UNIT_PUSH(unit, movable, parts.items[i]);
    return movable;
}

static const Stmt *without_parts(Unit *unit, const Stmt *guard, ExprList moved)
{
    ExprList parts = condition_parts(unit, guard->condition), kept = {0};
    for (int i = 0; i < parts.count; i++)
        if (!expr_list_has(moved, parts.items[i]))
            UNIT_PUSH(unit, kept, parts.items[i]);
    return stmt_guard(unit, condition_join(unit, kept), guard->body);
}

static const Stmt *merge_at(Unit *unit, const Stmt *stmt, void *unused)
{
    if (stmt->kind == STMT_LOOP && stmt->plan.mode != LOOP_BOUND) {
        ExprList parts = movable_parts(unit, stmt->body), fixed = {0};
        for (int i = 0; i < parts.count; i++)
            if (!expr_uses(parts.items[i], stmt->symbol))
                UNIT_PUSH(unit, fixed, parts.items[i]);
        return fixed.count
                   ? stmt_guard(unit, condition_join(unit, fixed),
                                stmt_with_body(unit, stmt, without_parts(unit, stmt->body, fixed)))
                   : stmt;
    }
    StmtList merged = {0};
    for (int i = 0, end = 0; i < stmt->count; i = end) {
        ExprList shared = movable_parts(unit, stmt->children[i]);
        for (end = i + 1; end < stmt->count; end++) {
            ExprList fewer =
                expr_list_common(unit, shared, movable_parts(unit, stmt->children[end]));
            if (!fewer.count)
                break;
            shared = fewer;
        }
        StmtList run = {0};
        for (int j = i; end > i + 1 && j < end; j++)
            UNIT_PUSH(unit, run, without_parts(unit, stmt->children[j], shared));
        UNIT_PUSH(unit, merged,
                  run.count
                      ? stmt_guard(unit, condition_join(unit, shared),
                                   merge_at(unit, stmt_block(unit, run.items, run.count), unused))
                      : stmt->children[i]);
    }
    return merged.count < stmt->count ? stmt_block(unit, merged.items, merged.count) : stmt;
}

const Stmt *merge_guards(Unit *unit, const Stmt *body)
{
    return stmt_rewrite(unit, body, merge_at, NULL);
}
