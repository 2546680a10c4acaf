#include "backends/fpga/model/builder.h"

#include "core/analysis/polynomial.h"
#include "core/ir/fold.h"

/* The tool narrows an index to what its range needs, which is seldom more. */
enum { INDEX_BITS = 28 };

int bits_of_type(Type type)
{
    return type == TYPE_BOOL ? 1 : type == TYPE_INDEX ? INDEX_BITS : 8 * type_bytes(type);
}

int bits_of_number(int64_t number)
{
    return 64 - __builtin_clzll((uint64_t)(number < 0 ? ~number : number) | 1);
}

static int smaller(int first, int second)
{
    return first < second ? first : second;
}

static int bits_of(const Builder *builder, Signal signal)
{
    int bits = builder_node(builder, signal.node)->bits, offset = bits_of_number(signal.offset);
    return bits > offset ? bits : offset;
}

static int wider(const Builder *builder, Signal left, Signal right)
{
    int first = bits_of(builder, left), second = bits_of(builder, right);
    return first > second ? first : second;
}

int builder_add(Builder *builder, Node node)
{
    builder->model->operations++;
    LIST_PUSH(&builder->model->arena, builder->graph->nodes, node);
    return builder->graph->nodes.count - 1;
}

Signal signal_operation(Builder *builder, Operator kind, int bits, uint64_t tag,
                        const Signal *operands, int count)
{
    uint64_t hash = hash_mix(kind, tag);
    for (int i = 0; i < count; i++)
        hash = hash_mix(hash_mix(hash, (uint64_t)operands[i].node), (uint64_t)operands[i].offset);
    int *number = table_at(&builder->numbers, hash);
    if (!*number) {
        Node node = {kind, bits, .divisor = 1};
        for (int i = 0; i < count; i++) {
            node.operands[i] = operands[i].node;
            node.loops |= builder_node(builder, operands[i].node)->loops;
        }
        node.step = node.loops & (builder->graph->inner | VARIES_ALWAYS) ? NO_STEP : 0;
        *number = builder_add(builder, node);
    }
    return (Signal){*number};
}

static int64_t constant_of(ExprKind kind, int64_t left, int64_t right)
{
    int64_t result = 0;
    integer_result(kind, left, right, &result);
    return result;
}

/* Constants stay outside the nodes, so that the copies of an unrolled subscript share one. */
static Signal add_integers(Builder *builder, ExprKind kind, Type type, Signal left, Signal right)
{
    int64_t offset = constant_of(kind, left.offset, right.offset);
    if (!right.node || (!left.node && kind == EXPR_ADD))
        return (Signal){left.node + right.node, offset};
    Signal parts[] = {{left.node}, {right.node}};
    int bits = smaller(wider(builder, parts[0], parts[1]) + 1, bits_of_type(type));
    int count = builder->graph->nodes.count;
    Signal sum = signal_operation(builder, OPERATOR_ADD, bits, kind, parts, 2);
    if (sum.node == count) {
        Node *node = builder_node(builder, sum.node);
        const Node *first = builder_node(builder, left.node);
        const Node *second = builder_node(builder, right.node);
        node->divisor = greatest_common_divisor(first->divisor, second->divisor);
        if (first->step != NO_STEP && second->step != NO_STEP)
            node->step = constant_of(kind, first->step, second->step);
    }
    return (Signal){sum.node, offset};
}

/* A power of two is a shift, and the sum or difference of two is one addition. */
static Operator operator_to_scale(int64_t factor)
{
    uint64_t size = factor < 0 ? -(uint64_t)factor : (uint64_t)factor;
    if (__builtin_popcountll(size) == 1)
        return OPERATOR_WIRE;
    return __builtin_popcountll(size) == 2 || __builtin_popcountll(size + (size & -size)) == 1
               ? OPERATOR_ADD
               : OPERATOR_MULTIPLY;
}

static Signal scale_integer(Builder *builder, Type type, Signal value, int64_t factor)
{
    if (factor == 0 || factor == 1)
        return factor ? value : (Signal){0};
    Node from = *builder_node(builder, value.node);
    Signal parts[] = {{value.node}, {0, factor}};
    Signal product = signal_operation(
        builder, operator_to_scale(factor),
        smaller(from.bits + bits_of_number(factor), bits_of_type(type)), EXPR_MULTIPLY, parts, 2);
    Node *node = builder_node(builder, product.node);
    if (__builtin_mul_overflow(from.divisor, factor < 0 ? ~factor + (factor != INT64_MIN) : factor,
                               &node->divisor))
        node->divisor = 1;
    node->step = from.step == NO_STEP ? NO_STEP : constant_of(EXPR_MULTIPLY, from.step, factor);
    return (Signal){product.node, constant_of(EXPR_MULTIPLY, value.offset, factor)};
}

static Signal divide_integers(Builder *builder, ExprKind kind, Signal left, Signal right)
{
    bool is_remainder = kind == EXPR_MODULO || kind == EXPR_REMAINDER;
    int bits = bits_of(builder, left);
    if (right.node || right.offset <= 0)
        return signal_operation(builder, OPERATOR_DIVIDE, bits, kind, (Signal[]){left, right}, 2);
    Node from = *builder_node(builder, left.node);
    int64_t whole = floor_divide(left.offset, right.offset);
    int64_t rest = floor_modulo(left.offset, right.offset);
    bool divides = from.divisor % right.offset == 0;
    if (divides && is_remainder)
        return (Signal){0, rest};
    Operator how = __builtin_popcountll((uint64_t)right.offset) == 1 ? OPERATOR_WIRE
                   : is_remainder                                    ? OPERATOR_DIVIDE
                                                                     : OPERATOR_MULTIPLY;
    Signal result = signal_operation(builder, how, bits, kind,
                                     (Signal[]){{left.node, divides ? 0 : rest}, right}, 2);
    if (divides) {
        builder_node(builder, result.node)->divisor = from.divisor / right.offset;
        builder_node(builder, result.node)->step =
            from.step == NO_STEP ? NO_STEP : from.step / right.offset;
    }
    return (Signal){result.node, is_remainder ? 0 : whole};
}

