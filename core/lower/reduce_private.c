/* Reductions through partial results. */
#include "core/lower/reduce.h"
#include "core/schedule/concurrency.h"
#include "core/schedule/nest.h"

/* Items that add up the groups' partial results. Every device has room for so many. */
enum { MERGING_ITEMS = 64 };

/* The unrolled loops, between an update's outermost loop and its lanes, that choose its element. */
static StmtList unrolled_rows(Unit *unit, const Access *access)
{
    StmtList rows = {0};
    for (int i = 1; i < access->loops.count && access->loops.items[i]->plan.mode < LOOP_VECTOR;
         i++) {
        const Stmt *loop = access->loops.items[i];
        if (loop->plan.mode == LOOP_UNROLLED && expr_is_integer(loop->first, 0) &&
            constant_extent(unit, loop) > 0 &&
            expr_uses(expr_load(unit, access->array, access->subscripts), loop->symbol))
            UNIT_PUSH(unit, rows, loop);
    }
    return rows;
}

static bool is_fixed_in(Unit *unit, const Stmt *scope, const Access *access, StmtList rows)
{
    SymbolList counters = {0};
    for (int i = 0, row = 0; i < access->loops.count; i++)
        if (row < rows.count && rows.items[row] == access->loops.items[i])
            row++;
        else
            UNIT_PUSH(unit, counters, access->loops.items[i]->symbol);
    for (int i = 0; i < access->array->rank; i++)
        if (expr_uses_any(access->subscripts[i], counters) ||
            stmt_changes(scope, access->subscripts[i]))
            return false;
    return true;
}

static bool are_fixed_updates(Unit *unit, const Stmt *loop, AccessList accesses)
{
    for (int i = 0; i < accesses.count; i++)
        if (!is_fixed_in(unit, loop, &accesses.items[i], (StmtList){0}))
            return false;
    return accesses_common_update(accesses) != UPDATE_NONE;
}

bool reduce_has_fixed_targets(Unit *unit, const Stmt *loop, const Array *array)
{
    return are_fixed_updates(unit, loop, accesses_collect(unit, NULL, loop, array));
}

typedef struct {
    const Stmt *model; /* one of the updates of the element */
    const Array *partial;
    const Expr **subscripts; /* one for each of the unrolled rows, then the lane's */
} Slot;

static const Expr **slot_at(Unit *unit, const Slot *slot, const Expr *lane)
{
    int last = slot->partial->rank - 1;
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, last + 1);
    for (int i = 0; i <= last; i++)
        subscripts[i] = i < last ? slot->subscripts[i] : lane;
    return subscripts;
}

/* The first update of each element. */
static AccessList distinct_elements(Unit *unit, AccessList updates)
{
    Map seen = {.arena = &unit->arena};
    AccessList firsts = {0};
    for (int i = 0; i < updates.count; i++) {
        const Expr *element =
            element_key(unit, updates.items[i].array, updates.items[i].subscripts);
        if (!map_get(&seen, element))
            UNIT_PUSH(unit, firsts, updates.items[i]);
        map_put(&seen, element, element);
    }
    return firsts;
}

/* Where updates go instead. */
typedef struct {
    Map slots;         /* by element */
    const Expr *lane;  /* NULL where partial results are single values */
    LIST(Slot) firsts; /* one slot of each array that lanes update */
} Diversion;

static void add_slot(Unit *unit, Diversion *diversion, Slot slot)
{
    map_put(&diversion->slots, element_key(unit, slot.model->array, slot.model->subscripts),
            arena_copy(&unit->arena, &slot, sizeof slot));
}

static const Stmt *update_slot(Unit *unit, const Stmt *store, void *context)
{
    const Diversion *diversion = context;
    const Slot *slot =
        store->kind == STMT_STORE
            ? map_get(&diversion->slots, element_key(unit, store->array, store->subscripts))
            : NULL;
    if (!slot)
        return store;
    Stmt moved = *stmt_store(unit, store->position, slot->partial,
                             slot_at(unit, slot, diversion->lane), store->update, store->value);
    moved.atomic = store->atomic;
    return stmt_new(unit, &moved);
}

