#include "core/schedule/nest.h"

static const Stmt *guard_leaves(Unit *unit, const Stmt *stmt, void *condition)
{
    if (stmt->kind == STMT_DECLARE)
        return stmt;
    if (stmt->kind == STMT_BLOCK ||
        (stmt->kind == STMT_LOOP && !expr_may_fault(stmt->first) && !expr_may_fault(stmt->end)))
        return stmt_map_children(unit, stmt, guard_leaves, condition);
    return stmt_guard(unit, condition, stmt);
}

const Stmt *nest_guard(Unit *unit, const Expr *condition, const Stmt *stmt)
{
    return guard_leaves(unit, stmt, (void *)condition);
}

static const Stmt *branch_within(Unit *unit, const Stmt *stmt, void *context)
{
    const Stmt *branch = context;
    if (stmt->kind == STMT_DECLARE)
        return stmt;
    if (stmt->kind == STMT_BLOCK ||
        (stmt->kind == STMT_LOOP && !expr_may_fault(stmt->first) && !expr_may_fault(stmt->end)))
        return stmt_map_children(unit, stmt, branch_within, context);
    return stmt_if(unit, branch->position, branch->condition, stmt, NULL);
}

const Stmt *nest_open_branches(Unit *unit, const Stmt *branch)
{
    if (branch->is_guard)
        return nest_guard(unit, branch->condition, branch->body);
    const Stmt *opened = branch_within(unit, branch->body, (void *)branch);
    if (!branch->otherwise)
        return opened;
    Stmt opposite = {.position = branch->position,
                     .condition = condition_not(unit, branch->condition)};
    return stmt_pair(unit, opened, branch_within(unit, branch->otherwise, &opposite));
}

const Stmt *nest_loops(Unit *unit, int count, const Symbol *const *counters,
                       const Expr *const *extents, LoopPlan plan, const Stmt *body)
{
    for (int i = count - 1; i >= 0; i--)
        body = stmt_new(unit, &(Stmt){.kind = STMT_LOOP,
                                      .position = body->position,
                                      .symbol = counters[i],
                                      .first = expr_index(unit, 0),
                                      .end = extents[i],
                                      .plan = plan,
                                      .body = body});
    return body;
}

const Symbol *nest_counter(Unit *unit, const char *stem)
{
    Symbol *counter = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, stem);
    counter->is_derived = true;
    return counter;
}

const Stmt *nest_split(Unit *unit, const Facts *facts, const Stmt *loop, const Symbol *outer,
                       const Symbol *inner, const Expr *count, const Expr *size, int64_t shift)
{
    const Expr *zero = expr_index(unit, 0);
    const Expr *tile = index_multiply(unit, expr_symbol(unit, outer), size);
    const Expr *value = index_add(unit, index_plus(unit, loop->first, -shift),
                                  index_add(unit, tile, expr_symbol(unit, inner)));
    const Stmt *tiles = stmt_loop(unit, loop->position, outer, zero, count, loop->body);
    Stmt points = *loop;
    points.symbol = inner;
    points.first = zero;
    points.end = size;

    const Facts *inside =
        facts_in_body(unit, facts_in_body(unit, facts, tiles), stmt_new(unit, &points));
    const Expr *started =
        shift ? condition_at_most(unit, loop->first, value) : expr_bool(unit, true);
    const Expr *unfinished = condition_less(unit, value, loop->end);
    const Expr *guard =
        facts_prove(unit, inside, unfinished) ? started : condition_and(unit, started, unfinished);
    points.body = nest_guard(unit, guard, stmt_substitute(unit, loop->body, loop->symbol, value));
    return stmt_with_body(unit, tiles, stmt_new(unit, &points));
}

const Stmt *nest_tile(Unit *unit, const Facts *facts, const Stmt *loop, int64_t size)
{
    const char *stem = loop->symbol->stem;
    const Symbol *outer = nest_counter(unit, stem), *inner = nest_counter(unit, stem);
    return nest_split(unit, facts, loop, outer, inner,
                      index_ceiling_divide(unit, loop_extent(unit, loop), size),
                      expr_index(unit, size), 0);
}

typedef struct {
    const Expr *index;
    bool last, flat;
} Expansion;

static void add_subscript(Unit *unit, const Array *accessed, const Expr **subscripts, void *context)
{
    const Expansion *expansion = context;
    int rank = accessed->rank;
    if (expansion->flat) {
        subscripts[0] = array_offset(unit, accessed, subscripts);
        rank = 1;
    }
    for (int i = rank; !expansion->last && i > 0; i--)
        subscripts[i] = subscripts[i - 1];
    subscripts[expansion->last ? rank : 0] = expansion->index;
}

