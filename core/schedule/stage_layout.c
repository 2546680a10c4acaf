/* Plans a buffer that loops index: packed panels, gathers and scatters. Accesses with different
 * subscripts each get a plane of it. */
#include "core/schedule/nest.h"
#include "core/schedule/staging.h"

typedef struct {
    int number;
    AccessList accesses;
} Plane;

typedef struct {
    Staging *staging;
    const Stmt **loops; /* of the layout, as the first access has them */
    LIST(const Plane *) planes;
    Map by_element; /* the planes, by the load of their element */
    Map counters;   /* the copy's, for the layout's */
} Layout;

static const Stmt *loop_around(const Access *access, const Symbol *counter)
{
    for (int i = 0; i < access->loops.count; i++)
        if (access->loops.items[i]->symbol == counter)
            return access->loops.items[i];
    return NULL;
}

static SymbolList other_counters(const Staging *staging, const Access *access)
{
    SymbolList others = {0};
    for (int i = 0; i < access->loops.count; i++) {
        bool listed = false;
        for (int j = 0; j < staging->layout.count; j++)
            listed |= staging->layout.items[j] == access->loops.items[i]->symbol;
        if (!listed)
            UNIT_PUSH(staging->schedule->unit, others, access->loops.items[i]->symbol);
    }
    return others;
}

/* The guards of an access that the copy can test too. */
static ExprList usable_guards(const Staging *staging, const Access *access)
{
    SymbolList others = other_counters(staging, access);
    ExprList usable = {0};
    for (int i = 0; i < access->guards.count; i++)
        if (!expr_uses_any(access->guards.items[i], others) &&
            !expr_may_fault(access->guards.items[i]))
            UNIT_PUSH(staging->schedule->unit, usable, access->guards.items[i]);
    return usable;
}

/* Whether it happens wherever its usable guards hold. */
static bool is_certain(const Staging *staging, const Access *access)
{
    Unit *unit = staging->schedule->unit;
    for (int i = 0; i < access->loops.count; i++)
        if (expr_uses_any(expr_symbol(unit, access->loops.items[i]->symbol),
                          other_counters(staging, access)) &&
            facts_interval(NULL, loop_extent(unit, access->loops.items[i])).low < 1)
            return false;
    return !access->conditional && usable_guards(staging, access).count == access->guards.count;
}

static bool check_access(Layout *layout, const Access *access)
{
    const Staging *staging = layout->staging;
    Schedule *schedule = staging->schedule;
    const char *name = staging->array->name;
    for (int i = 0; i < staging->layout.count; i++) {
        const Stmt *loop = loop_around(access, staging->layout.items[i]);
        layout->loops[i] = layout->loops[i] ? layout->loops[i] : loop;
        if (!loop || loop->first != layout->loops[i]->first || loop->end != layout->loops[i]->end)
            return REFUSE(
                schedule,
                "cannot lay out '%s' by loop '%s', which does not enclose all of its accesses "
                "inside the staged loop; list only such loops",
                name, staging->layout.items[i]->name);
        if (!expr_is_of_sizes(loop->first) || !expr_is_of_sizes(loop->end))
            return REFUSE(schedule,
                          "cannot lay out '%s' by loop '%s', whose bounds vary; split it and "
                          "list the inner loop",
                          name, loop->symbol->name);
    }
    SymbolList others = other_counters(staging, access);
    for (int i = 0; i < staging->array->rank; i++) {
        const Expr *subscript = access->subscripts[i];
        for (int j = 0; j < others.count; j++)
            if (expr_uses(subscript, others.items[j]))
                return REFUSE(schedule,
                              "the layout of '%s' lacks loop '%s', on which its subscripts "
                              "depend; add that loop",
                              name, others.items[j]->name);
        if (stmt_changes(staging->body, subscript) || expr_reads(subscript, staging->array) ||
            (expr_may_fault(subscript) && !is_certain(staging, access)))
            return REFUSE(schedule,
                          "cannot lay out '%s': its subscripts load data that the copy could not "
                          "safely load first; stage it further in, or without layout",
                          name);
    }
    return true;
}

static Plane *plane_of(Layout *layout, const Expr *const *subscripts)
{
    Unit *unit = layout->staging->schedule->unit;
    const Expr *element = element_key(unit, layout->staging->array, subscripts);
    Plane *plane = (Plane *)map_get(&layout->by_element, element);
    if (!plane) {
        plane = UNIT_NEW(unit, Plane, 1);
        plane->number = layout->planes.count;
        map_put(&layout->by_element, element, plane);
        UNIT_PUSH(unit, layout->planes, plane);
    }
    return plane;
}

static const Expr **buffer_subscripts(const Layout *layout, int plane)
{
    const Staging *staging = layout->staging;
    Unit *unit = staging->schedule->unit;
    const Expr **subscripts = staging_subscripts(staging);
    int next = staging_first_dimension(staging);
    if (layout->planes.count > 1)
        subscripts[next++] = expr_index(unit, plane);
    for (int i = 0; i < staging->layout.count; i++)
        subscripts[next++] = index_subtract(unit, expr_symbol(unit, staging->layout.items[i]),
                                            layout->loops[i]->first);
    return subscripts;
}

static void move_into_layout(Unit *unit, const Array *accessed, const Expr **subscripts,
                             void *context)
{
    (void)unit, (void)accessed;
    Layout *layout = context;
    const Expr **moved = buffer_subscripts(layout, plane_of(layout, subscripts)->number);
    for (int i = 0; i < layout->staging->buffer->rank; i++)
        subscripts[i] = moved[i];
}

