#include "core/lower/vector.h"

static const Expr *node(Unit *unit, ExprKind kind, Type type, int lanes, int count,
                        const Expr *const *operands)
{
    return expr_intern(
        unit,
        &(Expr){.kind = kind, .type = type, .lanes = lanes, .count = count, .operands = operands});
}

const Expr *vector_broadcast(Unit *unit, const Expr *scalar, int lanes)
{
    return lanes == 1 ? scalar : node(unit, EXPR_BROADCAST, scalar->type, lanes, 1, &scalar);
}

const Expr *vector_of(Unit *unit, const Expr *const *scalars, int lanes)
{
    bool same = true, one_source = true;
    int *indices = UNIT_NEW(unit, int, lanes);
    for (int i = 0; i < lanes; i++) {
        same &= scalars[i] == scalars[0];
        one_source = one_source && scalars[i]->kind == EXPR_LANE &&
                     scalars[i]->operands[0] == scalars[0]->operands[0];
        indices[i] = one_source ? (int)scalars[i]->operands[1]->integer : 0;
    }
    if (same)
        return vector_broadcast(unit, scalars[0], lanes);
    if (one_source)
        return vector_shuffle(unit, scalars[0]->operands[0], scalars[0]->operands[0], indices,
                              lanes);
    return node(unit, EXPR_VECTOR, scalars[0]->type, lanes, lanes, scalars);
}

const Expr *vector_lane(Unit *unit, const Expr *vector, int lane)
{
    if (vector->lanes == 1)
        return vector;
    if (vector->kind == EXPR_BROADCAST || vector->kind == EXPR_VECTOR)
        return vector->operands[lane % vector->count];
    return node(unit, EXPR_LANE, vector->type, 1, 2,
                (const Expr *[]){vector, expr_index(unit, lane)});
}

const Expr *vector_shuffle(Unit *unit, const Expr *first, const Expr *second, const int *indices,
                           int lanes)
{
    const Expr **operands = UNIT_NEW(unit, const Expr *, lanes + 2);
    operands[0] = first;
    operands[1] = second;
    bool identity = lanes == first->lanes;
    for (int i = 0; i < lanes; i++) {
        operands[i + 2] = expr_index(unit, indices[i]);
        identity &= indices[i] == i;
    }
    return identity ? first : node(unit, EXPR_SHUFFLE, first->type, lanes, lanes + 2, operands);
}

const Expr *vector_slice(Unit *unit, const Expr *vector, int first, int lanes)
{
    const Expr **scalars = UNIT_NEW(unit, const Expr *, lanes);
    for (int i = 0; i < lanes; i++)
        scalars[i] = vector_lane(unit, vector, first + i);
    return vector_of(unit, scalars, lanes);
}

Type vector_mask_type(Type type)
{
    int bytes = type_bytes(type);
    return bytes == 1 ? TYPE_I8 : bytes == 2 ? TYPE_I16 : bytes == 4 ? TYPE_I32 : TYPE_I64;
}

const Expr *vector_compare(Unit *unit, ExprKind kind, const Expr *left, const Expr *right)
{
    return node(unit, kind, vector_mask_type(left->type), left->lanes, 2,
                (const Expr *[]){left, right});
}

const Expr *vector_select(Unit *unit, const Expr *mask, const Expr *chosen, const Expr *otherwise)
{
    mask = expr_cast(unit, vector_mask_type(chosen->type), mask);
    if (chosen->kind == EXPR_BROADCAST && otherwise->kind == EXPR_BROADCAST &&
        chosen->type == mask->type && expr_is_integer(chosen->operands[0], -1) &&
        expr_is_integer(otherwise->operands[0], 0))
        return mask;
    return node(unit, EXPR_SELECT, chosen->type, chosen->lanes, 3,
                (const Expr *[]){mask, chosen, otherwise});
}

const Expr *vector_load(Unit *unit, const Array *array, const Expr *offset, int lanes,
                        const Expr *active)
{
    return expr_intern(unit, &(Expr){.kind = active ? EXPR_PARTIAL_LOAD : EXPR_LOAD,
                                     .type = array->type,
                                     .lanes = lanes,
                                     .array = array_storage(array),
                                     .count = active ? 2 : 1,
                                     .operands = (const Expr *[]){offset, active}});
}

/* A constant count of lanes goes as whole vectors, ever shorter. */
const Stmt *vector_store(Unit *unit, const Stmt *model, const Expr *offset, const Expr *value,
                         const Expr *active)
{
    if (active && active->kind == EXPR_INTEGER) {
        const Stmt *stores = stmt_empty(unit);
        for (int lanes = value->lanes, done = 0; lanes; lanes /= 2)
            if (done + lanes <= active->integer && done < value->lanes) {
                stores = stmt_pair(unit, stores,
                                   vector_store(unit, model, index_plus(unit, offset, done),
                                                vector_slice(unit, value, done, lanes), NULL));
                done += lanes;
            }
        return stores;
    }
    Stmt store = *model;
    store.array = array_storage(model->array);
    store.rank = 1;
    store.subscripts = &offset;
    store.value = value;
    store.active_lanes = active;
    return stmt_new(unit, &store);
}

Array *variable_new(Unit *unit, const Array *array, const char *name, int lanes)
{
    const Expr *extent = expr_index(unit, lanes);
    Array *variable = array_new(unit, ARRAY_TEMPORARY, array->type, name, 1, &extent);
    variable->position = array->position;
    variable->lanes = lanes;
    return variable;
}

const Expr *variable_read(Unit *unit, const Array *variable)
{
    return vector_load(unit, variable, expr_index(unit, 0), variable->lanes, NULL);
}

const Stmt *variable_write(Unit *unit, const Array *variable, const Expr *value)
{
    return vector_store(
        unit, &(Stmt){.kind = STMT_STORE, .position = variable->position, .array = variable},
        expr_index(unit, 0), value, NULL);
}
