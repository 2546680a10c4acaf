#include "core/ir/walk.h"

enum { FEW_OPERANDS = 8 };

const Expr *expr_map_operands(Unit *unit, const Expr *expr, ExprRewrite *rewrite, void *context)
{
    const Expr *few[FEW_OPERANDS];
    const Expr **operands =
        expr->count <= FEW_OPERANDS ? few : UNIT_NEW(unit, const Expr *, expr->count);
    bool changed = false;
    for (int i = 0; i < expr->count; i++) {
        operands[i] = rewrite(unit, expr->operands[i], context);
        changed |= operands[i] != expr->operands[i];
    }
    return changed ? expr_rebuild(unit, expr, operands) : expr;
}

const Stmt *stmt_map_children(Unit *unit, const Stmt *stmt, StmtRewrite *rewrite, void *context)
{
    if (stmt->kind == STMT_BLOCK) {
        const Stmt **children = UNIT_NEW(unit, const Stmt *, stmt->count);
        bool changed = false;
        for (int i = 0; i < stmt->count; i++) {
            children[i] = rewrite(unit, stmt->children[i], context);
            changed |= children[i] != stmt->children[i];
        }
        return changed ? stmt_block(unit, children, stmt->count) : stmt;
    }
    if (!stmt->body)
        return stmt;
    const Stmt *body = rewrite(unit, stmt->body, context);
    const Stmt *otherwise = stmt->otherwise ? rewrite(unit, stmt->otherwise, context) : NULL;
    if (otherwise == stmt->otherwise)
        return stmt_with_body(unit, stmt, body);
    return stmt_if(unit, stmt->position, stmt->condition, body, otherwise);
}

const Stmt *stmt_map_exprs(Unit *unit, const Stmt *stmt, ExprRewrite *rewrite, void *context)
{
    Stmt copy = *stmt;
    bool changed = false;
    const Expr *few[FEW_OPERANDS];
    const Expr **subscripts =
        stmt->rank <= FEW_OPERANDS ? few : UNIT_NEW(unit, const Expr *, stmt->rank);
    for (int i = 0; i < stmt->rank; i++) {
        subscripts[i] = rewrite(unit, stmt->subscripts[i], context);
        changed |= subscripts[i] != stmt->subscripts[i];
    }
    copy.subscripts = subscripts;
    const Expr **fields[] = {&copy.value, &copy.active_lanes, &copy.first, &copy.end,
                             &copy.condition};
    for (int i = 0; i < COUNT_OF(fields); i++) {
        const Expr *old = *fields[i];
        *fields[i] = old ? rewrite(unit, old, context) : NULL;
        changed |= *fields[i] != old;
    }
    return changed ? stmt_new(unit, &copy) : stmt;
}

typedef struct {
    ExprRewrite *rewrite; /* or NULL */
    void *context;
    Map *done;
} ExprRewriter;

static const Expr *rewrite_expr(Unit *unit, const Expr *expr, void *context)
{
    ExprRewriter *rewriter = context;
    const Expr *result = map_get(rewriter->done, expr);
    if (result)
        return result;
    result = expr_map_operands(unit, expr, rewrite_expr, rewriter);
    if (rewriter->rewrite)
        result = rewriter->rewrite(unit, result, rewriter->context);
    if (expr->count || result != expr)
        map_put(rewriter->done, expr, result);
    return result;
}

static const Stmt *rewrite_own_exprs(Unit *unit, const Stmt *stmt, void *context)
{
    return stmt_map_exprs(unit, stmt, rewrite_expr, context);
}

const Expr *expr_rewrite(Unit *unit, const Expr *expr, ExprRewrite *rewrite, void *context)
{
    Map done = {.arena = &unit->arena};
    return rewrite_expr(unit, expr, &(ExprRewriter){rewrite, context, &done});
}

typedef struct {
    StmtRewrite *rewrite;
    void *context;
} StmtRewriter;

