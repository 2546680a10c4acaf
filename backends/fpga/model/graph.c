#include "backends/fpga/model/builder.h"

#include "core/analysis/polynomial.h"

/* A signal, good while the stamp is the present one. */
typedef struct {
    Signal signal;
    int stamp;
} Stamped;

struct Workspace {
    Stamped *symbols, *exprs; /* by their ids */
    size_t expr_count;
    int graph_stamp, stmt_stamp;
};

enum { TAG_SYMBOL = 1000, TAG_REAL, TAG_CELL, TAG_JOIN };

static Signal evaluate(Builder *builder, const Expr *expr);

static void bind(Builder *builder, const Symbol *symbol, Signal signal)
{
    Workspace *workspace = builder->model->workspace;
    workspace->symbols[symbol->id] = (Stamped){signal, workspace->graph_stamp};
    workspace->stmt_stamp++;
}

static Signal leaf(Builder *builder, int bits, uint64_t tag, uint64_t identity)
{
    return signal_operation(builder, OPERATOR_WIRE, bits, hash_mix(tag, identity), NULL, 0);
}

static bool note_written(const Stmt *stmt, void *written)
{
    if (stmt_own_target(stmt))
        map_put(written, array_storage(stmt_own_target(stmt)), stmt);
    return false;
}

static Use *use_of(Builder *builder, const Array *array)
{
    Use *use = (Use *)map_get(&builder->uses, array);
    if (use)
        return use;
    use = ARENA_NEW(&builder->model->arena, Use, 1);
    use->storage = storage_of(builder->model, array);
    use->is_written = map_get(&builder->written, array_storage(array));
    LIST_PUSH(&builder->model->arena, builder->graph->uses, use);
    map_put(&builder->uses, array, use);
    return use;
}

/* How often the present place runs, for each run of the graph. */
static double chance_here(Builder *builder)
{
    double chance = 1;
    for (const Scope *scope = builder->scope; builder->predicate.node && scope;
         scope = scope->outer) {
        double *known = (double *)map_get(&builder->chances, scope->stmt);
        if (!known)
            continue;
        if (*known > 1)
            *known = scope_chance(builder->model->unit, scope->outer, scope->stmt->condition);
        chance *= *known < 0 ? 1 : scope->is_otherwise ? 1 - *known : *known;
    }
    return chance;
}

static Cell *add_cell(Builder *builder, Use *use, const Signal *address, int rank)
{
    Arena *arena = &builder->model->arena;
    Cell *cell = ARENA_NEW(arena, Cell, 1);
    *cell = (Cell){use, arena_copy(arena, address, sizeof *address * (size_t)rank),
                   .late_copy = builder->late_copy, .is_conditional = builder->predicate.node != 0,
                   .chance = use->storage->kind >= STORAGE_FIFO ? chance_here(builder) : 1};
    for (int i = 0; i < rank; i++)
        cell->loops |= builder_node(builder, address[i].node)->loops;
    LIST_PUSH(arena, use->cells, cell);
    return cell;
}

static Cell *cell_at(Builder *builder, const Array *array, const Expr *const *subscripts)
{
    Use *use = use_of(builder, array);
    Signal address[4 * LIMIT_RANK];
    int rank = array->rank < COUNT_OF(address) ? array->rank : COUNT_OF(address);
    uint64_t hash = hash_mix(hash_mix(TAG_CELL, (uintptr_t)use), (uint64_t)use->generation);
    uint64_t symbols = 0;
    for (int i = 0; i < rank; i++) {
        address[i] = evaluate(builder, subscripts[i]);
        hash = hash_mix(hash_mix(hash, (uint64_t)address[i].node), (uint64_t)address[i].offset);
        symbols |= subscripts[i]->symbol_mask;
    }
    /* The tool does not see that copies of a partly unrolled body read the same element. */
    if (symbols & builder->copied_symbols && !use->is_written)
        hash = hash_mix(hash, builder->copy);
    int *number = table_at(&builder->numbers, hash);
    if (!*number) {
        *number = use->cells.count + 1;
        Cell *cell = add_cell(builder, use, address, rank);
        cell->offset = rank ? subscripts[0] : NULL;
        return cell;
    }
    return use->cells.items[*number - 1];
}

