/* Bounds checks for the reference, so that a formula's own mistake is named and not run. */
#include "core/lower/passes.h"

typedef struct {
    Lowering *lowering;
    const Facts *facts;
    Position position;
} Checker;

static int check_number(const Checker *checker, const Array *array, int dimension)
{
    Program *program = checker->lowering->program;
    for (int i = program->checks.count - 1; i >= 0; i--) {
        const BoundsCheck *check = &program->checks.items[i];
        if (check->position.line != checker->position.line ||
            check->position.file != checker->position.file)
            break;
        if (check->array == array->name && check->dimension == dimension + 1)
            return i;
    }
    UNIT_PUSH(checker->lowering->unit, program->checks,
              (BoundsCheck){checker->position, array->name, dimension + 1});
    return program->checks.count - 1;
}

static const Expr **checked_subscripts(Unit *unit, const Checker *checker, const Array *array,
                                       const Expr *const *subscripts)
{
    const Expr **checked = UNIT_NEW(unit, const Expr *, array->rank);
    for (int i = 0; i < array->rank; i++) {
        checked[i] = subscripts[i];
        if (facts_prove(
                unit, checker->facts,
                condition_within(unit, subscripts[i], expr_index(unit, 0), array->shape[i])))
            continue;
        const Expr *operands[] = {
            subscripts[i], array->shape[i],
            expr_index(unit, RETURN_FIRST_CHECK +
                                 check_number(checker, array, array_dimension(array, i)))};
        checked[i] = expr_intern(unit, &(Expr){.kind = EXPR_CHECKED,
                                               .type = TYPE_INDEX,
                                               .lanes = 1,
                                               .count = 3,
                                               .operands = operands});
    }
    return checked;
}

static const Expr *check_load(Unit *unit, const Expr *expr, void *checker)
{
    return expr->kind == EXPR_LOAD
               ? expr_rebuild(unit, expr,
                              checked_subscripts(unit, checker, expr->array, expr->operands))
               : expr;
}

static const Expr *check_loads(Unit *unit, const Expr *expr, void *checker)
{
    return expr_rewrite(unit, expr, check_load, checker);
}

static const Stmt *check_stmt(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    stmt = facts_map_children(unit, facts, stmt, check_stmt, lowering);
    Checker checker = {lowering, facts, stmt->position};
    Stmt checked = *stmt_map_exprs(unit, stmt, check_loads, &checker);
    if (stmt->kind == STMT_STORE)
        checked.subscripts = checked_subscripts(unit, &checker, stmt->array, checked.subscripts);
    return stmt_new(unit, &checked);
}

const Stmt *insert_bounds_checks(Lowering *lowering, const Stmt *body)
{
    return lowering->options->check_bounds
               ? check_stmt(lowering->unit, lowering->facts, body, lowering)
               : body;
}
