/* Names the values that a run of stores needs more than once. Compilers cannot always do so, as
 * they must fear that a store changes a load; and an expression that is a graph has to be named to
 * be printed at all. */
#include "core/lower/passes.h"

/* Deeper expressions are cut, for compilers' sake and for readers'. */
enum { DEEPEST = 48, DEEPEST_SUBSCRIPT = 4 };

typedef struct {
    int uses;
    bool eager;   /* evaluated whatever any select chooses */
    bool changes; /* the run writes what it loads, so it holds for one statement only */
    int statement;
    const Expr *named;
} Use;

typedef struct {
    Unit *unit;
    Map uses, written;
    int statement;
    bool recounting;
    bool has_subscripts; /* and not offsets: short sums of counters then read best in place */
    const char *owner;   /* the array whose offset is being named */
    StmtList result;
} Sharer;

static Use *count_use(Sharer *sharer, const Expr *expr, bool eager)
{
    Use *use = (Use *)map_get(&sharer->uses, expr);
    if (!use) {
        use = UNIT_NEW(sharer->unit, Use, 1);
        map_put(&sharer->uses, expr, use);
    }
    if (sharer->recounting && !use->changes)
        return use;
    if (use->changes && use->statement != sharer->statement)
        *use = (Use){.changes = true};
    bool first = !use->uses++;
    if (first || (eager && !use->eager)) {
        use->eager = eager;
        use->statement = first ? sharer->statement : use->statement;
        use->changes = expr_is_load(expr) && map_get(&sharer->written, expr->array);
        bool lazy = expr->kind == EXPR_AND || expr->kind == EXPR_OR ||
                    (expr->kind == EXPR_SELECT && expr->operands[0]->lanes == 1);
        for (int i = 0; i < expr->count; i++)
            if (expr->operands[i]->count || expr->operands[i]->has_load)
                use->changes |=
                    count_use(sharer, expr->operands[i], eager && !(lazy && i))->changes;
    }
    return use;
}

static bool can_fault(const Expr *expr, void *unused)
{
    (void)unused;
    bool divides = expr->kind == EXPR_FLOOR_DIVIDE || expr->kind == EXPR_MODULO ||
                   expr->kind == EXPR_REMAINDER ||
                   (expr->kind == EXPR_DIVIDE && !type_is_real(expr->type));
    return (expr_is_load(expr) && !expr->array->lanes) || expr->kind == EXPR_CHECKED ||
           (divides && !expr_is_constant(expr->operands[1]));
}

static bool is_more_than_a_sum(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->count && expr->kind != EXPR_ADD && expr->kind != EXPR_SUBTRACT &&
           expr->kind != EXPR_MULTIPLY;
}

static bool is_worth_a_name(const Sharer *sharer, const Expr *expr)
{
    if (sharer->has_subscripts && expr->type == TYPE_INDEX && expr->depth <= DEEPEST_SUBSCRIPT &&
        !expr_find(expr, is_more_than_a_sum, NULL))
        return false;
    if (expr_is_load(expr))
        return !expr->array->lanes && (expr->array->rank || expr->array->kind != ARRAY_TEMPORARY);
    if (expr->kind == EXPR_BROADCAST)
        return !expr_is_constant(expr->operands[0]);
    /* An offset plus a constant is free, and reads better as that. */
    bool is_displaced = (expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT) &&
                        expr_is_constant(expr->operands[1]);
    return expr->type == TYPE_INDEX ? expr->depth > 1 && !is_displaced : expr->kind != EXPR_LANE;
}

static const char *name_for(const Sharer *sharer, const Expr *expr)
{
    if (expr->type == TYPE_INDEX && !expr->has_load)
        return sharer->owner ? arena_format(&sharer->unit->arena, "%s_at", sharer->owner) : "at";
    while (expr->kind == EXPR_BROADCAST || expr->kind == EXPR_CAST)
        expr = expr->operands[0];
    return expr_is_load(expr) ? arena_format(&sharer->unit->arena, "%s_", expr->array->name) : "t";
}

static const Expr *name_value(Sharer *sharer, const Expr *value, const char *name)
{
    Unit *unit = sharer->unit;
    Symbol *symbol = symbol_new(unit, SYMBOL_VALUE, value->type, name);
    symbol->lanes = value->lanes;
    symbol->is_derived = value->type != TYPE_INDEX || value->has_load;
    UNIT_PUSH(unit, sharer->result,
              stmt_new(unit, &(Stmt){.kind = STMT_LET, .symbol = symbol, .value = value}));
    return expr_symbol(unit, symbol);
}

static const Expr *share(Unit *unit, const Expr *expr, void *context)
{
    Sharer *sharer = context;
    Use *use = expr->count ? (Use *)map_get(&sharer->uses, expr) : NULL;
    if (!use || use->named)
        return use ? use->named : expr;
    const char *owner = sharer->owner;
    sharer->owner = expr_is_load(expr) ? expr->array->name : owner;
    const Expr *shared = expr_map_operands(unit, expr, share, context);
    sharer->owner = owner;
    if (((use->uses > 1 && is_worth_a_name(sharer, expr)) || shared->depth > DEEPEST) &&
        (use->eager || !expr_find(shared, can_fault, NULL)))
        shared = name_value(sharer, shared, name_for(sharer, expr));
    return use->named = shared;
}

