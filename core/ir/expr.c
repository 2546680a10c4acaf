#include "core/ir/expr.h"

#include "core/ir/array.h"
#include "core/ir/fold.h"

#include <assert.h>
#include <string.h>

Symbol *symbol_new(Unit *unit, SymbolKind kind, Type type, const char *name)
{
    Symbol *symbol = UNIT_NEW(unit, Symbol, 1);
    *symbol = (Symbol){.kind = kind,
                       .type = type,
                       .lanes = 1,
                       .id = unit->symbol_count++,
                       .minimum = 1,
                       .maximum = LIMIT_SIZE};
    symbol->name = symbol->stem = arena_format(&unit->arena, "%s", name);
    return symbol;
}

const char *math_name(MathFunction function)
{
    static const char *const names[MATH_COUNT] = {
        "abs", "sqrt",  "exp",  "exp2",  "log",   "log2", "log10", "sin",
        "cos", "tan",   "asin", "acos",  "atan",  "sinh", "cosh",  "tanh",
        "erf", "floor", "ceil", "round", "trunc", "pow",  "atan2"};
    return names[function];
}

int math_arity(MathFunction function)
{
    return function == MATH_POW || function == MATH_ATAN2 ? 2 : 1;
}

/* The union's active member as bits, so that 0.0 and -0.0 differ and NaN equals itself. */
static uint64_t payload(const Expr *expr)
{
    if (expr_is_constant(expr))
        return (uint64_t)expr->integer;
    if (expr->kind == EXPR_SYMBOL)
        return (uintptr_t)expr->symbol;
    if (expr_is_load(expr))
        return (uintptr_t)expr->array;
    return expr->kind == EXPR_CALL ? expr->function : 0;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29);
}

static bool same_node(const Expr *first, const Expr *second)
{
    if (first->kind != second->kind || first->type != second->type ||
        first->lanes != second->lanes || first->count != second->count ||
        payload(first) != payload(second))
        return false;
    for (int i = 0; i < first->count; i++)
        if (first->operands[i] != second->operands[i])
            return false;
    return true;
}

static const Expr **find_slot(const Unit *unit, const Expr *model, uint64_t hash)
{
    for (size_t position = hash;; position++) {
        const Expr **slot = &unit->interned[position & (unit->interned_capacity - 1)];
        if (!*slot || ((*slot)->hash == hash && same_node(*slot, model)))
            return slot;
    }
}

static void grow_table(Unit *unit)
{
    const Expr **old = unit->interned;
    size_t old_capacity = unit->interned_capacity;
    size_t capacity = old_capacity ? 4 * old_capacity : 512;
    unit->interned = UNIT_NEW(unit, const Expr *, capacity);
    unit->interned_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            *find_slot(unit, old[i], old[i]->hash) = old[i];
}

const Expr *expr_intern(Unit *unit, const Expr *model)
{
    uint64_t hash =
        mix(mix(model->kind * 16U + model->type, (uint64_t)model->lanes), payload(model));
    for (int i = 0; i < model->count; i++)
        hash = mix(hash, model->operands[i]->hash);
    if (2 * unit->interned_count >= unit->interned_capacity)
        grow_table(unit);
    const Expr **slot = find_slot(unit, model, hash);
    if (*slot)
        return *slot;

    Expr *expr = arena_copy(&unit->arena, model, sizeof *model);
    expr->operands =
        arena_copy(&unit->arena, model->operands, (size_t)model->count * sizeof(const Expr *));
    expr->id = (int)unit->interned_count++;
    expr->hash = hash;
    expr->depth = 0;
    expr->has_load = expr_is_load(expr);
    expr->symbol_mask = expr->kind == EXPR_SYMBOL ? (uint64_t)1 << (expr->symbol->id % 64) : 0;
    for (int i = 0; i < expr->count; i++) {
        const Expr *operand = expr->operands[i];
        expr->depth = operand->depth >= expr->depth ? operand->depth + 1 : expr->depth;
        expr->has_load |= operand->has_load;
        expr->symbol_mask |= operand->symbol_mask;
    }
    *slot = expr;
    return expr;
}

static const Expr *make(Unit *unit, const Expr *model)
{
    const Expr *folded = fold(unit, model);
    return folded ? folded : expr_intern(unit, model);
}

const Expr *expr_integer(Unit *unit, Type type, int64_t value)
{
    assert(!type_is_real(type));
    return expr_intern(
        unit,
        &(Expr){.kind = EXPR_INTEGER, .type = type, .lanes = 1, .integer = type_wrap(type, value)});
}

