/* The guards of tails. Loops stop where nothing more can happen, and a guard that only spares the
 * padding of a buffer is dropped, so that the tail is computed like any other tile. */
#include "core/lower/margins.h"
#include "core/lower/passes.h"

static ExprList margins_of(Unit *unit, const Expr *condition)
{
    ExprList parts = condition_parts(unit, condition), margins = {0};
    for (int i = 0; i < parts.count; i++)
        if (!expr_may_fault(parts.items[i]) && condition_margin(unit, parts.items[i]))
            UNIT_PUSH(unit, margins, condition_margin(unit, parts.items[i]));
    return margins;
}

/* A statement with its loops cut short, and the margins without which it has no lasting effect. */
typedef struct {
    const Stmt *stmt;
    ExprList needs;
} Trimmed;

static Trimmed trim(Unit *unit, const Facts *facts, const Stmt *stmt);

static bool outlasts(Unit *unit, const Stmt *child, const Map *declared)
{
    ArrayList written = shared_arrays_written(unit, child);
    for (int i = 0; i < written.count; i++)
        if (!map_get(declared, written.items[i]))
            return true;
    return false;
}

static Trimmed trim_block(Unit *unit, const Facts *facts, const Stmt *block)
{
    const Stmt **children = UNIT_NEW(unit, const Stmt *, block->count);
    ExprList needs = {0};
    Map declared = {.arena = &unit->arena};
    bool any = false;
    for (int i = 0; i < block->count; i++) {
        Trimmed child = trim(unit, facts, block->children[i]);
        children[i] = child.stmt;
        if (block->children[i]->kind == STMT_DECLARE)
            map_put(&declared, child.stmt->array, block);
        if (block->children[i]->kind == STMT_DECLARE || (any && !needs.count) ||
            !outlasts(unit, child.stmt, &declared))
            continue;
        needs = any ? expr_list_common(unit, needs, child.needs) : child.needs;
        any = true;
    }
    return (Trimmed){stmt_block(unit, children, block->count), needs};
}

static Trimmed trim_loop(Unit *unit, const Facts *facts, const Stmt *loop)
{
    const Facts *inside = facts_in_body(unit, facts, loop);
    Trimmed body = trim(unit, inside, loop->body);
    const Expr *first = loop->first, *end = loop->end;
    ExprList needs = margins_of_loop(unit, loop, body.needs);
    for (int i = 0; i < body.needs.count && !is_tile_loop(loop) && loop->plan.mode != LOOP_BOUND;
         i++) {
        LinearMargin margin;
        if (margin_is_linear(unit, loop, body.needs.items[i], &margin) &&
            !facts_prove(unit, inside, condition_from_margin(unit, body.needs.items[i])))
            margin_narrow(unit, margin, &first, &end);
    }
    return (Trimmed){stmt_with_range(unit, loop, first, end, body.stmt), needs};
}

static const Stmt *trim_child(Unit *unit, const Facts *facts, const Stmt *stmt, void *unused)
{
    (void)unused;
    return trim(unit, facts, stmt).stmt;
}

static Trimmed trim(Unit *unit, const Facts *facts, const Stmt *stmt)
{
    if (stmt->kind == STMT_BLOCK)
        return trim_block(unit, facts, stmt);
    if (stmt->kind == STMT_LOOP)
        return trim_loop(unit, facts, stmt);
    if (stmt->kind != STMT_IF || stmt->otherwise)
        return (Trimmed){.stmt = facts_map_children(unit, facts, stmt, trim_child, NULL)};
    Trimmed body = trim(unit, facts_in_body(unit, facts, stmt), stmt->body);
    ExprList own = margins_of(unit, stmt->condition);
    for (int i = 0; i < own.count; i++)
        expr_list_add(unit, &body.needs, own.items[i]);
    return (Trimmed){stmt_with_body(unit, stmt, body.stmt), body.needs};
}

typedef struct {
    Map scopes;      /* of each temporary: its Scope */
    Map padded_read; /* the temporaries whose padding is now read */
    Map shared; /* by concurrent loop: the set of the arrays that its iterations share and write */
} Dropper;

typedef struct {
    AccessList accesses;
    SymbolList counters;
    const Expr **coordinates;
    Map answers; /* of spares_padding, by margin */
} Scope;