static int latest_subscript(const Cell *cell, int rank)
{
    int latest = 0;
    for (int i = 0; i < rank && i < 4 * LIMIT_RANK; i++)
        latest = cell->address[i].node > latest ? cell->address[i].node : latest;
    return latest;
}

static Signal read_cell(Builder *builder, Cell *cell)
{
    if (cell->is_stored || cell->read)
        return cell->value;
    const Use *use = cell->use;
    const Array *array = use->storage->array;
    bool is_fresh = use->is_written || use->storage->kind == STORAGE_FIFO;
    uint64_t loops = cell->loops | (is_fresh ? VARIES_ALWAYS : 0);
    cell->read = builder_add(
        builder,
        (Node){OPERATOR_READ,
               bits_of_type(array->type),
               {latest_subscript(cell, array->kind == ARRAY_STREAM ? 0 : array->rank), use->whole},
               .loops = loops,
               .divisor = 1,
               .step = loops & (builder->graph->inner | VARIES_ALWAYS) ? NO_STEP : 0,
               .cell = cell});
    cell->value = (Signal){cell->read};
    return cell->value;
}

static Signal evaluate_load(Builder *builder, const Expr *load)
{
    const Array *array = load->array;
    Signal index = array->kind == ARRAY_CONSTANT && array->rank == 1
                       ? evaluate(builder, load->operands[0])
                       : (Signal){1};
    if (!index.node && index.offset >= 0 && index.offset < array->shape[0]->integer)
        return evaluate(builder, array->values[index.offset]);
    return read_cell(builder, cell_at(builder, array, load->operands));
}

static Signal evaluate(Builder *builder, const Expr *expr)
{
    Workspace *workspace = builder->model->workspace;
    if (expr->kind == EXPR_INTEGER)
        return (Signal){0, expr->integer};
    if (expr->kind == EXPR_REAL)
        return leaf(builder, bits_of_type(expr->type), TAG_REAL, expr->hash);
    if (expr->kind == EXPR_SYMBOL) {
        const Stamped *bound = &workspace->symbols[expr->symbol->id];
        return bound->stamp == workspace->graph_stamp
                   ? bound->signal
                   : leaf(builder, bits_of_type(expr->type), TAG_SYMBOL, expr->hash);
    }
    Stamped *known = (size_t)expr->id < workspace->expr_count ? &workspace->exprs[expr->id] : NULL;
    if (known && known->stamp == workspace->stmt_stamp)
        return known->signal;
    Signal signal, operands[3] = {0};
    if (expr_is_load(expr)) {
        signal = evaluate_load(builder, expr);
    } else {
        for (int i = 0; i < expr->count && i < COUNT_OF(operands); i++) {
            bool is_ruled_out = expr->kind == EXPR_SELECT && i && !operands[0].node &&
                                (operands[0].offset != 0) != (i == 1);
            operands[i] = is_ruled_out ? (Signal){0} : evaluate(builder, expr->operands[i]);
        }
        signal = signal_of_expr(builder, expr, operands);
    }
    if (known)
        *known = (Stamped){signal, workspace->stmt_stamp};
    return signal;
}

static void run_store(Builder *builder, const Stmt *store)
{
    Type type = store->array->type;
    Signal value = evaluate(builder, store->value);
    Cell *cell = cell_at(builder, store->array, store->subscripts);
    Use *use = cell->use;
    if (store->update != UPDATE_NONE)
        value = signal_binary(builder, update_operator(store->update), type,
                              read_cell(builder, cell), value);
    bool keeps_old = cell->is_stored || cell->read ||
                     (use->storage->kind == STORAGE_REGISTERS && !use->is_declared);
    if (builder->predicate.node && keeps_old)
        value = signal_select(builder, type, builder->predicate, value, read_cell(builder, cell));
    cell->value = value;
    cell->is_stored = true;
    if (store->array->is_word && value.node)
        use->whole = signal_operation(builder, OPERATOR_WIRE, 0, TAG_JOIN,
                                      (Signal[]){{use->whole}, value}, 2)
                         .node;
}

