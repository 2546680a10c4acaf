/* Brings vector loops into the one form that becomes vector code: of a constant extent, around a
 * single store. */
#include "core/lower/vector.h"
#include "core/schedule/nest.h"

typedef struct {
    Map seen;
    int bytes;
} Widest;

static void measure(Widest *widest, const Expr *expr)
{
    if (expr->type == TYPE_INDEX || !expr->has_load || map_get(&widest->seen, expr))
        return;
    map_put(&widest->seen, expr, expr);
    widest->bytes = type_bytes(expr->type) > widest->bytes ? type_bytes(expr->type) : widest->bytes;
    for (int i = 0; i < expr->count; i++)
        measure(widest, expr->operands[i]);
}

int vector_natural_lanes(const Lowering *lowering, const Facts *facts, const Stmt *loop)
{
    Unit *unit = lowering->unit;
    Widest widest = {{.arena = &unit->arena}, 1};
    StmtList stores = stmt_collect(unit, loop, STMT_STORE);
    for (int i = 0; i < stores.count; i++) {
        const Stmt *store = stores.items[i];
        widest.bytes = type_bytes(store->array->type) > widest.bytes
                           ? type_bytes(store->array->type)
                           : widest.bytes;
        if (lowering->target->is_cpu)
            measure(&widest, narrow_integers(unit, facts, store->value));
    }
    int lanes = lowering->target->vector_bytes / widest.bytes;
    /* OpenCL has no longer vector. */
    return lowering->target->family != FAMILY_CPU && lanes > 16 ? 16 : lanes < 1 ? 1 : lanes;
}

static const Stmt *tile_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    if (!stmt_find_mode(stmt, LOOP_VECTOR))
        return stmt;
    if (stmt->plan.mode != LOOP_VECTOR)
        return facts_map_children(unit, facts, stmt, tile_within, lowering);
    int64_t extent = constant_extent(unit, stmt),
            lanes = vector_natural_lanes(lowering, facts, stmt);
    if (extent < 0 || extent > MOST_VECTORS_IN_A_ROW * lanes)
        return nest_tile(unit, facts, stmt, lanes);
    const Expr *value = index_add(unit, stmt->first, expr_symbol(unit, stmt->symbol));
    return stmt_with_range(unit, stmt, expr_index(unit, 0), expr_index(unit, extent),
                           stmt_substitute(unit, stmt->body, stmt->symbol, value));
}

const Stmt *tile_long_vectors(Lowering *lowering, const Stmt *body)
{
    return tile_within(lowering->unit, lowering->facts, body, lowering);
}

static const Stmt *sink_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering);

static bool is_uniform(const Stmt *lanes, const Expr *expr)
{
    return !expr_uses(expr, lanes->symbol) && !stmt_changes(lanes, expr);
}

static const Stmt *wrap_in_lanes(Unit *unit, const Stmt *stmt, void *lanes)
{
    return stmt_with_body(unit, lanes, stmt);
}

/* Each private array gets a last dimension for the lanes. */
static const Stmt *sink_through_block(Unit *unit, const Facts *facts, const Stmt *lanes,
                                      void *lowering)
{
    StmtList declarations = {0}, work = {0}, result = {0};
    for (int i = 0; i < lanes->body->count; i++) {
        const Stmt *child = lanes->body->children[i];
        StmtList *list = child->kind == STMT_DECLARE ? &declarations : &work;
        UNIT_PUSH(unit, *list, child);
    }
    ArrayList arrays = {0};
    for (int i = 0; i < declarations.count; i++)
        UNIT_PUSH(unit, arrays, declarations.items[i]->array);
    const Stmt *body = nest_expand_all(unit, stmt_block(unit, work.items, work.count), arrays,
                                       expr_symbol(unit, lanes->symbol), lanes->end, true);
    for (int i = 0; i < declarations.count; i++) {
        Stmt declaration = *declarations.items[i];
        declaration.array = arrays.items[i];
        UNIT_PUSH(unit, result, stmt_new(unit, &declaration));
    }
    for (int i = 0; i < stmt_length(body); i++)
        UNIT_PUSH(unit, result, stmt_with_body(unit, lanes, stmt_at(body, i)));
    return sink_within(unit, facts, stmt_block(unit, result.items, result.count), lowering);
}

/* Lanes are independent, so their loop may go inside anything that they all run alike. */
static const Stmt *sink(Unit *unit, const Facts *facts, const Stmt *lanes, void *lowering)
{
    const Stmt *body = lanes->body;
    if (body->kind == STMT_STORE || (body->is_guard && body->body->kind == STMT_STORE))
        return lanes;
    if (body->kind == STMT_PREFETCH)
        return stmt_substitute(unit, body, lanes->symbol, lanes->first);
    if (body->kind == STMT_BLOCK)
        return sink_through_block(unit, facts, lanes, lowering);
    bool uniform = body->kind == STMT_LOOP
                       ? is_uniform(lanes, body->first) && is_uniform(lanes, body->end)
                       : body->kind == STMT_IF && is_uniform(lanes, body->condition);
    if (uniform)
        return sink_within(unit, facts, stmt_map_children(unit, body, wrap_in_lanes, (void *)lanes),
                           lowering);
    if (body->is_guard && !stmt_changes(lanes, body->condition)) {
        const Stmt *pushed = nest_guard(unit, body->condition, body->body);
        if (!pushed->is_guard)
            return sink(unit, facts, stmt_with_body(unit, lanes, pushed), lowering);
    }
    const Stmt *converged = converge_lanes(lowering, facts, lanes);
    return converged ? sink_within(unit, facts, converged, lowering)
                     : stmt_with_mode(unit, lanes, LOOP_SERIAL);
}

static const Stmt *sink_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    if (stmt->plan.mode == LOOP_VECTOR)
        return sink(unit, facts, stmt, lowering);
    if (!stmt_find_mode(stmt, LOOP_VECTOR))
        return stmt;
    const Stmt *transposed = transpose_copy(lowering, facts, stmt);
    return transposed ? transposed : facts_map_children(unit, facts, stmt, sink_within, lowering);
}

const Stmt *sink_lanes(Lowering *lowering, const Stmt *body)
{
    return sink_within(lowering->unit, lowering->facts, body, lowering);
}
