/* `buffers = 2`: the copies of such a buffer and the work on it become processes of the loop's
 * body. The tool then doubles the buffer, and lets each process start on its next iteration. */
#include "core/lower/fpga/passes.h"

typedef struct {
    Unit *unit;
    const Stmt *loop;
    const Array *asker; /* a doubled buffer, for messages */
    ArrayList declared;
    StmtList processes;
} Overlap;

static const Array *find_doubled(const Stmt *sequence)
{
    for (int i = 0; i < stmt_length(sequence); i++) {
        const Stmt *stmt = stmt_at(sequence, i);
        if (stmt->kind == STMT_DECLARE && stmt->array->is_doubled)
            return stmt->array;
    }
    return NULL;
}

typedef enum { STEP_FILL, STEP_WORK, STEP_DRAIN, STEP_COUNT } Step;

/* Whether a statement of the body could run before, or after, all the others. */
static bool can_pass(const Overlap *overlap, int index, int direction)
{
    const Stmt *body = overlap->loop->body, *stmt = stmt_at(body, index);
    ArrayList arrays = arrays_in(overlap->unit, stmt);
    for (int i = index + direction; i >= 0 && i < stmt_length(body); i += direction)
        for (int j = 0; j < arrays.count; j++)
            if (stmt_writes(stmt, arrays.items[j]) ? stmt_touches(stmt_at(body, i), arrays.items[j])
                                                   : stmt_writes(stmt_at(body, i), arrays.items[j]))
                return false;
    return true;
}

/* A copy is a step of its own if it is all that fills, or empties, a doubled buffer. */
static Step step_of(const Overlap *overlap, int index, const Array **buffer)
{
    const Stmt *body = overlap->loop->body, *stmt = stmt_at(body, index);
    StmtList stores = stmt_collect(overlap->unit, stmt, STMT_STORE);
    for (int i = 0; stores.count && i < overlap->declared.count; i++) {
        *buffer = overlap->declared.items[i];
        bool fills = (*buffer)->is_doubled, drains = fills;
        for (int j = 0; j < stores.count; j++) {
            const Stmt *store = stores.items[j];
            fills &= store->array == *buffer && !stmt_reads(store, *buffer);
            drains &= store->array != *buffer && store->value->kind == EXPR_LOAD &&
                      store->value->array == *buffer;
        }
        for (int j = 0; j < stmt_length(body); j++) {
            fills &= j == index || !stmt_writes(stmt_at(body, j), *buffer);
            drains &= j <= index || !stmt_touches(stmt_at(body, j), *buffer);
        }
        if (fills && can_pass(overlap, index, -1))
            return STEP_FILL;
        if (drains && can_pass(overlap, index, 1))
            return STEP_DRAIN;
    }
    return STEP_WORK;
}

static bool share_a_port(Unit *unit, const Stmt *first, const Stmt *second)
{
    ArrayList arrays = arrays_in(unit, first);
    for (int i = 0; i < arrays.count; i++)
        if (array_is_off_chip(arrays.items[i]) && stmt_touches(second, arrays.items[i]))
            return true;
    return false;
}

static void add_step(Overlap *overlap, int index, Step step, const Array *buffer, int first_alike)
{
    Unit *unit = overlap->unit;
    const Stmt *stmt = stmt_at(overlap->loop->body, index);
    for (int i = first_alike; i < overlap->processes.count; i++) {
        const Stmt **process = &overlap->processes.items[i];
        if (step == STEP_WORK || share_a_port(unit, stmt, *process)) {
            *process = stmt_with_body(unit, *process, stmt_pair(unit, (*process)->body, stmt));
            return;
        }
    }
    const char *name = step == STEP_WORK
                           ? "work"
                           : arena_format(&unit->arena, "%s_%s",
                                          step == STEP_FILL ? "fill" : "drain", buffer->name);
    UNIT_PUSH(unit, overlap->processes, stmt_process(unit, name, stmt));
}

static void divide_body(Overlap *overlap)
{
    const Stmt *body = overlap->loop->body;
    for (int i = 0; i < stmt_length(body); i++)
        if (stmt_at(body, i)->kind == STMT_DECLARE)
            UNIT_PUSH(overlap->unit, overlap->declared, stmt_at(body, i)->array);
    for (Step step = 0; step < STEP_COUNT; step++)
        for (int i = 0, first = overlap->processes.count; i < stmt_length(body); i++) {
            const Array *buffer = NULL;
            if (stmt_at(body, i)->kind != STMT_DECLARE && step_of(overlap, i, &buffer) == step)
                add_step(overlap, i, step, buffer, first);
        }
}

