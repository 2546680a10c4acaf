/* Turns each vector loop around one store into vector statements. What lanes cannot do together
 * safely stays a loop. */
#include "core/lower/vector.h"

enum { PRODUCTS_WORTH_IDLE_LANES = 3 };

typedef struct {
    Unit *unit;
    const Symbol *lane;
    const Facts *facts;   /* in the lanes that are active */
    const Facts *unasked; /* in every lane */
    const Facts *outside; /* the loop */
    int first, lanes;
    const Expr *active; /* how many lanes; NULL for all */
    bool speculating;   /* under a select whose lanes may choose differently */
    bool failed;
    Map done[2];
    ExprList windows;
} Vectorizer;

static const Expr *widen(Unit *unit, const Expr *expr, void *context);

static const Expr *in_lane(Vectorizer *vectorizer, const Expr *expr, int lane)
{
    Unit *unit = vectorizer->unit;
    return simplify_expr(
        unit, NULL,
        expr_substitute(unit, expr, vectorizer->lane, expr_index(unit, vectorizer->first + lane)));
}

/* Whether lanes that would not have evaluated it can do so without harm. */
static bool is_harmless(const Vectorizer *vectorizer, const Expr *expr, const Facts *facts)
{
    Unit *unit = vectorizer->unit;
    AccessList loads = accesses_collect(
        unit, NULL,
        stmt_while(unit, NO_POSITION, expr_cast(unit, TYPE_BOOL, expr), stmt_empty(unit)), NULL);
    for (int i = 0; i < loads.count; i++)
        if (!facts_prove(
                unit, facts,
                condition_in_bounds(unit, loads.items[i].array, loads.items[i].subscripts)))
            return false;
    return !expr_may_divide_by_zero(expr);
}

static const Expr *lane_by_lane(Vectorizer *vectorizer, const Expr *expr)
{
    /* Past a constant count, lanes repeat the last. */
    const Expr *active = vectorizer->active;
    bool repeats = active && active->kind == EXPR_INTEGER && active->integer > 0;
    vectorizer->failed |= ((active && !repeats) || vectorizer->speculating) &&
                          !is_harmless(vectorizer, expr, vectorizer->unasked);
    const Expr **scalars = UNIT_NEW(vectorizer->unit, const Expr *, vectorizer->lanes);
    for (int i = 0; i < vectorizer->lanes; i++)
        scalars[i] =
            repeats && i >= active->integer ? scalars[i - 1] : in_lane(vectorizer, expr, i);
    return vector_of(vectorizer->unit, scalars, vectorizer->lanes);
}

/* The offset of the first lane's element, if the others follow it. */
static const Expr *contiguous_offset(Vectorizer *vectorizer, const Array *array,
                                     const Expr *const *subscripts, int64_t direction)
{
    const Expr *offset = flat_offset(vectorizer->unit, vectorizer->facts, array, subscripts);
    int64_t step = 0;
    bool follows =
        index_step(vectorizer->unit, offset, vectorizer->lane, &step) && step == direction;
    return follows ? in_lane(vectorizer, offset, direction > 0 ? 0 : vectorizer->lanes - 1) : NULL;
}

static const Expr *widen_load(Vectorizer *vectorizer, const Expr *load)
{
    Unit *unit = vectorizer->unit;
    int lanes = vectorizer->lanes;
    const Expr *offset = contiguous_offset(vectorizer, load->array, load->operands, 1);
    const Expr *backwards = offset || vectorizer->active
                                ? NULL
                                : contiguous_offset(vectorizer, load->array, load->operands, -1);
    if (!offset && !backwards)
        return gather_by_windows(unit, vectorizer->outside, lane_by_lane(vectorizer, load),
                                 &vectorizer->windows);
    vectorizer->failed |=
        vectorizer->speculating && !is_harmless(vectorizer, load, vectorizer->facts);
    if (offset) {
        bool whole = !vectorizer->active || is_harmless(vectorizer, load, vectorizer->unasked) ||
                     (expr_is_constant(vectorizer->active) &&
                      window_is_inside(unit, vectorizer->outside, load->array, offset, lanes));
        return vector_load(unit, load->array, offset, lanes, whole ? NULL : vectorizer->active);
    }
    const Expr *reversed = vector_load(unit, load->array, backwards, lanes, NULL);
    int *indices = UNIT_NEW(unit, int, lanes);
    for (int i = 0; i < lanes; i++)
        indices[i] = lanes - 1 - i;
    return vector_shuffle(unit, reversed, reversed, indices, lanes);
}

