/* Takes each launch's code out of the host's, as a pass of its own. */
#include "core/lower/device/launch.h"

#include <inttypes.h>

typedef struct {
    Lowering *lowering;
    SymbolList counters;
    StmtList locals;
} Outliner;

static const Stmt *take_declaration(Unit *unit, const Stmt *stmt, void *context)
{
    Outliner *outliner = context;
    const Array *array = stmt->array;
    if (stmt->kind != STMT_DECLARE || array->memory < MEMORY_LOCAL)
        return stmt;
    ArrayList *temporaries = &outliner->lowering->program->temporaries;
    for (int i = 0; i < temporaries->count; i++)
        if (temporaries->items[i] == array)
            return stmt_empty(unit);
    if (array->memory == MEMORY_GLOBAL)
        UNIT_PUSH(unit, *temporaries, array);
    else if (!stmt_declares(stmt_block(unit, outliner->locals.items, outliner->locals.count),
                            array))
        UNIT_PUSH(unit, outliner->locals, stmt);
    return stmt_empty(unit);
}

/* OpenCL wants local arrays at the top of a kernel. */
static const Stmt *outline_launch(Outliner *outliner, const Stmt *launch)
{
    Lowering *lowering = outliner->lowering;
    Unit *unit = lowering->unit;
    outliner->locals = (StmtList){0};
    const Stmt *body = stmt_rewrite(unit, launch->body, take_declaration, outliner);
    const Expr *one = expr_index(unit, 1);
    DevicePass pass = {
        .groups = {one, one, one}, .items = {1, 1, 1}, .counters = outliner->counters};
    for (const Stmt *loop = body; loop->plan.mode == LOOP_BOUND; loop = loop->body)
        if (stmt_is_group_loop(loop))
            pass.groups[loop->plan.axis] = loop->end;
        else
            pass.items[loop->plan.axis - AXIS_ITEM_X] = (int)loop->end->integer;
    for (int i = 0; i < outliner->locals.count; i++) {
        const Array *array = outliner->locals.items[i]->array;
        pass.local_bytes +=
            (constant_elements(unit, array) * type_bytes(array->type) + 15) / 16 * 16;
        if (pass.local_bytes > lowering->target->local_memory)
            diagnose(&unit->diagnostic, array->position,
                     "with '%s' a group needs %" PRId64
                     " bytes of local memory, and the device has %" PRId64 "; use smaller tiles",
                     array->name, pass.local_bytes, lowering->target->local_memory);
    }
    pass.body =
        stmt_pair(unit, stmt_block(unit, outliner->locals.items, outliner->locals.count), body);
    UNIT_PUSH(unit, lowering->program->passes, pass);
    return stmt_new(unit, &(Stmt){.kind = STMT_LAUNCH,
                                  .position = launch->position,
                                  .pass = lowering->program->passes.count - 1});
}

static const Stmt *outline_within(Unit *unit, const Stmt *stmt, void *context)
{
    Outliner outliner = *(Outliner *)context;
    if (stmt->kind == STMT_LAUNCH)
        return outline_launch(&outliner, stmt);
    outliner.counters.capacity = 0;
    if (stmt->kind == STMT_LOOP)
        UNIT_PUSH(unit, outliner.counters, stmt->symbol);
    return take_declaration(unit, stmt_map_children(unit, stmt, outline_within, &outliner),
                            &outliner);
}

const Stmt *outline_passes(Lowering *lowering, const Stmt *body)
{
    return outline_within(lowering->unit, body, &(Outliner){.lowering = lowering});
}
