/* From the code of one work-item to loops over all. What lies between two barriers becomes a nest
 * of loops over the group's items. The loops and conditions around a barrier run once for the
 * group, and a private value that crosses one gets an element for each item. */
#include "core/analysis/simplify.h"
#include "dsl/import/passes/passes.h"

typedef struct {
    Importer *importer;
    Unit *unit;
    Map varying;  /* the variables, values and counters that may differ among the items */
    Map declared; /* by variable: the innermost varying statement around its declaration */
    Map steering; /* the variables and values that the way to a barrier depends on */
    bool grew;
} Splitter;

static void add(Splitter *splitter, Map *set, const void *member)
{
    splitter->grew |= !map_get(set, member);
    map_put(set, member, member);
}

static const void *defined_by(const Stmt *stmt)
{
    return stmt->symbol ? (const void *)stmt->symbol : stmt->array;
}

static bool is_varying_leaf(const Expr *expr, void *context)
{
    const Splitter *splitter = context;
    if (expr->kind == EXPR_SYMBOL)
        return map_get(&splitter->varying, expr->symbol);
    const Array *array = expr->kind == EXPR_LOAD ? expr->array : NULL;
    return array && array->kind == ARRAY_TEMPORARY && array->memory != MEMORY_LOCAL &&
           (array->rank || map_get(&splitter->varying, array));
}