static const Expr *widen_if_chosen(Vectorizer *vectorizer, const Expr *expr)
{
    bool speculating = vectorizer->speculating;
    vectorizer->speculating = true;
    const Expr *wide = widen(vectorizer->unit, expr, vectorizer);
    vectorizer->speculating = speculating;
    return wide;
}

static const Expr *widen_condition(Vectorizer *vectorizer, const Expr *expr)
{
    Unit *unit = vectorizer->unit;
    const Expr *const *operands = expr->operands;
    if (expr_uses(expr, vectorizer->lane) && expr_is_comparison(expr) &&
        operands[0]->type != TYPE_BOOL)
        return vector_compare(unit, expr->kind, widen(unit, operands[0], vectorizer),
                              widen(unit, operands[1], vectorizer));
    if (expr->kind == EXPR_NOT)
        return expr_unary(unit, EXPR_BIT_NOT, widen(unit, operands[0], vectorizer));
    if (expr->kind != EXPR_AND && expr->kind != EXPR_OR)
        return lane_by_lane(vectorizer, expr_select(unit, expr, expr_integer(unit, TYPE_I32, -1),
                                                    expr_zero(unit, TYPE_I32)));
    const Expr *left = widen(unit, operands[0], vectorizer),
               *right = widen_if_chosen(vectorizer, operands[1]);
    return expr_binary(unit, expr->kind == EXPR_AND ? EXPR_BIT_AND : EXPR_BIT_OR, left,
                       expr_cast(unit, left->type, right));
}

static const Expr *widen_select(Vectorizer *vectorizer, const Expr *expr)
{
    Unit *unit = vectorizer->unit;
    const Expr *const *operands = expr->operands;
    if (!expr_uses(operands[0], vectorizer->lane) && !vectorizer->speculating)
        return expr_select(unit, operands[0], widen(unit, operands[1], vectorizer),
                           widen(unit, operands[2], vectorizer));
    Vectorizer trial = *vectorizer;
    trial.done[0] = trial.done[1] = (Map){.arena = &unit->arena};
    const Expr *mask = widen(unit, operands[0], &trial),
               *chosen = widen_if_chosen(&trial, operands[1]);
    const Expr *wide = vector_select(unit, mask, chosen, widen_if_chosen(&trial, operands[2]));
    return trial.failed ? lane_by_lane(vectorizer, expr) : wide;
}

/* An operation that has no vector form works on the lanes of its operands. */
static const Expr *widen_by_operands(Vectorizer *vectorizer, const Expr *expr)
{
    Unit *unit = vectorizer->unit;
    const Expr **scalars = UNIT_NEW(unit, const Expr *, vectorizer->lanes);
    for (int lane = 0; lane < vectorizer->lanes; lane++) {
        const Expr *operands[2];
        for (int i = 0; i < expr->count; i++)
            operands[i] = vector_lane(unit, widen(unit, expr->operands[i], vectorizer), lane);
        scalars[lane] = expr_rebuild(unit, expr, operands);
    }
    return vector_of(unit, scalars, vectorizer->lanes);
}