const Expr *expr_index(Unit *unit, int64_t value)
{
    if (value < -1 || value >= COUNT_OF(unit->small_indices) - 1)
        return expr_integer(unit, TYPE_INDEX, value);
    const Expr **known = &unit->small_indices[value + 1];
    return *known ? *known : (*known = expr_integer(unit, TYPE_INDEX, value));
}

const Expr *expr_bool(Unit *unit, bool value)
{
    return expr_integer(unit, TYPE_BOOL, value);
}

const Expr *expr_real(Unit *unit, Type type, double value)
{
    assert(type_is_real(type));
    return expr_intern(unit, &(Expr){.kind = EXPR_REAL,
                                     .type = type,
                                     .lanes = 1,
                                     .real = type == TYPE_F32 ? (float)value : value});
}

const Expr *expr_zero(Unit *unit, Type type)
{
    return type_is_real(type) ? expr_real(unit, type, 0) : expr_integer(unit, type, 0);
}

const Expr *expr_symbol(Unit *unit, const Symbol *symbol)
{
    return expr_intern(unit, &(Expr){.kind = EXPR_SYMBOL,
                                     .type = symbol->type,
                                     .lanes = symbol->lanes,
                                     .symbol = symbol});
}

const Expr *expr_cast(Unit *unit, Type type, const Expr *value)
{
    return make(unit, &(Expr){.kind = EXPR_CAST,
                              .type = type,
                              .lanes = value->lanes,
                              .count = 1,
                              .operands = &value});
}

const Expr *expr_unary(Unit *unit, ExprKind kind, const Expr *value)
{
    return make(unit, &(Expr){.kind = kind,
                              .type = value->type,
                              .lanes = value->lanes,
                              .count = 1,
                              .operands = &value});
}

const Expr *expr_binary(Unit *unit, ExprKind kind, const Expr *left, const Expr *right)
{
    assert(left->type == right->type && left->lanes == right->lanes);
    Expr model = {.kind = kind,
                  .type = left->type,
                  .lanes = left->lanes,
                  .count = 2,
                  .operands = (const Expr *[]){left, right}};
    if (expr_is_comparison(&model))
        model.type = TYPE_BOOL;
    return make(unit, &model);
}

const Expr *expr_select(Unit *unit, const Expr *condition, const Expr *chosen,
                        const Expr *otherwise)
{
    assert(condition->type == TYPE_BOOL && chosen->type == otherwise->type);
    return make(unit, &(Expr){.kind = EXPR_SELECT,
                              .type = chosen->type,
                              .lanes = chosen->lanes,
                              .count = 3,
                              .operands = (const Expr *[]){condition, chosen, otherwise}});
}

const Expr *expr_call(Unit *unit, MathFunction function, const Expr *const *arguments)
{
    return make(unit, &(Expr){.kind = EXPR_CALL,
                              .type = arguments[0]->type,
                              .lanes = arguments[0]->lanes,
                              .function = function,
                              .count = math_arity(function),
                              .operands = arguments});
}

const Expr *expr_load(Unit *unit, const Array *array, const Expr *const *subscripts)
{
    return make(unit, &(Expr){.kind = EXPR_LOAD,
                              .type = array->type,
                              .lanes = 1,
                              .array = array,
                              .count = array->rank,
                              .operands = subscripts});
}

const Expr *expr_padded_load(Unit *unit, const Array *array, const Expr *const *subscripts,
                             const Expr *outside)
{
    assert(outside->type == array->type);
    const Expr **operands = UNIT_NEW(unit, const Expr *, array->rank + 1);
    for (int i = 0; i < array->rank; i++)
        operands[i] = subscripts[i];
    operands[array->rank] = outside;
    return make(unit, &(Expr){.kind = EXPR_PADDED_LOAD,
                              .type = array->type,
                              .lanes = 1,
                              .array = array,
                              .count = array->rank + 1,
                              .operands = operands});
}

const Expr *expr_rebuild(Unit *unit, const Expr *model, const Expr *const *operands)
{
    Expr changed = *model;
    changed.operands = operands;
    return make(unit, &changed);
}

bool expr_is_constant(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER || expr->kind == EXPR_REAL;
}

bool expr_is_integer(const Expr *expr, int64_t value)
{
    return expr->kind == EXPR_INTEGER && expr->integer == value;
}

bool expr_is_load(const Expr *expr)
{
    return expr->kind == EXPR_LOAD || expr->kind == EXPR_PADDED_LOAD ||
           expr->kind == EXPR_PARTIAL_LOAD;
}

bool expr_is_comparison(const Expr *expr)
{
    return expr->kind >= EXPR_LESS && expr->kind <= EXPR_NOT_EQUAL;
}