static const Stmt *rewrite_stmt(Unit *unit, const Stmt *stmt, void *context)
{
    StmtRewriter *rewriter = context;
    /* A block that shrinks to one statement must not show it to `rewrite` a second time. */
    const Stmt *mapped = stmt_map_children(unit, stmt, rewrite_stmt, rewriter);
    if (stmt->kind == STMT_BLOCK && mapped->kind != STMT_BLOCK)
        return mapped;
    return rewriter->rewrite(unit, mapped, rewriter->context);
}

const Stmt *stmt_rewrite(Unit *unit, const Stmt *stmt, StmtRewrite *rewrite, void *context)
{
    return rewrite_stmt(unit, stmt, &(StmtRewriter){rewrite, context});
}

/* Parents go first: merging two guards must not rewrite the inner condition twice. */
static const Stmt *rewrite_all_exprs(Unit *unit, const Stmt *stmt, void *context)
{
    return stmt_map_children(unit, rewrite_own_exprs(unit, stmt, context), rewrite_all_exprs,
                             context);
}

const Stmt *stmt_rewrite_exprs(Unit *unit, const Stmt *stmt, ExprRewrite *rewrite, void *context)
{
    Map done = {.arena = &unit->arena};
    return rewrite_all_exprs(unit, stmt, &(ExprRewriter){rewrite, context, &done});
}

typedef struct {
    ArrayRewrite *rewrite;
    void *context;
} ArrayRewriter;

static const Expr *rewrite_loaded_array(Unit *unit, const Expr *expr, void *context)
{
    const ArrayRewriter *rewriter = context;
    if (!expr_is_load(expr))
        return expr;
    Expr load = *expr;
    load.array = rewriter->rewrite(unit, expr->array, rewriter->context);
    return expr_intern(unit, &load);
}

static const Stmt *rewrite_own_array(Unit *unit, const Stmt *stmt, void *context)
{
    const ArrayRewriter *rewriter = context;
    Stmt changed = *stmt;
    changed.array = stmt->array ? rewriter->rewrite(unit, stmt->array, rewriter->context) : NULL;
    if (stmt->channel)
        changed.channel = rewriter->rewrite(unit, stmt->channel, rewriter->context);
    return changed.array == stmt->array && changed.channel == stmt->channel
               ? stmt
               : stmt_new(unit, &changed);
}

const Stmt *stmt_rewrite_arrays(Unit *unit, const Stmt *stmt, ArrayRewrite *rewrite, void *context)
{
    ArrayRewriter rewriter = {rewrite, context};
    return stmt_rewrite(unit, stmt_rewrite_exprs(unit, stmt, rewrite_loaded_array, &rewriter),
                        rewrite_own_array, &rewriter);
}

static const Array *exchange(Unit *unit, const Array *array, void *context)
{
    (void)unit;
    const Array *const *pair = context;
    return array == pair[0] ? pair[1] : array;
}

const Stmt *stmt_exchange_array(Unit *unit, const Stmt *stmt, const Array *old, const Array *array)
{
    return stmt_rewrite_arrays(unit, stmt, exchange, (void *)(const Array *[]){old, array});
}

const Expr *expr_replace(Unit *unit, const Expr *expr, Map *replacements)
{
    return rewrite_expr(unit, expr, &(ExprRewriter){.done = replacements});
}

const Stmt *stmt_replace(Unit *unit, const Stmt *stmt, Map *replacements)
{
    return rewrite_all_exprs(unit, stmt, &(ExprRewriter){.done = replacements});
}

static bool may_use(const Expr *expr, const Symbol *symbol)
{
    return (expr->symbol_mask >> (symbol->id % 64)) & 1;
}

const Expr *expr_substitute(Unit *unit, const Expr *expr, const Symbol *symbol, const Expr *value)
{
    if (!may_use(expr, symbol))
        return expr;
    Map replacements = {.arena = &unit->arena};
    map_put(&replacements, expr_symbol(unit, symbol), value);
    return expr_replace(unit, expr, &replacements);
}

const Stmt *stmt_substitute(Unit *unit, const Stmt *stmt, const Symbol *symbol, const Expr *value)
{
    Map replacements = {.arena = &unit->arena};
    map_put(&replacements, expr_symbol(unit, symbol), value);
    return stmt_replace(unit, stmt, &replacements);
}