static const Stmt *reset(Unit *unit, const Stmt *model, const Array *array,
                         const Expr *const *subscripts)
{
    return stmt_store(unit, model->position, array, subscripts, UPDATE_NONE,
                      update_identity(unit, model->update, array->type));
}

static const Stmt *accumulate(Unit *unit, const Stmt *model, const Array *array,
                              const Expr *const *subscripts, const Expr *value)
{
    return stmt_store(unit, model->position, array, subscripts, model->update, value);
}

static const Stmt *one_loop(Unit *unit, const Symbol *counter, const Expr *extent, LoopPlan plan,
                            const Stmt *body)
{
    return nest_loops(unit, 1, &counter, &extent, plan, body);
}

/* Adds up `partial` in a serial or vector loop. */
static const Stmt *merge_in_loop(Unit *unit, const Slot *slot, LoopPlan plan)
{
    const Stmt *model = slot->model;
    const Array *partial = slot->partial;
    const Array *total = reduce_temporary(unit, model->array, "total", partial->type, 0, NULL);
    const Symbol *counter = nest_counter(unit, "part");
    const Expr *const *part = slot_at(unit, slot, expr_symbol(unit, counter));
    const Stmt *steps[] = {
        stmt_declare(unit, total), reset(unit, model, total, NULL),
        one_loop(unit, counter, partial->shape[partial->rank - 1], plan,
                 accumulate(unit, model, total, NULL, expr_load(unit, partial, part))),
        reduce_merge(unit, model, expr_load(unit, total, NULL))};
    return stmt_block(unit, steps, COUNT_OF(steps));
}

/* Halves the items' partial results again and again, in work-group memory. */
static const Stmt *merge_in_tree(Unit *unit, const Slot *slot, LoopPlan plan)
{
    const Stmt *model = slot->model;
    const Array *partial = slot->partial;
    const Expr *items = partial->shape[partial->rank - 1];
    Array *tree = reduce_temporary(unit, model->array, "tree", partial->type, 1, &items);
    tree->memory = MEMORY_LOCAL;
    const Symbol *counter = nest_counter(unit, "part");
    const Expr *part = expr_symbol(unit, counter), *zero = expr_index(unit, 0);
    const Stmt *steps =
        stmt_pair(unit, stmt_declare(unit, tree),
                  one_loop(unit, counter, items, plan,
                           stmt_store(unit, model->position, tree, &part, UPDATE_NONE,
                                      expr_load(unit, partial, slot_at(unit, slot, part)))));
    for (int64_t count = items->integer; count > 1; count -= count / 2) {
        const Expr *other = index_plus(unit, part, count - count / 2);
        steps = stmt_pair(
            unit, steps,
            one_loop(unit, counter, expr_index(unit, count / 2), plan,
                     accumulate(unit, model, tree, &part, expr_load(unit, tree, &other))));
    }
    return stmt_pair(unit, steps, reduce_merge(unit, model, expr_load(unit, tree, &zero)));
}

static bool keeps_partials(Unit *unit, const Stmt *loop, const Array *array)
{
    return (loop->plan.mode == LOOP_VECTOR || stmt_is_item_loop(loop)) &&
           constant_extent(unit, loop) > 1 && concurrency_method(loop, array) == REDUCE_PRIVATE;
}

/* The loop of lanes or items around an update, if only serial loops stand between `scope` and it.
 */
static const Stmt *lanes_around(Unit *unit, const Access *access)
{
    for (int i = 0; i < access->loops.count; i++)
        if (access->loops.items[i]->plan.mode >= LOOP_VECTOR)
            return keeps_partials(unit, access->loops.items[i], array_storage(access->array))
                       ? access->loops.items[i]
                       : NULL;
    return NULL;
}

