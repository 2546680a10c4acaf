/* Reductions that walk the updates' addresses a second time: to replay them, or to colour the
 * iterations so that those of one colour share no element. */
#include "core/lower/reduce.h"
#include "core/schedule/nest.h"

/* One bit of a mask each. Iterations that find no free colour get this one, and run in order. */
enum { LAST_COLOUR = 63 };

typedef struct {
    const Stmt *loop;
    const Array *array;
    StmtRewrite *replace;
    void *context;
} Slice;

/* The loops and conditions around the updates, all serial, and in the place of each update what
 * `replace` gives. */
static const Stmt *slice_of(Unit *unit, const Stmt *stmt, void *context)
{
    const Slice *slice = context;
    if (!stmt_writes(stmt, slice->array))
        return stmt_empty(unit);
    ExprList exprs = stmt->kind == STMT_STORE
                         ? (ExprList){(const Expr **)stmt->subscripts, stmt->rank, 0}
                         : stmt_own_exprs(unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        if (stmt->kind == STMT_WHILE || stmt_changes(slice->loop, exprs.items[i]))
            diagnose(&unit->diagnostic, slice->loop->plan.request,
                     "the serial and colour methods must know which elements of '%s' "
                     "are updated without running loop '%s'; use the atomic or private method",
                     slice->array->name, slice->loop->symbol->name);
    if (stmt->kind == STMT_STORE)
        return slice->replace(unit, stmt, slice->context);
    Stmt serial = *stmt_map_children(unit, stmt, slice_of, context);
    serial.plan = (LoopPlan){0};
    return stmt_new(unit, &serial);
}

typedef struct {
    AccessList updates;
    const Expr **records; /* for each update, the load of its value */
    int next;
} Replay;

static const Stmt *record_update(Unit *unit, const Stmt *store, void *context)
{
    Replay *replay = context;
    const Expr *record = replay->records[replay->next++];
    return stmt_store(unit, store->position, record->array, record->operands, UPDATE_NONE,
                      store->value);
}

static const Stmt *replay_update(Unit *unit, const Stmt *store, void *context)
{
    Replay *replay = context;
    Stmt update = *store;
    update.value = replay->records[replay->next++];
    update.atomic = false;
    return stmt_new(unit, &update);
}

static const Expr *bounded_extent(Unit *unit, const Facts *facts, const Stmt *loop,
                                  const Stmt *reducing)
{
    const Expr *extent = bound_by_sizes(unit, facts, loop_extent(unit, loop));
    if (!extent)
        diagnose(&unit->diagnostic, reducing->plan.request,
                 "the serial and colour methods keep a record for each iteration, "
                 "and the extent of loop '%s' depends on data; use the atomic or private method",
                 loop->symbol->name);
    return extent ? extent : expr_index(unit, 1);
}

Surrounded reduce_by_replay(Lowering *lowering, const Facts *facts, const Stmt *loop,
                            const Array *array)
{
    Unit *unit = lowering->unit;
    Replay replay = {.updates = accesses_collect(unit, facts, loop, array)};
    replay.records = UNIT_NEW(unit, const Expr *, replay.updates.count);
    Surrounded result = {.before = stmt_empty(unit)};
    for (int i = 0; i < replay.updates.count; i++) {
        StmtList loops = replay.updates.items[i].loops;
        const Expr **shape = UNIT_NEW(unit, const Expr *, loops.count),
                   **subscripts = UNIT_NEW(unit, const Expr *, loops.count);
        for (int j = 0; j < loops.count; j++) {
            shape[j] = bounded_extent(unit, replay.updates.items[i].facts, loops.items[j], loop);
            subscripts[j] = index_subtract(unit, expr_symbol(unit, loops.items[j]->symbol),
                                           loops.items[j]->first);
        }
        const Array *record =
            reduce_temporary(unit, array, "terms", array->type, loops.count, shape);
        replay.records[i] = expr_load(unit, record, subscripts);
        result.before = stmt_pair(unit, result.before, stmt_declare(unit, record));
    }
    result.loop = reduce_map_updates(unit, loop, array, record_update, &replay);
    replay.next = 0;
    result.after = slice_of(unit, loop, &(Slice){loop, array, replay_update, &replay});
    return result;
}

typedef struct {
    Rows rows;
    const Array *masks;  /* the colours that have touched each row */
    const Array *taken;  /* by the elements of this iteration */
    const Expr *own_bit; /* NULL while they are being gathered */
} Painter;

static const Stmt *paint_update(Unit *unit, const Stmt *store, void *context)
{
    const Painter *painter = context;
    const Expr *offset = rows_locate(unit, painter->rows, store);
    const Expr *mask = expr_load(unit, painter->masks, &offset);
    if (painter->own_bit)
        return stmt_store(unit, store->position, painter->masks, &offset, UPDATE_NONE,
                          expr_binary(unit, EXPR_BIT_OR, mask, painter->own_bit));
    return stmt_store(unit, store->position, painter->taken, NULL, UPDATE_NONE,
                      expr_binary(unit, EXPR_BIT_OR, expr_load(unit, painter->taken, NULL), mask));
}

static const Stmt *declare_as(Unit *unit, const Array *variable, const Expr *value)
{
    return stmt_pair(unit, stmt_declare(unit, variable),
                     stmt_store(unit, variable->position, variable, NULL, UPDATE_NONE, value));
}

/* Greedily: each iteration takes the first colour that none of its elements has had. */
static const Stmt *choose_colours(Unit *unit, const Stmt *loop, ArrayList arrays,
                                  const Expr *own_colour, const Array *count)
{
    const Array *model = arrays.items[0];
    const Array *taken = reduce_temporary(unit, model, "taken", TYPE_U64, 0, NULL);
    const Array *free_colour = reduce_temporary(unit, model, "free", TYPE_INDEX, 0, NULL);
    const Expr *colour = expr_load(unit, free_colour, NULL), *none = expr_zero(unit, TYPE_U64),
               *last = expr_index(unit, LAST_COLOUR);
    const Expr *bit = expr_binary(unit, EXPR_SHIFT_LEFT, expr_integer(unit, TYPE_U64, 1),
                                  expr_cast(unit, TYPE_U64, colour));
    const Stmt *clear = stmt_empty(unit), *gather = clear, *mark = clear;
    for (int i = 0; i < arrays.count; i++) {
        Rows rows = rows_of(unit, accesses_collect(unit, NULL, loop, arrays.items[i]));
        const Expr *elements = rows.count;
        const Array *masks =
            reduce_temporary(unit, arrays.items[i], "colours", TYPE_U64, 1, &elements);
        const Symbol *counter = nest_counter(unit, "e");
        const Expr *element = expr_symbol(unit, counter);
        const Stmt *zeros =
            nest_loops(unit, 1, &counter, &elements, (LoopPlan){0},
                       stmt_store(unit, loop->position, masks, &element, UPDATE_NONE, none));
        clear = stmt_block(unit, (const Stmt *[]){clear, stmt_declare(unit, masks), zeros}, 3);
        gather = stmt_pair(unit, gather,
                           slice_of(unit, loop->body,
                                    &(Slice){loop, arrays.items[i], paint_update,
                                             &(Painter){rows, masks, taken, NULL}}));
        mark = stmt_pair(unit, mark,
                         slice_of(unit, loop->body,
                                  &(Slice){loop, arrays.items[i], paint_update,
                                           &(Painter){rows, masks, taken, bit}}));
    }
    const Expr *is_taken =
        expr_binary(unit, EXPR_NOT_EQUAL,
                    expr_binary(unit, EXPR_BIT_AND, expr_load(unit, taken, NULL), bit), none);
    const Stmt *steps[] = {
        declare_as(unit, taken, none),
        gather,
        declare_as(unit, free_colour, expr_index(unit, 0)),
        stmt_while(
            unit, loop->position, condition_and(unit, condition_less(unit, colour, last), is_taken),
            stmt_store(unit, loop->position, free_colour, NULL, UPDATE_ADD, expr_index(unit, 1))),
        stmt_store(unit, loop->position, own_colour->array, own_colour->operands, UPDATE_NONE,
                   expr_cast(unit, TYPE_U8, colour)),
        stmt_store(unit, loop->position, count, NULL, UPDATE_MAX,
                   expr_binary(unit, EXPR_MIN, index_plus(unit, colour, 1), last)),
        mark};
    return stmt_pair(unit, clear,
                     stmt_loop(unit, loop->position, loop->symbol, loop->first, loop->end,
                               stmt_block(unit, steps, COUNT_OF(steps))));
}

Surrounded reduce_by_colour(Lowering *lowering, const Facts *facts, const Stmt *loop,
                            ArrayList arrays, const Symbol *colour, const Expr **colours)
{
    Unit *unit = lowering->unit;
    if (stmt_is_item_loop(loop))
        diagnose(&unit->diagnostic, loop->plan.request,
                 "the colour method is for threads and groups; among items use the atomic method");
    const Expr *extent = bounded_extent(unit, facts, loop, loop);
    const Expr *iteration = index_subtract(unit, expr_symbol(unit, loop->symbol), loop->first);
    const Array *chosen = reduce_temporary(unit, arrays.items[0], "colour_of", TYPE_U8, 1, &extent);
    const Array *count =
        reduce_temporary(unit, arrays.items[0], "colour_count", TYPE_INDEX, 0, NULL);
    const Expr *own_colour = expr_load(unit, chosen, &iteration);
    /* A device's host cannot see how many colours there are, so it launches them all. */
    *colours = loop->plan.mode == LOOP_BOUND ? expr_index(unit, LAST_COLOUR)
                                             : expr_load(unit, count, NULL);

    const Stmt *before[] = {stmt_declare(unit, chosen),
                            declare_as(unit, count, expr_index(unit, 0)),
                            choose_colours(unit, loop, arrays, own_colour, count)};
    const Expr *own = expr_cast(unit, TYPE_INDEX, own_colour);
    const Stmt *one_colour =
        stmt_if(unit, loop->position, expr_binary(unit, EXPR_EQUAL, own, expr_symbol(unit, colour)),
                loop->body, NULL);
    const Stmt *left_over =
        stmt_substitute(unit, one_colour, colour, expr_index(unit, LAST_COLOUR));
    return (Surrounded){
        stmt_block(unit, before, COUNT_OF(before)), stmt_with_body(unit, loop, one_colour),
        stmt_loop(unit, loop->position, loop->symbol, loop->first, loop->end, left_over)};
}
