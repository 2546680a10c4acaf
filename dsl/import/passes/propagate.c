/* Follows the values of private variables, so that subscripts and conditions are in terms of
 * counters and parameters. A value that loads gets a name where it is assigned. */
#include "core/analysis/simplify.h"
#include "dsl/import/passes/passes.h"

enum { LARGEST_COPIED_VALUE = 80 }; /* operators and operands */

typedef struct {
    Importer *importer;
    Unit *unit;
    Map values;  /* by variable: free of loads, or its own load while it is undefined */
    Map origins; /* by named value: the store that it was made for */
    Map kept;    /* the stores that stay stores */
    int depth;
    int first_inner_id; /* of the symbols made inside the innermost loop or condition */
} Propagator;

static const Stmt *propagate(Propagator *propagator, const Facts *facts, const Stmt *stmt);

static int size_up_to(const Expr *expr, int most)
{
    int size = 1;
    for (int i = 0; i < expr->count && size <= most; i++)
        size += size_up_to(expr->operands[i], most - size);
    return size;
}

static bool is_copied(const Expr *value)
{
    return !value->has_load && size_up_to(value, LARGEST_COPIED_VALUE) <= LARGEST_COPIED_VALUE;
}

/* Others are of no use to a subscript or a condition, and read better where the author put them. */
static bool is_worth_copying(const Expr *value)
{
    bool is_data =
        type_is_real(value->type) || (type_is_unsigned(value->type) && value->type != TYPE_BOOL);
    bool is_index = value->kind == EXPR_CAST && value->operands[0]->type == TYPE_INDEX;
    return is_copied(value) &&
           (!is_data || is_index || !value->count || expr_is_of_parameters(value));
}

static const Expr *look_up(Unit *unit, const Expr *expr, void *context)
{
    (void)unit;
    const Expr *value =
        expr->kind == EXPR_LOAD ? map_get(&((Propagator *)context)->values, expr->array) : NULL;
    return value ? value : expr;
}

static const Expr *evaluate(Propagator *propagator, const Facts *facts, const Expr *expr)
{
    return integers_lift(propagator->importer, facts,
                         expr_rewrite(propagator->unit, expr, look_up, propagator));
}

static void add_hint(Propagator *propagator, Position position, const Array *variable,
                     const Expr *value)
{
    Importer *importer = propagator->importer;
    if (map_get(&importer->unnamed, variable))
        return;
    if (value->kind == EXPR_SYMBOL && map_get(&importer->unnamed, value->symbol) &&
        value->symbol->id >= propagator->first_inner_id) {
        ((Symbol *)value->symbol)->name = variable->name;
        map_put(&importer->unnamed, value->symbol, NULL);
    }
    if (value->kind == EXPR_CAST && value->operands[0]->type == TYPE_INDEX &&
        type_is_integer(value->type))
        value = value->operands[0];
    UNIT_PUSH(importer->unit, importer->hints, (Hint){value, variable, position});
}

static const Stmt *propagate_store(Propagator *propagator, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = propagator->unit;
    Importer *importer = propagator->importer;
    const Array *array = stmt->array;
    const Expr *subscripts[LIMIT_RANK];
    for (int i = 0; i < stmt->rank; i++)
        subscripts[i] =
            integers_subscript(importer, facts, evaluate(propagator, facts, stmt->subscripts[i]));
    Stmt store = *stmt;
    store.subscripts = subscripts;
    store.value = evaluate(propagator, facts, stmt->value);
    if (!is_private_variable(array))
        return stmt_new(unit, &store);
    if (is_worth_copying(store.value)) {
        if (!expr_reads(stmt->value, array))
            add_hint(propagator, stmt->position, array, store.value);
        map_put(&propagator->values, array, store.value);
        return stmt_new(unit, &store);
    }
    map_put(&propagator->values, array, NULL);
    if (map_get(&propagator->kept, stmt) || expr_reads(store.value, array))
        return stmt_new(unit, &store);

    const Symbol *symbol = symbol_new(unit, SYMBOL_VALUE, array->type, array->name);
    map_put(&importer->unnamed, symbol, map_get(&importer->unnamed, array));
    map_put(&propagator->origins, symbol, stmt);
    Stmt let = *stmt_let(unit, stmt->position, symbol, store.value);
    let.atomic = stmt->atomic;
    store.value = expr_symbol(unit, symbol);
    map_put(&propagator->values, array, store.value);
    return stmt_pair(unit, stmt_new(unit, &let), stmt_new(unit, &store));
}