static const Array *expanded_array(Unit *unit, const Array *old, const Expansion *expansion,
                                   const Expr *extent)
{
    int rank = expansion->flat ? 1 : old->rank;
    const Expr **shape = UNIT_NEW(unit, const Expr *, rank + 1);
    for (int i = 0; i < rank; i++)
        shape[i + !expansion->last] = expansion->flat ? array_elements(unit, old) : old->shape[i];
    shape[expansion->last ? rank : 0] = extent;
    Array *expanded = array_new(unit, ARRAY_TEMPORARY, old->type, old->name, rank + 1, shape);
    expanded->position = old->position;
    expanded->memory = old->memory;
    expanded->is_buffer = old->is_buffer;
    if (!expansion->last && !expansion->flat) {
        for (int i = 0; i < rank; i++)
            expanded->strides[i + 1] = old->strides[i];
        expanded->strides[0] = array_elements(unit, old);
    }
    return expanded;
}

static bool note_loaded_view(const Expr *expr, void *viewed)
{
    if (expr_is_load(expr) && expr->array->base)
        map_put(viewed, expr->array->base, expr);
    return false;
}

static bool note_stored_view(const Stmt *stmt, void *viewed)
{
    if (stmt->kind == STMT_STORE && stmt->array->base)
        map_put(viewed, stmt->array->base, stmt);
    return false;
}

const Stmt *nest_expand_all(Unit *unit, const Stmt *stmt, ArrayList arrays, const Expr *index,
                            const Expr *extent, bool last)
{
    if (!arrays.count)
        return stmt;
    Map viewed = {.arena = &unit->arena}, redirections = viewed;
    stmt_find_load(stmt, note_loaded_view, &viewed);
    stmt_find(stmt, note_stored_view, &viewed);
    Expansion expansions[] = {{index, last, false}, {index, last, true}};
    Redirection *each = UNIT_NEW(unit, Redirection, arrays.count);
    for (int i = 0; i < arrays.count; i++) {
        const Array *old = arrays.items[i];
        Expansion *expansion = &expansions[map_get(&viewed, old) != NULL];
        arrays.items[i] = expanded_array(unit, old, expansion, extent);
        each[i] = (Redirection){.from = old,
                                .to = arrays.items[i],
                                .with_views = true,
                                .move = add_subscript,
                                .context = expansion};
        if (!map_get(&redirections, old))
            map_put(&redirections, old, &each[i]);
    }
    return accesses_redirect_all(unit, stmt, &redirections);
}

const Stmt *nest_expand(Unit *unit, const Stmt *stmt, const Array **array, const Expr *index,
                        const Expr *extent, bool last)
{
    return nest_expand_all(unit, stmt, (ArrayList){array, 1}, index, extent, last);
}

typedef struct {
    const Array *old;
    Memory memory;
    Map placed; /* the array and its views */
} Placing;

static const Array *placed_array(Unit *unit, const Array *array, void *context)
{
    Placing *placing = context;
    if (array_storage(array) != placing->old)
        return array;
    if (!map_get(&placing->placed, array)) {
        Array *placed = arena_copy(&unit->arena, array, sizeof *array);
        placed->memory = placing->memory;
        placed->base = array->base ? placed_array(unit, array->base, placing) : NULL;
        map_put(&placing->placed, array, placed);
    }
    return map_get(&placing->placed, array);
}

const Stmt *nest_place(Unit *unit, const Stmt *stmt, const Array **array, Memory memory)
{
    Placing placing = {*array, memory, {.arena = &unit->arena}};
    *array = placed_array(unit, *array, &placing);
    return stmt_rewrite_arrays(unit, stmt, placed_array, &placing);
}

typedef struct {
    Unit *unit;
    Map users; /* by storage: the places of the statements that touch it, in order */
    int place;
} Census;

typedef LIST(int) Places;

static void note_user(Census *census, const Array *array)
{
    Places *places = array ? (Places *)map_get(&census->users, array_storage(array)) : NULL;
    if (places && (!places->count || places->items[places->count - 1] != census->place))
        UNIT_PUSH(census->unit, *places, census->place);
}

static bool note_loader(const Expr *expr, void *census)
{
    note_user(census, expr_is_load(expr) ? expr->array : NULL);
    return false;
}

static bool note_storer(const Stmt *stmt, void *census)
{
    note_user(census, stmt->array);
    note_user(census, stmt->channel);
    return false;
}

static Map find_users(Unit *unit, const Stmt *block)
{
    Census census = {unit, {.arena = &unit->arena}};
    for (; census.place < stmt_length(block); census.place++) {
        const Stmt *child = stmt_at(block, census.place);
        if (child->kind == STMT_DECLARE && !map_get(&census.users, child->array))
            map_put(&census.users, child->array, UNIT_NEW(unit, Places, 1));
        if (child->kind != STMT_DECLARE && census.users.count) {
            stmt_find(child, note_storer, &census);
            stmt_find_load(child, note_loader, &census);
        }
    }
    return census.users;
}

