/* Fortran may evaluate both sides of `merge`, `.and.` and `.or.`. Where a side could fault unless
 * it is chosen, the choice becomes an `if`. */
#include "core/lower/passes.h"

typedef struct Scope {
    const struct Scope *outer;
    const Facts *facts;
    Position position;
    Map done; /* what has been evaluated here, and its new form */
    StmtList before;
    int *branches; /* made so far in the kernel */
} Scope;

typedef struct {
    Unit *unit;
    const Scope *scope;
} Question;

static const Expr *evaluated(const Scope *scope, const Expr *expr)
{
    const Expr *done = NULL;
    for (; scope && !done; scope = scope->outer)
        done = map_get(&scope->done, expr);
    return done;
}

static bool may_read_outside(const Expr *expr, void *context)
{
    const Question *question = context;
    return expr_is_load(expr) && !evaluated(question->scope, expr) &&
           !facts_prove(question->unit, question->scope->facts,
                        condition_in_bounds(question->unit, expr->array, expr->operands));
}

static bool may_fault(Unit *unit, const Scope *scope, const Expr *expr)
{
    return !evaluated(scope, expr) && (expr_may_divide_by_zero(expr) ||
                                       expr_find(expr, may_read_outside, &(Question){unit, scope}));
}

static bool is_choice(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_SELECT || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
}

static const Expr *make_eager(Unit *unit, const Expr *expr, void *context);

static const Stmt *after_preparing(Unit *unit, const Scope *scope, const Stmt *stmt)
{
    return stmt_pair(unit, stmt_block(unit, scope->before.items, scope->before.count), stmt);
}

static const Stmt *assign(Unit *unit, const Scope *outer, const Expr *known, const Array *variable,
                          const Expr *value)
{
    Scope scope = {.outer = outer,
                   .facts = facts_assume(unit, outer->facts, known),
                   .position = outer->position,
                   .done = {.arena = &unit->arena},
                   .branches = outer->branches};
    value = make_eager(unit, value, &scope);
    return after_preparing(unit, &scope,
                           stmt_store(unit, scope.position, variable, NULL, UPDATE_NONE, value));
}

static const Array *declare(Unit *unit, Scope *scope, Type type, const char *name)
{
    const Array *variable = array_new(unit, ARRAY_TEMPORARY, type, name, 0, NULL);
    UNIT_PUSH(unit, scope->before, stmt_declare(unit, variable));
    return variable;
}

static const Expr *choose(Unit *unit, Scope *scope, const Expr *choice)
{
    const Expr *test = choice->operands[0], *eager_test = make_eager(unit, test, scope);
    const Expr *chosen = choice->kind == EXPR_OR ? expr_bool(unit, true) : choice->operands[1];
    const Expr *otherwise =
        choice->kind == EXPR_AND ? expr_bool(unit, false) : choice->operands[choice->count - 1];
    if (!may_fault(unit, scope, chosen) && !may_fault(unit, scope, otherwise))
        return expr_map_operands(unit, choice, make_eager, scope);
    if (++*scope->branches > LIMIT_STATEMENTS) {
        diagnose(&unit->diagnostic, scope->position,
                 "these choices take more than %d statements in Fortran; keep the values that "
                 "they share in a whet.var",
                 LIMIT_STATEMENTS);
        return choice;
    }
    const Array *variable =
        declare(unit, scope, choice->type, choice->type == TYPE_BOOL ? "holds" : "chosen");
    const Stmt *branch =
        stmt_if(unit, scope->position, eager_test, assign(unit, scope, test, variable, chosen),
                assign(unit, scope, condition_not(unit, test), variable, otherwise));
    UNIT_PUSH(unit, scope->before, branch);
    return expr_load(unit, variable, NULL);
}

static const Expr *make_eager(Unit *unit, const Expr *expr, void *context)
{
    Scope *scope = context;
    const Expr *done = unit->diagnostic.failed ? expr : evaluated(scope, expr);
    if (!done) {
        done = is_choice(expr, NULL) ? choose(unit, scope, expr)
                                     : expr_map_operands(unit, expr, make_eager, scope);
        map_put(&scope->done, expr, done);
    }
    return done;
}

/* The condition is worked out before the loop, and again after each turn. */
static const Stmt *branch_in_while(Unit *unit, const Scope *start, const Stmt *loop)
{
    Scope scope = {.facts = start->facts, .position = loop->position, .branches = start->branches};
    const Array *goes_on = declare(unit, &scope, TYPE_BOOL, "goes_on");
    const Stmt *test = assign(unit, &scope, expr_bool(unit, true), goes_on, loop->condition);
    return after_preparing(
        unit, &scope,
        stmt_pair(unit, test,
                  stmt_while(unit, loop->position, expr_load(unit, goes_on, NULL),
                             stmt_pair(unit, loop->body, test))));
}

static const Stmt *branch_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *branches)
{
    if (!stmt_find_expr(stmt, is_choice, NULL))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, branch_within, branches);
    Scope scope = {.facts = facts,
                   .position = stmt->position,
                   .done = {.arena = &unit->arena},
                   .branches = branches};
    const Stmt *eager = stmt_map_exprs(unit, stmt, make_eager, &scope);
    if (stmt->kind == STMT_WHILE && scope.before.count)
        return branch_in_while(unit, &scope, stmt);
    return after_preparing(unit, &scope, eager);
}

static bool masks_lanes(const Expr *expr, void *lane)
{
    return expr_is_comparison(expr) && !expr->has_load && expr_uses(expr, lane);
}

static bool branches_by_lane(const Stmt *stmt, void *lane)
{
    return stmt->kind == STMT_IF && expr_find(stmt->condition, masks_lanes, lane);
}

/* Where it can work out which lanes load, GCC 12 loads them all and blends, which may fault. */
static const Stmt *serialise_masked(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->plan.mode == LOOP_VECTOR && stmt_find(stmt, branches_by_lane, (void *)stmt->symbol)
               ? stmt_with_mode(unit, stmt, LOOP_SERIAL)
               : stmt;
}

const Stmt *branch_around_faults(Lowering *lowering, const Stmt *body)
{
    body = branch_within(lowering->unit, lowering->facts, body, &(int){0});
    return stmt_rewrite(lowering->unit, body, serialise_masked, NULL);
}