static Map copy_of(const Map *map)
{
    Map copy = *map;
    if (map->capacity)
        copy.entries = arena_copy(map->arena, map->entries, map->capacity * sizeof(MapEntry));
    return copy;
}

static bool is_newer(const Expr *expr, void *first_id)
{
    return expr->kind == EXPR_SYMBOL && expr->symbol->id >= *(const int *)first_id;
}

static const Expr *merge(const Importer *importer, const Facts *facts, const Expr *condition,
                         const Expr *chosen, const Expr *otherwise, int first_inner_id)
{
    if (!chosen || !otherwise || expr_find(chosen, is_newer, &first_inner_id) ||
        expr_find(otherwise, is_newer, &first_inner_id))
        return NULL;
    if (chosen->has_load || otherwise->has_load)
        return chosen == otherwise ? chosen : NULL;
    const Expr *value =
        integers_lift(importer, facts, expr_select(importer->unit, condition, chosen, otherwise));
    return is_copied(value) ? value : NULL;
}

static const Stmt *propagate_if(Propagator *propagator, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = propagator->unit;
    const Expr *condition = evaluate(propagator, facts, stmt->condition);
    const Stmt *otherwise = stmt->otherwise ? stmt->otherwise : stmt_empty(unit);
    if (expr_is_constant(condition))
        return propagate(propagator, facts, condition->integer ? stmt->body : otherwise);

    int first_inner_id = unit->symbol_count;
    Map before = copy_of(&propagator->values);
    const Stmt *body = propagate(propagator, facts_assume(unit, facts, condition), stmt->body);
    Map after_body = propagator->values;
    propagator->values = before;
    otherwise =
        propagate(propagator, facts_assume(unit, facts, condition_not(unit, condition)), otherwise);
    ArrayList written = shared_arrays_written(unit, stmt);
    for (int i = 0; i < written.count; i++) {
        const Array *variable = written.items[i];
        const Expr *value =
            merge(propagator->importer, facts, condition, map_get(&after_body, variable),
                  map_get(&propagator->values, variable), first_inner_id);
        map_put(&propagator->values, variable, value);
        if (value && !value->has_load)
            add_hint(propagator, stmt->position, variable, value);
    }
    return stmt_if(unit, stmt->position, condition, body, otherwise);
}

/* How far each iteration moves a variable, if that is always the same. The variables that the loop
 * writes are unknown by now. */
static const Expr *find_step(Propagator *propagator, const Facts *facts, const Stmt *loop,
                             const Array *variable)
{
    Unit *unit = propagator->unit;
    const Expr *now = expr_load(unit, variable, NULL), *step = expr_index(unit, 0);
    if (!type_is_integer(variable->type) || type_bytes(variable->type) < 4)
        return NULL;
    for (int i = 0; i < stmt_length(loop->body); i++) {
        const Stmt *stmt = stmt_at(loop->body, i);
        if (!stmt_writes(stmt, variable))
            continue;
        const Expr *sum = stmt->kind == STMT_STORE ? stmt->value : now;
        if ((sum->kind != EXPR_ADD && sum->kind != EXPR_SUBTRACT) || sum->operands[0] != now)
            return NULL;
        step = expr_binary(unit, sum->kind, step, expr_cast(unit, TYPE_INDEX, sum->operands[1]));
    }
    step = evaluate(propagator, facts, step);
    return step->has_load || expr_uses(step, loop->symbol) ? NULL : step;
}

static const Expr *advanced(const Importer *importer, const Facts *facts, const Expr *start,
                            const Expr *step, const Expr *rounds)
{
    Unit *unit = importer->unit;
    const Expr *distance = expr_cast(unit, start->type, index_multiply(unit, step, rounds));
    const Expr *value =
        integers_lift(importer, facts, expr_binary(unit, EXPR_ADD, start, distance));
    return is_copied(value) ? value : NULL;
}

/* The value that a variable starts a loop with does not deserve its name. */
static void drop_hint(Importer *importer, const Array *variable, const Expr *start)
{
    for (int i = importer->hints.count - 1; start && i >= 0; i--) {
        Hint *hint = &importer->hints.items[i];
        if (hint->variable == variable) {
            hint->value = expr_index(importer->unit, 0);
            return;
        }
    }
}