static const Expr *widen_operation(Vectorizer *vectorizer, const Expr *expr)
{
    Unit *unit = vectorizer->unit;
    Expr wide = *expr;
    if (expr->kind == EXPR_FLOOR_DIVIDE || expr->kind == EXPR_MODULO) {
        const Expr *divisor = expr->operands[1];
        vectorizer->failed |= (vectorizer->active || vectorizer->speculating) &&
                              (divisor->kind != EXPR_INTEGER || divisor->integer <= 0);
        if (divisor->kind != EXPR_INTEGER || divisor->integer <= 0 ||
            facts_interval(vectorizer->facts, expr->operands[0]).low < 0)
            return widen_by_operands(vectorizer, expr);
        wide.kind = expr->kind == EXPR_MODULO ? EXPR_REMAINDER : EXPR_DIVIDE;
    }
    if (expr->kind == EXPR_CALL)
        return widen_by_operands(vectorizer, expr);
    if (expr->kind == EXPR_CAST && expr->operands[0]->type == TYPE_BOOL)
        return widen(unit,
                     expr_select(unit, expr->operands[0],
                                 expr_cast(unit, expr->type, expr_bool(unit, true)),
                                 expr_zero(unit, expr->type)),
                     vectorizer);
    const Expr *operands[2];
    for (int i = 0; i < expr->count; i++)
        operands[i] = widen(unit, expr->operands[i], vectorizer);
    wide.lanes = vectorizer->lanes;
    return expr_rebuild(unit, &wide, operands);
}

static const Expr *widen_node(Vectorizer *vectorizer, const Expr *expr)
{
    if (expr->type == TYPE_BOOL)
        return widen_condition(vectorizer, expr);
    if (!expr_uses(expr, vectorizer->lane)) {
        vectorizer->failed |=
            vectorizer->speculating && !is_harmless(vectorizer, expr, vectorizer->facts);
        return vector_broadcast(vectorizer->unit, expr, vectorizer->lanes);
    }
    if (expr->kind == EXPR_LOAD)
        return widen_load(vectorizer, expr);
    if (expr->type == TYPE_INDEX && !expr->has_load)
        return lane_by_lane(vectorizer, expr);
    return expr->kind == EXPR_SELECT ? widen_select(vectorizer, expr)
                                     : widen_operation(vectorizer, expr);
}

static const Expr *widen(Unit *unit, const Expr *expr, void *context)
{
    (void)unit;
    Vectorizer *vectorizer = context;
    Map *done = &vectorizer->done[vectorizer->speculating];
    if (!map_get(done, expr))
        map_put(done, expr, widen_node(vectorizer, expr));
    return map_get(done, expr);
}

static const Expr *fold_lanes(Unit *unit, Update update, const Expr *vector)
{
    while (vector->lanes > 1) {
        int half = vector->lanes / 2;
        vector = expr_binary(unit, update_operator(update), vector_slice(unit, vector, 0, half),
                             vector_slice(unit, vector, half, half));
    }
    return vector;
}

/* All lanes are computed before any is stored, and then stored in order. */
static const Stmt *scatter(Vectorizer *vectorizer, const Stmt *store, const Expr *value)
{
    Unit *unit = vectorizer->unit;
    const Expr *offset = flat_offset(unit, vectorizer->facts, store->array, store->subscripts),
               *zero = expr_index(unit, 0);
    if (!expr_uses(offset, vectorizer->lane) && store->update != UPDATE_NONE && !vectorizer->active)
        return vector_store(unit, store, offset, fold_lanes(unit, store->update, value), NULL);
    const Expr *lanes = expr_index(unit, vectorizer->lanes);
    const Array *values = array_new(unit, ARRAY_TEMPORARY, value->type, "lanes", 1, &lanes);
    const Stmt *stores = stmt_pair(
        unit, stmt_declare(unit, values),
        vector_store(unit,
                     &(Stmt){.kind = STMT_STORE, .position = store->position, .array = values},
                     zero, value, NULL));
    for (int i = 0; i < vectorizer->lanes; i++) {
        const Expr *lane = expr_index(unit, i);
        const Stmt *one = vector_store(unit, store, in_lane(vectorizer, offset, i),
                                       expr_load(unit, values, &lane), NULL);
        stores =
            stmt_pair(unit, stores,
                      vectorizer->active && i
                          ? stmt_guard(unit, condition_less(unit, lane, vectorizer->active), one)
                          : one);
    }
    return stores;
}

