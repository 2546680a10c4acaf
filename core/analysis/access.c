#include "core/analysis/access.h"

typedef struct {
    Unit *unit;
    const Array *array;
    AccessList found;
    Map seen[2]; /* in the current statement: where it is sure to be evaluated, and where not */
} Collector;

static void add_access(Collector *collector, Access place, const Array *array,
                       const Expr *const *subscripts, const Expr *load)
{
    if (collector->array && array_storage(array) != array_storage(collector->array))
        return;
    place.array = array;
    place.subscripts = subscripts;
    place.load = load;
    UNIT_PUSH(collector->unit, collector->found, place);
}

static void collect_loads(Collector *collector, const Access *place, const Expr *expr)
{
    Map *seen = &collector->seen[place->conditional];
    if (!expr->has_load || map_get(seen, expr))
        return;
    map_put(seen, expr, expr);
    Access lazy = *place;
    lazy.conditional |=
        expr->kind == EXPR_SELECT || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    for (int i = 0; i < expr->count; i++)
        collect_loads(collector, i ? &lazy : place, expr->operands[i]);
    if (expr_is_load(expr))
        add_access(collector, *place, expr->array, expr->operands, expr);
}

static void collect(Collector *collector, Access place, const Stmt *stmt)
{
    Unit *unit = collector->unit;
    for (int i = 0; i < stmt->count; i++)
        collect(collector, place, stmt->children[i]);
    if (stmt->kind == STMT_BLOCK || (collector->array && !stmt_touches(stmt, collector->array)))
        return;
    place.stmt = stmt;
    collector->seen[0] = collector->seen[1] = (Map){.arena = &unit->arena};
    ExprList exprs = stmt_own_exprs(unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        collect_loads(collector, &place, exprs.items[i]);
    if (stmt->kind == STMT_STORE)
        add_access(collector, place, stmt->array, stmt->subscripts, NULL);
    if (!stmt->body)
        return;

    const Facts *outside = place.facts;
    place.facts = facts_in_body(unit, outside, stmt);
    /* Siblings share the lists' storage, so growing them must copy. */
    place.loops.capacity = place.guards.capacity = 0;
    if (stmt->kind == STMT_LOOP)
        UNIT_PUSH(unit, place.loops, stmt);
    else if (stmt->condition && !stmt->is_guard)
        place.conditional = true;
    ExprList parts = stmt->is_guard ? condition_parts(unit, stmt->condition) : (ExprList){0};
    for (int i = 0; i < parts.count; i++)
        expr_list_add(unit, &place.guards, parts.items[i]);
    collect(collector, place, stmt->body);
    if (stmt->otherwise) {
        place.facts = facts_in_otherwise(unit, outside, stmt);
        collect(collector, place, stmt->otherwise);
    }
}

AccessList accesses_collect(Unit *unit, const Facts *facts, const Stmt *stmt, const Array *array)
{
    Collector collector = {.unit = unit, .array = array};
    collect(&collector, (Access){.facts = facts}, stmt);
    return collector.found;
}

const AccessList *accesses_of_each(Unit *unit, const Facts *facts, const Stmt *stmt,
                                   ArrayList arrays)
{
    AccessList *lists = UNIT_NEW(unit, AccessList, arrays.count), all = {0};
    if (arrays.count)
        all = accesses_collect(unit, facts, stmt, arrays.count == 1 ? arrays.items[0] : NULL);
    Map by_array = {.arena = &unit->arena};
    for (int i = 0; i < arrays.count; i++)
        map_put(&by_array, arrays.items[i], &lists[i]);
    for (int i = 0; i < all.count; i++) {
        AccessList *list = (AccessList *)map_get(&by_array, array_storage(all.items[i].array));
        if (list)
            UNIT_PUSH(unit, *list, all.items[i]);
    }
    return lists;
}

const Expr *element_key(Unit *unit, const Array *array, const Expr *const *subscripts)
{
    return expr_intern(unit, &(Expr){.kind = EXPR_LOAD,
                                     .type = array->type,
                                     .lanes = 1,
                                     .array = array,
                                     .count = array->rank,
                                     .operands = subscripts});
}

Update access_update(const Access *access)
{
    return access->load ? UPDATE_NONE : access->stmt->update;
}

bool access_same_element(const Access *first, const Access *second)
{
    if (first->array != second->array)
        return false;
    for (int i = 0; i < first->array->rank; i++)
        if (first->subscripts[i] != second->subscripts[i])
            return false;
    return true;
}

Update accesses_common_update(AccessList accesses)
{
    Update update = accesses.count ? access_update(&accesses.items[0]) : UPDATE_NONE;
    for (int i = 1; i < accesses.count; i++)
        if (access_update(&accesses.items[i]) != update)
            return UPDATE_NONE;
    return update;
}

ArrayList shared_arrays_written(Unit *unit, const Stmt *stmt)
{
    Map seen = {.arena = &unit->arena};
    StmtList declarations = stmt_collect(unit, stmt, STMT_DECLARE);
    for (int i = 0; i < declarations.count; i++)
        map_put(&seen, declarations.items[i]->array, stmt);
    StmtList stores = stmt_collect(unit, stmt, STMT_STORE);
    ArrayList arrays = {0};
    for (int i = 0; i < stores.count; i++) {
        const Array *storage = array_storage(stores.items[i]->array);
        if (!map_get(&seen, storage))
            UNIT_PUSH(unit, arrays, storage);
        map_put(&seen, storage, stmt);
    }
    return arrays;
}

typedef struct {
    Unit *unit;
    Map seen;
    ArrayList arrays;
} Finder;

static void note_array(Finder *finder, const Array *array)
{
    if (!array || map_get(&finder->seen, array))
        return;
    map_put(&finder->seen, array, array);
    UNIT_PUSH(finder->unit, finder->arrays, array);
}

static bool note_own(const Stmt *stmt, void *finder)
{
    note_array(finder, stmt->kind == STMT_PREFETCH ? NULL : stmt->array);
    note_array(finder, stmt->channel);
    return false;
}

static bool note_loaded(const Expr *expr, void *finder)
{
    note_array(finder, expr_is_load(expr) ? expr->array : NULL);
    return false;
}

ArrayList arrays_in(Unit *unit, const Stmt *stmt)
{
    Finder finder = {.unit = unit, .seen = {.arena = &unit->arena}};
    stmt_find(stmt, note_own, &finder);
    stmt_find_load(stmt, note_loaded, &finder);
    return finder.arrays;
}

const Expr *margin_by_element(Unit *unit, const Expr *margin, SymbolList counters, int rank,
                              const Expr *const *subscripts, const Expr *const *coordinates)
{
    /* A counter that is a whole subscript can be replaced wherever it stands, even in a quotient.
     */
    for (int i = 0; i < rank; i++)
        if (subscripts[i]->kind == EXPR_SYMBOL && expr_uses_any(subscripts[i], counters) &&
            !expr_uses_any(coordinates[i], counters))
            margin = expr_substitute(unit, margin, subscripts[i]->symbol, coordinates[i]);
    const Expr *restated = expr_index(unit, 0);
    for (int i = 0; i < rank; i++) {
        Polynomial varying = polynomial_of(unit, index_part(unit, subscripts[i], counters));
        if (!varying.count || subscripts[i]->has_load)
            continue;
        Term lead = varying.terms[0];
        int64_t coefficient = polynomial_coefficient(polynomial_of(unit, margin), lead.atom);
        if (coefficient % lead.coefficient)
            continue;
        int64_t multiple = coefficient / lead.coefficient;
        margin = index_subtract(unit, margin, index_times(unit, subscripts[i], multiple));
        restated = index_add(unit, restated, index_times(unit, coordinates[i], multiple));
    }
    return expr_uses_any(margin, counters) ? NULL : index_add(unit, restated, margin);
}

const Expr *padded_load_as_select(Unit *unit, const Expr *load)
{
    return expr_select(unit, condition_in_bounds(unit, load->array, load->operands),
                       expr_load(unit, load->array, load->operands),
                       load->operands[load->count - 1]);
}

static const Redirection *find_redirection(const Map *redirections, const Array *array)
{
    const Redirection *own = map_get(redirections, array);
    const Redirection *of_base = own || !array->base ? NULL : map_get(redirections, array->base);
    return of_base && of_base->with_views ? of_base : own;
}

static const Expr **move_subscripts(Unit *unit, const Redirection *redirection, const Array *array,
                                    const Expr *const *old)
{
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, array->rank + redirection->to->rank);
    for (int i = 0; i < array->rank; i++)
        subscripts[i] = old[i];
    redirection->move(unit, array, subscripts, redirection->context);
    return subscripts;
}

