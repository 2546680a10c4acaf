/* A small temporary that is only accessed at constant offsets becomes plain variables, scalars or
 * vectors as its stores are, which compilers keep in registers. */
#include "core/lower/vector.h"

enum { MOST_ELEMENTS = 2048 };

/* What becomes of one declaration. */
typedef struct {
    const Array *array;
    int elements, widest;
    bool is_obstructed;
    bool *starts;            /* where a store begins or ends */
    const Array **variables; /* that holds each element */
    int *lanes;              /* of each element, in its variable */
} Promotion;

/* `promotions` maps each array to that of its latest declaration. */
static Promotion *promotion_of(const Map *promotions, const Array *array)
{
    Promotion *promotion = array ? (Promotion *)map_get(promotions, array) : NULL;
    return promotion && !promotion->is_obstructed ? promotion : NULL;
}

static bool is_constant_run(const Promotion *promotion, const Expr *offset, int lanes)
{
    return offset->kind == EXPR_INTEGER && offset->integer >= 0 &&
           offset->integer <= promotion->elements - lanes;
}

static bool survey_load(const Expr *expr, void *promotions)
{
    Promotion *promotion = expr_is_load(expr) ? promotion_of(promotions, expr->array) : NULL;
    if (promotion)
        promotion->is_obstructed = !is_constant_run(promotion, expr->operands[0], expr->lanes);
    return false;
}

static bool survey_store(const Stmt *stmt, void *promotions)
{
    Promotion *promotion = promotion_of(promotions, stmt->array);
    if (!promotion || stmt->kind == STMT_DECLARE)
        return false;
    promotion->is_obstructed = stmt->kind != STMT_STORE || stmt->atomic ||
                               !is_constant_run(promotion, stmt->subscripts[0], stmt->value->lanes);
    if (promotion->is_obstructed)
        return false;
    int lanes = stmt->value->lanes;
    promotion->starts[stmt->subscripts[0]->integer] =
        promotion->starts[stmt->subscripts[0]->integer + lanes] = true;
    promotion->widest = lanes > promotion->widest ? lanes : promotion->widest;
    return false;
}

