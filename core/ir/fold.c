#include "core/ir/fold.h"

#include "core/ir/array.h"

int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    if (divisor == -1)
        return (int64_t)(0 - (uint64_t)dividend);
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

int64_t floor_modulo(int64_t dividend, int64_t divisor)
{
    return (int64_t)((uint64_t)dividend -
                     (uint64_t)floor_divide(dividend, divisor) * (uint64_t)divisor);
}

static const Expr *fold_integers(Unit *unit, ExprKind kind, const Expr *first, const Expr *second)
{
    Type type = first->type;
    int64_t left = first->integer, right = second->integer;
    uint64_t left_bits = (uint64_t)left, right_bits = (uint64_t)right, result = 0;
    bool is_unsigned = type_is_unsigned(type);
    bool less = is_unsigned ? left_bits < right_bits : left < right;
    int shift = (int)(right & (8 * type_bytes(type) - 1));
    switch (kind) {
    case EXPR_ADD:
        result = left_bits + right_bits;
        break;
    case EXPR_SUBTRACT:
        result = left_bits - right_bits;
        break;
    case EXPR_MULTIPLY:
        result = left_bits * right_bits;
        break;
    case EXPR_FLOOR_DIVIDE:
        if (!right)
            return NULL;
        result = is_unsigned ? left_bits / right_bits : (uint64_t)floor_divide(left, right);
        break;
    case EXPR_MODULO:
        if (!right)
            return NULL;
        result = is_unsigned ? left_bits % right_bits : (uint64_t)floor_modulo(left, right);
        break;
    case EXPR_DIVIDE:
    case EXPR_REMAINDER:
        if (left < 0 || right <= 0)
            return NULL;
        result = kind == EXPR_DIVIDE ? left_bits / right_bits : left_bits % right_bits;
        break;
    case EXPR_MIN:
        return less ? first : second;
    case EXPR_MAX:
        return less ? second : first;
    case EXPR_BIT_AND:
        result = left_bits & right_bits;
        break;
    case EXPR_BIT_OR:
        result = left_bits | right_bits;
        break;
    case EXPR_BIT_XOR:
        result = left_bits ^ right_bits;
        break;
    case EXPR_SHIFT_LEFT:
        result = left_bits << shift;
        break;
    case EXPR_SHIFT_RIGHT:
        result = is_unsigned ? left_bits >> shift : (uint64_t)(left >> shift);
        break;
    case EXPR_LESS:
        return expr_bool(unit, less);
    case EXPR_LESS_EQUAL:
        return expr_bool(unit, less || left == right);
    case EXPR_EQUAL:
        return expr_bool(unit, left == right);
    case EXPR_NOT_EQUAL:
        return expr_bool(unit, left != right);
    default:
        return NULL;
    }
    return expr_integer(unit, type, (int64_t)result);
}

/* Rounding a double result to f32 equals computing in f32, for these four operators. */
static const Expr *fold_reals(Unit *unit, ExprKind kind, const Expr *first, const Expr *second)
{
    double left = first->real, right = second->real;
    switch (kind) {
    case EXPR_ADD:
        return expr_real(unit, first->type, left + right);
    case EXPR_SUBTRACT:
        return expr_real(unit, first->type, left - right);
    case EXPR_MULTIPLY:
        return expr_real(unit, first->type, left * right);
    case EXPR_DIVIDE:
        return expr_real(unit, first->type, left / right);
    case EXPR_MIN:
        return left < right ? first : second;
    case EXPR_MAX:
        return left > right ? first : second;
    case EXPR_LESS:
        return expr_bool(unit, left < right);
    case EXPR_LESS_EQUAL:
        return expr_bool(unit, left <= right);
    case EXPR_EQUAL:
        return expr_bool(unit, left == right);
    case EXPR_NOT_EQUAL:
        return expr_bool(unit, left != right);
    default:
        return NULL;
    }
}

static bool is_number(const Expr *expr, int value)
{
    return expr->kind == EXPR_REAL ? expr->real == value : expr_is_integer(expr, value);
}

