/* Hardware runs a short last tile like any other, with its guards as write enables: a loop of
 * constant length can be flattened, and has a known time. Only what never runs is cut off. */
#include "core/lower/fpga/passes.h"
#include "core/lower/margins.h"

typedef struct {
    const Stmt *stmt;
    ExprList needs; /* margins without which it does nothing */
} Shortened;

static Shortened shorten(Unit *unit, const Stmt *stmt);

static Shortened shorten_loop(Unit *unit, const Stmt *loop)
{
    Shortened body = shorten(unit, loop->body);
    const Expr *first = loop->first, *end = loop->end;
    ExprList needs = margins_of_loop(unit, loop, body.needs);
    for (int i = 0; i < body.needs.count; i++) {
        LinearMargin margin;
        if (margin_is_linear(unit, loop, body.needs.items[i], &margin) &&
            (loop->plan.mode == LOOP_UNROLLED ? expr_is_constant(margin.rest)
                                              : expr_is_of_sizes(margin.rest)))
            margin_narrow(unit, margin, &first, &end);
    }
    bool is_same = first == loop->first && end == loop->end;
    return (Shortened){is_same ? stmt_with_body(unit, loop, body.stmt)
                               : stmt_with_range(unit, loop, first, end, body.stmt),
                       needs};
}

typedef struct {
    ExprList needs;
    bool any;
} Common;

static const Stmt *shorten_child(Unit *unit, const Stmt *stmt, void *context)
{
    Common *common = context;
    if (stmt->kind == STMT_DECLARE)
        return stmt;
    Shortened child = shorten(unit, stmt);
    common->needs = common->any ? expr_list_common(unit, common->needs, child.needs) : child.needs;
    common->any = true;
    return child.stmt;
}

static Shortened shorten(Unit *unit, const Stmt *stmt)
{
    if (stmt->kind == STMT_LOOP)
        return shorten_loop(unit, stmt);
    Common common = {0};
    const Stmt *shortened = stmt_map_children(unit, stmt, shorten_child, &common);
    ExprList parts = stmt->is_guard ? condition_parts(unit, stmt->condition) : (ExprList){0};
    for (int i = 0; i < parts.count; i++) {
        const Expr *margin = condition_margin(unit, parts.items[i]);
        if (margin && !expr_may_fault(margin))
            expr_list_add(unit, &common.needs, margin);
    }
    return (Shortened){shortened, common.needs};
}

const Stmt *loops_shortened(Unit *unit, const Facts *facts, const Stmt *stmt)
{
    const Stmt *shortened = shorten(unit, stmt).stmt;
    return shortened == stmt ? stmt : simplify_stmt(unit, facts, shortened);
}

const Stmt *shorten_loops(Lowering *lowering, const Stmt *body)
{
    return loops_shortened(lowering->unit, lowering->facts, body);
}
