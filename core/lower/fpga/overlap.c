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

/* The doubled buffer that a statement only fills, or only empties. */
static const char *copy_name(const Overlap *overlap, int index)
{
    const Stmt *body = overlap->loop->body, *stmt = stmt_at(body, index);
    StmtList stores = stmt_collect(overlap->unit, stmt, STMT_STORE);
    for (int i = 0; stores.count && i < overlap->declared.count; i++) {
        const Array *buffer = overlap->declared.items[i];
        bool fills = buffer->is_doubled, drains = fills;
        for (int j = 0; j < stores.count; j++) {
            const Stmt *store = stores.items[j];
            fills &= store->array == buffer && !stmt_reads(store, buffer);
            drains &= store->array != buffer && store->value->kind == EXPR_LOAD &&
                      store->value->array == buffer;
        }
        for (int j = 0; (fills || drains) && j < stmt_length(body); j++) {
            const Stmt *other = stmt_at(body, j);
            fills &= j == index || !stmt_writes(other, buffer);
            drains &= j == index ||
                      (j < index ? stmt_writes(other, buffer) || !stmt_touches(other, buffer)
                                 : !stmt_touches(other, buffer));
        }
        if (fills || drains)
            return arena_format(&overlap->unit->arena, "%s_%s", fills ? "fill" : "drain",
                                buffer->name);
    }
    return NULL;
}

static void divide_body(Overlap *overlap)
{
    Unit *unit = overlap->unit;
    const Stmt *body = overlap->loop->body;
    for (int i = 0; i < stmt_length(body); i++)
        if (stmt_at(body, i)->kind == STMT_DECLARE)
            UNIT_PUSH(unit, overlap->declared, stmt_at(body, i)->array);
    bool is_working = false;
    for (int i = 0; i < stmt_length(body); i++) {
        const Stmt *stmt = stmt_at(body, i);
        if (stmt->kind == STMT_DECLARE)
            continue;
        const char *name = copy_name(overlap, i);
        if (is_working && !name)
            stmt =
                stmt_pair(unit, overlap->processes.items[--overlap->processes.count]->body, stmt);
        UNIT_PUSH(unit, overlap->processes, stmt_process(unit, name ? name : "work", stmt));
        is_working = !name;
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