static bool is_read_only_within(Unit *unit, const Scope *scope, const Array *array,
                                const Expr *by_element)
{
    for (int i = 0; i < scope->accesses.count; i++) {
        const Access *access = &scope->accesses.items[i];
        if (!access->load)
            continue;
        if (access->array != array)
            return false;
        Map element = {.arena = &unit->arena};
        for (int j = 0; j < array->rank; j++)
            map_put(&element, scope->coordinates[j], access->subscripts[j]);
        if (!facts_prove(unit, access->facts,
                         condition_from_margin(unit, expr_replace(unit, by_element, &element))))
            return false;
    }
    return true;
}

/* Whether nothing reads the elements that the store reaches only where `margin` fails. */
static bool spares_padding(Unit *unit, Scope *scope, const Stmt *store, const Expr *margin)
{
    const Expr *by_element = margin_by_element(unit, margin, scope->counters, store->rank,
                                               store->subscripts, scope->coordinates);
    if (by_element && !map_get(&scope->answers, by_element))
        map_put(&scope->answers, by_element,
                expr_bool(unit, is_read_only_within(unit, scope, store->array, by_element)));
    return by_element && map_get(&scope->answers, by_element) == expr_bool(unit, true);
}

static bool is_indexed_by(const Access *access, const Stmt *loop)
{
    for (int i = 0; i < access->array->rank; i++)
        if (access->subscripts[i]->kind == EXPR_SYMBOL &&
            access->subscripts[i]->symbol == loop->symbol)
            return true;
    return false;
}

static bool is_shared_in(Unit *unit, Dropper *dropper, const Stmt *loop, const Array *array)
{
    if (!map_get(&dropper->shared, loop)) {
        Map set = {.arena = &unit->arena};
        ArrayList arrays = shared_arrays_written(unit, loop);
        for (int i = 0; i < arrays.count; i++)
            map_put(&set, arrays.items[i], loop);
        map_put(&dropper->shared, loop, arena_copy(&unit->arena, &set, sizeof set));
    }
    return map_get(map_get(&dropper->shared, loop), array_storage(array));
}

/* Without its guard, a load could meet the store of another thread or item. */
static bool may_race(Unit *unit, Dropper *dropper, const Access *access)
{
    for (const Facts *link = access->facts; link; link = link->outer) {
        const Stmt *loop = link->loop;
        if (loop && loop->plan.mode >= LOOP_PARALLEL &&
            is_shared_in(unit, dropper, loop, access->array) &&
            !(access->array->kind == ARRAY_TEMPORARY && is_indexed_by(access, loop)))
            return true;
    }
    return false;
}

static bool differs_by_lane(const Facts *facts, const Expr *condition)
{
    for (const Facts *link = facts; link; link = link->outer)
        if (link->loop && link->loop->plan.mode == LOOP_VECTOR &&
            expr_uses(condition, link->loop->symbol))
            return true;
    return false;
}

/* Whether the store may run where `part` of its guard fails. A part that differs by lane, such as a
 * triangle's edge, gives way to bounds that do not, which are added to `bounds`. */
static bool is_safe(Unit *unit, Dropper *dropper, const Facts *facts, const Stmt *store,
                    const Expr *part, ExprList *bounds)
{
    AccessList accesses = accesses_collect(unit, facts, store, NULL);
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        const Expr *inside = condition_in_bounds(unit, access->array, access->subscripts);
        if (expr_may_fault(inside) || may_race(unit, dropper, access))
            return false;
        ExprList sides = condition_parts(unit, inside);
        for (int j = 0; j < sides.count; j++) {
            const Expr *side = sides.items[j];
            if (facts_prove(unit, facts, side))
                continue;
            if (!differs_by_lane(facts, part) || differs_by_lane(facts, side) ||
                !facts_prove(unit, facts_assume(unit, facts, part), side))
                return false;
            expr_list_add(unit, bounds, side);
        }
    }
    return !expr_may_divide_by_zero(store->value);
}

