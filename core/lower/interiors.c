/* Most tiles lie well inside their arrays, where no guard fails, no index wraps and no padding is
 * read. Such a tile gets a version of its own, behind one test. */
#include "core/lower/vector.h"
#include "core/schedule/nest.h"

typedef struct {
    Unit *unit;
    const Facts *facts;  /* outside the statement */
    const Facts *inside; /* at what is being looked at */
    StmtList tiles;      /* the unrolled and vector loops around what is being looked at */
    SymbolList serial;   /* the counters of its other loops */
    SymbolList
        nearest; /* the innermost serial loop, inside the statement or not, and a vector in it */
    ExprList hopes;
    bool only_guards;
} Hoping;

/* Adds that `condition` holds throughout the tile, if that can be tested outside the statement. */
static void hope_for(Hoping *hoping, const Expr *condition, bool is_guard)
{
    Unit *unit = hoping->unit;
    ExprList parts = condition_parts(unit, condition), worst = {0};
    for (int i = 0; i < parts.count; i++) {
        const Expr *margin =
            expr_may_fault(parts.items[i]) ? NULL : condition_margin(unit, parts.items[i]);
        if (!margin ||
            !expr_uses_any(margin, is_guard ? loop_counters(unit, hoping->tiles) : hoping->nearest))
            continue;
        margin = bound_over(unit, margin, hoping->tiles, BOUND_LOWER);
        if (!margin || expr_may_fault(margin) || expr_uses_any(margin, hoping->serial))
            continue;
        const Expr *hope = simplify_expr(unit, hoping->facts, condition_from_margin(unit, margin));
        if (expr_is_integer(hope, false) && !is_guard)
            return;
        if (!expr_is_constant(hope))
            UNIT_PUSH(unit, worst, hope);
    }
    for (int i = 0; i < worst.count; i++)
        expr_list_add(unit, &hoping->hopes, worst.items[i]);
}

/* Such a remainder is a digit of its dividend, and no boundary. */
static bool wraps_often(const Facts *facts, const Expr *modulo)
{
    Interval range = facts_interval(facts, modulo->operands[0]);
    const Expr *divisor = modulo->operands[1];
    return expr_is_constant(divisor) &&
           (double)range.high - (double)range.low >= 2.0 * (double)divisor->integer - 1;
}

static bool hope_in_subscript(const Expr *expr, void *context)
{
    Hoping *hoping = context;
    Unit *unit = hoping->unit;
    if (expr->type != TYPE_INDEX || expr->count != 2)
        return false;
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    if (expr->kind == EXPR_MODULO && expr_is_of_sizes(right) && !wraps_often(hoping->inside, expr))
        hope_for(hoping, condition_within(unit, left, expr_index(unit, 0), right), false);
    if ((expr->kind == EXPR_MIN || expr->kind == EXPR_MAX) &&
        expr_is_of_sizes(left) != expr_is_of_sizes(right)) {
        bool left_is_lower = (expr->kind == EXPR_MIN) == expr_is_of_sizes(right);
        hope_for(
            hoping,
            condition_at_most(unit, left_is_lower ? left : right, left_is_lower ? right : left),
            false);
    }
    return false;
}

static bool hope_in_value(const Expr *expr, void *context)
{
    Hoping *hoping = context;
    if (expr->kind == EXPR_SELECT && expr->operands[1]->has_load)
        hope_for(hoping, expr->operands[0], false);
    /* In the offset, the `//` and `%` of a collapse have cancelled, and need no hoping. */
    if (expr->kind == EXPR_LOAD)
        expr_find(flat_offset(hoping->unit, NULL, expr->array, expr->operands), hope_in_subscript,
                  hoping);
    return false;
}

