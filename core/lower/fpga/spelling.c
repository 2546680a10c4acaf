/* The last steps before printing. They change no hardware, so estimates are spared them. */
#include "core/lower/fpga/passes.h"

static const Stmt *spell_out_update(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    if (stmt->kind != STMT_STORE || stmt->update == UPDATE_NONE)
        return stmt;
    Stmt plain = *stmt;
    plain.update = UPDATE_NONE;
    plain.value = expr_binary(unit, update_operator(stmt->update),
                              expr_load(unit, stmt->array, stmt->subscripts), stmt->value);
    return stmt_new(unit, &plain);
}

/* Variables need no names for their values. */
static const Array *as_variable(Unit *unit, const Array *array, void *variables)
{
    if (array->rank)
        return array;
    if (!map_get(variables, array)) {
        Array *variable = arena_copy(&unit->arena, array, sizeof *array);
        variable->lanes = 1;
        map_put(variables, array, variable);
    }
    return map_get(variables, array);
}

const Program *spell_out_design(Unit *unit, const Program *program)
{
    Program *spelt = arena_copy(&unit->arena, program, sizeof *program);
    Lowering lowering = {.unit = unit, .target = program->target, .program = spelt};
    const Design *design = program->design;
    lowering.facts = unit_facts(unit, design, NULL);
    const Stmt *body = stmt_rewrite(unit, program->body, spell_out_update, NULL);
    body = stmt_rewrite_arrays(unit, body, as_variable, &(Map){.arena = &unit->arena});
    check_device_limits(&lowering, body);
    for (int i = 0; i < design->ports.count; i++)
        spelt->narrow_indices &= constant_elements(unit, design->ports.items[i].array) < INT32_MAX;
    body = wrap_overflows(&lowering, cheapen_divisions(&lowering, body));
    spelt->body = share_values(&lowering, body);
    return spelt;
}

/* A design that could not be printed is refused before it is estimated. Only a long expression is
 * worth spelling out for that. */
const Stmt *check_spelling(Lowering *lowering, const Stmt *body)
{
    enum { MOST_GROWTH = 8 }; /* by the loads of updates, and the casts of arithmetic that wraps */
    if (find_larger_than(body, MOST_NODES_IN_A_STATEMENT / MOST_GROWTH))
        spell_out_design(lowering->unit, lowering->program);
    return body;
}
