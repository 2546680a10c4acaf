/* A condition around a loop's whole body becomes the loop's bounds, or moves out of it. */
#include "core/analysis/simplify.h"
#include "dsl/import/passes/passes.h"

static bool is_unsafe(const Expr *expr, void *unused)
{
    (void)unused;
    bool divides =
        (expr->kind >= EXPR_DIVIDE && expr->kind <= EXPR_MODULO) || expr->kind == EXPR_REMAINDER;
    return expr->kind == EXPR_LOAD || (divides && facts_interval(NULL, expr->operands[1]).low <= 0);
}

static bool narrow(Unit *unit, Stmt *loop, const Expr *margin)
{
    int64_t step = 0;
    if (!index_step(unit, margin, loop->symbol, &step) || !step)
        return false;
    const Expr *rest =
        index_subtract(unit, margin, index_times(unit, expr_symbol(unit, loop->symbol), step));
    if (step > 0)
        loop->first = expr_binary(unit, EXPR_MAX, loop->first,
                                  index_ceiling_divide(unit, index_times(unit, rest, -1), step));
    else
        loop->end = expr_binary(unit, EXPR_MIN, loop->end,
                                index_ceiling_divide(unit, index_plus(unit, rest, 1), -step));
    return true;
}

static bool absorb(Unit *unit, Stmt *loop, const Expr *part)
{
    if (part->kind != EXPR_EQUAL || part->operands[0]->type != TYPE_INDEX)
        return condition_margin(unit, part) && narrow(unit, loop, condition_margin(unit, part));
    const Expr *difference = index_subtract(unit, part->operands[0], part->operands[1]);
    return narrow(unit, loop, difference) && narrow(unit, loop, index_times(unit, difference, -1));
}

static bool is_guard(const Stmt *stmt)
{
    return stmt->kind == STMT_IF && !stmt->otherwise;
}

static const Stmt *under(Unit *unit, Position position, ExprList parts, const Stmt *body)
{
    return parts.count ? stmt_if(unit, position, condition_join(unit, parts), body, NULL) : body;
}

static const Stmt *tighten(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    if (!stmt->body || !is_guard(stmt->body))
        return stmt;
    const Stmt *guard = stmt->body;
    if (is_guard(stmt))
        return stmt_if(unit, stmt->position, condition_and(unit, stmt->condition, guard->condition),
                       guard->body, NULL);
    if (stmt->kind != STMT_LOOP)
        return stmt;
    Stmt loop = *stmt;
    ExprList parts = condition_parts(unit, guard->condition), inside = {0}, outside = {0};
    for (int i = 0; i < parts.count; i++) {
        const Expr *part = parts.items[i];
        bool is_movable = !expr_find(part, is_unsafe, NULL);
        if (is_movable && !expr_uses(part, loop.symbol))
            UNIT_PUSH(unit, outside, part);
        else if (!is_movable || !absorb(unit, &loop, part))
            UNIT_PUSH(unit, inside, part);
    }
    loop.body = under(unit, guard->position, inside, guard->body);
    return under(unit, guard->position, outside, stmt_new(unit, &loop));
}

void guards_to_bounds(Importer *importer)
{
    Unit *unit = importer->unit;
    importer->body =
        simplify_stmt(unit, importer->facts, stmt_rewrite(unit, importer->body, tighten, NULL));
}