static const Stmt *propagate_loop(Propagator *propagator, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = propagator->unit;
    Stmt loop = *stmt;
    if (stmt->kind == STMT_LOOP) {
        loop.first = evaluate(propagator, facts, stmt->first);
        loop.end = evaluate(propagator, facts, stmt->end);
    }
    ArrayList written = shared_arrays_written(unit, stmt);
    Map before = copy_of(&propagator->values);
    for (int i = 0; i < written.count; i++) {
        drop_hint(propagator->importer, written.items[i], map_get(&before, written.items[i]));
        map_put(&propagator->values, written.items[i], NULL);
    }
    if (stmt->kind == STMT_WHILE)
        loop.condition = evaluate(propagator, facts, stmt->condition);

    const Facts *inside = facts_in_body(unit, facts, stmt_new(unit, &loop));
    Map within = copy_of(&propagator->values), after = copy_of(&propagator->values);
    for (int i = 0; stmt->kind == STMT_LOOP && i < written.count; i++) {
        const Array *variable = written.items[i];
        const Expr *start = map_get(&before, variable);
        const Expr *step =
            start && !start->has_load ? find_step(propagator, facts, stmt, variable) : NULL;
        if (!step)
            continue;
        const Expr *done = index_subtract(unit, expr_symbol(unit, loop.symbol), loop.first);
        const Expr *all =
            expr_binary(unit, EXPR_MAX, loop_extent(unit, &loop), expr_index(unit, 0));
        map_put(&within, variable, advanced(propagator->importer, inside, start, step, done));
        map_put(&after, variable, advanced(propagator->importer, facts, start, step, all));
    }
    propagator->values = within;
    loop.body = propagate(propagator, inside, stmt->body);
    propagator->values = after;
    return stmt_new(unit, &loop);
}

static const Stmt *propagate(Propagator *propagator, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = propagator->unit;
    if (stmt->kind == STMT_BLOCK) {
        const Stmt **children = UNIT_NEW(unit, const Stmt *, stmt->count);
        for (int i = 0; i < stmt->count; i++)
            children[i] = propagate(propagator, facts, stmt->children[i]);
        return stmt_block(unit, children, stmt->count);
    }
    if (stmt->kind == STMT_DECLARE && is_private_variable(stmt->array))
        map_put(&propagator->values, stmt->array, expr_load(unit, stmt->array, NULL));
    if (!stmt->body)
        return stmt->kind == STMT_STORE ? propagate_store(propagator, facts, stmt) : stmt;
    if (++propagator->depth > LIMIT_NESTING)
        importer_refuse(propagator->importer, stmt->position,
                        "a nest of over 64 loops, conditions and early exits");
    int outer_id = propagator->first_inner_id;
    propagator->first_inner_id = unit->symbol_count;
    stmt = (stmt->kind == STMT_IF ? propagate_if : propagate_loop)(propagator, facts, stmt);
    propagator->first_inner_id = outer_id;
    propagator->depth--;
    return stmt;
}

static const Stmt *propagate_once(Propagator *propagator)
{
    Importer *importer = propagator->importer;
    importer->hints.count = 0;
    propagator->values = (Map){.arena = &propagator->unit->arena};
    const Facts *facts = launch_facts(importer);
    const Stmt *body = propagate(propagator, facts, importer->body);
    return remove_dead_values(propagator->unit, simplify_stmt(propagator->unit, facts, body));
}

/* The first round shows which variables are needed anyway, so that their values need no name. */
void propagate_values(Importer *importer)
{
    Unit *unit = importer->unit;
    Propagator propagator = {importer, unit, .origins.arena = &unit->arena,
                             .kept.arena = &unit->arena};
    StmtList stores = stmt_collect(unit, propagate_once(&propagator), STMT_STORE);
    for (int i = 0; i < stores.count; i++) {
        const Expr *value = stores.items[i]->value;
        const Stmt *origin =
            value->kind == EXPR_SYMBOL ? map_get(&propagator.origins, value->symbol) : NULL;
        if (origin && origin->array == stores.items[i]->array)
            map_put(&propagator.kept, origin, origin);
    }
    importer->body = inline_values(importer, propagate_once(&propagator));
    int kept = 0;
    for (int i = 0; i < importer->hints.count; i++)
        if (!stmt_touches(importer->body, importer->hints.items[i].variable))
            importer->hints.items[kept++] = importer->hints.items[i];
    importer->hints.count = kept;
}
