#include "core/lower/fpga/words.h"

#include "core/schedule/nest.h"

/* A short stream is a shift register. One that is to hold a tile may as well fill a block RAM. */
enum { SHORT_STREAM = 32, LONG_STREAM = 512 };

static bool is_on_chip_buffer(const Array *array)
{
    return array->is_buffer && !array_is_off_chip(array);
}

static bool subscripts_load(const Expr *const *subscripts, int rank)
{
    for (int i = 0; i < rank; i++)
        if (expr_may_fault(subscripts[i]))
            return true;
    return false;
}

static bool is_load_other_than(const Expr *expr, void *load)
{
    return expr_is_load(expr) && expr != load;
}

static const Expr *only_load(const Expr *value)
{
    const Expr *load = expr_find(value, is_load_other_than, NULL);
    return load && !expr_find(value, is_load_other_than, (void *)load) &&
                   !expr_may_divide_by_zero(value)
               ? load
               : NULL;
}

bool store_is_transfer(const Stmt *store, const Array *storage)
{
    const Expr *load = store->kind == STMT_STORE ? only_load(store->value) : NULL;
    if (!load || load->type != store->array->type ||
        subscripts_load(store->subscripts, store->rank))
        return false;
    if (array_storage(store->array) == storage)
        return store->value == load && is_on_chip_buffer(load->array);
    return array_storage(load->array) == storage && is_on_chip_buffer(store->array) &&
           store->update == UPDATE_NONE;
}

const Expr *port_offset(Unit *unit, const Port *port, const Expr *const *subscripts)
{
    const Expr *offset = expr_index(unit, 0);
    for (int i = 0; i < port->whole->rank; i++)
        offset = index_add(unit, index_multiply(unit, offset, port->extent[i]),
                           index_subtract(unit, subscripts[i], port->first[i]));
    return offset;
}

typedef struct {
    const Port *port;
    const Array *storage;
    bool *overshoots;
    Array *stream; /* of the region around the place, or NULL */
} Connection;

typedef struct {
    Unit *unit;
    const Connection *connection;
    StmtList loops; /* of the copy, outermost first */
    const Expr *guard;
    const Stmt *store;
    const Expr *load;
    bool is_outward;
    const Expr *const *subscripts; /* in the port's array */
    bool is_consecutive;           /* the last loop goes from element to element */

    /* Once it moves words. */
    const Facts *facts; /* for one word */
    const Symbol *lane; /* or NULL if only one is used */
    const Expr *place;  /* of the element in its word */
    const Expr *number; /* of the word */
    const Expr *within; /* that the lane is one of the copy's elements */
    bool may_overshoot; /* the last word may hold none of them */
} Copy;

/* Loops that move earlier dimensions go further out. */
static int weight_of(const Copy *copy, const Stmt *loop)
{
    int rank = copy->connection->port->whole->rank;
    for (int i = 0; i < rank; i++) {
        int64_t step = 0;
        if (expr_uses(copy->subscripts[i], loop->symbol))
            return 2 * (rank - i) -
                   (index_step(copy->unit, copy->subscripts[i], loop->symbol, &step) && step == 1);
    }
    return 2 * rank + 1;
}

static void sort_by_memory(Copy *copy)
{
    const Stmt **loops = copy->loops.items;
    for (int i = 0; i < copy->loops.count; i++)
        if (loops[i]->plan.pipeline || loops[i]->plan.unroll > 1 ||
            loops[i]->plan.mode != loops[0]->plan.mode)
            return;
    for (int i = 1; i < copy->loops.count; i++)
        for (int j = i; j > 0 && weight_of(copy, loops[j]) > weight_of(copy, loops[j - 1]); j--) {
            const Stmt *later = loops[j];
            loops[j] = loops[j - 1];
            loops[j - 1] = later;
        }
}

static bool find_copy(Copy *copy, const Stmt *stmt)
{
    Unit *unit = copy->unit;
    for (; stmt->kind == STMT_LOOP && stmt->plan.is_copy; stmt = stmt->body) {
        SymbolList outer = loop_counters(unit, copy->loops);
        if (expr_uses_any(stmt->first, outer) || expr_uses_any(stmt->end, outer) ||
            stmt->first->has_load || stmt->end->has_load)
            return false;
        UNIT_PUSH(unit, copy->loops, stmt);
    }
    copy->guard = stmt->is_guard ? stmt->condition : expr_bool(unit, true);
    copy->store = stmt->is_guard ? stmt->body : stmt;
    if (copy->guard->has_load || !store_is_transfer(copy->store, copy->connection->storage))
        return false;
    copy->load = only_load(copy->store->value);
    copy->is_outward = array_storage(copy->store->array) == copy->connection->storage;
    copy->subscripts = copy->is_outward ? copy->store->subscripts : copy->load->operands;
    sort_by_memory(copy);
    copy->is_consecutive =
        copy->loops.count && weight_of(copy, copy->loops.items[copy->loops.count - 1]) == 1;
    return true;
}