static const Stmt *declarations_of(Unit *unit, ArrayList arrays)
{
    const Stmt **declarations = UNIT_NEW(unit, const Stmt *, arrays.count);
    for (int i = 0; i < arrays.count; i++)
        declarations[i] = stmt_declare(unit, arrays.items[i]);
    return stmt_block(unit, declarations, arrays.count);
}

/* Declares the arrays before `twins` of `loop`, with a copy for each iteration; NULL if they have
 * no bound. */
static const Stmt *share_privates(Unit *unit, const Facts *facts, const Stmt *loop,
                                  const Stmt *twins, ArrayList arrays)
{
    const Expr *index = index_subtract(unit, expr_symbol(unit, loop->symbol), loop->first);
    const Expr *extent = bound_by_sizes(unit, facts, loop_extent(unit, loop));
    if (arrays.count && !extent)
        return NULL;
    twins = nest_expand_all(unit, twins, arrays, index, extent, false);
    return stmt_pair(unit, declarations_of(unit, arrays), twins);
}

/* The loop around each run of its body, without the declarations, which go to `privates`. */
static StmtList cut_into_twins(Unit *unit, const Stmt *loop, const bool *cuts, ArrayList *privates)
{
    StmtList twins = {0}, run = {0};
    for (int i = 0, length = stmt_length(loop->body); i <= length; i++) {
        if (run.count && (i == length || (cuts && cuts[i]))) {
            UNIT_PUSH(unit, twins,
                      stmt_with_body(unit, loop, stmt_block(unit, run.items, run.count)));
            run = (StmtList){0};
        }
        const Stmt *child = i < length ? stmt_at(loop->body, i) : NULL;
        if (child && child->kind == STMT_DECLARE)
            UNIT_PUSH(unit, *privates, child->array);
        else if (child)
            UNIT_PUSH(unit, run, child);
    }
    return twins;
}

const Stmt *nest_lift_declarations(Unit *unit, const Facts *facts, const Stmt *loop)
{
    ArrayList privates = {0};
    StmtList whole = cut_into_twins(unit, loop, NULL, &privates);
    return share_privates(unit, facts, loop, stmt_block(unit, whole.items, whole.count), privates);
}

const Stmt *nest_distribute(Unit *unit, const Facts *facts, const Stmt *loop, const bool *cuts,
                            const Array **stuck)
{
    ArrayList privates = {0}, crossing = {0};
    StmtList twins = cut_into_twins(unit, loop, cuts, &privates);
    Map users = find_users(unit, stmt_pair(unit, declarations_of(unit, privates),
                                           stmt_block(unit, twins.items, twins.count)));
    ArrayList *own = UNIT_NEW(unit, ArrayList, twins.count);
    for (int i = privates.count - 1; i >= 0; i--) {
        const Places *places = map_get(&users, privates.items[i]);
        if (places->count == 1)
            UNIT_PUSH(unit, own[places->items[0] - privates.count], privates.items[i]);
    }
    for (int i = 0; i < privates.count; i++) {
        Places *places = (Places *)map_get(&users, privates.items[i]);
        if (places->count > 1)
            UNIT_PUSH(unit, crossing, privates.items[i]);
        places->count = 0; /* twins of a declaration share one expanded array */
    }
    for (int i = 0; i < twins.count; i++)
        twins.items[i] = stmt_with_body(
            unit, loop, stmt_pair(unit, declarations_of(unit, own[i]), twins.items[i]->body));
    *stuck = crossing.count ? crossing.items[0] : NULL;
    return share_privates(unit, facts, loop, stmt_block(unit, twins.items, twins.count), crossing);
}

const Stmt *nest_edit_declarations(Unit *unit, const Facts *facts, const Stmt *block,
                                   DeclarationEdit *edit, void *context)
{
    Map users = find_users(unit, block);
    if (!users.count || block->kind != STMT_BLOCK)
        return block;
    const Stmt **children =
        arena_copy(&unit->arena, block->children, (size_t)block->count * sizeof(const Stmt *));
    for (int i = block->count - 1; i >= 0 && !unit->diagnostic.failed; i--) {
        if (block->children[i]->kind != STMT_DECLARE)
            continue;
        Stmt declaration = *children[i];
        Places *places = (Places *)map_get(&users, declaration.array);
        int end = places->count;
        while (places->count && places->items[places->count - 1] > i)
            places->count--;
        /* They travel as the bodies of processes, which keep them apart. */
        StmtList parts = {0};
        for (int j = places->count; j < end; j++)
            UNIT_PUSH(
                unit, parts,
                stmt_new(unit, &(Stmt){.kind = STMT_PROCESS, .body = children[places->items[j]]}));
        const Stmt *edited =
            edit(unit, facts, &declaration, stmt_block(unit, parts.items, parts.count), context);
        for (int j = 0; j < parts.count; j++)
            children[places->items[places->count + j]] = stmt_at(edited, j)->body;
        children[i] = stmt_new(unit, &declaration);
    }
    return stmt_block(unit, children, block->count);
}