static bool varies(Splitter *splitter, const Stmt *stmt)
{
    ExprList exprs = stmt_own_exprs(splitter->unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        if (expr_find(exprs.items[i], is_varying_leaf, splitter))
            return true;
    return stmt->atomic;
}

static void find_varying(Splitter *splitter, const Stmt *stmt, const Stmt *control)
{
    for (int i = 0; i < stmt->count; i++)
        find_varying(splitter, stmt->children[i], control);
    bool differs = varies(splitter, stmt);
    if (stmt->kind == STMT_DECLARE)
        map_put(&splitter->declared, stmt->array, control);
    if (stmt->kind == STMT_STORE)
        differs |= map_get(&splitter->declared, stmt->array) != control;
    if (differs && defined_by(stmt))
        add(splitter, &splitter->varying, defined_by(stmt));
    if (stmt->body)
        find_varying(splitter, stmt->body, differs ? stmt : control);
    if (stmt->otherwise)
        find_varying(splitter, stmt->otherwise, differs ? stmt : control);
}

static bool is_shared_step(const Stmt *stmt, void *context)
{
    const Splitter *splitter = context;
    return stmt->kind == STMT_BARRIER ||
           (defined_by(stmt) && map_get(&splitter->steering, defined_by(stmt)));
}

/* Whether the group as a whole must go through it. */
static bool is_shared(Splitter *splitter, const Stmt *stmt)
{
    return stmt_find(stmt, is_shared_step, splitter);
}

static bool add_steering(const Expr *expr, void *context)
{
    Splitter *splitter = context;
    if (expr->kind == EXPR_SYMBOL && expr->symbol->kind == SYMBOL_VALUE)
        add(splitter, &splitter->steering, expr->symbol);
    if (expr->kind == EXPR_LOAD && is_private_variable(expr->array))
        add(splitter, &splitter->steering, expr->array);
    return false;
}

static bool find_steering(const Stmt *stmt, void *context)
{
    Splitter *splitter = context;
    if (stmt->kind == STMT_BLOCK || !is_shared(splitter, stmt))
        return false;
    if (varies(splitter, stmt)) {
        if (stmt->kind != STMT_IF)
            importer_refuse(splitter->importer, stmt->position,
                            "a barrier in a loop whose length may differ among the work-items");
        return false;
    }
    ExprList exprs = stmt_own_exprs(splitter->unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        expr_find(exprs.items[i], add_steering, splitter);
    return false;
}

typedef struct {
    const Array *array;
    int items; /* its first dimensions */
    const Expr *subscripts[3];
} Expansion;

static Expansion expand(Splitter *splitter, Position position, const char *name, Type type,
                        const Array *model)
{
    Unit *unit = splitter->unit;
    Expansion expansion = {0};
    const Expr *shape[LIMIT_RANK + 3];
    for (int i = 2; i >= 0; i--) {
        const Dimension *dimension = &splitter->importer->dimensions[i];
        if (expr_is_integer(dimension->items, 1))
            continue;
        shape[expansion.items] = dimension->items;
        expansion.subscripts[expansion.items++] = expr_symbol(unit, dimension->item);
    }
    int rank = expansion.items;
    for (int i = 0; model && i < model->rank; i++)
        shape[rank++] = model->shape[i];
    if (rank > LIMIT_RANK)
        importer_refuse(splitter->importer, position, "a private array of so many dimensions");
    expansion.array = array_new(unit, ARRAY_TEMPORARY, type, name, rank, shape);
    return expansion;
}

static void add_item_subscripts(Unit *unit, const Array *old, const Expr **subscripts,
                                void *context)
{
    (void)unit, (void)old;
    const Expansion *expansion = context;
    for (int i = expansion->array->rank - 1; i >= 0; i--)
        subscripts[i] =
            i < expansion->items ? expansion->subscripts[i] : subscripts[i - expansion->items];
}

/* The statement at `place` defines something that a later phase uses. */
static const Stmt *expand_definition(Splitter *splitter, const Stmt *block, int place,
                                     StmtList *output)
{
    Unit *unit = splitter->unit;
    const Stmt *stmt = stmt_at(block, place), *before = stmt_slice(unit, block, 0, place);
    const Stmt *after = stmt_slice(unit, block, place + 1, stmt_length(block));
    const Array *old = stmt->array;
    Expansion expansion = expand(splitter, stmt->position, old ? old->name : stmt->symbol->name,
                                 old ? old->type : stmt->symbol->type, old);
    UNIT_PUSH(unit, *output, stmt_declare(unit, expansion.array));
    if (old) {
        Redirection redirection = {old, expansion.array, .move = add_item_subscripts,
                                   .context = &expansion};
        return stmt_pair(unit, before, accesses_redirect(unit, after, &redirection));
    }
    Stmt store = *stmt_store(unit, stmt->position, expansion.array, expansion.subscripts,
                             UPDATE_NONE, stmt->value);
    store.atomic = stmt->atomic;
    const Expr *element = expr_load(unit, expansion.array, expansion.subscripts);
    return stmt_pair(unit, stmt_pair(unit, before, stmt_new(unit, &store)),
                     stmt_substitute(unit, after, stmt->symbol, element));
}

static const Stmt *phase(Splitter *splitter, const Expr *guard, const Stmt *body)
{
    if (!expr_is_integer(guard, true))
        body = stmt_if(splitter->unit, body->position, guard, body, NULL);
    return launch_over_items(splitter->importer, body);
}

static const Stmt *split(Unit *unit, const Stmt *block, Splitter *splitter, const Expr *guard);

/* Items that disagree, as after an early return, sit out each phase inside. */
static const Stmt *split_disagreeing(Splitter *splitter, const Stmt *stmt, const Expr *guard)
{
    Unit *unit = splitter->unit;
    const Expr *condition = stmt->condition;
    const Stmt *result = stmt_empty(unit);
    if (condition->has_load) {
        Expansion active = expand(splitter, stmt->position, "active", TYPE_BOOL, NULL);
        const Stmt *store = stmt_store(unit, stmt->position, active.array, active.subscripts,
                                       UPDATE_NONE, condition);
        result = stmt_pair(unit, stmt_declare(unit, active.array), phase(splitter, guard, store));
        condition = expr_load(unit, active.array, active.subscripts);
    }
    result = stmt_pair(unit, result,
                       split(unit, stmt->body, splitter, condition_and(unit, guard, condition)));
    if (!stmt->otherwise)
        return result;
    guard = condition_and(unit, guard, condition_not(unit, condition));
    return stmt_pair(unit, result, split(unit, stmt->otherwise, splitter, guard));
}

static const Stmt *split_shared(Splitter *splitter, const Stmt *stmt, const Expr *guard)
{
    Unit *unit = splitter->unit;
    if (!stmt->body)
        return stmt->kind == STMT_BARRIER ? stmt_empty(unit) : stmt;
    if (stmt->kind == STMT_IF && varies(splitter, stmt))
        return split_disagreeing(splitter, stmt, guard);
    const Stmt *body = split(unit, stmt->body, splitter, guard);
    return stmt->otherwise ? stmt_if(unit, stmt->position, stmt->condition, body,
                                     split(unit, stmt->otherwise, splitter, guard))
                           : stmt_with_body(unit, stmt, body);
}

static const Stmt *split(Unit *unit, const Stmt *block, Splitter *splitter, const Expr *guard)
{
    StmtList output = {0};
    while (!stmt_is_empty(block)) {
        int length = 0;
        while (length < stmt_length(block) && !is_shared(splitter, stmt_at(block, length)))
            length++;
        for (int i = length - 1; i >= 0; i--) {
            const Stmt *stmt = stmt_at(block, i);
            const Stmt *later = stmt_slice(unit, block, length, stmt_length(block));
            if (stmt->kind == STMT_DECLARE
                    ? stmt_touches(later, stmt->array)
                    : stmt->kind == STMT_LET && stmt_uses(later, stmt->symbol)) {
                block = expand_definition(splitter, block, i, &output);
                length -= stmt->kind == STMT_DECLARE;
            }
        }
        const Stmt *part = length ? phase(splitter, guard, stmt_slice(unit, block, 0, length))
                                  : split_shared(splitter, stmt_at(block, length++), guard);
        UNIT_PUSH(unit, output, part);
        block = stmt_slice(unit, block, length, stmt_length(block));
    }
    return stmt_block(unit, output.items, output.count);
}

static const Stmt *take_local_array(Unit *unit, const Stmt *stmt, void *declarations)
{
    if (stmt->kind != STMT_DECLARE || stmt->array->memory != MEMORY_LOCAL)
        return stmt;
    UNIT_PUSH(unit, *(StmtList *)declarations, stmt);
    return stmt_empty(unit);
}

void remove_barriers(Importer *importer)
{
    Unit *unit = importer->unit;
    Arena *arena = &unit->arena;
    Splitter splitter = {importer, unit, {arena}, {arena}, {arena}};
    StmtList parts = {0};
    const Stmt *body = stmt_rewrite(unit, importer->body, take_local_array, &parts);
    for (int i = 0; importer->has_groups && i < COUNT_OF(importer->dimensions); i++)
        if (importer->dimensions[i].item)
            add(&splitter, &splitter.varying, importer->dimensions[i].item);
    while (splitter.grew) {
        splitter.grew = false;
        find_varying(&splitter, body, NULL);
    }
    do {
        splitter.grew = false;
        stmt_find(body, find_steering, &splitter);
    } while (splitter.grew);
    UNIT_PUSH(unit, parts, split(unit, body, &splitter, expr_bool(unit, true)));
    body = launch_over_groups(importer, stmt_block(unit, parts.items, parts.count));
    importer->body = simplify_stmt(unit, importer->facts, body);
}