/* Methods go by name, and the loops further in now update the partial results. */
static const Stmt *hand_on_methods(Unit *unit, const Stmt *loop, void *context)
{
    const Diversion *diversion = context;
    if (!loop->plan.reduce.count)
        return loop;
    LIST(ReduceChoice) choices = {0};
    for (int i = 0; i < diversion->firsts.count; i++) {
        const Slot *slot = &diversion->firsts.items[i];
        ReduceMethod method = concurrency_method(loop, array_storage(slot->model->array));
        if (method != concurrency_method(loop, slot->partial))
            UNIT_PUSH(unit, choices, (ReduceChoice){slot->partial->name, method});
    }
    for (int i = 0; i < loop->plan.reduce.count; i++)
        UNIT_PUSH(unit, choices, loop->plan.reduce.items[i]);
    Stmt changed = *loop;
    changed.plan.reduce = (ReduceChoices){choices.items, choices.count};
    return stmt_new(unit, &changed);
}

static const Stmt *redirect_to_lanes(Unit *unit, const Stmt *stmt, void *context)
{
    Diversion *diversion = context;
    if (stmt->plan.mode < LOOP_VECTOR)
        return stmt_map_children(unit, stmt, redirect_to_lanes, context);
    diversion->lane = index_subtract(unit, expr_symbol(unit, stmt->symbol), stmt->first);
    stmt = stmt_with_body(unit, stmt, stmt_rewrite(unit, stmt->body, hand_on_methods, diversion));
    return stmt_rewrite(unit, stmt, update_slot, diversion);
}

static const Stmt *between(Unit *unit, StmtList before, const Stmt *middle, StmtList after)
{
    return stmt_block(unit,
                      (const Stmt *[]){stmt_block(unit, before.items, before.count), middle,
                                       stmt_block(unit, after.items, after.count)},
                      3);
}

static const Stmt *for_each_row(Unit *unit, StmtList rows, const Stmt *body)
{
    for (int i = rows.count - 1; i >= 0; i--)
        body = stmt_with_body(unit, rows.items[i], body);
    return body;
}

static Slot new_slot(Unit *unit, const Access *update, StmtList rows, const Expr *lanes)
{
    const Expr **shape = UNIT_NEW(unit, const Expr *, rows.count + 1);
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, rows.count + 1);
    for (int i = 0; i < rows.count; i++) {
        shape[i] = rows.items[i]->end;
        subscripts[i] = expr_symbol(unit, rows.items[i]->symbol);
    }
    shape[rows.count] = lanes;
    const Array *array = array_storage(update->array);
    return (Slot){update->stmt,
                  reduce_temporary(unit, array, "partial", array->type, rows.count + 1, shape),
                  subscripts};
}

/* Twins of an unrolled loop may differ in extent, so with rows there must be one update. */
static bool has_fixed_rows(Unit *unit, const Stmt *scope, AccessList updates)
{
    return updates.count == 1 && access_update(&updates.items[0]) != UPDATE_NONE &&
           is_fixed_in(unit, scope, &updates.items[0], unrolled_rows(unit, &updates.items[0]));
}

/* The longest loop of lanes around an array's updates, if they all allow partial results; or NULL.
 */
static const Stmt *widest_lanes(Unit *unit, const Stmt *scope, AccessList accesses)
{
    const Stmt *widest = NULL;
    for (int i = 0; i < accesses.count; i++) {
        const Stmt *lanes = lanes_around(unit, &accesses.items[i]);
        if (!lanes || (widest && (widest->plan.mode != lanes->plan.mode ||
                                  widest->plan.axis != lanes->plan.axis)))
            return NULL;
        widest = !widest || constant_extent(unit, lanes) > constant_extent(unit, widest) ? lanes
                                                                                         : widest;
    }
    return are_fixed_updates(unit, scope, accesses) || has_fixed_rows(unit, scope, accesses)
               ? widest
               : NULL;
}

/* Gives each updated element a slot. Adds what clears them to `before`, and returns what merges
 * them. */