static bool is_declared(const Overlap *overlap, const Array *array)
{
    for (int i = 0; i < overlap->declared.count; i++)
        if (overlap->declared.items[i] == array)
            return true;
    return false;
}

/* The processes that touch an array, by their numbers. */
static NumberList users_of(const Overlap *overlap, const Array *array)
{
    NumberList users = {0};
    for (int i = 0; i < overlap->processes.count; i++)
        if (stmt_touches(overlap->processes.items[i], array))
            UNIT_PUSH(overlap->unit, users, i);
    return users;
}

static bool check_sharing(const Overlap *overlap)
{
    ArrayList arrays = arrays_in(overlap->unit, overlap->loop->body);
    for (int i = 0; i < arrays.count; i++) {
        const Array *array = array_storage(arrays.items[i]);
        NumberList users = users_of(overlap, array);
        bool flows = users.count == 2 && is_declared(overlap, array) &&
                     !stmt_writes(overlap->processes.items[users.items[1]], array);
        bool is_fixed =
            array->kind == ARRAY_CONSTANT || (!array->rank && !stmt_writes(overlap->loop, array));
        if (users.count > 1 && !flows && !is_fixed)
            return diagnose(&overlap->unit->diagnostic, overlap->asker->position,
                            "cannot overlap the iterations of loop '%s': its steps %s and %s would "
                            "use '%s' at once; leave buffers = 2 out, or stage that array too",
                            overlap->loop->symbol->name,
                            overlap->processes.items[users.items[0]]->name,
                            overlap->processes.items[users.items[1]]->name, array->name);
    }
    return true;
}

static const Stmt *overlap_loop(Overlap *overlap)
{
    Unit *unit = overlap->unit;
    const Stmt *loop = overlap->loop, *channels = stmt_empty(unit);
    divide_body(overlap);
    if (overlap->processes.count < 2 || !check_sharing(overlap))
        return loop;
    for (int i = overlap->declared.count - 1; i >= 0; i--) {
        const Stmt *declaration = stmt_declare(unit, overlap->declared.items[i]);
        NumberList users = users_of(overlap, declaration->array);
        const Stmt **only = users.count == 1 ? &overlap->processes.items[users.items[0]] : NULL;
        if (only)
            *only = stmt_with_body(unit, *only, stmt_pair(unit, declaration, (*only)->body));
        else if (users.count)
            channels = stmt_pair(unit, declaration, channels);
    }
    Stmt overlapped = *loop;
    overlapped.plan = (LoopPlan){.dataflow = true, .request = overlap->asker->position};
    overlapped.body = stmt_dataflow(
        unit, stmt_pair(unit, channels,
                        stmt_block(unit, overlap->processes.items, overlap->processes.count)));
    /* The tool overlaps only loops that count from zero. */
    const Expr *counter = index_add(unit, expr_symbol(unit, loop->symbol), loop->first);
    return stmt_with_range(unit, &overlapped, expr_index(unit, 0), loop_extent(unit, loop),
                           stmt_substitute(unit, overlapped.body, loop->symbol, counter));
}

static const Stmt *overlap_within(Unit *unit, const Stmt *stmt, void *unused)
{
    /* A pipeline overlaps its iterations already. */
    if (stmt->plan.pipeline > 0 || unit->diagnostic.failed)
        return stmt;
    stmt = stmt_map_children(unit, stmt, overlap_within, unused);
    const Array *doubled = stmt->kind == STMT_LOOP ? find_doubled(stmt->body) : NULL;
    if (!doubled)
        return stmt;
    if (stmt->plan.mode == LOOP_SERIAL && stmt->plan.unroll <= 1 && !stmt->first->has_load &&
        !stmt->end->has_load)
        return overlap_loop(&(Overlap){.unit = unit, .loop = stmt, .asker = doubled});
    diagnose(&unit->diagnostic, doubled->position,
             "cannot overlap the iterations of loop '%s', which is unrolled or loads its bounds; "
             "leave buffers = 2 out, or stage at another loop",
             stmt->symbol->name);
    return stmt;
}

const Stmt *overlap_iterations(Lowering *lowering, const Stmt *body)
{
    return lowering->target->language == LANGUAGE_HLS ? overlap_within(lowering->unit, body, NULL)
                                                      : body;
}