static Transfer plan_transfer(Layout *layout, int plane)
{
    const Staging *staging = layout->staging;
    Unit *unit = staging->schedule->unit;
    AccessList accesses = layout->planes.items[plane]->accesses;
    const Access *model = &accesses.items[0];
    ExprList guards = usable_guards(staging, model);
    bool inside = false;
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        guards = expr_list_common(unit, guards, usable_guards(staging, access));
        inside |= is_certain(staging, access) &&
                  !(access->load && access->load->kind == EXPR_PADDED_LOAD);
    }
    const Expr *guard = condition_join(unit, guards);
    bool loaded = false;
    for (int i = 0; i < staging->array->rank; i++)
        loaded |= model->subscripts[i]->has_load;
    if (!loaded || !inside)
        guard = condition_and(unit, guard,
                              condition_in_bounds(unit, staging->array, model->subscripts));

    Transfer transfer = {.buffer = buffer_subscripts(layout, plane),
                         .array = UNIT_NEW(unit, const Expr *, staging->array->rank),
                         .guard = expr_replace(unit, guard, &layout->counters),
                         .written = expr_bool(unit, true)};
    for (int i = 0; i < staging->buffer->rank; i++)
        transfer.buffer[i] =
            index_normal(unit, expr_replace(unit, transfer.buffer[i], &layout->counters));
    for (int i = 0; i < staging->array->rank; i++)
        transfer.array[i] = expr_replace(unit, model->subscripts[i], &layout->counters);
    return transfer;
}

/* Two places in the buffer for one element would each miss the other's stores. */
static bool check_one_place_each(const Layout *layout)
{
    const Staging *staging = layout->staging;
    Unit *unit = staging->schedule->unit;
    const Transfer *transfer = &staging->transfers.items[0];
    const Stmt *store = stmt_store(unit, NO_POSITION, staging->array, transfer->array, UPDATE_NONE,
                                   expr_zero(unit, staging->array->type));
    const Stmt *nest =
        nest_loops(unit, staging->counters.count, staging->counters.items, staging->extents,
                   (LoopPlan){0}, stmt_guard(unit, transfer->guard, store));
    bool shared = layout->planes.count > 1;
    for (const Facts *facts = staging->facts; !shared && nest->kind == STMT_LOOP;
         nest = nest->body) {
        shared = loop_carries(unit, facts, nest, staging->array, false).first;
        facts = facts_in_body(unit, facts, nest);
    }
    return !shared || REFUSE(staging->schedule,
                             "cannot lay out '%s', which is written: one element may get "
                             "two places in the buffer; stage it without layout",
                             staging->array->name);
}

static bool is_guarded_alike(const Staging *staging, const Plane *plane, const Access *model)
{
    for (int i = 0; i < plane->accesses.count; i++)
        if (expr_list_common(staging->schedule->unit, model->guards,
                             plane->accesses.items[i].guards)
                .count != model->guards.count)
            return false;
    return true;
}

static bool is_always_written(const Staging *staging, const Plane *plane)
{
    for (int i = 0; i < plane->accesses.count; i++) {
        const Access *access = &plane->accesses.items[i];
        if (!access->load && is_certain(staging, access) &&
            is_guarded_alike(staging, plane, access))
            return true;
    }
    return false;
}

bool staging_plan_layout(Staging *staging)
{
    Unit *unit = staging->schedule->unit;
    int count = staging->layout.count;
    Layout layout = {staging, UNIT_NEW(unit, const Stmt *, count),
                     .by_element = {.arena = &unit->arena}, .counters = {.arena = &unit->arena}};
    for (int i = 0; i < staging->accesses.count; i++) {
        const Access *access = &staging->accesses.items[i];
        if (!check_access(&layout, access))
            return false;
        Plane *plane = plane_of(&layout, access->subscripts);
        UNIT_PUSH(unit, plane->accesses, *access);
    }

    const Expr **shape = UNIT_NEW(unit, const Expr *, count + 1);
    shape[0] = expr_index(unit, layout.planes.count);
    staging->extents = shape + 1;
    for (int i = 0; i < count; i++) {
        const Stmt *loop = layout.loops[i];
        staging->extents[i] = loop_extent(unit, loop);
        map_put(&layout.counters, expr_symbol(unit, loop->symbol),
                index_add(unit, loop->first, staging_counter(staging, i, loop->symbol->stem)));
    }
    bool several = layout.planes.count > 1;
    staging_make_buffer(staging, count + several, shape + !several);
    for (int plane = 0; plane < layout.planes.count; plane++)
        UNIT_PUSH(unit, staging->transfers, plan_transfer(&layout, plane));
    if (staging->written && staging->update == UPDATE_NONE && !check_one_place_each(&layout))
        return false;
    const Access *first = &staging->accesses.items[0];
    staging->overwritten = !first->load && first->stmt->update == UPDATE_NONE &&
                           is_certain(staging, first) &&
                           is_guarded_alike(staging, layout.planes.items[0], first);
    staging->is_exact = true;
    for (int plane = 0; plane < layout.planes.count; plane++)
        staging->is_exact &= is_always_written(staging, layout.planes.items[plane]);
    staging->body = accesses_redirect(unit, staging->body,
                                      &(Redirection){.from = staging->array,
                                                     .to = staging->buffer,
                                                     .move = move_into_layout,
                                                     .context = &layout});
    return true;
}
