#include "core/ir/stmt.h"

#include <assert.h>
#include <math.h>

const Stmt *stmt_new(Unit *unit, const Stmt *model)
{
    Stmt *stmt = arena_copy(&unit->arena, model, sizeof *model);
    stmt->subscripts =
        arena_copy(&unit->arena, model->subscripts, (size_t)model->rank * sizeof(const Expr *));
    return stmt;
}

const Stmt *stmt_block(Unit *unit, const Stmt *const *children, int count)
{
    int length = 0;
    for (int i = 0; i < count; i++)
        length += stmt_length(children[i]);
    const Stmt **flat = length ? UNIT_NEW(unit, const Stmt *, length) : NULL;
    for (int i = 0, next = 0; i < count; i++)
        for (int j = 0; j < stmt_length(children[i]); j++)
            flat[next++] = stmt_at(children[i], j);
    if (length == 1)
        return flat[0];
    return stmt_new(unit, &(Stmt){.kind = STMT_BLOCK, .count = length, .children = flat});
}

const Stmt *stmt_pair(Unit *unit, const Stmt *first, const Stmt *second)
{
    return stmt_block(unit, (const Stmt *[]){first, second}, 2);
}

const Stmt *stmt_empty(Unit *unit)
{
    return stmt_block(unit, NULL, 0);
}

const Stmt *stmt_declare(Unit *unit, const Array *array)
{
    return stmt_new(unit,
                    &(Stmt){.kind = STMT_DECLARE, .position = array->position, .array = array});
}

const Stmt *stmt_store(Unit *unit, Position position, const Array *array,
                       const Expr *const *subscripts, Update update, const Expr *value)
{
    assert(value->type == array->type);
    return stmt_new(unit, &(Stmt){.kind = STMT_STORE,
                                  .position = position,
                                  .array = array,
                                  .rank = array->rank,
                                  .subscripts = subscripts,
                                  .update = update,
                                  .value = value});
}

const Stmt *stmt_loop(Unit *unit, Position position, const Symbol *counter, const Expr *first,
                      const Expr *end, const Stmt *body)
{
    assert(first->type == TYPE_INDEX && end->type == TYPE_INDEX);
    return stmt_new(unit, &(Stmt){.kind = STMT_LOOP,
                                  .position = position,
                                  .symbol = counter,
                                  .first = first,
                                  .end = end,
                                  .body = body});
}

const Stmt *stmt_if(Unit *unit, Position position, const Expr *condition, const Stmt *body,
                    const Stmt *otherwise)
{
    assert(condition->type == TYPE_BOOL);
    return stmt_new(
        unit, &(Stmt){.kind = STMT_IF,
                      .position = position,
                      .condition = condition,
                      .body = body,
                      .otherwise = otherwise && !stmt_is_empty(otherwise) ? otherwise : NULL});
}

const Stmt *stmt_while(Unit *unit, Position position, const Expr *condition, const Stmt *body)
{
    assert(condition->type == TYPE_BOOL);
    return stmt_new(
        unit,
        &(Stmt){.kind = STMT_WHILE, .position = position, .condition = condition, .body = body});
}

const Stmt *stmt_guard(Unit *unit, const Expr *condition, const Stmt *body)
{
    if (expr_is_integer(condition, true) || stmt_is_empty(body))
        return body;
    if (expr_is_integer(condition, false))
        return stmt_empty(unit);
    if (body->is_guard) {
        condition = expr_binary(unit, EXPR_AND, condition, body->condition);
        body = body->body;
    }
    return stmt_new(unit, &(Stmt){.kind = STMT_IF,
                                  .position = body->position,
                                  .condition = condition,
                                  .body = body,
                                  .is_guard = true});
}

const Stmt *stmt_with_body(Unit *unit, const Stmt *stmt, const Stmt *body)
{
    if (body == stmt->body)
        return stmt;
    if (stmt->is_guard)
        return stmt_guard(unit, stmt->condition, body);
    Stmt changed = *stmt;
    changed.body = body;
    return stmt_new(unit, &changed);
}

const Stmt *stmt_with_mode(Unit *unit, const Stmt *loop, LoopMode mode)
{
    Stmt changed = *loop;
    changed.plan.mode = mode;
    return stmt_new(unit, &changed);
}

const Stmt *stmt_with_range(Unit *unit, const Stmt *loop, const Expr *first, const Expr *end,
                            const Stmt *body)
{
    Stmt changed = *loop;
    changed.first = first;
    changed.end = end;
    changed.body = body;
    return stmt_new(unit, &changed);
}

bool stmt_is_item_loop(const Stmt *stmt)
{
    return stmt->plan.mode == LOOP_BOUND && stmt->plan.axis >= AXIS_ITEM_X;
}

bool stmt_is_group_loop(const Stmt *stmt)
{
    return stmt->plan.mode == LOOP_BOUND && stmt->plan.axis < AXIS_ITEM_X;
}

bool stmt_is_empty(const Stmt *stmt)
{
    return stmt_length(stmt) == 0;
}

int stmt_length(const Stmt *stmt)
{
    return stmt->kind == STMT_BLOCK ? stmt->count : 1;
}

const Stmt *stmt_at(const Stmt *stmt, int index)
{
    return stmt->kind == STMT_BLOCK ? stmt->children[index] : stmt;
}

const Stmt *stmt_slice(Unit *unit, const Stmt *stmt, int from, int to)
{
    if (to - from < 2)
        return to > from ? stmt_at(stmt, from) : stmt_empty(unit);
    return stmt_new(
        unit, &(Stmt){.kind = STMT_BLOCK, .count = to - from, .children = stmt->children + from});
}

ExprKind update_operator(Update update)
{
    assert(update != UPDATE_NONE);
    return update == UPDATE_ADD ? EXPR_ADD : update == UPDATE_MIN ? EXPR_MIN : EXPR_MAX;
}

const Expr *update_identity(Unit *unit, Update update, Type type)
{
    if (update == UPDATE_ADD)
        return expr_zero(unit, type);
    if (type_is_real(type))
        return expr_real(unit, type, update == UPDATE_MIN ? INFINITY : -INFINITY);
    return expr_integer(unit, type, update == UPDATE_MIN ? type_highest(type) : type_lowest(type));
}

const char *loop_mode_name(LoopMode mode)
{
    static const char *const names[] = {"serial",   "unrolled", "vectorized",
                                        "parallel", "bound",    "replicated"};
    return names[mode];
}

const char *axis_name(Axis axis)
{
    static const char *const names[AXIS_COUNT] = {"group.x", "group.y", "group.z",
                                                  "item.x",  "item.y",  "item.z"};
    return names[axis];
}

const char *reduce_method_name(ReduceMethod method)
{
    static const char *const names[REDUCE_COUNT] = {"none",   "private", "atomic",
                                                    "serial", "colour",  "owner"};
    return names[method];
}