static const Array *make_word(const Copy *copy, const char *role)
{
    const Port *port = copy->connection->port;
    const Expr *lanes = expr_index(copy->unit, port->lanes);
    Array *word = array_new(copy->unit, ARRAY_TEMPORARY, port->array->type,
                            arena_format(&copy->unit->arena, "%s_%s", port->name, role),
                            port->lanes > 1, &lanes);
    word->position = copy->store->position;
    word->memory = MEMORY_PRIVATE;
    word->is_word = true;
    return word;
}

static const Stmt *move_word(const Copy *copy, StmtKind kind, const Array *word,
                             const Array *channel)
{
    return stmt_new(copy->unit, &(Stmt){.kind = kind,
                                        .position = copy->store->position,
                                        .array = word,
                                        .channel = channel,
                                        .rank = channel->kind != ARRAY_STREAM,
                                        .subscripts = &copy->number});
}

static const Stmt *read_word(const Copy *copy, const Array *word, const Array *channel)
{
    return stmt_pair(copy->unit, stmt_declare(copy->unit, word),
                     move_word(copy, STMT_READ, word, channel));
}

static const Expr *in_word(const Copy *copy, const Array *word)
{
    return expr_load(copy->unit, word, &copy->place);
}

static const Stmt *set_in_word(const Copy *copy, const Array *word, Update update,
                               const Expr *value)
{
    return stmt_store(copy->unit, copy->store->position, word, &copy->place, update, value);
}

static const Stmt *each_lane(const Copy *copy, const Expr *guard, const Stmt *store)
{
    store = stmt_guard(copy->unit, guard, store);
    return copy->lane ? unrolled_loop(copy->unit, copy->lane, copy->connection->port->lanes, store)
                      : store;
}

static const Stmt *with_value(const Copy *copy, const Expr *value)
{
    Stmt store = *copy->store;
    store.value = value;
    return stmt_new(copy->unit, &store);
}

static const Stmt *outer_half(const Copy *copy, const Stmt *body)
{
    Stmt half = *stmt_process(copy->unit, copy->connection->port->name, body);
    half.channel = copy->connection->stream;
    return stmt_new(copy->unit, &half);
}

/* A port of single elements, through a stream. */
static const Stmt *stream_element(const Copy *copy)
{
    Unit *unit = copy->unit;
    const Array *stream = copy->connection->stream, *word = make_word(copy, "value");
    const Stmt *send[] = {stmt_declare(unit, word),
                          set_in_word(copy, word, UPDATE_NONE, copy->store->value),
                          move_word(copy, STMT_WRITE, word, stream)};
    const Stmt *sender = stmt_block(unit, send, COUNT_OF(send));
    word = make_word(copy, "value");
    const Stmt *receiver =
        stmt_pair(unit, read_word(copy, word, stream), with_value(copy, in_word(copy, word)));
    return stmt_guard(unit, copy->guard,
                      copy->is_outward ? stmt_pair(unit, sender, outer_half(copy, receiver))
                                       : stmt_pair(unit, outer_half(copy, sender), receiver));
}

static const Facts *lane_facts(const Copy *copy)
{
    return facts_in_body(copy->unit, copy->facts,
                         each_lane(copy, expr_bool(copy->unit, true), copy->store));
}

/* What the guard of a copy leaves out of a buffer is never used, so it may as well be moved. */
static const Expr *buffer_guard(const Copy *copy)
{
    Unit *unit = copy->unit;
    if (expr_is_constant(copy->guard) || !copy->lane)
        return condition_and(unit, copy->within, copy->guard);
    const Expr *inside =
        copy->is_outward ? condition_in_bounds(unit, copy->load->array, copy->load->operands)
                         : condition_in_bounds(unit, copy->store->array, copy->store->subscripts);
    return facts_prove(unit, facts_assume(unit, lane_facts(copy), copy->within), inside)
               ? copy->within
               : condition_and(unit, copy->within, copy->guard);
}

/* The unit's buffer covers all that an unguarded copy reads, so the reads make one burst. */
static const Stmt *copy_word_in(const Copy *copy)
{
    Unit *unit = copy->unit;
    const Array *stream = copy->connection->stream, *word = make_word(copy, "word");
    const Stmt *fetch = read_word(copy, word, copy->connection->port->array);
    if (stream) {
        fetch = outer_half(copy, stmt_pair(unit, fetch, move_word(copy, STMT_WRITE, word, stream)));
        word = make_word(copy, "word");
        fetch = stmt_pair(unit, fetch, read_word(copy, word, stream));
    }
    Map lane = {.arena = &unit->arena};
    map_put(&lane, copy->load, in_word(copy, word));
    const Stmt *store = with_value(copy, expr_replace(unit, copy->store->value, &lane));
    return stmt_pair(unit, fetch, each_lane(copy, buffer_guard(copy), store));
}