static void gather_hopes(Hoping *hoping, const Stmt *stmt)
{
    Hoping outside = *hoping;
    if (stmt->kind == STMT_LOOP && is_tile_loop(stmt))
        UNIT_PUSH(hoping->unit, hoping->tiles, stmt);
    else if (stmt->kind == STMT_LOOP)
        UNIT_PUSH(hoping->unit, hoping->serial, stmt->symbol);
    if (stmt->kind == STMT_LOOP && stmt->plan.mode != LOOP_UNROLLED) {
        hoping->nearest.count = stmt->plan.mode == LOOP_VECTOR ? hoping->nearest.count : 0;
        hoping->nearest.capacity = 0;
        UNIT_PUSH(hoping->unit, hoping->nearest, stmt->symbol);
    }
    if (stmt->kind == STMT_IF && !stmt->otherwise)
        hope_for(hoping, stmt->condition, stmt->is_guard);
    if (stmt->kind == STMT_STORE && !hoping->only_guards)
        expr_find(stmt->value, hope_in_value, hoping);
    for (int i = 0; i < stmt->count; i++)
        gather_hopes(hoping, stmt->children[i]);
    hoping->inside = facts_in_body(hoping->unit, hoping->inside, stmt);
    if (stmt->body)
        gather_hopes(hoping, stmt->body);
    outside.hopes = hoping->hopes;
    *hoping = outside;
}

