/* `compute_at`: each iteration of a loop produces just the part of a temporary that it reads. */
#include "core/analysis/region.h"
#include "core/schedule/edit.h"
#include "core/schedule/nest.h"

#include <string.h>

typedef struct {
    Schedule *schedule;
    const char *name;
    const Symbol *counter;
    const Array *array;
    StmtList producers;
    bool *separable; /* by dimension: any part of it can be produced alone */
} Move;

/* The counter of the loop whose iterations each produce one position of the dimension, or NULL. */
static const Symbol *producing_counter(const Move *move, const Stmt *producer, int dimension)
{
    Unit *unit = move->schedule->unit;
    AccessList accesses = accesses_collect(unit, NULL, producer, move->array);
    const Expr *const *subscripts = accesses.items[0].subscripts;
    Polynomial polynomial = polynomial_of(unit, subscripts[dimension]);
    if (polynomial.count != 1 || polynomial.terms[0].coefficient != 1 ||
        polynomial.terms[0].atom->kind != EXPR_SYMBOL)
        return NULL;
    const Symbol *counter = polynomial.terms[0].atom->symbol;
    for (int i = 0; i < accesses.count; i++)
        for (int j = 0; j < move->array->rank; j++) {
            const Expr *subscript = accesses.items[i].subscripts[j];
            if (j == dimension ? subscript != subscripts[j] : expr_uses(subscript, counter))
                return NULL;
        }
    StmtList loops = stmt_collect(unit, producer, STMT_LOOP);
    for (int i = 0; i < loops.count; i++) {
        if (loops.items[i]->symbol != counter)
            continue;
        ArrayList written = shared_arrays_written(unit, loops.items[i]->body);
        if (written.count != 1 || written.items[0] != move->array ||
            expr_may_fault(loops.items[i]->first) || expr_may_fault(loops.items[i]->end))
            return NULL;
    }
    return stmt_find_loop(producer, counter) ? counter : NULL;
}

typedef struct {
    const Symbol *counter;
    const Expr *value, *extent;
    const Symbol *offset; /* stands for the new counter while the old one is replaced */
} Retiling;

static const Stmt *retile_loop(Unit *unit, const Stmt *loop, void *context)
{
    const Retiling *retiling = context;
    if (loop->symbol != retiling->counter)
        return loop;
    const Stmt *body =
        nest_guard(unit, condition_within(unit, retiling->value, loop->first, loop->end),
                   stmt_substitute(unit, loop->body, loop->symbol, retiling->value));
    body = stmt_substitute(unit, body, retiling->offset, expr_symbol(unit, loop->symbol));
    return stmt_with_range(unit, loop, expr_index(unit, 0), retiling->extent, body);
}

static void move_to_offsets(Unit *unit, const Array *accessed, const Expr **subscripts,
                            void *context)
{
    const Retiling *retilings = context;
    for (int i = 0; i < accessed->rank; i++)
        if (retilings[i].counter)
            subscripts[i] = expr_symbol(unit, retilings[i].offset);
}

static const Stmt *produce_region(const Move *move, const Stmt *producer, const Region *region,
                                  const Array *tile)
{
    Unit *unit = move->schedule->unit;
    Retiling *retilings = UNIT_NEW(unit, Retiling, tile->rank);
    const Expr *const *subscripts =
        accesses_collect(unit, NULL, producer, move->array).items[0].subscripts;
    for (int i = 0; i < tile->rank; i++) {
        if (region->spans[i].whole)
            continue;
        const Symbol *offset = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "offset");
        const Expr *subscript = region_subscript(unit, region, i, expr_symbol(unit, offset));
        retilings[i] =
            (Retiling){producing_counter(move, producer, i),
                       index_plus(unit, subscript, -polynomial_of(unit, subscripts[i]).constant),
                       tile->shape[i], offset};
    }
    producer = accesses_redirect(
        unit, producer,
        &(Redirection){
            .from = move->array, .to = tile, .move = move_to_offsets, .context = retilings});
    for (int i = 0; i < tile->rank; i++)
        if (retilings[i].counter)
            producer = stmt_rewrite(unit, producer, retile_loop, &retilings[i]);
    return producer;
}

static bool check_no_twins(const Move *move, const Facts *facts)
{
    StmtList around = facts_loops(move->schedule->unit, facts);
    for (int i = 0; i < around.count; i++)
        for (int j = 0; j < move->producers.count; j++)
            if (stmt_find_loop(move->producers.items[j], around.items[i]->symbol))
                return REFUSE(move->schedule,
                              "cannot compute '%s' inside loop '%s', a twin of which produces "
                              "it; use compute_at before reorder",
                              move->name, around.items[i]->symbol->name);
    return true;
}