/* What lies outside the array may be overwritten; and outside the box that goes back to the host,
 * if nothing reads it. */
static ExprList needed_guards(const Copy *copy)
{
    Unit *unit = copy->unit;
    const Port *port = copy->connection->port;
    ExprList parts = condition_parts(unit, condition_and(unit, copy->within, copy->guard));
    ExprList needed = {0};
    const Facts *facts = lane_facts(copy);
    if (parts.count)
        facts = facts_assume(unit, facts, condition_in_bounds(unit, port->whole, copy->subscripts));
    for (int i = 0; parts.count && !port->is_read && i < port->whole->rank; i++)
        facts = facts_assume(
            unit, facts,
            condition_within(unit, copy->subscripts[i], port->kept_first[i], port->kept_end[i]));
    for (int i = 0; i < parts.count; i++)
        if (!facts_prove(unit, facts, parts.items[i]))
            UNIT_PUSH(unit, needed, parts.items[i]);
    return needed;
}

/* A word that is written in part, or added to, has to be read first. */
static const Stmt *write_back(const Copy *copy, const Array *word, ExprList lane_guards)
{
    Unit *unit = copy->unit;
    const Array *memory = copy->connection->port->array;
    if (copy->lane && !lane_guards.count && copy->store->update == UPDATE_NONE)
        return move_word(copy, STMT_WRITE, word, memory);
    const Array *old = make_word(copy, "merged");
    const Stmt *steps[] = {
        read_word(copy, old, memory),
        each_lane(copy, condition_join(unit, lane_guards),
                  set_in_word(copy, old, copy->store->update, in_word(copy, word))),
        move_word(copy, STMT_WRITE, old, memory)};
    return stmt_block(unit, steps, COUNT_OF(steps));
}

/* A condition on a word would break the burst, so a word that is read anyway always goes back. */
static const Stmt *copy_word_out(const Copy *copy)
{
    Unit *unit = copy->unit;
    ExprList needed = needed_guards(copy), by_lane = {0}, by_word = {0};
    if (copy->may_overshoot)
        UNIT_PUSH(unit, needed, copy->within);
    const Expr *all = condition_join(unit, needed);
    bool is_merged =
        copy->lane && (copy->store->update != UPDATE_NONE || expr_uses(all, copy->lane));
    *(is_merged ? &by_lane : &by_word) = condition_parts(unit, all);
    const Array *stream = copy->connection->stream, *word = make_word(copy, "word");
    const Stmt *gather = stmt_pair(
        unit, stmt_declare(unit, word),
        each_lane(copy, buffer_guard(copy), set_in_word(copy, word, UPDATE_NONE, copy->load)));
    if (stream) {
        gather = stmt_pair(unit, gather, move_word(copy, STMT_WRITE, word, stream));
        word = make_word(copy, "word");
    }
    const Stmt *write = write_back(copy, word, by_lane);
    if (stream)
        write = outer_half(copy, stmt_pair(unit, read_word(copy, word, stream), write));
    return stmt_guard(unit, condition_join(unit, by_word), stmt_pair(unit, gather, write));
}

/* The last loop goes over words instead. Where its start in a word varies, it always takes as many
 * as it may need, so that they make a burst. */
static void count_in_words(Copy *copy)
{
    Unit *unit = copy->unit;
    const Port *port = copy->connection->port;
    const Stmt **last = &copy->loops.items[copy->loops.count - 1], *loop = *last;
    const Expr *lanes = expr_index(unit, port->lanes), *extent = loop_extent(unit, loop);
    const Expr *start =
        expr_substitute(unit, port_offset(unit, port, copy->subscripts), loop->symbol, loop->first);
    const Expr *skipped = simplify_expr(unit, NULL, expr_binary(unit, EXPR_MODULO, start, lanes));
    const Expr *most = expr_is_constant(skipped) ? skipped : index_plus(unit, lanes, -1);

    Stmt words = *loop;
    words.symbol = nest_counter(unit, "word");
    *last = stmt_with_range(unit, &words, expr_index(unit, 0),
                            index_ceiling_divide(unit, index_add(unit, extent, most), port->lanes),
                            loop->body);
    copy->lane = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "lane");
    copy->place = expr_symbol(unit, copy->lane);
    const Expr *word = expr_symbol(unit, words.symbol);
    copy->number = index_add(unit, expr_binary(unit, EXPR_FLOOR_DIVIDE, start, lanes), word);
    const Expr *begun = index_subtract(unit, index_times(unit, word, port->lanes), skipped);
    const Expr *element = index_add(unit, loop->first, index_add(unit, begun, copy->place));
    copy->within = condition_within(unit, element, loop->first, loop->end);
    copy->guard = expr_substitute(unit, copy->guard, loop->symbol, element);
    copy->store = stmt_substitute(unit, copy->store, loop->symbol, element);
    copy->load = only_load(copy->store->value);
    copy->subscripts = copy->is_outward ? copy->store->subscripts : copy->load->operands;
    *copy->connection->overshoots |= copy->may_overshoot = most != skipped;
}

