/* Chooses the memory of each temporary on a device. An array of which each item touches only its
 * own part becomes private to the items, without that dimension. */
#include "core/lower/device/launch.h"
#include "core/schedule/nest.h"

/* Beyond this a GPU's private array is in device memory anyway. */
enum { MOST_PRIVATE_BYTES = 16 << 10 };

/* The dimension that every access subscripts with its item's number. -1 if item 0 makes them all,
 * and -2 if the items share the array. */
static int own_dimension(AccessList accesses, const Array *array, int axis)
{
    int inside = 0;
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        const Stmt *loop = access_item_loop(access, axis);
        if (!loop && access_is_collective(access))
            return -2;
        inside += loop != NULL;
    }
    for (int dimension = 0; inside == accesses.count && dimension < array->rank; dimension++) {
        bool own = true;
        for (int i = 0; own && i < accesses.count; i++) {
            const Access *access = &accesses.items[i];
            own = access->array == array && access->subscripts[dimension]->kind == EXPR_SYMBOL &&
                  access->subscripts[dimension]->symbol == access_item_loop(access, axis)->symbol;
        }
        if (own)
            return dimension;
    }
    return inside ? -2 : -1;
}

static bool find_own_dimensions(const Launch *launch, const Facts *facts, AccessList accesses,
                                const Array *array, bool *dropped)
{
    for (int axis = 0; axis < 3; axis++) {
        if (launch->items[axis] == 1 || access_item_loop(&(Access){.facts = facts}, axis))
            continue;
        int dimension = own_dimension(accesses, array, axis);
        if (dimension == -2)
            return false;
        if (dimension >= 0)
            dropped[dimension] = true;
    }
    return true;
}

static void drop_subscripts(Unit *unit, const Array *accessed, const Expr **subscripts,
                            void *context)
{
    (void)unit;
    const bool *dropped = context;
    for (int i = 0, kept = 0; i < accessed->rank; i++)
        if (!dropped[i])
            subscripts[kept++] = subscripts[i];
}

static Array *without_dimensions(Unit *unit, const Array *array, const bool *dropped)
{
    const Expr **shape = UNIT_NEW(unit, const Expr *, array->rank);
    int rank = 0;
    for (int i = 0; i < array->rank; i++)
        if (!dropped[i])
            shape[rank++] = array->shape[i];
    if (rank == array->rank)
        return NULL;
    Array *smaller = array_new(unit, ARRAY_TEMPORARY, array->type, array->name, rank, shape);
    smaller->position = array->position;
    smaller->memory = MEMORY_PRIVATE;
    return smaller;
}

/* One copy for each iteration of the bound loops around the declaration that share the memory. */
static const Stmt *expand_for_sharers(Unit *unit, const Facts *facts, const Stmt *scope,
                                      const Array **array, Memory memory)
{
    for (const Facts *link = facts; link; link = link->outer) {
        const Stmt *loop = link->loop;
        if (!loop || loop->plan.mode != LOOP_BOUND ||
            (memory == MEMORY_LOCAL && stmt_is_group_loop(loop)))
            continue;
        const Expr *extent = bound_by_sizes(unit, facts, loop->end);
        if (!extent)
            diagnose(&unit->diagnostic, (*array)->position,
                     "'%s' needs a copy for each group, and their number has no "
                     "bound; give it a small constant shape",
                     (*array)->name);
        scope =
            extent ? nest_expand(unit, scope, array, expr_symbol(unit, loop->symbol), extent, false)
                   : scope;
    }
    return scope;
}

static int64_t bytes_of(Unit *unit, const Array *array)
{
    return constant_elements(unit, array) * type_bytes(array->type);
}

static const Stmt *place_array(Unit *unit, const Facts *facts, Stmt *declaration, const Stmt *scope,
                               void *context)
{
    const Launch *launch = context;
    const Array *array = declaration->array;
    bool *dropped = UNIT_NEW(unit, bool, array->rank);
    if (array->memory <= MEMORY_PRIVATE &&
        find_own_dimensions(launch, facts, accesses_collect(unit, facts, scope, array), array,
                            dropped)) {
        const Array *smaller = without_dimensions(unit, array, dropped);
        int64_t bytes = bytes_of(unit, smaller ? smaller : array);
        if (bytes >= 0 && bytes <= MOST_PRIVATE_BYTES && smaller) {
            declaration->array = smaller;
            return accesses_redirect(
                unit, scope,
                &(Redirection){
                    .from = array, .to = smaller, .move = drop_subscripts, .context = dropped});
        }
        if (bytes >= 0 && bytes <= MOST_PRIVATE_BYTES)
            return nest_place(unit, scope, &declaration->array, MEMORY_PRIVATE);
    }
    if (array->memory == MEMORY_PRIVATE)
        diagnose(&unit->diagnostic, array->position,
                 "'%s' cannot be private: items share it, or it is not of a constant size "
                 "up to %d bytes; place it in local memory, or stage it further in",
                 array->name, MOST_PRIVATE_BYTES);
    const Stmt *local = expand_for_sharers(unit, facts, scope, &declaration->array, MEMORY_LOCAL);
    int64_t bytes = bytes_of(unit, declaration->array);
    if (array->memory == MEMORY_LOCAL && bytes < 0)
        diagnose(&unit->diagnostic, array->position,
                 "'%s' must have a constant size to be in local memory; split the loops "
                 "that run inside the one where it is staged",
                 array->name);
    if (array->memory == MEMORY_LOCAL || (array->memory != MEMORY_GLOBAL && bytes >= 0 &&
                                          bytes <= launch->lowering->target->local_memory / 2))
        return nest_place(unit, local, &declaration->array, MEMORY_LOCAL);
    declaration->array = array;
    scope = expand_for_sharers(unit, facts, scope, &declaration->array, MEMORY_GLOBAL);
    return nest_place(unit, scope, &declaration->array, MEMORY_GLOBAL);
}

static const Stmt *place_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *launch)
{
    if (!stmt_find_kind(stmt, STMT_DECLARE))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, place_within, launch);
    return nest_edit_declarations(unit, facts, stmt, place_array, launch);
}

static const Stmt *place_in_group(const Launch *launch, const Facts *facts, const Stmt *body)
{
    return place_within(launch->lowering->unit, facts, body, (void *)launch);
}

static const Stmt *place_for_groups(Unit *unit, const Facts *facts, Stmt *declaration,
                                    const Stmt *users, void *unused)
{
    (void)facts, (void)unused;
    const Array *array = declaration->array;
    if (array->memory == MEMORY_PRIVATE || array->memory == MEMORY_LOCAL)
        diagnose(&unit->diagnostic, array->position,
                 "'%s' cannot be in %s memory, as several groups use it; stage it at a "
                 "loop inside those bound to groups",
                 array->name, memory_name(array->memory));
    return nest_place(unit, users, &declaration->array, MEMORY_GLOBAL);
}

static const Stmt *place_on_host(Unit *unit, const Stmt *stmt, void *unused)
{
    if (stmt->kind == STMT_LAUNCH)
        return stmt;
    stmt = stmt_map_children(unit, stmt, place_on_host, unused);
    return nest_edit_declarations(unit, NULL, stmt, place_for_groups, NULL);
}

const Stmt *place_device_arrays(Lowering *lowering, const Stmt *body)
{
    return launches_rewrite(lowering, place_on_host(lowering->unit, body, NULL), place_in_group);
}