static const Expr *redirect_load(Unit *unit, const Expr *expr, void *redirections)
{
    const Redirection *redirection =
        expr_is_load(expr) ? find_redirection(redirections, expr->array) : NULL;
    if (!redirection)
        return expr;
    const Expr *load = expr_load(unit, redirection->to,
                                 move_subscripts(unit, redirection, expr->array, expr->operands));
    if (expr->kind != EXPR_PADDED_LOAD || redirection->drop_padding)
        return load;
    return expr_select(unit, condition_in_bounds(unit, expr->array, expr->operands), load,
                       expr->operands[expr->count - 1]);
}

static const Stmt *redirect_store(Unit *unit, const Stmt *stmt, void *redirections)
{
    bool is_access = stmt->kind == STMT_STORE || stmt->kind == STMT_PREFETCH;
    const Redirection *redirection = is_access ? find_redirection(redirections, stmt->array) : NULL;
    if (!redirection)
        return stmt;
    if (stmt->kind == STMT_PREFETCH)
        return stmt_empty(unit);
    Stmt moved = *stmt;
    moved.ahead = false; /* whatever takes it on from the new place runs in this iteration */
    moved.subscripts = move_subscripts(unit, redirection, stmt->array, stmt->subscripts);
    moved.array = redirection->to;
    moved.rank = redirection->to->rank;
    return stmt_new(unit, &moved);
}

const Stmt *accesses_redirect_all(Unit *unit, const Stmt *stmt, Map *redirections)
{
    stmt = stmt_rewrite_exprs(unit, stmt, redirect_load, redirections);
    return stmt_rewrite(unit, stmt, redirect_store, redirections);
}

const Stmt *accesses_redirect(Unit *unit, const Stmt *stmt, const Redirection *redirection)
{
    Map redirections = {.arena = &unit->arena};
    map_put(&redirections, redirection->from, redirection);
    return accesses_redirect_all(unit, stmt, &redirections);
}