static Signal connect(Builder *builder, ExprKind kind, Signal left, Signal right)
{
    if (left.node && right.node)
        return signal_operation(builder, OPERATOR_LOGIC, 1, kind, (Signal[]){left, right}, 2);
    Signal constant = left.node ? right : left, other = left.node ? left : right;
    return (constant.offset != 0) == (kind == EXPR_AND) ? other : constant;
}

static Signal integer_binary(Builder *builder, ExprKind kind, Type type, Signal left, Signal right)
{
    if (!left.node && !right.node)
        return (Signal){0, constant_of(kind, left.offset, right.offset)};
    Signal both[] = {left, right};
    switch (kind) {
    case EXPR_ADD:
    case EXPR_SUBTRACT:
        return add_integers(builder, kind, type, left, right);
    case EXPR_MULTIPLY:
        if (!left.node || !right.node)
            return scale_integer(builder, type, both[!left.node], both[!!left.node].offset);
        return signal_operation(
            builder, OPERATOR_MULTIPLY,
            smaller(bits_of(builder, left) + bits_of(builder, right), bits_of_type(type)), kind,
            both, 2);
    case EXPR_DIVIDE:
    case EXPR_FLOOR_DIVIDE:
    case EXPR_MODULO:
    case EXPR_REMAINDER:
        return divide_integers(builder, kind, left, right);
    case EXPR_AND:
    case EXPR_OR:
        return connect(builder, kind, left, right);
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        return signal_operation(builder, right.node ? OPERATOR_ADD : OPERATOR_WIRE,
                                bits_of_type(type), kind, both, 2);
    case EXPR_BIT_AND:
    case EXPR_BIT_OR:
    case EXPR_BIT_XOR:
        return signal_operation(builder, OPERATOR_LOGIC, wider(builder, left, right), kind, both,
                                2);
    default:
        return signal_operation(builder, OPERATOR_COMPARE, wider(builder, left, right), kind, both,
                                2);
    }
}

Signal signal_select(Builder *builder, Type type, Signal condition, Signal chosen, Signal otherwise)
{
    if (!condition.node)
        return condition.offset ? chosen : otherwise;
    return signal_operation(builder, OPERATOR_LOGIC,
                            smaller(wider(builder, chosen, otherwise), bits_of_type(type)),
                            EXPR_SELECT, (Signal[]){condition, chosen, otherwise}, 3);
}

Signal signal_binary(Builder *builder, ExprKind kind, Type type, Signal left, Signal right)
{
    if (kind == EXPR_MIN || kind == EXPR_MAX) {
        Signal is_less = signal_binary(builder, EXPR_LESS, type, left, right);
        return kind == EXPR_MIN ? signal_select(builder, type, is_less, left, right)
                                : signal_select(builder, type, is_less, right, left);
    }
    if (!type_is_real(type))
        return integer_binary(builder, kind, type, left, right);
    Operator how = kind == EXPR_ADD || kind == EXPR_SUBTRACT ? OPERATOR_REAL_ADD
                   : kind == EXPR_MULTIPLY                   ? OPERATOR_REAL_MULTIPLY
                   : kind == EXPR_DIVIDE                     ? OPERATOR_REAL_DIVIDE
                                                             : OPERATOR_REAL_COMPARE;
    return signal_operation(builder, how, bits_of_type(type), kind, (Signal[]){left, right}, 2);
}

static Signal convert(Builder *builder, Type from, Type to, Signal value)
{
    int bits = bits_of_type(to);
    if (type_is_real(from) || type_is_real(to))
        return signal_operation(builder, OPERATOR_REAL_CONVERT, bits, to, &value, 1);
    return value.node && to != TYPE_INDEX && bits < bits_of(builder, value)
               ? signal_operation(builder, OPERATOR_WIRE, bits, to, &value, 1)
               : value;
}

Signal signal_of_expr(Builder *builder, const Expr *expr, const Signal *operands)
{
    int bits = bits_of_type(expr->type);
    bool is_real = type_is_real(expr->type);
    switch (expr->kind) {
    case EXPR_CAST:
        return convert(builder, expr->operands[0]->type, expr->type, operands[0]);
    case EXPR_NEGATE:
        return is_real
                   ? signal_operation(builder, OPERATOR_WIRE, bits, expr->kind, operands, 1)
                   : signal_binary(builder, EXPR_SUBTRACT, expr->type, (Signal){0}, operands[0]);
    case EXPR_NOT:
    case EXPR_BIT_NOT:
        return signal_binary(builder, EXPR_BIT_XOR, expr->type, operands[0],
                             (Signal){0, expr->kind == EXPR_NOT ? 1 : -1});
    case EXPR_SELECT:
        return signal_select(builder, expr->type, operands[0], operands[1], operands[2]);
    case EXPR_CALL:
        return signal_operation(builder,
                                is_real ? operator_of_function(expr->function) : OPERATOR_ADD, bits,
                                EXPR_KIND_COUNT + expr->function, operands, expr->count);
    default:
        return expr->count == 2 ? signal_binary(builder, expr->kind, expr->operands[0]->type,
                                                operands[0], operands[1])
                                : operands[0];
    }
}
