#include "dsl/import/passes/passes.h"

typedef struct {
    UseRewrite *rewrite;
    void *context;
    const Facts *facts;
    bool is_under_flag;
} Visit;

static const Expr *visit_expr(Unit *unit, const Expr *expr, void *context)
{
    Visit *visit = context;
    if (!expr->has_load)
        return expr;
    if (expr->kind == EXPR_SELECT || expr->kind == EXPR_AND || expr->kind == EXPR_OR) {
        const Expr *condition = expr->operands[0];
        const Expr *operands[3] = {visit_expr(unit, condition, visit)};
        for (int i = 1; i < expr->count; i++) {
            Visit inner = *visit;
            bool holds = i == 1 && expr->kind != EXPR_OR;
            inner.facts = facts_assume(unit, visit->facts,
                                       holds ? condition : condition_not(unit, condition));
            operands[i] = visit_expr(unit, expr->operands[i], &inner);
        }
        return expr_rebuild(unit, expr, operands);
    }
    expr = expr_map_operands(unit, expr, visit_expr, visit);
    return expr->kind == EXPR_LOAD
               ? visit->rewrite(unit, &(Use){expr, visit->facts, false, visit->is_under_flag},
                                visit->context)
               : expr;
}

static const Stmt *visit_stmt(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Visit visit = *(const Visit *)context;
    visit.facts = facts;
    stmt = stmt_map_exprs(unit, stmt, visit_expr, &visit);
    visit.is_under_flag |= stmt->kind == STMT_IF && stmt->condition->has_load;
    if (stmt->kind != STMT_STORE)
        return facts_map_children(unit, facts, stmt, visit_stmt, &visit);
    Use use = {expr_load(unit, stmt->array, stmt->subscripts), facts, true, visit.is_under_flag};
    const Expr *element = visit.rewrite(unit, &use, visit.context);
    Stmt store = *stmt;
    store.array = element->array;
    store.rank = element->count;
    store.subscripts = element->operands;
    return stmt_new(unit, &store);
}

const Stmt *uses_rewrite(Unit *unit, const Facts *facts, const Stmt *stmt, UseRewrite *rewrite,
                         void *context)
{
    return visit_stmt(unit, facts, stmt, &(Visit){rewrite, context});
}

typedef struct {
    const Array *array;
    UseList found;
} Collector;

static const Expr *collect(Unit *unit, const Use *use, void *context)
{
    Collector *collector = context;
    if (!collector->array || use->element->array == collector->array)
        UNIT_PUSH(unit, collector->found, *use);
    return use->element;
}

UseList uses_collect(Importer *importer, const Array *array)
{
    Collector collector = {array};
    uses_rewrite(importer->unit, importer->facts, importer->body, collect, &collector);
    return collector.found;
}

void uses_replace_array(Importer *importer, Parameter *parameter, const Array *array)
{
    importer->body = stmt_exchange_array(importer->unit, importer->body, parameter->array, array);
    parameter->array = array;
}
