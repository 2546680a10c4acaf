/* A wide port moves only whole words, to and from buffers. A few accesses beside an array's copies,
 * as to a border or a diagonal, need not make its port narrow: each becomes a copy of one element.
 */
#include "core/lower/fpga/words.h"

static bool is_in_pipeline(const Access *access)
{
    for (int i = 0; i < access->loops.count; i++)
        if (access->loops.items[i]->plan.pipeline > 0)
            return true;
    return false;
}

static bool can_be_copied(const Access *access)
{
    for (int i = 0; i < access->array->rank; i++)
        if (expr_may_fault(access->subscripts[i]))
            return false;
    return access->stmt->kind == STMT_STORE && !is_in_pipeline(access);
}

static const Array *new_element(Unit *unit, const Access *access)
{
    Array *element =
        array_new(unit, ARRAY_TEMPORARY, access->array->type,
                  arena_format(&unit->arena, "%s_element", access->array->name), 0, NULL);
    element->position = access->stmt->position;
    element->memory = MEMORY_PRIVATE;
    element->is_buffer = true;
    return element;
}

/* The loads that a select may skip keep their condition, as they may lie outside the array. */
static const Stmt *copy_elements(Unit *unit, const Stmt *store, void *storage)
{
    if (store->kind != STMT_STORE || store_is_transfer(store, storage))
        return store;
    AccessList accesses = accesses_collect(unit, NULL, store, storage);
    Map loaded = {.arena = &unit->arena};
    const Stmt *before = stmt_empty(unit), *after = before;
    Stmt work = *store;
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        const Array *element = new_element(unit, access);
        const Expr *value = expr_load(unit, element, NULL);
        before = stmt_pair(unit, before, stmt_declare(unit, element));
        if (access->load) {
            const Stmt *copy =
                stmt_store(unit, store->position, element, NULL, UPDATE_NONE, access->load);
            const Expr *inside = access->conditional
                                     ? condition_in_bounds(unit, access->array, access->subscripts)
                                     : expr_bool(unit, true);
            before = stmt_pair(unit, before, stmt_guard(unit, inside, copy));
            map_put(&loaded, access->load, value);
        } else {
            after = stmt_store(unit, store->position, store->array, store->subscripts,
                               store->update, value);
            work = *stmt_store(unit, store->position, element, NULL, UPDATE_NONE, store->value);
        }
    }
    const Stmt *steps[] = {before, stmt_replace(unit, stmt_new(unit, &work), &loaded), after};
    return accesses.count ? stmt_block(unit, steps, COUNT_OF(steps)) : store;
}

const Stmt *strays_as_copies(Unit *unit, const Stmt *body, const Array *storage)
{
    AccessList accesses = accesses_collect(unit, NULL, body, storage);
    int copies = 0;
    for (int i = 0; i < accesses.count; i++) {
        bool is_copy = store_is_transfer(accesses.items[i].stmt, storage);
        if (!is_copy && !can_be_copied(&accesses.items[i]))
            return body;
        copies += is_copy;
    }
    return copies && copies < accesses.count
               ? stmt_rewrite(unit, body, copy_elements, (void *)storage)
               : body;
}