typedef struct {
    ExprTest *test;
    void *context;
    uint64_t needed_symbols; /* subtrees without these, or without a needed load, are skipped */
    bool needs_load;
    int visited;
    Arena scratch;
    Map seen;
    const Expr *found;
} Search;

/* Remembering nodes costs more than meeting a few twice. */
enum { VISITS_BEFORE_REMEMBERING = 200 };

static bool search_expr(Search *search, const Expr *expr)
{
    if (!expr || (search->needed_symbols & ~expr->symbol_mask) ||
        (search->needs_load && !expr->has_load))
        return false;
    if (expr->count && ++search->visited > VISITS_BEFORE_REMEMBERING) {
        search->seen.arena = &search->scratch;
        if (map_get(&search->seen, expr))
            return false;
        map_put(&search->seen, expr, expr);
    }
    if (search->test(expr, search->context)) {
        search->found = expr;
        return true;
    }
    for (int i = 0; i < expr->count; i++)
        if (search_expr(search, expr->operands[i]))
            return true;
    return false;
}

static bool search_own_exprs(const Stmt *stmt, void *context)
{
    for (int i = 0; i < stmt->rank; i++)
        if (search_expr(context, stmt->subscripts[i]))
            return true;
    return search_expr(context, stmt->value) || search_expr(context, stmt->active_lanes) ||
           search_expr(context, stmt->first) || search_expr(context, stmt->end) ||
           search_expr(context, stmt->condition);
}

static const Expr *run_search(Search search, const Expr *expr, const Stmt *stmt)
{
    if (stmt)
        stmt_find(stmt, search_own_exprs, &search);
    else
        search_expr(&search, expr);
    arena_release(&search.scratch);
    return search.found;
}

const Expr *expr_find(const Expr *expr, ExprTest *test, void *context)
{
    return run_search((Search){.test = test, .context = context}, expr, NULL);
}

const Expr *stmt_find_expr(const Stmt *stmt, ExprTest *test, void *context)
{
    return run_search((Search){.test = test, .context = context}, NULL, stmt);
}

const Stmt *stmt_find(const Stmt *stmt, StmtTest *test, void *context)
{
    if (!stmt || test(stmt, context))
        return stmt;
    const Stmt *found = stmt->body ? stmt_find(stmt->body, test, context) : NULL;
    for (int i = 0; !found && i < stmt->count; i++)
        found = stmt_find(stmt->children[i], test, context);
    return found || !stmt->otherwise ? found : stmt_find(stmt->otherwise, test, context);
}

static bool has_kind(const Stmt *stmt, void *kind)
{
    return stmt->kind == *(StmtKind *)kind;
}

const Stmt *stmt_find_kind(const Stmt *stmt, StmtKind kind)
{
    return stmt_find(stmt, has_kind, &kind);
}

static const Expr *list_expr(Unit *unit, const Expr *expr, void *list)
{
    UNIT_PUSH(unit, *(ExprList *)list, expr);
    return expr;
}

ExprList stmt_own_exprs(Unit *unit, const Stmt *stmt)
{
    ExprList list = {0};
    stmt_map_exprs(unit, stmt, list_expr, &list);
    return list;
}

typedef struct {
    Unit *unit;
    StmtKind kind;
    StmtList found;
} Collector;

static bool collect_stmt(const Stmt *stmt, void *context)
{
    Collector *collector = context;
    if (stmt->kind == collector->kind)
        UNIT_PUSH(collector->unit, collector->found, stmt);
    return false;
}

StmtList stmt_collect(Unit *unit, const Stmt *stmt, StmtKind kind)
{
    Collector collector = {.unit = unit, .kind = kind};
    stmt_find(stmt, collect_stmt, &collector);
    return collector.found;
}

static bool is_symbol(const Expr *expr, void *symbol)
{
    return expr->kind == EXPR_SYMBOL && expr->symbol == symbol;
}