static void run_transfer(Builder *builder, const Stmt *transfer)
{
    Use *word = use_of(builder, transfer->array), *channel = use_of(builder, transfer->channel);
    Signal address = transfer->rank ? evaluate(builder, transfer->subscripts[0]) : (Signal){0};
    Cell *cell = add_cell(builder, channel, &address, 1);
    cell->offset = transfer->rank ? transfer->subscripts[0] : NULL;
    if (transfer->kind == STMT_READ) {
        word->generation++;
        word->whole = read_cell(builder, cell).node;
    } else {
        cell->value = (Signal){word->whole};
        cell->is_stored = true;
    }
}

static void run(Builder *builder, const Stmt *stmt);

static void run_branch(Builder *builder, const Stmt *branch, Signal condition, bool is_otherwise)
{
    const Scope *scope = builder->scope;
    Signal predicate = builder->predicate;
    builder->scope = &(Scope){scope, branch, is_otherwise, scope ? scope->loops : 0};
    builder->predicate = signal_binary(builder, EXPR_AND, TYPE_BOOL, predicate, condition);
    run(builder, is_otherwise ? branch->otherwise : branch->body);
    builder->scope = scope;
    builder->predicate = predicate;
}

/* Both branches become hardware, but they take turns at a stream. */
static void run_both_branches(Builder *builder, const Stmt *branch, Signal condition)
{
    run_branch(builder, branch, condition, false);
    const Graph *graph = builder->graph;
    for (int i = 0; i < graph->uses.count; i++) {
        const Storage *storage = graph->uses.items[i]->storage;
        graph->uses.items[i]->exclusive += storage->kind >= STORAGE_FIFO &&
                                           stmt_touches(branch->body, storage->array) &&
                                           stmt_touches(branch->otherwise, storage->array);
    }
    run_branch(builder, branch,
               signal_binary(builder, EXPR_BIT_XOR, TYPE_BOOL, condition, (Signal){0, 1}), true);
}

static void run_if(Builder *builder, const Stmt *branch)
{
    static const double NOT_YET_KNOWN = 2;
    Signal condition = evaluate(builder, branch->condition);
    if (!condition.node) {
        if (condition.offset || branch->otherwise)
            run(builder, condition.offset ? branch->body : branch->otherwise);
        return;
    }
    if (!map_get(&builder->chances, branch))
        map_put(&builder->chances, branch,
                arena_copy(&builder->model->arena, &NOT_YET_KNOWN, sizeof NOT_YET_KNOWN));
    if (branch->otherwise)
        run_both_branches(builder, branch, condition);
    else
        run_branch(builder, branch, condition, false);
}

static void run_unrolled(Builder *builder, const Stmt *loop)
{
    Model *model = builder->model;
    Builder outside = *builder;
    Signal first = evaluate(builder, loop->first), end = evaluate(builder, loop->end);
    double trips = first.node == end.node ? (double)end.offset - (double)first.offset
                                          : scope_trips(model->unit, builder->scope, loop);
    bool is_remainder = tool_writes_out(model, loop);
    bool is_late = !loop_is_unrolled(model, loop) || builder->in_remainder;
    builder->in_remainder |= is_remainder;
    if (is_remainder)
        builder->copied_symbols |= (uint64_t)1 << (loop->symbol->id % 64);
    builder->scope =
        &(Scope){outside.scope, loop, false, outside.scope ? outside.scope->loops + 1 : 1};
    for (int i = 0; i < trips && model->operations++ < LIMIT_OPERATIONS; i++) {
        bind(builder, loop->symbol, (Signal){first.node, first.offset + i});
        if (is_late)
            builder->late_copy = ++builder->late_copies;
        if (is_remainder)
            builder->copy = hash_mix(outside.copy, (uint64_t)i);
        run(builder, loop->body);
    }
    builder->scope = outside.scope;
    builder->late_copy = outside.late_copy;
    builder->copied_symbols = outside.copied_symbols;
    builder->copy = outside.copy;
    builder->in_remainder = outside.in_remainder;
}