static void count_statement(Sharer *sharer, const Stmt *stmt, int number)
{
    sharer->statement = number;
    ExprList exprs = stmt_own_exprs(sharer->unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        if (exprs.items[i]->count)
            count_use(sharer, exprs.items[i], true);
}

static bool forget_if_changing(const Expr *expr, void *context)
{
    Use *use = (Use *)map_get(&((Sharer *)context)->uses, expr);
    if (use && use->changes)
        *use = (Use){.changes = true, .statement = -1};
    return false;
}

static void share_run(Sharer *sharer, const Stmt *sequence, int first, int end)
{
    Unit *unit = sharer->unit;
    sharer->uses = sharer->written = (Map){.arena = &unit->arena};
    for (int i = first; i < end; i++)
        if (stmt_at(sequence, i)->kind != STMT_PREFETCH)
            map_put(&sharer->written, stmt_at(sequence, i)->array, sequence);
    sharer->recounting = false;
    for (int i = first; i < end; i++)
        count_statement(sharer, stmt_at(sequence, i), i);
    sharer->recounting = true;
    for (int i = first; i < end; i++) {
        const Stmt *stmt = stmt_at(sequence, i);
        /* What changes is counted afresh for each statement. */
        stmt_find_expr(stmt, forget_if_changing, sharer);
        count_statement(sharer, stmt, i);
        sharer->owner = stmt->array ? stmt->array->name : NULL;
        /* A variable's declaration stays next to its first value. */
        bool follows_declaration = i > first && stmt->kind == STMT_STORE &&
                                   stmt_at(sequence, i - 1)->kind == STMT_DECLARE &&
                                   stmt_at(sequence, i - 1)->array == stmt->array &&
                                   !stmt_reads(stmt, stmt->array);
        sharer->result.count -= follows_declaration;
        stmt = stmt_map_exprs(unit, stmt, share, sharer);
        if (follows_declaration)
            UNIT_PUSH(unit, sharer->result, stmt_at(sequence, i - 1));
        UNIT_PUSH(unit, sharer->result, stmt);
    }
}

static const Stmt *share_within(Unit *unit, const Stmt *sequence, void *context)
{
    const Lowering *lowering = context;
    Sharer sharer = {.unit = unit,
                     .has_subscripts = lowering->target->language == LANGUAGE_FORTRAN};
    for (int first = 0, end = 0; first < stmt_length(sequence); first = end) {
        while (end < stmt_length(sequence) && stmt_at(sequence, end)->array)
            end++;
        if (end > first) {
            share_run(&sharer, sequence, first, end);
            continue;
        }
        Stmt stmt = *stmt_map_children(unit, stmt_at(sequence, end++), share_within, context);
        sharer.owner = NULL;
        /* C would evaluate the end of a loop again for each iteration. */
        if (stmt.kind == STMT_LOOP && stmt.end->has_load)
            stmt.end = name_value(&sharer, stmt.end,
                                  arena_format(&unit->arena, "%s_end", stmt.symbol->stem));
        UNIT_PUSH(unit, sharer.result, stmt_new(unit, &stmt));
    }
    return stmt_block(unit, sharer.result.items, sharer.result.count);
}

static bool fits_budget(const Expr *expr, int *budget)
{
    for (int i = 0; i < expr->count; i++)
        if (!fits_budget(expr->operands[i], budget))
            return false;
    return --*budget >= 0;
}

static bool is_too_large(const Stmt *stmt, void *most)
{
    int budget = *(int *)most;
    const Expr *exprs[] = {stmt->value, stmt->active_lanes, stmt->first, stmt->end,
                           stmt->condition};
    for (int i = 0; i < stmt->rank + COUNT_OF(exprs); i++) {
        const Expr *expr = i < stmt->rank ? stmt->subscripts[i] : exprs[i - stmt->rank];
        if (expr && !fits_budget(expr, &budget))
            return true;
    }
    return false;
}

const Stmt *find_larger_than(const Stmt *body, int nodes)
{
    return stmt_find(body, is_too_large, &nodes);
}

const Stmt *share_values(Lowering *lowering, const Stmt *body)
{
    body = share_within(lowering->unit, body, lowering);
    const Stmt *huge = find_larger_than(body, MOST_NODES_IN_A_STATEMENT);
    if (huge)
        diagnose(&lowering->unit->diagnostic,
                 huge->position.file ? huge->position : lowering->program->kernel->position,
                 "written out, an expression here has more than %d parts, as a value is repeated "
                 "at each use in a condition, a bound or a choice of whet.select; keep such values "
                 "in a whet.var",
                 MOST_NODES_IN_A_STATEMENT);
    return body;
}
