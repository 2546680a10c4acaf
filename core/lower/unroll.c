/* Writes out the loops that were marked for it. */
#include "core/lower/passes.h"
#include "core/schedule/nest.h"

typedef struct {
    Lowering *lowering;
    int64_t statements;
} Unroller;

static const Stmt *copies_of(Unroller *unroller, const Stmt *loop, const Expr *first, int64_t count)
{
    Unit *unit = unroller->lowering->unit;
    int64_t each = stmt_collect(unit, loop->body, STMT_STORE).count + 1;
    if (count > LIMIT_STATEMENTS || (unroller->statements += count * each) > LIMIT_STATEMENTS) {
        diagnose(&unit->diagnostic, loop->plan.request,
                 "unrolling loop '%s' makes more than %d statements; "
                 "unroll it by a smaller factor",
                 loop->symbol->name, LIMIT_STATEMENTS);
        return stmt_empty(unit);
    }
    const Stmt **copies = UNIT_NEW(unit, const Stmt *, count);
    for (int i = 0; i < count; i++)
        copies[i] = stmt_substitute(unit, loop->body, loop->symbol, index_plus(unit, first, i));
    return stmt_block(unit, copies, (int)count);
}

/* Whole turns, then a plain loop for what is left. */
static const Stmt *unroll_by_factor(Unroller *unroller, const Facts *facts, const Stmt *loop)
{
    Unit *unit = unroller->lowering->unit;
    int64_t factor = loop->plan.unroll, extent = constant_extent(unit, loop);
    if (extent >= 0 && extent <= factor)
        return copies_of(unroller, loop, loop->first, extent);
    /* Prefetches come a few at a time, and so would seldom fill a turn. */
    if (extent < 0 && loop->body->kind == STMT_PREFETCH)
        return stmt_loop(unit, loop->position, loop->symbol, loop->first, loop->end, loop->body);
    const Expr *iterations = simplify_expr(
        unit, facts, expr_binary(unit, EXPR_MAX, loop_extent(unit, loop), expr_index(unit, 0)));
    const Expr *turns = expr_binary(unit, EXPR_FLOOR_DIVIDE, iterations, expr_index(unit, factor));
    const Symbol *turn = nest_counter(unit, loop->symbol->stem);
    const Stmt *body = copies_of(
        unroller, loop,
        index_add(unit, loop->first, index_times(unit, expr_symbol(unit, turn), factor)), factor);
    const Expr *rest = index_add(unit, loop->first, index_times(unit, turns, factor));
    return stmt_pair(unit, stmt_loop(unit, loop->position, turn, expr_index(unit, 0), turns, body),
                     stmt_loop(unit, loop->position, loop->symbol, rest, loop->end, loop->body));
}

static const Stmt *unroll_in_full(Unroller *unroller, const Facts *facts, const Stmt *loop)
{
    Unit *unit = unroller->lowering->unit;
    int64_t extent = constant_extent(unit, loop);
    if (extent >= 0)
        return copies_of(unroller, loop, loop->first, extent);
    const Expr *most = bound_by_sizes(unit, facts, loop_extent(unit, loop));
    most = most ? simplify_expr(unit, facts, most) : NULL;
    /* Only fixed sizes say how often to copy it. */
    if (!most || most->kind != EXPR_INTEGER)
        return stmt_with_mode(unit, loop, LOOP_SERIAL);
    const Expr *runs = condition_less(unit, expr_symbol(unit, loop->symbol), loop->end);
    return copies_of(unroller, stmt_with_body(unit, loop, nest_guard(unit, runs, loop->body)),
                     loop->first, most->integer < 0 ? 0 : most->integer);
}

static const Stmt *unroll_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Unroller *unroller = context;
    if (unit->diagnostic.failed || !stmt_find_kind(stmt, STMT_LOOP))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, unroll_within, context);
    if (stmt->plan.mode == LOOP_UNROLLED ||
        (stmt->plan.mode == LOOP_VECTOR && !unroller->lowering->target->is_cpu))
        return unroll_in_full(unroller, facts, stmt);
    return stmt->plan.unroll > 1 ? unroll_by_factor(unroller, facts, stmt) : stmt;
}

const Stmt *unroll_loops(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    body = unroll_within(unit, lowering->facts, body, &(Unroller){lowering, 0});
    return unit->diagnostic.failed ? body : simplify_stmt(unit, lowering->facts, body);
}
