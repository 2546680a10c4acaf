/* Bounds checks for the reference, so that a formula's own mistake is named and not run. */
#include "core/lower/passes.h"

typedef struct {
    Lowering *lowering;
    const Facts *facts;
    Position position;
} Checker;

typedef struct {
    const Checker *checker;
    ArrayList followed;
    const Array *found;
} Origin;

static bool is_argument(const Array *array)
{
    ArrayKind kind = array_storage(array)->kind;
    return kind == ARRAY_INPUT || kind == ARRAY_INOUT;
}

/* Follows a value through temporaries and the bounds of loops, to an argument of integers. */
static bool leads_to_argument(const Expr *expr, void *context)
{
    Origin *origin = context;
    Lowering *lowering = origin->checker->lowering;
    for (const Facts *link = origin->checker->facts; link; link = link->outer)
        if (link->loop && expr->kind == EXPR_SYMBOL && link->loop->symbol == expr->symbol)
            return expr_find(link->loop->end, leads_to_argument, origin) ||
                   expr_find(link->loop->first, leads_to_argument, origin);
    if (expr->kind != EXPR_LOAD || type_is_real(expr->type))
        return false;
    const Array *array = array_storage(expr->array);
    if (is_argument(array)) {
        origin->found = array;
        return true;
    }
    for (int i = 0; i < origin->followed.count; i++)
        if (origin->followed.items[i] == array)
            return false;
    UNIT_PUSH(lowering->unit, origin->followed, array);
    StmtList stores = stmt_collect(lowering->unit, lowering->program->body, STMT_STORE);
    for (int i = 0; i < stores.count; i++)
        if (array_storage(stores.items[i]->array) == array &&
            expr_find(stores.items[i]->value, leads_to_argument, origin))
            return true;
    return false;
}

static BoundsCheck describe(const Checker *checker, const Array *array, int dimension,
                            const Expr *subscript)
{
    Unit *unit = checker->lowering->unit;
    BoundsCheck check = {checker->position, array->name, array_dimension(array, dimension) + 1};
    Origin origin = {checker};
    if (!expr_find(subscript, leads_to_argument, &origin))
        return check;
    check.indices = origin.found->name;
    Polynomial sum = polynomial_of(unit, subscript);
    const Expr *term = sum.count == 1 && sum.terms[0].coefficient == 1 ? sum.terms[0].atom : NULL;
    term = term && term->kind == EXPR_CAST ? term->operands[0] : term;
    check.is_direct = term && term->kind == EXPR_LOAD && origin.found->kind == ARRAY_INPUT &&
                      array_storage(term->array) == origin.found &&
                      array->shape[dimension]->kind == EXPR_INTEGER;
    if (check.is_direct) {
        check.first = -sum.constant;
        check.last = check.first + array->shape[dimension]->integer - 1;
    }
    return check;
}

static int check_number(const Checker *checker, BoundsCheck wanted)
{
    Program *program = checker->lowering->program;
    for (int i = program->checks.count - 1; i >= 0; i--) {
        const BoundsCheck *check = &program->checks.items[i];
        if (check->position.line != wanted.position.line ||
            check->position.file != wanted.position.file)
            break;
        if (check->array == wanted.array && check->dimension == wanted.dimension &&
            check->indices == wanted.indices && check->is_direct == wanted.is_direct &&
            check->first == wanted.first)
            return i;
    }
    UNIT_PUSH(checker->lowering->unit, program->checks, wanted);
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
        int number = check_number(checker, describe(checker, array, i, subscripts[i]));
        const Expr *operands[] = {subscripts[i], array->shape[i],
                                  expr_index(unit, RETURN_FIRST_CHECK + number)};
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