/* The guard of a store as lanes see it. */
typedef struct {
    ExprList uniform;
    const Expr *count; /* the lanes before this one run; NULL for all */
    const Expr *start; /* and those from this one on; NULL for all */
    ExprList others;   /* the parts that do not set the start */
    bool irregular;
} Guards;

static Guards sort_guards(Unit *unit, const Facts *facts, const Stmt *body, const Symbol *lane)
{
    Guards guards = {0};
    ExprList parts = body->is_guard
                         ? condition_parts(unit, simplify_expr(unit, facts, body->condition))
                         : (ExprList){0};
    for (int i = 0; i < parts.count; i++) {
        const Expr *margin = condition_margin(unit, parts.items[i]);
        int64_t step = 0;
        if (margin && !expr_may_fault(margin) && index_step(unit, margin, lane, &step) &&
            step > 0) {
            const Expr *start = index_ceiling_divide(
                unit,
                index_times(unit, expr_substitute(unit, margin, lane, expr_index(unit, 0)), -1),
                step);
            guards.start = guards.start ? expr_binary(unit, EXPR_MAX, guards.start, start) : start;
            continue;
        }
        UNIT_PUSH(unit, guards.others, parts.items[i]);
        if (!expr_uses(parts.items[i], lane) && !(guards.count && expr_may_fault(parts.items[i]))) {
            UNIT_PUSH(unit, guards.uniform, parts.items[i]);
        } else if (margin && index_step(unit, margin, lane, &step) && step < 0 &&
                   !(guards.count && expr_may_fault(margin))) {
            const Expr *count = index_ceiling_divide(
                unit, index_plus(unit, expr_substitute(unit, margin, lane, expr_index(unit, 0)), 1),
                -step);
            guards.count = guards.count ? expr_binary(unit, EXPR_MIN, guards.count, count) : count;
        } else {
            guards.irregular = true;
        }
    }
    return guards;
}

/* A run whose first lanes are idle starts at the first that is not, and so ends with idle ones. */
static const Stmt *skip_idle_lanes(Unit *unit, const Facts *facts, const Stmt *run, Guards guards)
{
    const Expr *idle = expr_binary(unit, EXPR_MAX, index_subtract(unit, guards.start, run->first),
                                   expr_index(unit, 0));
    const Expr *lane = expr_symbol(unit, run->symbol);
    const Expr *runs = condition_and(unit, condition_less(unit, lane, run->end),
                                     condition_join(unit, guards.others));
    return stmt_with_body(unit, run,
                          stmt_substitute(unit, stmt_guard(unit, runs, run->body->body),
                                          run->symbol,
                                          index_add(unit, lane, simplify_expr(unit, facts, idle))));
}