static const Stmt *by_words(Copy *copy, const Facts *facts)
{
    Unit *unit = copy->unit;
    const Port *port = copy->connection->port;
    if (copy->is_consecutive) {
        count_in_words(copy);
    } else {
        const Expr *offset = port_offset(unit, port, copy->subscripts);
        copy->number = expr_binary(unit, EXPR_FLOOR_DIVIDE, offset, expr_index(unit, port->lanes));
        copy->place = expr_binary(unit, EXPR_MODULO, offset, expr_index(unit, port->lanes));
        copy->within = expr_bool(unit, true);
    }
    for (int i = 0; i < copy->loops.count; i++)
        facts = facts_in_body(unit, facts, copy->loops.items[i]);
    copy->facts = facts;
    copy->within = simplify_expr(unit, lane_facts(copy), copy->within);
    return copy->is_outward ? copy_word_out(copy) : copy_word_in(copy);
}

static const Stmt *rebuild_copy(Copy *copy, const Facts *facts)
{
    Unit *unit = copy->unit;
    const Connection *connection = copy->connection;
    const Stmt *nest = connection->port->lanes > 1 ? by_words(copy, facts)
                       : connection->stream        ? stream_element(copy)
                                                   : stmt_guard(unit, copy->guard, copy->store);
    int64_t words = 1;
    for (int i = copy->loops.count - 1; i >= 0; i--) {
        int64_t extent = constant_extent(unit, copy->loops.items[i]);
        words = extent < 0 || extent > LONG_STREAM || words > LONG_STREAM ? LONG_STREAM
                                                                          : words * extent;
        nest = stmt_with_body(unit, copy->loops.items[i], nest);
    }
    if (connection->stream && words > SHORT_STREAM)
        connection->stream->depth = LONG_STREAM;
    return connection->port->lanes > 1 ? simplify_stmt(unit, facts, nest) : nest;
}

/* A process of its own can repeat the loops and conditions around a copy only if they load nothing.
 */
static bool only_copies(Unit *unit, const Stmt *stmt, const Array *storage)
{
    if (!stmt || !stmt_touches(stmt, storage))
        return true;
    if (stmt->kind == STMT_STORE)
        return store_is_transfer(stmt, storage);
    ExprList control = stmt_own_exprs(unit, stmt);
    for (int i = 0; i < control.count; i++)
        if (control.items[i]->has_load)
            return false;
    for (int i = 0; i < stmt->count; i++)
        if (!only_copies(unit, stmt->children[i], storage))
            return false;
    return stmt->kind != STMT_WHILE && only_copies(unit, stmt->body, storage) &&
           only_copies(unit, stmt->otherwise, storage);
}

static bool is_load_of(const Expr *expr, void *storage)
{
    return expr_is_load(expr) && array_storage(expr->array) == storage;
}

static Array *open_stream(Unit *unit, const Connection *connection, const Stmt *region)
{
    const Port *port = connection->port;
    const Array *storage = connection->storage;
    if (!only_copies(unit, region, storage) ||
        (stmt_writes(region, storage) && stmt_find_expr(region, is_load_of, (void *)storage)))
        return NULL;
    const Expr *lanes = expr_index(unit, port->lanes);
    Array *stream = array_new(unit, ARRAY_STREAM, storage->type,
                              arena_format(&unit->arena, "%s_stream", port->name), 1, &lanes);
    stream->position = region->position;
    stream->depth = SHORT_STREAM;
    return stream;
}

static const Stmt *connect_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Connection connection = *(Connection *)context;
    if (!stmt_touches(stmt, connection.storage))
        return stmt;
    Copy copy = {.unit = unit, .connection = &connection};
    if (find_copy(&copy, stmt))
        return rebuild_copy(&copy, facts);
    if (stmt_is_open_region(stmt))
        connection.stream = open_stream(unit, &connection, stmt);
    return facts_map_children(unit, facts, stmt, connect_within, &connection);
}

const Stmt *copies_by_words(Lowering *lowering, const Stmt *body, const Port *port,
                            const Array *storage, bool *overshoots)
{
    return connect_within(
        lowering->unit, lowering->facts, body,
        &(Connection){.port = port, .storage = storage, .overshoots = overshoots});
}