static const Stmt *compute_in_twin(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    const Move *move = context;
    if (!stmt_touches(stmt, move->array))
        return stmt;
    if (stmt->symbol != move->counter)
        return facts_map_children(unit, facts, stmt, compute_in_twin, context);
    facts = facts_in_body(unit, facts, stmt);
    AccessList reads = accesses_collect(unit, facts, stmt->body, move->array);
    if (!reads.count || !check_no_twins(move, facts))
        return stmt;
    Region region = region_of(unit, facts, reads, true);
    const Expr **shape = UNIT_NEW(unit, const Expr *, move->array->rank);
    for (int i = 0; i < move->array->rank; i++) {
        if (!move->separable[i])
            region.spans[i] = region_whole_span(unit, move->array, i);
        shape[i] = region.spans[i].extent;
    }
    Array *tile =
        array_new(unit, ARRAY_TEMPORARY, move->array->type, move->name, move->array->rank, shape);
    tile->position = move->array->position;
    tile->memory = move->array->memory;
    const Stmt *body = stmt_declare(unit, tile);
    for (int i = 0; i < move->producers.count; i++)
        body = stmt_pair(unit, body, produce_region(move, move->producers.items[i], &region, tile));
    const Stmt *consumer = accesses_redirect(
        unit, stmt->body,
        &(Redirection){.from = move->array, .to = tile, .move = region_move, .context = &region});
    return stmt_with_body(unit, stmt, stmt_pair(unit, body, consumer));
}

static bool check_producers(Move *move, const Stmt *scope)
{
    Schedule *schedule = move->schedule;
    Unit *unit = schedule->unit;
    AccessList accesses = accesses_collect(unit, NULL, scope, move->array);
    for (int i = 0; i < accesses.count; i++)
        if (accesses.items[i].array != move->array)
            return REFUSE(schedule,
                          "cannot move '%s', which is also accessed as '%s'; use one shape for it",
                          move->name, accesses.items[i].array->name);
    bool consumed = false;
    for (int i = 0; i < stmt_length(scope); i++) {
        const Stmt *stmt = stmt_at(scope, i);
        if (!stmt_writes(stmt, move->array)) {
            consumed |= stmt_reads(stmt, move->array);
            continue;
        }
        if (consumed || shared_arrays_written(unit, stmt).count != 1)
            return REFUSE(schedule,
                          "cannot move '%s': it must be produced by nests that write nothing else, "
                          "before it is read; separate them with fission",
                          move->name);
        UNIT_PUSH(unit, move->producers, stmt);
    }
    bool any = !move->array->rank;
    move->separable = UNIT_NEW(unit, bool, move->array->rank);
    for (int i = 0; i < move->array->rank; i++) {
        move->separable[i] = move->producers.count > 0;
        for (int j = 0; j < move->producers.count; j++)
            move->separable[i] &= producing_counter(move, move->producers.items[j], i) != NULL;
        any |= move->separable[i];
    }
    return any ||
           REFUSE(schedule,
                  "cannot produce '%s' in parts: no loop stores one of its positions in each "
                  "iteration; use compute_at before splitting its loops",
                  move->name);
}

/* From the first producer to the last consumer, nothing may change what the producers read. */
static bool check_inputs_unchanged(const Move *move, const Stmt *scope)
{
    Unit *unit = move->schedule->unit;
    const Stmt *producers = stmt_block(unit, move->producers.items, move->producers.count);
    const Array *changed = NULL;
    bool started = false;
    for (int i = 0; i < stmt_length(scope); i++) {
        const Stmt *stmt = stmt_at(scope, i);
        started |= stmt_writes(stmt, move->array);
        ArrayList written = started ? shared_arrays_written(unit, stmt) : (ArrayList){0};
        for (int j = 0; j < written.count; j++)
            if (written.items[j] != move->array && stmt_reads(producers, written.items[j]))
                changed = written.items[j];
        if (changed && stmt_reads(stmt, move->array))
            return REFUSE(move->schedule,
                          "cannot compute '%s' later: '%s', which it is made from, is "
                          "written in between; leave it where it is",
                          move->name, changed->name);
    }
    return true;
}

static const Stmt *move_in_scope(Move *move, const Facts *facts, const Stmt *scope)
{
    Unit *unit = move->schedule->unit;
    move->producers = (StmtList){0};
    if (!check_producers(move, scope) || !check_inputs_unchanged(move, scope))
        return scope;
    StmtList rest = {0};
    for (int i = 0; i < stmt_length(scope); i++)
        if (!stmt_writes(stmt_at(scope, i), move->array))
            UNIT_PUSH(unit, rest, compute_in_twin(unit, facts, stmt_at(scope, i), move));
    const Stmt *moved = stmt_block(unit, rest.items, rest.count);
    if (stmt_touches(moved, move->array) || !stmt_find_loop(moved, move->counter))
        REFUSE(move->schedule,
               "cannot compute '%s' in loop '%s': it is read outside that loop; choose a "
               "loop around all that read it",
               move->name, move->counter->name);
    return moved;
}

static const Stmt *move_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Move *move = context;
    for (int i = 0; i < stmt->count; i++) {
        const Stmt *child = stmt->children[i];
        if (child->kind != STMT_DECLARE || strcmp(child->array->name, move->name) != 0)
            continue;
        move->array = child->array;
        return stmt_pair(unit, stmt_slice(unit, stmt, 0, i),
                         move_in_scope(move, facts, stmt_slice(unit, stmt, i + 1, stmt->count)));
    }
    return facts_map_children(unit, facts, stmt, move_within, context);
}

bool schedule_compute_at(Schedule *schedule, const char *array, const char *loop)
{
    const Array *named = edit_find_array(schedule, array);
    Move move = {.schedule = schedule, .name = array, .counter = edit_find_loop(schedule, loop)};
    if (!named || !move.counter)
        return false;
    if (named->kind != ARRAY_TEMPORARY)
        return REFUSE(schedule, "compute_at moves a whet.array, and '%s' is not one; use stage",
                      array);
    return edit_commit(
        schedule, move_within(schedule->unit, edit_facts(schedule), schedule->kernel->body, &move));
}