/* A loop of prefetches does not count, or it would keep a tile's test inside the loop around it. */
static int serial_depth(const Stmt *stmt)
{
    if (stmt->body && stmt->body->kind == STMT_PREFETCH)
        return 0;
    int deepest =
        stmt->body ? serial_depth(stmt->body) + (stmt->kind != STMT_IF && !is_tile_loop(stmt)) : 0;
    for (int i = 0; i <= stmt->count; i++) {
        const Stmt *child = i < stmt->count ? stmt->children[i] : stmt->otherwise;
        int depth = child ? serial_depth(child) : 0;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static bool is_collective(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->plan.mode >= LOOP_PARALLEL || stmt->kind == STMT_BARRIER ||
           stmt->kind == STMT_LAUNCH;
}

static const Stmt *roll_up(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    if (stmt->plan.mode == LOOP_VECTOR) {
        int lanes = vector_natural_lanes(lowering, facts, stmt);
        return constant_extent(unit, stmt) > lanes ? nest_tile(unit, facts, stmt, lanes) : stmt;
    }
    stmt = facts_map_children(unit, facts, stmt, roll_up, lowering);
    return stmt->plan.mode == LOOP_UNROLLED ? stmt_with_mode(unit, stmt, LOOP_SERIAL) : stmt;
}

/* Edges are few, so on a processor they stay loops, which are quicker to compile and to read. Not
 * so where that would keep a buffer out of the registers. */
static const Stmt *edge_version(Lowering *lowering, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = lowering->unit;
    AccessList accesses = accesses_collect(unit, NULL, stmt, NULL);
    for (int i = 0; i < accesses.count; i++) {
        const Array *array = accesses.items[i].array;
        if (array->kind == ARRAY_TEMPORARY &&
            fits_registers(lowering->target, array->type, constant_elements(unit, array)))
            return stmt;
    }
    return lowering->target->is_cpu ? roll_up(unit, facts, stmt, lowering) : stmt;
}

typedef struct {
    StmtList tiles;
    ExprList conditions;
} Unwrapping;

static const Expr *unwrap(Unit *unit, const Expr *expr, void *context)
{
    Unwrapping *unwrapping = context;
    if (expr->kind != EXPR_MODULO || expr->type != TYPE_INDEX || expr->has_load)
        return expr;
    const Expr *index = expr->operands[0], *period = expr->operands[1];
    if (expr_is_constant(period) || !expr_is_of_sizes(period) ||
        facts_interval(NULL, period).low < 1)
        return expr;
    const Expr *low = bound_over(unit, index, unwrapping->tiles, BOUND_LOWER),
               *high = bound_over(unit, index, unwrapping->tiles, BOUND_UPPER);
    int64_t span = 0;
    if (!low || !high || expr_may_fault(low) || !index_distance(unit, high, low, &span) || span < 1)
        return expr;
    const Expr *start = expr_binary(unit, EXPR_MODULO, low, period);
    expr_list_add(unit, &unwrapping->conditions,
                  condition_less(unit, index_plus(unit, start, span), period));
    return index_add(unit, start, index_subtract(unit, index, low));
}

/* A tile of a copy that lies wholly in a halo is as plain as an interior one, a period away. Where
 * the period is a constant, the copy has been cut at its seams instead. */
static const Stmt *halo_version(Unit *unit, const Facts *facts, const Stmt *stmt, const Stmt *edge)
{
    StmtList stores = stmt_collect(unit, stmt, STMT_STORE);
    if (has_serial_loop(stmt) || stores.count != 1 || stores.items[0]->value->kind != EXPR_LOAD)
        return edge;
    Unwrapping unwrapping = {.tiles = stmt_collect(unit, stmt, STMT_LOOP)};
    const Stmt *halo = stmt_rewrite_exprs(unit, stmt, unwrap, &unwrapping);
    if (halo == stmt)
        return edge;
    Hoping hoping = {.unit = unit,
                     .facts = facts,
                     .inside = facts,
                     .hopes = unwrapping.conditions,
                     .only_guards = true};
    gather_hopes(&hoping, halo);
    const Expr *is_whole = condition_join(unit, hoping.hopes);
    return stmt_if(unit, stmt->position, is_whole,
                   simplify_stmt(unit, facts_assume(unit, facts, is_whole), halo), edge);
}

/* Only the interior is versioned again, which keeps the code linear in the depth of the nest. */
static const Stmt *specialise_within(Unit *unit, const Facts *facts, const Stmt *stmt,
                                     void *lowering)
{
    if (stmt->kind == STMT_BLOCK || serial_depth(stmt) > 1 || stmt_find(stmt, is_collective, NULL))
        return facts_map_children(unit, facts, stmt, specialise_within, lowering);
    Hoping hoping = {.unit = unit, .facts = facts, .inside = facts};
    for (const Facts *link = facts; link && !hoping.nearest.count; link = link->outer)
        if (link->loop && !is_tile_loop(link->loop))
            UNIT_PUSH(unit, hoping.nearest, link->loop->symbol);
    /* A GPU's groups are its tiles, and all of a group's items take one way. */
    for (const Facts *link = facts; link && !((Lowering *)lowering)->target->is_cpu;
         link = link->outer)
        if (link->loop && link->loop->plan.mode == LOOP_BOUND &&
            link->loop->plan.axis < AXIS_ITEM_X)
            UNIT_PUSH(unit, hoping.nearest, link->loop->symbol);
    gather_hopes(&hoping, stmt);
    const Expr *interior = simplify_expr(unit, facts, condition_join(unit, hoping.hopes));
    const Facts *inside = facts_assume(unit, facts, interior);
    if (expr_is_constant(interior) || facts_contradict(unit, inside, facts))
        return has_serial_loop(stmt) && stmt->plan.mode != LOOP_VECTOR
                   ? facts_map_children(unit, facts, stmt, specialise_within, lowering)
                   : stmt;

    const Stmt *quick = simplify_stmt(unit, inside, stmt);
    if (has_serial_loop(quick) && quick->plan.mode != LOOP_VECTOR)
        quick = facts_map_children(unit, inside, quick, specialise_within, lowering);
    const Stmt *edge = edge_version(lowering, facts, stmt);
    if (((Lowering *)lowering)->target->is_cpu)
        edge = halo_version(unit, facts, stmt, edge);
    return stmt_if(unit, stmt->position, interior, quick, edge);
}

static bool is_scheduled(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->plan.mode != LOOP_SERIAL || stmt->is_guard;
}

/* The reference stays as plain as its formula. */
const Stmt *specialise_interiors(Lowering *lowering, const Stmt *body)
{
    if (lowering->options->check_bounds || !stmt_find(body, is_scheduled, NULL))
        return body;
    return specialise_within(lowering->unit, lowering->facts, body, lowering);
}
