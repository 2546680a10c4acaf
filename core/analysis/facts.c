#include "core/analysis/facts.h"

static const Facts *extend(Unit *unit, Facts link)
{
    return arena_copy(&unit->arena, &link, sizeof link);
}

Map *facts_answers(Unit *unit, Map *table, const Facts *facts)
{
    const void *key = facts ? (const void *)facts : unit;
    Map *answers = (Map *)map_get(table, key);
    if (!answers) {
        answers = UNIT_NEW(unit, Map, 1);
        answers->arena = table->arena = &unit->arena;
        map_put(table, key, answers);
    }
    return answers;
}

const Facts *facts_assume(Unit *unit, const Facts *facts, const Expr *condition)
{
    Map *answers = facts_answers(unit, &unit->assumed, facts);
    if (map_get(answers, condition))
        return map_get(answers, condition);
    ExprList parts = condition_parts(unit, condition);
    for (int i = 0; i < parts.count; i++) {
        const Expr *part = parts.items[i];
        if (part->kind == EXPR_NOT)
            part = condition_not(unit, part->operands[0]);
        bool exact = part->kind == EXPR_EQUAL && part->operands[0]->type == TYPE_INDEX;
        const Expr *margin = exact ? index_subtract(unit, part->operands[0], part->operands[1])
                                   : condition_margin(unit, part);
        if (expr_is_integer(part, false))
            margin = expr_index(unit, -1);
        if (margin && expr_is_stable(margin))
            facts = extend(unit, (Facts){.outer = facts, .margin = margin, .exact = exact});
    }
    map_put(answers, condition, facts);
    return facts;
}

const Facts *facts_in_body(Unit *unit, const Facts *facts, const Stmt *stmt)
{
    if (stmt->kind == STMT_IF)
        return facts_assume(unit, facts, stmt->condition);
    if (stmt->kind != STMT_LOOP)
        return facts;
    Interval range = {facts_interval(facts, stmt->first).low,
                      facts_interval(facts, stmt->end).high};
    range.high -= range.high != INT64_MAX && range.high > range.low;
    facts = extend(unit, (Facts){.outer = facts, .loop = stmt, .range = range});
    const Expr *counter = expr_symbol(unit, stmt->symbol);
    const Expr *margins[] = {index_subtract(unit, counter, stmt->first),
                             polynomial_expr(unit, polynomial_gap(unit, stmt->end, counter, -1))};
    for (int i = 0; i < COUNT_OF(margins); i++)
        if (expr_is_stable(margins[i]))
            facts = extend(unit, (Facts){.outer = facts, .margin = margins[i]});
    return facts;
}

const Facts *facts_in_otherwise(Unit *unit, const Facts *facts, const Stmt *stmt)
{
    return facts_assume(unit, facts, condition_not(unit, stmt->condition));
}

StmtList facts_loops(Unit *unit, const Facts *facts)
{
    StmtList loops = {0};
    for (const Facts *link = facts; link; link = link->outer)
        loops.count += link->loop != NULL;
    loops.items = UNIT_NEW(unit, const Stmt *, loops.count);
    int position = loops.capacity = loops.count;
    for (const Facts *link = facts; link; link = link->outer)
        if (link->loop)
            loops.items[--position] = link->loop;
    return loops;
}

typedef struct {
    const Stmt *parent;
    const Facts *facts;
    FactsRewrite *rewrite;
    void *context;
    int visited;
} Descent;

static const Stmt *descend(Unit *unit, const Stmt *child, void *context)
{
    Descent *descent = context;
    bool is_otherwise = descent->parent->kind == STMT_IF && descent->visited++;
    const Facts *facts = is_otherwise ? facts_in_otherwise(unit, descent->facts, descent->parent)
                                      : facts_in_body(unit, descent->facts, descent->parent);
    return descent->rewrite(unit, facts, child, descent->context);
}

const Stmt *facts_map_children(Unit *unit, const Facts *facts, const Stmt *stmt,
                               FactsRewrite *rewrite, void *context)
{
    return stmt_map_children(unit, stmt, descend, &(Descent){stmt, facts, rewrite, context, 0});
}