/* Dropping `0 +` can change the sign of a zero, as reordering a sum can. */
static const Expr *fold_identity(ExprKind kind, const Expr *left, const Expr *right)
{
    switch (kind) {
    case EXPR_ADD:
        return is_number(left, 0) ? right : is_number(right, 0) ? left : NULL;
    case EXPR_SUBTRACT:
        return is_number(right, 0) ? left : NULL;
    case EXPR_MULTIPLY:
        if (is_number(left, 1) || expr_is_integer(right, 0))
            return right;
        return is_number(right, 1) || expr_is_integer(left, 0) ? left : NULL;
    case EXPR_DIVIDE:
    case EXPR_FLOOR_DIVIDE:
        return is_number(right, 1) ? left : NULL;
    case EXPR_MIN:
    case EXPR_MAX:
        return left == right ? left : NULL;
    case EXPR_AND:
    case EXPR_OR: {
        int neutral = kind == EXPR_AND;
        if (left == right || expr_is_integer(left, neutral) || expr_is_integer(right, !neutral))
            return right;
        return expr_is_constant(left) || expr_is_constant(right) ? left : NULL;
    }
    default:
        return NULL;
    }
}

static const Expr *fold_cast(Unit *unit, Type type, const Expr *value)
{
    if (value->type == type)
        return value;
    if (value->kind == EXPR_INTEGER) {
        if (!type_is_real(type))
            return expr_integer(unit, type, value->integer);
        long double exact = value->type == TYPE_U64 ? (long double)(uint64_t)value->integer
                                                    : (long double)value->integer;
        return expr_real(unit, type, type == TYPE_F32 ? (float)exact : (double)exact);
    }
    if (value->kind != EXPR_REAL)
        return NULL;
    if (type_is_real(type))
        return expr_real(unit, type, value->real);
    if (type == TYPE_BOOL)
        return expr_bool(unit, value->real != 0);
    bool fits = value->real > -0x1p63 && value->real < 0x1p63;
    return fits ? expr_integer(unit, type, (int64_t)value->real) : NULL;
}

static const Expr *fold_unary(Unit *unit, ExprKind kind, const Expr *value)
{
    if (value->kind == kind)
        return value->operands[0];
    if (value->kind == EXPR_REAL)
        return expr_real(unit, value->type, -value->real);
    if (value->kind != EXPR_INTEGER)
        return NULL;
    uint64_t bits = (uint64_t)value->integer;
    uint64_t result = kind == EXPR_NEGATE ? 0 - bits : kind == EXPR_NOT ? !bits : ~bits;
    return expr_integer(unit, value->type, (int64_t)result);
}

static const Expr *fold_table_load(const Expr *load)
{
    const Array *table = load->array;
    if (table->kind != ARRAY_CONSTANT || load->lanes != 1 || load->count != table->rank)
        return NULL;
    int64_t offset = 0;
    for (int i = 0; i < load->count; i++) {
        const Expr *subscript = load->operands[i];
        if (subscript->kind != EXPR_INTEGER || subscript->integer < 0 ||
            subscript->integer >= table->shape[i]->integer)
            return NULL;
        offset = offset * table->shape[i]->integer + subscript->integer;
    }
    return table->values[offset];
}

const Expr *fold(Unit *unit, const Expr *model)
{
    const Expr *const *operands = model->operands;
    switch (model->kind) {
    case EXPR_LOAD:
        return fold_table_load(model);
    case EXPR_CAST:
        return fold_cast(unit, model->type, operands[0]);
    case EXPR_NEGATE:
    case EXPR_NOT:
    case EXPR_BIT_NOT:
        return fold_unary(unit, model->kind, operands[0]);
    case EXPR_SELECT:
        if (expr_is_constant(operands[0]))
            return operands[operands[0]->integer ? 1 : 2];
        return operands[1] == operands[2] ? operands[1] : NULL;
    default:
        break;
    }
    if ((model->kind < EXPR_ADD || model->kind > EXPR_OR) && model->kind != EXPR_REMAINDER)
        return NULL;
    const Expr *left = operands[0], *right = operands[1], *folded = NULL;
    if (left->kind == EXPR_INTEGER && right->kind == EXPR_INTEGER)
        folded = fold_integers(unit, model->kind, left, right);
    else if (left->kind == EXPR_REAL && right->kind == EXPR_REAL)
        folded = fold_reals(unit, model->kind, left, right);
    return folded ? folded : fold_identity(model->kind, left, right);
}