static Search symbol_search(const Symbol *symbol)
{
    return (Search){.test = is_symbol,
                    .context = (void *)symbol,
                    .needed_symbols = (uint64_t)1 << (symbol->id % 64)};
}

bool expr_uses(const Expr *expr, const Symbol *symbol)
{
    return may_use(expr, symbol) && run_search(symbol_search(symbol), expr, NULL);
}

bool expr_uses_any(const Expr *expr, SymbolList symbols)
{
    for (int i = 0; i < symbols.count; i++)
        if (expr_uses(expr, symbols.items[i]))
            return true;
    return false;
}

bool stmt_uses(const Stmt *stmt, const Symbol *symbol)
{
    return run_search(symbol_search(symbol), NULL, stmt);
}

static bool is_load_of(const Expr *expr, void *array)
{
    return expr_is_load(expr) && array_storage(expr->array) == array_storage(array);
}

static Search load_search(ExprTest *test, const void *context)
{
    return (Search){.test = test, .context = (void *)context, .needs_load = true};
}

const Expr *stmt_find_load(const Stmt *stmt, ExprTest *test, void *context)
{
    return run_search(load_search(test, context), NULL, stmt);
}

bool expr_reads(const Expr *expr, const Array *array)
{
    return run_search(load_search(is_load_of, array), expr, NULL);
}

const Array *stmt_own_target(const Stmt *stmt)
{
    return stmt->kind == STMT_WRITE                              ? stmt->channel
           : stmt->kind == STMT_STORE || stmt->kind == STMT_READ ? stmt->array
                                                                 : NULL;
}

static bool is_store_to(const Stmt *stmt, void *array)
{
    const Array *written = stmt_own_target(stmt);
    return written && array_storage(written) == array_storage(array);
}

static bool reads_without_load(const Stmt *stmt, void *array)
{
    if (stmt->channel)
        return (stmt->kind == STMT_READ ? stmt->channel : stmt->array) == array;
    return stmt->update != UPDATE_NONE && is_store_to(stmt, array);
}

bool stmt_reads(const Stmt *stmt, const Array *array)
{
    return run_search(load_search(is_load_of, array), NULL, stmt) ||
           stmt_find(stmt, reads_without_load, (void *)array);
}

bool stmt_writes(const Stmt *stmt, const Array *array)
{
    return stmt_find(stmt, is_store_to, (void *)array);
}

static bool is_store_or_prefetch(const Stmt *stmt, void *array)
{
    return stmt->array && stmt->kind != STMT_DECLARE &&
           (array_storage(stmt->array) == array_storage(array) || stmt->channel == array);
}

bool stmt_touches(const Stmt *stmt, const Array *array)
{
    return stmt_find(stmt, is_store_or_prefetch, (void *)array) ||
           run_search(load_search(is_load_of, array), NULL, stmt);
}

static bool is_declaration_of(const Stmt *stmt, void *array)
{
    return stmt->kind == STMT_DECLARE && stmt->array == array_storage(array);
}

bool stmt_declares(const Stmt *stmt, const Array *array)
{
    return stmt_find(stmt, is_declaration_of, (void *)array);
}

static bool is_load_written_by(const Expr *expr, void *stmt)
{
    return expr_is_load(expr) && array_storage(expr->array)->kind != ARRAY_INPUT &&
           stmt_writes(stmt, expr->array);
}

bool stmt_changes(const Stmt *stmt, const Expr *expr)
{
    return run_search(load_search(is_load_written_by, stmt), expr, NULL);
}

static bool is_loop_in_mode(const Stmt *stmt, void *mode)
{
    return stmt->kind == STMT_LOOP && stmt->plan.mode == *(LoopMode *)mode;
}

const Stmt *stmt_find_mode(const Stmt *stmt, LoopMode mode)
{
    return stmt_find(stmt, is_loop_in_mode, &mode);
}

static bool is_loop_of(const Stmt *stmt, void *counter)
{
    return stmt->kind == STMT_LOOP && stmt->symbol == counter;
}

const Stmt *stmt_find_loop(const Stmt *stmt, const Symbol *counter)
{
    return stmt_find(stmt, is_loop_of, (void *)counter);
}