static void run(Builder *builder, const Stmt *stmt)
{
    builder->model->workspace->stmt_stamp++;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (int i = 0; i < stmt->count; i++)
            run(builder, stmt->children[i]);
        break;
    case STMT_DECLARE: {
        Use *use = use_of(builder, stmt->array);
        use->is_declared = true;
        use->generation++;
        use->whole = 0;
        break;
    }
    case STMT_STORE:
        run_store(builder, stmt);
        break;
    case STMT_READ:
    case STMT_WRITE:
        run_transfer(builder, stmt);
        break;
    case STMT_LET:
        bind(builder, stmt->symbol, evaluate(builder, stmt->value));
        break;
    case STMT_IF:
        run_if(builder, stmt);
        break;
    case STMT_LOOP:
        run_unrolled(builder, stmt);
        break;
    default:
        break;
    }
}

static uint64_t loop_bit(const Scope *scope)
{
    return (uint64_t)1 << (scope->loops < 63 ? scope->loops - 1 : 62);
}

static Signal bind_counter(Builder *builder, const Scope *scope, int unroll)
{
    const Stmt *loop = scope->stmt;
    int bits = loop->end->kind == EXPR_INTEGER ? bits_of_number(loop->end->integer)
                                               : bits_of_type(TYPE_INDEX) / 2;
    int node = builder_add(builder,
                           (Node){OPERATOR_WIRE, bits, .loops = loop_bit(scope), .divisor = unroll,
                                  .step = loop_bit(scope) == builder->graph->inner ? unroll : 0});
    Signal counter = {node, loop->first->kind == EXPR_INTEGER ? loop->first->integer : 0};
    bind(builder, loop->symbol, counter);
    return counter;
}

static void add_writes(Builder *builder, Use *use)
{
    const Array *array = use->storage->array;
    for (int i = 0; i < use->cells.count; i++) {
        Cell *cell = use->cells.items[i];
        int address = latest_subscript(cell, array->kind == ARRAY_STREAM ? 0 : array->rank);
        if (cell->is_stored && !(use->is_declared && use->storage->kind == STORAGE_REGISTERS))
            cell->write = builder_add(builder, (Node){OPERATOR_WRITE,
                                                      0,
                                                      {cell->value.node, address},
                                                      .loops = VARIES_ALWAYS,
                                                      .cell = cell});
    }
}

static void open_workspace(Model *model)
{
    if (!model->workspace) {
        Arena *arena = &model->arena;
        model->workspace = ARENA_NEW(arena, Workspace, 1);
        *model->workspace = (Workspace){ARENA_NEW(arena, Stamped, model->unit->symbol_count + 1),
                                        ARENA_NEW(arena, Stamped, model->unit->interned_count + 1),
                                        model->unit->interned_count + 1};
    }
    model->workspace->graph_stamp++;
}

Graph *graph_build(Model *model, const Scope *scope, const Stmt *const *stmts, int count,
                   bool is_loop, int unroll)
{
    open_workspace(model);
    Graph *graph = ARENA_NEW(&model->arena, Graph, 1);
    graph->inner = graph->loops = is_loop ? loop_bit(scope) : 0;
    graph->unroll = unroll;
    graph->scope = scope;
    Map empty = {.arena = &model->arena};
    Builder builder = {model, graph, {.arena = &model->arena}, empty,
                       empty, scope, .predicate = {0, 1},      .chances = empty};
    for (int i = 0; i < count; i++)
        stmt_find(stmts[i], note_written, &builder.written);
    builder_add(&builder, (Node){OPERATOR_WIRE});

    const Symbol *counter = is_loop ? scope->stmt->symbol : NULL;
    Signal first = counter ? bind_counter(&builder, scope, unroll) : (Signal){0};
    for (const Scope *outer = is_loop ? scope->outer : scope; outer; outer = outer->outer)
        if (outer->stmt->kind == STMT_LOOP)
            bind_counter(&builder, outer, 1);
    if (counter && unroll > 1)
        builder.copied_symbols = (uint64_t)1 << (counter->id % 64);
    for (int copy = 0; copy < unroll && model->operations++ < LIMIT_OPERATIONS; copy++) {
        if (counter)
            bind(&builder, counter, (Signal){first.node, first.offset + copy});
        builder.copy = (uint64_t)copy;
        for (int i = 0; i < count; i++)
            run(&builder, stmts[i]);
    }
    for (int i = 0; i < graph->uses.count; i++)
        add_writes(&builder, graph->uses.items[i]);
    return graph;
}