static const Stmt *make_slots(Unit *unit, Diversion *diversion, AccessList updates,
                              const Stmt *widest, StmtList *before)
{
    const Expr *extent = loop_extent(unit, widest);
    LoopPlan plan = {
        .mode = widest->plan.mode, .axis = widest->plan.axis, .request = widest->plan.request};
    const Symbol *counter = nest_counter(unit, "part");
    const Expr *part = expr_symbol(unit, counter);
    StmtList merges = {0};
    updates = distinct_elements(unit, updates);
    for (int i = 0; i < updates.count; i++) {
        StmtList rows = unrolled_rows(unit, &updates.items[i]);
        Slot slot = new_slot(unit, &updates.items[i], rows, extent);
        add_slot(unit, diversion, slot);
        if (!i)
            UNIT_PUSH(unit, diversion->firsts, slot);
        const Stmt *clear = reset(unit, slot.model, slot.partial, slot_at(unit, &slot, part));
        UNIT_PUSH(unit, *before, stmt_declare(unit, slot.partial));
        UNIT_PUSH(unit, *before,
                  for_each_row(unit, rows, one_loop(unit, counter, extent, plan, clear)));
        const Stmt *total =
            (plan.mode == LOOP_VECTOR ? merge_in_loop : merge_in_tree)(unit, &slot, plan);
        UNIT_PUSH(unit, merges, for_each_row(unit, rows, total));
    }
    return stmt_block(unit, merges.items, merges.count);
}

static const Stmt *privatise_within(Unit *unit, const Stmt *stmt, void *unused)
{
    if (stmt->kind != STMT_LOOP)
        return stmt_map_children(unit, stmt, privatise_within, unused);
    ArrayList arrays = shared_arrays_written(unit, stmt);
    const AccessList *accesses = accesses_of_each(unit, NULL, stmt, arrays);
    Diversion diversion = {.slots = {.arena = &unit->arena}};
    StmtList before = {0}, after = {UNIT_NEW(unit, const Stmt *, arrays.count), arrays.count};
    for (int i = 0; i < arrays.count; i++) {
        const Stmt *widest = widest_lanes(unit, stmt, accesses[i]);
        after.items[arrays.count - 1 - i] =
            widest ? make_slots(unit, &diversion, accesses[i], widest, &before) : stmt_empty(unit);
    }
    if (!before.count)
        return stmt_map_children(unit, stmt, privatise_within, unused);
    return privatise_within(
        unit, between(unit, before, redirect_to_lanes(unit, stmt, &diversion), after), unused);
}

const Stmt *reduce_by_lanes(Lowering *lowering, const Stmt *body)
{
    return privatise_within(lowering->unit, body, NULL);
}

typedef struct {
    Lowering *lowering;
    const Stmt *loop;
    const Expr *part, *parts;
    StmtList before, start, finish, after; /* around the whole loop, and around one part */
    const Stmt *work;
    Diversion diversion;
} Parts;

static const Stmt *merge_groups(Parts *parts, const Stmt *model, const Array *partial,
                                const Expr *count)
{
    Unit *unit = parts->lowering->unit;
    const Symbol *counter = nest_counter(unit, "part");
    const Expr *part = expr_symbol(unit, counter);
    Stmt update = *model;
    update.atomic = false;
    update.value = expr_load(unit, partial, &part);
    static const ReduceChoice privately = {NULL, REDUCE_PRIVATE};
    LoopPlan items = {.mode = LOOP_BOUND,
                      .axis = AXIS_ITEM_X,
                      .reduce = {&privately, 1},
                      .request = parts->loop->plan.request};
    LoopPlan group = {.mode = LOOP_BOUND, .axis = parts->loop->plan.axis, .request = items.request};
    const Stmt *sum = nest_tile(
        unit, NULL, one_loop(unit, counter, count, items, stmt_new(unit, &update)), MERGING_ITEMS);
    return one_loop(unit, nest_counter(unit, "part"), expr_index(unit, 1), group,
                    reduce_by_lanes(parts->lowering, sum));
}