static const Stmt *drop_guard(Unit *unit, const Facts *facts, const Stmt *guard, Dropper *dropper)
{
    const Stmt *store = guard->body;
    Scope *scope =
        store->kind == STMT_STORE ? (Scope *)map_get(&dropper->scopes, store->array) : NULL;
    if (!scope || store->atomic || expr_may_fault(guard->condition))
        return guard;
    ExprList parts = condition_parts(unit, guard->condition), kept = {0};
    for (int i = 0; i < parts.count; i++) {
        const Expr *margin = condition_margin(unit, parts.items[i]);
        const Facts *others = facts_assume(unit, facts, condition_join(unit, kept));
        for (int j = i + 1; j < parts.count; j++)
            others = facts_assume(unit, others, parts.items[j]);
        if (facts_prove(unit, others, parts.items[i]))
            continue;
        ExprList bounds = {0};
        if (!margin || !is_safe(unit, dropper, others, store, parts.items[i], &bounds) ||
            !spares_padding(unit, scope, store, margin)) {
            UNIT_PUSH(unit, kept, parts.items[i]);
            continue;
        }
        for (int j = 0; j < bounds.count; j++)
            expr_list_add(unit, &kept, bounds.items[j]);
        AccessList accesses = accesses_collect(unit, NULL, store, NULL);
        for (int j = 0; j < accesses.count; j++)
            if (accesses.items[j].load || store->update != UPDATE_NONE)
                map_put(&dropper->padded_read, array_storage(accesses.items[j].array), store);
    }
    return stmt_guard(unit, condition_join(unit, kept), store);
}

/* Threads or items must not meet in the padding either, so their loops have to index the array. */
static bool is_kept_apart(const Access *access)
{
    for (int i = 0; !access->load && i < access->loops.count; i++) {
        const Stmt *loop = access->loops.items[i];
        if (loop->plan.mode >= LOOP_PARALLEL && !is_indexed_by(access, loop))
            return false;
    }
    return true;
}

static const Scope *open_scope(Unit *unit, const Array *array, AccessList accesses,
                               SymbolList counters)
{
    for (int i = 0; i < accesses.count; i++)
        if (!is_kept_apart(&accesses.items[i]))
            return NULL;
    Scope scope = {
        accesses, counters, UNIT_NEW(unit, const Expr *, array->rank), {.arena = &unit->arena}};
    for (int i = 0; i < array->rank; i++)
        scope.coordinates[i] =
            expr_symbol(unit, symbol_new(unit, SYMBOL_VALUE, TYPE_INDEX, "coordinate"));
    return arena_copy(&unit->arena, &scope, sizeof scope);
}

static void open_scopes(Unit *unit, const Facts *facts, const Stmt *block, Map *scopes)
{
    Map seen = {.arena = &unit->arena};
    ArrayList arrays = {0};
    for (int i = 0; i < block->count; i++)
        if (block->children[i]->kind == STMT_DECLARE &&
            !map_get(&seen, block->children[i]->array)) {
            map_put(&seen, block->children[i]->array, block);
            UNIT_PUSH(unit, arrays, block->children[i]->array);
        }
    if (!arrays.count)
        return;
    const AccessList *accesses = accesses_of_each(unit, facts, block, arrays);
    SymbolList counters = loop_counters(unit, stmt_collect(unit, block, STMT_LOOP));
    for (int i = 0; i < arrays.count; i++)
        map_put(scopes, arrays.items[i], open_scope(unit, arrays.items[i], accesses[i], counters));
}

static bool is_guard(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->is_guard;
}

static const Stmt *drop_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Dropper *dropper = context;
    if (stmt->is_guard && stmt->body->kind == STMT_STORE)
        return drop_guard(unit, facts, stmt, dropper);
    if (!stmt_find(stmt, is_guard, NULL))
        return stmt;
    open_scopes(unit, facts, stmt, &dropper->scopes);
    return facts_map_children(unit, facts, stmt, drop_within, context);
}

static const Stmt *zero_padding(Unit *unit, const Stmt *stmt, void *padded_read)
{
    if (stmt->kind != STMT_DECLARE || !map_get(padded_read, stmt->array))
        return stmt;
    Stmt zeroed = *stmt;
    zeroed.zeroed = true;
    return stmt_new(unit, &zeroed);
}

const Stmt *lower_tails(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    if (!stmt_find(body, is_guard, NULL))
        return body;
    Dropper dropper = {{.arena = &unit->arena}, {.arena = &unit->arena}, {.arena = &unit->arena}};
    body = drop_within(unit, lowering->facts, trim(unit, lowering->facts, body).stmt, &dropper);
    return simplify_stmt(unit, lowering->facts,
                         stmt_rewrite(unit, body, zero_padding, &dropper.padded_read));
}
