/* Removes the variables and values that nothing needs, and the names that the author did not write.
 */
#include "dsl/import/passes/passes.h"

#include <string.h>

bool is_private_variable(const Array *array)
{
    return array->kind == ARRAY_TEMPORARY && !array->rank && array->memory != MEMORY_LOCAL;
}

const Stmt *stmt_let(Unit *unit, Position position, const Symbol *symbol, const Expr *value)
{
    return stmt_new(
        unit, &(Stmt){.kind = STMT_LET, .position = position, .symbol = symbol, .value = value});
}

typedef struct {
    Unit *unit;
    Map around; /* by loop: what is live between its iterations, as far as is known */
} Sweeper;

static bool mark_live(const Expr *expr, void *live)
{
    if (expr->kind == EXPR_SYMBOL && expr->symbol->kind == SYMBOL_VALUE)
        map_put(live, expr->symbol, expr);
    if (expr->kind == EXPR_LOAD && is_private_variable(expr->array))
        map_put(live, expr->array, expr);
    return false;
}

static const Stmt *keep(Unit *unit, const Stmt *stmt, Map *live)
{
    ExprList exprs = stmt_own_exprs(unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        expr_find(exprs.items[i], mark_live, live);
    return stmt;
}

/* Whether that added anything. */
static bool add_all(Map *set, const Map *more)
{
    bool grew = false;
    for (size_t i = 0; i < more->capacity; i++) {
        const MapEntry *entry = &more->entries[i];
        if (entry->value && !map_get(set, entry->key)) {
            map_put(set, entry->key, entry->value);
            grew = true;
        }
    }
    return grew;
}

static bool does_something(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind != STMT_BLOCK && stmt->kind != STMT_DECLARE;
}

static bool is_idle(const Stmt *stmt)
{
    return !stmt || !stmt_find(stmt, does_something, NULL);
}

static const Stmt *sweep(Sweeper *sweeper, const Stmt *stmt, Map *live);

static const Stmt *sweep_if(Sweeper *sweeper, const Stmt *stmt, Map *live)
{
    Unit *unit = sweeper->unit;
    Map other = {.arena = &unit->arena};
    add_all(&other, live);
    const Stmt *body = sweep(sweeper, stmt->body, live);
    const Stmt *otherwise = stmt->otherwise ? sweep(sweeper, stmt->otherwise, &other) : NULL;
    add_all(live, &other);
    otherwise = is_idle(otherwise) ? NULL : otherwise;
    if (!is_idle(body))
        return keep(unit, stmt_if(unit, stmt->position, stmt->condition, body, otherwise), live);
    if (!otherwise)
        return stmt_empty(unit);
    const Expr *fails = condition_not(unit, stmt->condition);
    return keep(unit, stmt_if(unit, stmt->position, fails, otherwise, NULL), live);
}

static const Stmt *sweep_loop(Sweeper *sweeper, const Stmt *loop, Map *live)
{
    Unit *unit = sweeper->unit;
    Map *around = (Map *)map_get(&sweeper->around, loop);
    if (!around) {
        around = arena_copy(&unit->arena, &(Map){.arena = &unit->arena}, sizeof(Map));
        map_put(&sweeper->around, loop, around);
    }
    add_all(around, live);
    if (loop->kind == STMT_WHILE)
        keep(unit, loop, around);
    const Stmt *body = NULL;
    for (bool grew = true; grew;) {
        Map inside = {.arena = &unit->arena};
        add_all(&inside, around);
        body = sweep(sweeper, loop->body, &inside);
        grew = add_all(around, &inside);
    }
    add_all(live, around);
    return loop->kind == STMT_LOOP && is_idle(body)
               ? stmt_empty(unit)
               : keep(unit, stmt_with_body(unit, loop, body), live);
}

/* `live` holds what is read later, and on return what is read from here on. */
static const Stmt *sweep(Sweeper *sweeper, const Stmt *stmt, Map *live)
{
    Unit *unit = sweeper->unit;
    if (stmt->kind == STMT_BLOCK) {
        const Stmt **children = UNIT_NEW(unit, const Stmt *, stmt->count);
        for (int i = stmt->count - 1; i >= 0; i--)
            children[i] = sweep(sweeper, stmt->children[i], live);
        return stmt_block(unit, children, stmt->count);
    }
    if (stmt->body)
        return (stmt->kind == STMT_IF ? sweep_if : sweep_loop)(sweeper, stmt, live);
    const void *defined = stmt->kind == STMT_LET ? (const void *)stmt->symbol
                          : stmt->array && is_private_variable(stmt->array) ? stmt->array
                                                                            : NULL;
    if (defined && !map_get(live, defined))
        return stmt->kind == STMT_DECLARE ? stmt : stmt_empty(unit);
    if (defined)
        map_put(live, defined, NULL);
    return keep(unit, stmt, live);
}

static bool note_touched(const Expr *expr, void *touched)
{
    if (expr->kind == EXPR_LOAD)
        map_put(touched, expr->array, expr);
    return false;
}

static const Stmt *drop_unused(Unit *unit, const Stmt *stmt, void *touched)
{
    return stmt->kind == STMT_DECLARE && !map_get(touched, stmt->array) ? stmt_empty(unit) : stmt;
}

const Stmt *remove_dead_values(Unit *unit, const Stmt *stmt)
{
    stmt = sweep(&(Sweeper){unit, {.arena = &unit->arena}}, stmt, &(Map){.arena = &unit->arena});
    Map touched = {.arena = &unit->arena};
    stmt_find_load(stmt, note_touched, &touched);
    StmtList stores = stmt_collect(unit, stmt, STMT_STORE);
    for (int i = 0; i < stores.count; i++)
        map_put(&touched, stores.items[i]->array, stmt);
    return stmt_rewrite(unit, stmt, drop_unused, &touched);
}

static int count_uses(const Expr *expr, const Symbol *symbol)
{
    int uses = expr->kind == EXPR_SYMBOL && expr->symbol == symbol;
    for (int i = 0; i < expr->count && uses < 2; i++)
        uses += expr_uses(expr->operands[i], symbol) ? count_uses(expr->operands[i], symbol) : 0;
    return uses;
}

/* The place of the one statement that uses a value, once, before anything changes it; or 0. */
static int find_only_use(Unit *unit, const Stmt *let, const Stmt *const *after, int count)
{
    int place = 1, uses = 0;
    for (; place < count && !stmt_uses(after[place], let->symbol); place++)
        if (stmt_find_kind(after[place], STMT_BARRIER) || stmt_changes(after[place], let->value))
            return 0;
    for (int later = place + 1; later < count; later++)
        if (stmt_uses(after[later], let->symbol))
            return 0;
    const Stmt *user = place < count ? after[place] : NULL;
    if (!user || user->kind == STMT_WHILE || (user->body && stmt_uses(user->body, let->symbol)) ||
        (user->otherwise && stmt_uses(user->otherwise, let->symbol)))
        return 0;
    ExprList exprs = stmt_own_exprs(unit, user);
    for (int i = 0; i < exprs.count; i++)
        uses += count_uses(exprs.items[i], let->symbol);
    return uses == 1 ? place : 0;
}

static const Stmt *inline_in_block(Unit *unit, const Stmt *block, void *context)
{
    const Importer *importer = context;
    if (block->kind != STMT_BLOCK || !block->count)
        return block;
    const Stmt **children =
        arena_copy(&unit->arena, block->children, (size_t)block->count * sizeof(Stmt *));
    for (int i = 0; i < block->count - 1; i++) {
        const Stmt *let = children[i];
        if (let->kind != STMT_LET || let->atomic || let->value->depth > LIMIT_NESTING)
            continue;
        int place = find_only_use(unit, let, children + i, block->count - i);
        const Stmt *user = children[i + place];
        bool starts_loop =
            user->kind == STMT_LOOP && strcmp(user->symbol->name, let->symbol->name) == 0;
        if (place && (starts_loop || map_get(&importer->unnamed, let->symbol))) {
            children[i + place] = stmt_substitute(unit, user, let->symbol, let->value);
            children[i] = stmt_empty(unit);
        }
    }
    return stmt_block(unit, children, block->count);
}

const Stmt *inline_values(Importer *importer, const Stmt *stmt)
{
    return stmt_rewrite(importer->unit, stmt, inline_in_block, importer);
}