static const Expr *promote_load(Unit *unit, const Expr *expr, void *promotions)
{
    const Promotion *promotion = expr_is_load(expr) ? promotion_of(promotions, expr->array) : NULL;
    if (!promotion)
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

static const Stmt *promote_store(Unit *unit, const Stmt *stmt, void *promotions)
{
    const Promotion *promotion = promotion_of(promotions, stmt->array);
    if (!promotion)
        return stmt;
    if (stmt->kind == STMT_DECLARE)
        return stmt_empty(unit);
    const Expr *value = stmt->value;
    if (stmt->active_lanes)
        value =
            blend(unit, stmt->active_lanes, value,
                  promote_load(
                      unit, vector_load(unit, stmt->array, stmt->subscripts[0], value->lanes, NULL),
                      promotions));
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

static void make_variables(Unit *unit, Promotion *promotion, ArrayList *variables)
{
    const Array *array = promotion->array;
    promotion->variables = UNIT_NEW(unit, const Array *, promotion->elements);
    promotion->lanes = UNIT_NEW(unit, int, promotion->elements);
    for (int first = 0, lanes = 1, count = 0; first < promotion->elements; first += lanes) {
        int run = 1;
        while (run < promotion->widest && first + run < promotion->elements &&
               !promotion->starts[first + run])
            run++;
        for (lanes = 1; 2 * lanes <= run;)
            lanes *= 2;
        const char *name = lanes == promotion->elements
                               ? array->name
                               : arena_format(&unit->arena, "%s%d", array->name, count++);
        const Array *variable = variable_new(unit, array, name, lanes);
        for (int i = 0; i < lanes; i++) {
            promotion->variables[first + i] = variable;
            promotion->lanes[first + i] = i;
        }
        UNIT_PUSH(unit, *variables, variable);
    }
}

typedef struct {
    Map firsts; /* from each variable to its place in `first_users` */
    int user;
} Users;

static void note_user(Users *users, const Array *array)
{
    int *first = array ? (int *)map_get(&users->firsts, array) : NULL;
    if (first && *first < 0)
        *first = users->user;
}

static bool note_load(const Expr *expr, void *users)
{
    note_user(users, expr_is_load(expr) ? expr->array : NULL);
    return false;
}

static bool note_store(const Stmt *stmt, void *users)
{
    note_user(users, stmt->array);
    return false;
}

/* Each variable is declared just before the first statement that needs it. */
static const Stmt *declare_late(Unit *unit, ArrayList variables, const Stmt *scope)
{
    int length = stmt_length(scope), *first_users = UNIT_NEW(unit, int, variables.count);
    Users users = {{.arena = &unit->arena}};
    for (int i = 0; i < variables.count; i++) {
        first_users[i] = -1;
        map_put(&users.firsts, variables.items[i], &first_users[i]);
    }
    for (; users.user < length; users.user++) {
        stmt_find(stmt_at(scope, users.user), note_store, &users);
        stmt_find_load(stmt_at(scope, users.user), note_load, &users);
    }
    StmtList *due = UNIT_NEW(unit, StmtList, length), result = {0};
    for (int i = 0; i < variables.count; i++)
        if (first_users[i] >= 0)
            UNIT_PUSH(unit, due[first_users[i]], stmt_declare(unit, variables.items[i]));
    for (int i = 0; i < length; i++) {
        for (int j = 0; j < due[i].count; j++)
            UNIT_PUSH(unit, result, due[i].items[j]);
        UNIT_PUSH(unit, result, stmt_at(scope, i));
    }
    return stmt_block(unit, result.items, result.count);
}

/* NULL unless the statement declares an array that may qualify. */
static Promotion *consider(const Lowering *lowering, const Stmt *stmt)
{
    if (stmt->kind != STMT_DECLARE)
        return NULL;
    Unit *unit = lowering->unit;
    const Array *array = stmt->array;
    int64_t elements = constant_elements(unit, array);
    bool is_shared = lowering->target->family == FAMILY_GPU
                         ? array->memory != MEMORY_PRIVATE && array->memory != MEMORY_AUTOMATIC
                         : array->memory == MEMORY_GLOBAL;
    if (array->lanes || is_shared || elements < 1 || elements > MOST_ELEMENTS)
        return NULL;
    Promotion promotion = {array, (int)elements, 1, .starts = UNIT_NEW(unit, bool, elements + 1)};
    return arena_copy(&unit->arena, &promotion, sizeof promotion);
}

/* Each copy of an unrolled declaration gets variables of its own. */
static const Stmt *promote_within(Unit *unit, const Stmt *block, void *lowering)
{
    Promotion **declared = UNIT_NEW(unit, Promotion *, block->count);
    Map promotions = {.arena = &unit->arena};
    for (int i = 0; i < block->count; i++) {
        if ((declared[i] = consider(lowering, block->children[i])))
            map_put(&promotions, declared[i]->array, declared[i]);
        if (promotions.count) {
            stmt_find(block->children[i], survey_store, &promotions);
            stmt_find_load(block->children[i], survey_load, &promotions);
        }
    }
    ArrayList variables = {0};
    for (int i = block->count - 1; i >= 0; i--)
        if (declared[i] && !declared[i]->is_obstructed)
            make_variables(unit, declared[i], &variables);
    if (!variables.count)
        return block;

    const Stmt **children = UNIT_NEW(unit, const Stmt *, block->count);
    promotions = (Map){.arena = &unit->arena};
    for (int i = 0; i < block->count; i++) {
        if (declared[i])
            map_put(&promotions, declared[i]->array, declared[i]);
        children[i] = stmt_rewrite_exprs(unit, block->children[i], promote_load, &promotions);
        children[i] = stmt_rewrite(unit, children[i], promote_store, &promotions);
    }
    return declare_late(unit, variables, stmt_block(unit, children, block->count));
}

const Stmt *promote_registers(Lowering *lowering, const Stmt *body)
{
    return drop_unread(lowering->unit,
                       stmt_rewrite(lowering->unit, body, promote_within, lowering));
}