static void privatise_elements(Parts *parts, const Array *array, AccessList updates)
{
    Unit *unit = parts->lowering->unit;
    AccessList firsts = distinct_elements(unit, updates);
    for (int i = 0; i < firsts.count; i++) {
        const Stmt *model = firsts.items[i].stmt;
        const Array *own = reduce_temporary(unit, array, "own", array->type, 0, NULL);
        const Array *partial =
            reduce_temporary(unit, array, "parts", array->type, 1, &parts->parts);
        add_slot(unit, &parts->diversion, (Slot){model, own, NULL});
        UNIT_PUSH(unit, parts->before, stmt_declare(unit, partial));
        UNIT_PUSH(unit, parts->start,
                  stmt_pair(unit, stmt_declare(unit, own), reset(unit, model, own, NULL)));
        UNIT_PUSH(unit, parts->finish,
                  stmt_store(unit, model->position, partial, &parts->part, UPDATE_NONE,
                             expr_load(unit, own, NULL)));
        UNIT_PUSH(unit, parts->after,
                  parts->loop->plan.mode == LOOP_BOUND
                      ? merge_groups(parts, model, partial, loop_extent(unit, parts->loop))
                      : merge_in_loop(unit, &(Slot){model, partial, NULL}, (LoopPlan){0}));
    }
}

static void move_into_part(Unit *unit, const Array *accessed, const Expr **subscripts, void *parts)
{
    subscripts[1] = array_offset(unit, accessed, subscripts);
    subscripts[0] = ((Parts *)parts)->part;
}

static void privatise_array(Parts *parts, const Array *array, AccessList updates)
{
    Unit *unit = parts->lowering->unit;
    const Stmt *model = updates.items[0].stmt;
    const Expr *elements = index_normal(unit, array_elements(unit, array));
    const Array *partial = reduce_temporary(unit, array, "parts", array->type, 2,
                                            (const Expr *[]){parts->parts, elements});
    Array *flat = array_new(unit, ARRAY_VIEW, array->type, array->name, 1, &elements);
    flat->base = array;
    parts->work = accesses_redirect(unit, parts->work,
                                    &(Redirection){.from = array,
                                                   .to = partial,
                                                   .with_views = true,
                                                   .move = move_into_part,
                                                   .context = parts});
    const Symbol *counter = nest_counter(unit, "e"), *other = nest_counter(unit, "part");
    const Expr *element = expr_symbol(unit, counter);
    const Expr *value =
        expr_load(unit, partial, (const Expr *[]){expr_symbol(unit, other), element});
    const Stmt *sum =
        one_loop(unit, other, parts->parts, (LoopPlan){.mode = LOOP_SERIAL},
                 reduce_merge(unit, accumulate(unit, model, flat, &element, value), value));
    UNIT_PUSH(unit, parts->before, stmt_declare(unit, partial));
    UNIT_PUSH(unit, parts->start,
              one_loop(unit, counter, elements, (LoopPlan){0},
                       reset(unit, model, partial, (const Expr *[]){parts->part, element})));
    UNIT_PUSH(unit, parts->after,
              one_loop(unit, counter, elements, (LoopPlan){.mode = LOOP_PARALLEL}, sum));
}

const Stmt *reduce_by_parts(Lowering *lowering, const Facts *facts, const Stmt *loop,
                            ArrayList arrays)
{
    Unit *unit = lowering->unit;
    Division division = reduce_divide(lowering, facts, loop);
    if (!division.parts)
        return loop; /* refused when the launch is formed */
    Parts parts = {.lowering = lowering,
                   .loop = loop,
                   .part = division.part,
                   .parts = division.parts,
                   .work = division.work,
                   .diversion = {.slots = {.arena = &unit->arena}}};
    const AccessList *updates = accesses_of_each(unit, NULL, loop, arrays);
    for (int i = 0; i < arrays.count; i++)
        (are_fixed_updates(unit, loop, updates[i]) ? privatise_elements : privatise_array)(
            &parts, arrays.items[i], updates[i]);
    parts.work = stmt_rewrite(unit, parts.work, update_slot, &parts.diversion);
    return between(
        unit, parts.before,
        stmt_with_body(unit, division.outer, between(unit, parts.start, parts.work, parts.finish)),
        parts.after);
}
