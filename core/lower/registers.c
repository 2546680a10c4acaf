/* A small temporary that is only accessed at constant offsets becomes plain variables, scalars or
 * vectors as its stores are, which compilers keep in registers. */
#include "core/lower/vector.h"

enum { MOST_ELEMENTS = 2048 };

typedef struct {
    const Array *array;
    int elements;
    bool *starts;            /* where a store begins or ends */
    const Array **variables; /* that holds each element */
    int *lanes;              /* of each element, in its variable */
} Promotion;

static bool is_constant_run(const Promotion *promotion, const Expr *offset, int lanes)
{
    return offset->kind == EXPR_INTEGER && offset->integer >= 0 &&
           offset->integer + lanes <= promotion->elements;
}

static bool is_obstructing_load(const Expr *expr, void *context)
{
    const Promotion *promotion = context;
    return expr_is_load(expr) && expr->array == promotion->array &&
           !is_constant_run(promotion, expr->operands[0], expr->lanes);
}

static bool is_obstructing_store(const Stmt *stmt, void *context)
{
    Promotion *promotion = context;
    if (stmt->array != promotion->array || stmt->kind == STMT_DECLARE)
        return false;
    if (stmt->kind != STMT_STORE || stmt->atomic ||
        !is_constant_run(promotion, stmt->subscripts[0], stmt->value->lanes))
        return true;
    promotion->starts[stmt->subscripts[0]->integer] =
        promotion->starts[stmt->subscripts[0]->integer + stmt->value->lanes] = true;
    return false;
}

static const Expr *promote_load(Unit *unit, const Expr *expr, void *context)
{
    const Promotion *promotion = context;
    if (!expr_is_load(expr) || expr->array != promotion->array)
        return expr;
    const Expr **scalars = UNIT_NEW(unit, const Expr *, expr->lanes);
    for (int i = 0; i < expr->lanes; i++) {
        int64_t element = expr->operands[0]->integer + i;
        scalars[i] = vector_lane(unit, variable_read(unit, promotion->variables[element]),
                                 promotion->lanes[element]);
    }
    return vector_of(unit, scalars, expr->lanes);
}

static const Expr *blend(Unit *unit, const Expr *active, const Expr *value, const Expr *old)
{
    Type type = vector_mask_type(value->type);
    const Expr **ramp = UNIT_NEW(unit, const Expr *, value->lanes);
    for (int i = 0; i < value->lanes; i++)
        ramp[i] = expr_integer(unit, type, i);
    active =
        expr_cast(unit, type, expr_binary(unit, EXPR_MIN, active, expr_index(unit, value->lanes)));
    return vector_select(unit,
                         vector_compare(unit, EXPR_LESS, vector_of(unit, ramp, value->lanes),
                                        vector_broadcast(unit, active, value->lanes)),
                         value, old);
}

static const Stmt *promote_store(Unit *unit, const Stmt *stmt, void *context)
{
    const Promotion *promotion = context;
    if (stmt->array != promotion->array)
        return stmt;
    if (stmt->kind == STMT_DECLARE)
        return stmt_empty(unit);
    const Expr *value = stmt->value;
    if (stmt->active_lanes)
        value =
            blend(unit, stmt->active_lanes, value,
                  promote_load(
                      unit, vector_load(unit, stmt->array, stmt->subscripts[0], value->lanes, NULL),
                      context));
    const Array *const *variables = promotion->variables + stmt->subscripts[0]->integer;
    if (variables[0]->lanes == value->lanes)
        return variable_write(unit, variables[0], value);
    const Array *whole = variable_new(unit, stmt->array, "whole", value->lanes);
    const Stmt *stores =
        stmt_pair(unit, stmt_declare(unit, whole), variable_write(unit, whole, value));
    for (int i = 0; i < value->lanes; i += variables[i]->lanes)
        stores = stmt_pair(
            unit, stores,
            variable_write(unit, variables[i],
                           vector_slice(unit, variable_read(unit, whole), i, variables[i]->lanes)));
    return stores;
}