static const Stmt *vectorize_run(Unit *unit, const Facts *facts, const Stmt *loop, int first,
                                 int lanes)
{
    const Stmt *run = stmt_with_range(unit, loop, expr_index(unit, first),
                                      expr_index(unit, first + lanes), loop->body);
    const Stmt *scalar = stmt_with_mode(unit, run, LOOP_SERIAL),
               *store = loop->body->is_guard ? loop->body->body : loop->body;
    Vectorizer vectorizer = {.unit = unit,
                             .lane = loop->symbol,
                             .outside = facts,
                             .first = first,
                             .lanes = lanes,
                             .done = {{.arena = &unit->arena}, {.arena = &unit->arena}}};
    const Facts *in_run = facts_in_body(unit, facts, run);
    Guards guards = sort_guards(unit, in_run, loop->body, loop->symbol);
    if (lanes == 1 || guards.irregular || store->array->type == TYPE_BOOL)
        return simplify_stmt(unit, facts, scalar);
    if (guards.start) {
        const Stmt *skipped = skip_idle_lanes(unit, facts, run, guards);
        if (!stmt_find_kind(skipped, STMT_STORE))
            return stmt_empty(unit);
        const Stmt *vector = vectorize_run(unit, facts, skipped, first, lanes);
        return stmt_find_kind(vector, STMT_LOOP) ? simplify_stmt(unit, facts, scalar) : vector;
    }
    const Expr *runs = condition_join(unit, guards.uniform);
    vectorizer.unasked = facts_assume(unit, in_run, runs);
    vectorizer.facts = facts_in_body(unit, in_run, loop->body);
    if (guards.count) {
        vectorizer.active = simplify_expr(unit, facts, index_plus(unit, guards.count, -first));
        runs = condition_and(
            unit, runs,
            simplify_expr(unit, facts,
                          condition_less(unit, expr_index(unit, 0), vectorizer.active)));
    }
    const Expr *value =
        widen(unit, narrow_integers(unit, vectorizer.facts, store->value), &vectorizer);
    if (vectorizer.failed)
        return simplify_stmt(unit, facts, scalar);
    const Expr *offset =
        store->atomic ? NULL : contiguous_offset(&vectorizer, store->array, store->subscripts, 1);
    const Expr *active = vectorizer.active;
    if (offset && active && active->kind == EXPR_INTEGER &&
        plane_ends_within(unit, store->array, offset, active->integer, lanes))
        active = NULL;
    return stmt_guard(unit, runs,
                      offset ? vector_store(unit, store, offset, value, active)
                             : scatter(&vectorizer, store, value));
}

static bool is_last_product(const Expr *expr, void *wanted)
{
    return expr->kind == EXPR_MULTIPLY && type_is_real(expr->type) && !--*(int *)wanted;
}

/* Arithmetic on the odd lanes at a loop's end is done once, in a vector that is partly idle, and
 * not again for each power of two in their count. NULL where that gains nothing. */
static const Stmt *vectorize_odd_lanes(Unit *unit, const Facts *facts, const Stmt *loop, int first,
                                       int end)
{
    const Stmt *store = stmt_find_kind(loop, STMT_STORE);
    int lanes = 1;
    while (first + lanes < end)
        lanes *= 2;
    if (first + lanes == end || store->update != UPDATE_NONE ||
        expr_reads(store->value, store->array) ||
        !expr_find(store->value, is_last_product, &(int){PRODUCTS_WORTH_IDLE_LANES}))
        return NULL;
    const Expr *exists =
        condition_less(unit, expr_symbol(unit, loop->symbol), expr_index(unit, end));
    const Stmt *run =
        vectorize_run(unit, facts, stmt_with_body(unit, loop, stmt_guard(unit, exists, loop->body)),
                      first, lanes);
    return stmt_find_kind(run, STMT_LOOP) ? NULL : run;
}

static const Stmt *vectorize_within(Unit *unit, const Facts *facts, const Stmt *stmt,
                                    void *lowering)
{
    if (stmt->plan.mode != LOOP_VECTOR)
        return stmt_find_mode(stmt, LOOP_VECTOR)
                   ? facts_map_children(unit, facts, stmt, vectorize_within, lowering)
                   : stmt;
    int extent = (int)stmt->end->integer;
    /* Lanes that a constant guard excludes are not there at all. */
    const Expr *count =
        sort_guards(unit, facts_in_body(unit, facts, stmt), stmt->body, stmt->symbol).count;
    if (count && count->kind == EXPR_INTEGER && count->integer < extent)
        extent = (int)count->integer;
    StmtList runs = {0};
    for (int first = 0, lanes = vector_natural_lanes(lowering, facts, stmt); first < extent;
         first += lanes) {
        const Stmt *odd =
            first + lanes > extent ? vectorize_odd_lanes(unit, facts, stmt, first, extent) : NULL;
        while (!odd && first + lanes > extent)
            lanes /= 2;
        UNIT_PUSH(unit, runs, odd ? odd : vectorize_run(unit, facts, stmt, first, lanes));
    }
    return stmt_block(unit, runs.items, runs.count);
}

const Stmt *make_vectors(Lowering *lowering, const Stmt *body)
{
    return vectorize_within(lowering->unit, lowering->facts, body, lowering);
}