static StmtList make_variables(Unit *unit, Promotion *promotion, int widest)
{
    StmtList declarations = {0};
    const Array *array = promotion->array;
    for (int first = 0, lanes = 1; first < promotion->elements; first += lanes) {
        int run = 1;
        while (first + run < promotion->elements && !promotion->starts[first + run])
            run++;
        for (lanes = 1; 2 * lanes <= run && 2 * lanes <= widest;)
            lanes *= 2;
        const char *name =
            lanes == promotion->elements
                ? array->name
                : arena_format(&unit->arena, "%s%d", array->name, declarations.count);
        const Array *variable = variable_new(unit, array, name, lanes);
        for (int i = 0; i < lanes; i++) {
            promotion->variables[first + i] = variable;
            promotion->lanes[first + i] = i;
        }
        UNIT_PUSH(unit, declarations, stmt_declare(unit, variable));
    }
    return declarations;
}

static bool note_load(const Expr *expr, void *touched)
{
    if (expr_is_load(expr))
        map_put(touched, expr->array, expr);
    return false;
}

static bool note_store(const Stmt *stmt, void *touched)
{
    if (stmt->array)
        map_put(touched, stmt->array, stmt);
    return false;
}

/* Each variable is declared just before the first statement that needs it. */
static const Stmt *declare_late(Unit *unit, StmtList declarations, const Stmt *scope)
{
    StmtList result = {0};
    Map touched = {.arena = &unit->arena};
    for (int i = 0; i < stmt_length(scope); i++) {
        const Stmt *stmt = stmt_at(scope, i);
        if (declarations.count) {
            stmt_find(stmt, note_store, &touched);
            stmt_find_expr(stmt, note_load, &touched);
        }
        int left = 0;
        for (int j = 0; j < declarations.count; j++)
            if (map_get(&touched, declarations.items[j]->array))
                UNIT_PUSH(unit, result, declarations.items[j]);
            else
                declarations.items[left++] = declarations.items[j];
        declarations.count = left;
        UNIT_PUSH(unit, result, stmt);
    }
    return stmt_block(unit, result.items, result.count);
}

/* The scope with the array replaced, or NULL. */
static const Stmt *promote(const Lowering *lowering, const Array *array, const Stmt *scope)
{
    Unit *unit = lowering->unit;
    int64_t elements = constant_elements(unit, array);
    bool is_shared = lowering->target->family == FAMILY_GPU
                         ? array->memory != MEMORY_PRIVATE && array->memory != MEMORY_AUTOMATIC
                         : array->memory == MEMORY_GLOBAL;
    if (array->lanes || is_shared || elements < 1 || elements > MOST_ELEMENTS)
        return NULL;
    Promotion promotion = {array, (int)elements, UNIT_NEW(unit, bool, elements + 1),
                           UNIT_NEW(unit, const Array *, elements), UNIT_NEW(unit, int, elements)};
    if (stmt_find(scope, is_obstructing_store, &promotion) ||
        stmt_find_expr(scope, is_obstructing_load, &promotion))
        return NULL;
    int widest = 1;
    StmtList stores = stmt_collect(unit, scope, STMT_STORE);
    for (int i = 0; i < stores.count; i++)
        if (stores.items[i]->array == array && stores.items[i]->value->lanes > widest)
            widest = stores.items[i]->value->lanes;
    StmtList declarations = make_variables(unit, &promotion, widest);
    scope = stmt_rewrite(unit, stmt_rewrite_exprs(unit, scope, promote_load, &promotion),
                         promote_store, &promotion);
    return declare_late(unit, declarations, scope);
}

static const Stmt *promote_within(Unit *unit, const Stmt *stmt, void *lowering)
{
    /* From the end, so that each copy of an unrolled declaration gets variables of its own. */
    for (int i = stmt_length(stmt) - 1; i >= 0; i--) {
        const Stmt *declaration = stmt_at(stmt, i);
        if (declaration->kind != STMT_DECLARE || stmt->kind != STMT_BLOCK)
            continue;
        int end = stmt->count;
        while (end > i + 1 && !stmt_touches(stmt->children[end - 1], declaration->array))
            end--;
        const Stmt *promoted =
            promote(lowering, declaration->array, stmt_slice(unit, stmt, i + 1, end));
        if (promoted)
            stmt = stmt_block(unit,
                              (const Stmt *[]){stmt_slice(unit, stmt, 0, i), promoted,
                                               stmt_slice(unit, stmt, end, stmt->count)},
                              3);
    }
    return stmt;
}

const Stmt *promote_registers(Lowering *lowering, const Stmt *body)
{
    return drop_unread(lowering->unit,
                       stmt_rewrite(lowering->unit, body, promote_within, lowering));
}
