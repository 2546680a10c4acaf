/* C's expressions, each operation in the type that C gives it. Side effects are emitted as they are
 * met. */
#include "dsl/import/formula.h"
#include "dsl/import/translate/translator.h"

#include <string.h>

static const Node *child(const Node *node, int index)
{
    return node->children.items[index];
}

static bool is_operator(const Node *node, const char *text)
{
    return strcmp(node->text, text) == 0;
}

const Expr *lane_of(const Operand *operand, int lane)
{
    return operand->lanes[operand->type->lanes > 1 ? lane : 0];
}

const Expr *number_convert(Unit *unit, Type type, const Expr *number)
{
    if (type != TYPE_BOOL || number->type == TYPE_BOOL)
        return expr_cast(unit, type, number);
    if (number->kind == EXPR_CAST && number->operands[0]->type == TYPE_BOOL)
        return number->operands[0];
    return expr_binary(unit, EXPR_NOT_EQUAL, number, expr_zero(unit, number->type));
}

Operand operand_convert(Translator *translator, Operand operand, const CType *type)
{
    if (type->kind == CTYPE_VOID)
        return (Operand){type};
    if (type->element)
        return pointer_convert(translator, operand, type);
    if (operand.type->element)
        translate_refuse(translator, "a pointer used as a number or as a condition");
    if (type->kind != CTYPE_NUMBER || operand.type->kind != CTYPE_NUMBER ||
        (operand.type->lanes > 1 && operand.type->lanes != type->lanes))
        translate_refuse(translator, "a conversion from '%s' to '%s'", operand.type->spelling,
                         type->spelling);
    Operand result = {type};
    for (int i = 0; i < type->lanes; i++) {
        const Expr *lane = lane_of(&operand, i);
        result.lanes[i] = number_convert(translator->unit, type->number, lane);
        /* In a vector, true is all ones. */
        if (type->lanes > 1 && lane->type == TYPE_BOOL && operand.type->lanes == 1)
            result.lanes[i] = expr_cast(translator->unit, type->number,
                                        expr_unary(translator->unit, EXPR_NEGATE,
                                                   expr_cast(translator->unit, TYPE_I32, lane)));
    }
    return result;
}

static Operand number_value(Translator *translator, const Node *node)
{
    Operand value = translate_value(translator, node);
    if (value.type->kind != CTYPE_NUMBER)
        translate_refuse(translator, "a pointer used as a number or as a condition");
    return value;
}

const Expr *translate_condition(Translator *translator, const Node *node)
{
    return number_convert(translator->unit, TYPE_BOOL, number_value(translator, node).lanes[0]);
}

const Expr *lane_from_truth(Unit *unit, const CType *type, const Expr *truth)
{
    return type->lanes == 1 ? expr_cast(unit, type->number, truth)
                            : expr_select(unit, truth, expr_integer(unit, type->number, -1),
                                          expr_zero(unit, type->number));
}

const Expr *lane_is_set(Unit *unit, const Expr *lane)
{
    if (lane->kind == EXPR_SELECT && expr_is_integer(lane->operands[1], -1) &&
        expr_is_integer(lane->operands[2], 0))
        return lane->operands[0];
    Type type = lane->type - type_is_unsigned(lane->type), wide = type_common(type, type);
    return expr_binary(unit, EXPR_LESS, expr_cast(unit, wide, expr_cast(unit, type, lane)),
                       expr_zero(unit, wide));
}

static const Expr *combine_lanes(Unit *unit, const BinaryOperator *operation, const CType *result,
                                 const Expr *left, const Expr *right)
{
    ExprKind kind = operation->kind;
    bool shifts = kind == EXPR_SHIFT_LEFT || kind == EXPR_SHIFT_RIGHT;
    Type type = kind == EXPR_AND || kind == EXPR_OR
                    ? TYPE_BOOL
                    : type_common(left->type, shifts ? left->type : right->type);
    left = number_convert(unit, type, left);
    right = number_convert(unit, type, right);
    /* The lanes of a vector are not widened, so their own width limits a shift. */
    if (shifts && (expr_is_constant(right) || (result->lanes > 1 && type != result->number)))
        right = expr_binary(
            unit, EXPR_BIT_AND, right,
            expr_integer(unit, type,
                         8 * type_bytes(result->lanes > 1 ? result->number : type) - 1));
    const Expr *value = operation->swaps ? expr_binary(unit, kind, right, left)
                                         : expr_binary(unit, kind, left, right);
    return value->type == TYPE_BOOL ? lane_from_truth(unit, result, value)
                                    : number_convert(unit, result->number, value);
}

static Operand combine_pointers(Translator *translator, const BinaryOperator *operation,
                                const CType *type, Operand left, Operand right)
{
    Unit *unit = translator->unit;
    if (!left.type->element || !right.type->element) {
        const Expr *steps =
            expr_cast(unit, TYPE_INDEX, left.type->element ? right.lanes[0] : left.lanes[0]);
        return pointer_add(translator, left.type->element ? left : right,
                           operation->kind == EXPR_ADD ? steps
                                                       : expr_unary(unit, EXPR_NEGATE, steps));
    }
    const Expr *distance = pointer_distance(translator, &right, &left);
    if (operation->kind == EXPR_SUBTRACT)
        return (Operand){type, {expr_cast(unit, type->number, distance)}};
    /* As two subscripts, the comparison can bound a loop. */
    bool are_plain = left.address.array->rank == 1;
    return (Operand){
        type,
        {combine_lanes(unit, operation, type, are_plain ? left.address.subscripts[0] : distance,
                       are_plain ? right.address.subscripts[0] : expr_index(unit, 0))}};
}

static Operand combine(Translator *translator, const char *text, const CType *type, Operand left,
                       Operand right)
{
    const BinaryOperator *operation = formula_operator(text);
    if (left.type->element || right.type->element)
        return combine_pointers(translator, operation, type, left, right);
    Operand result = {type};
    for (int i = 0; i < type->lanes; i++)
        result.lanes[i] =
            combine_lanes(translator->unit, operation, type, lane_of(&left, i), lane_of(&right, i));
    return result;
}

/* The right side runs only if the left leaves the answer open. */
static Operand short_circuit(Translator *translator, const Node *node)
{
    Unit *unit = translator->unit;
    ExprKind kind = formula_operator(node->text)->kind;
    const Expr *left = translate_condition(translator, child(node, 0));
    StmtList *outer = translate_open(translator);
    const Expr *right = translate_condition(translator, child(node, 1));
    const Stmt *effects = translate_close(translator, outer);
    if (stmt_is_empty(effects))
        return (Operand){node->type,
                         {lane_from_truth(unit, node->type, expr_binary(unit, kind, left, right))}};
    const Array *cell = cell_declare(translator, "holds", TYPE_BOOL, false);
    cell_store(translator, cell, left);
    const Expr *held = expr_load(unit, cell, NULL);
    const Stmt *store = stmt_store(unit, node->position, cell, NULL, UPDATE_NONE, right);
    translate_emit(translator, stmt_if(unit, node->position,
                                       kind == EXPR_AND ? held : expr_unary(unit, EXPR_NOT, held),
                                       stmt_pair(unit, effects, store), NULL));
    return (Operand){node->type, {lane_from_truth(unit, node->type, held)}};
}

static Operand translate_binary(Translator *translator, const Node *node)
{
    if (is_operator(node, ",")) {
        translate_effects(translator, child(node, 0));
        return translate_value(translator, child(node, 1));
    }
    if ((is_operator(node, "&&") || is_operator(node, "||")) && node->type->lanes == 1)
        return short_circuit(translator, node);
    Operand left = translate_value(translator, child(node, 0));
    Operand right = translate_value(translator, child(node, 1));
    return combine(translator, node->text, node->type, left, right);
}

static Operand hold(Translator *translator, Operand value)
{
    for (int i = 0; value.type->kind == CTYPE_NUMBER && i < value.type->lanes; i++)
        value.lanes[i] = value_hold(translator, value.lanes[i]);
    for (int i = 0; value.type->element && value.address.array && i < value.address.array->rank;
         i++)
        value.address.subscripts[i] = value_hold(translator, value.address.subscripts[i]);
    return value;
}

/* An assignment, `++` or `--`. */
static Operand translate_change(Translator *translator, const Node *node, bool is_used)
{
    static const CType integer = {CTYPE_NUMBER, "int", .number = TYPE_I32, .lanes = 1, .width = 1};
    const Node *target = child(node, 0);
    Operand value = {&integer, {expr_integer(translator->unit, TYPE_I32, 1)}}, place = {0};
    const char *operation = node->text + (node->kind != NODE_ASSIGN);
    if (node->kind == NODE_ASSIGN)
        value = translate_value(translator, child(node, 1));
    if (*operation || target->kind != NODE_REFERENCE)
        place = translate_value(translator, target);
    Operand result = is_used && node->kind == NODE_POSTFIX ? hold(translator, place) : place;
    value = *operation ? combine(translator, operation, place.type, place, value)
                       : operand_convert(translator, value, node->type);
    if (is_used && node->kind != NODE_POSTFIX)
        result = value = hold(translator, value);
    translator->position = node->position;
    if (target->kind == NODE_REFERENCE)
        variable_assign(translator, variable_find(translator, target->target), value);
    else
        operand_store(translator, &place, value);
    return result;
}

static bool is_change(const Node *node)
{
    return node->kind == NODE_ASSIGN || node->kind == NODE_POSTFIX ||
           (node->kind == NODE_PREFIX && (is_operator(node, "++") || is_operator(node, "--")));
}

static Operand translate_prefix(Translator *translator, const Node *node)
{
    Unit *unit = translator->unit;
    if (is_operator(node, "&"))
        return pointer_to(translator, child(node, 0), node->type);
    if (is_operator(node, "*"))
        return pointer_follow(translator, translate_value(translator, child(node, 0)));
    if (node->text[1])
        translate_refuse(translator, "the operator %s", node->text);
    Operand value = number_value(translator, child(node, 0)), result = {node->type};
    for (int i = 0; i < node->type->lanes; i++) {
        const Expr *lane = value.lanes[i];
        if (is_operator(node, "!")) {
            lane = expr_unary(unit, EXPR_NOT, number_convert(unit, TYPE_BOOL, lane));
            result.lanes[i] = lane_from_truth(unit, node->type, lane);
            continue;
        }
        lane = expr_cast(unit, type_common(lane->type, lane->type), lane);
        if (!is_operator(node, "+"))
            lane = expr_unary(unit, is_operator(node, "-") ? EXPR_NEGATE : EXPR_BIT_NOT, lane);
        result.lanes[i] = expr_cast(unit, node->type->number, lane);
    }
    return result;
}

/* A vector of conditions chooses by each lane's highest bit, and evaluates both sides. */
static Operand choose_lanes(Translator *translator, const Node *node)
{
    Unit *unit = translator->unit;
    Operand mask = number_value(translator, child(node, 0)), sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] =
            operand_convert(translator, number_value(translator, child(node, i + 1)), node->type);
    for (int i = 0; i < node->type->lanes; i++) {
        sides[0].lanes[i] = expr_select(unit, lane_is_set(unit, mask.lanes[i]), sides[0].lanes[i],
                                        sides[1].lanes[i]);
    }
    return sides[0];
}

static Operand translate_choice(Translator *translator, const Node *node)
{
    Unit *unit = translator->unit;
    if (child(node, 0)->type->lanes > 1)
        return choose_lanes(translator, node);
    const Expr *condition = translate_condition(translator, child(node, 0));
    Operand sides[2];
    const Stmt *effects[2];
    for (int i = 0; i < 2; i++) {
        StmtList *outer = translate_open(translator);
        sides[i] = operand_convert(translator, translate_value(translator, child(node, i + 1)),
                                   node->type);
        effects[i] = translate_close(translator, outer);
    }
    if (node->type->kind == CTYPE_NUMBER && stmt_is_empty(effects[0]) &&
        stmt_is_empty(effects[1])) {
        for (int i = 0; i < node->type->lanes; i++)
            sides[0].lanes[i] = expr_select(unit, condition, sides[0].lanes[i], sides[1].lanes[i]);
        return sides[0];
    }
    Variable *choice =
        node->type->kind == CTYPE_VOID ? NULL : variable_declare(translator, "choice", node->type);
    for (int i = 0; choice && i < 2; i++) {
        StmtList *outer = translate_open(translator);
        translate_emit(translator, effects[i]);
        variable_assign(translator, choice, sides[i]);
        effects[i] = translate_close(translator, outer);
    }
    translate_emit(translator, stmt_if(unit, node->position, condition, effects[0], effects[1]));
    return choice ? variable_value(translator, choice) : sides[0];
}

static Operand translate_subscript(Translator *translator, const Node *node)
{
    Operand left = translate_value(translator, child(node, 0));
    Operand right = translate_value(translator, child(node, 1));
    if (!left.type->element && !right.type->element) {
        const Expr *lane = right.lanes[0];
        if (lane->kind != EXPR_INTEGER || lane->integer < 0 || lane->integer >= left.type->lanes)
            translate_refuse(translator, "a computed subscript of a vector");
        return (Operand){node->type, {left.lanes[lane->integer]}};
    }
    return pointer_follow(translator, combine(translator, "+", NULL, left, right));
}

static int chosen_lane(const CType *type, const char *name, int index)
{
    static const char *const alphabets[] = {"xyzw", "rgba", "0123456789abcdef", "0123456789ABCDEF"};
    for (int i = 0; i < type->fields.count; i++)
        if (strcmp(type->fields.items[i], name) == 0)
            return i;
    if (strcmp(name, "lo") == 0 || strcmp(name, "hi") == 0)
        return index + (*name == 'h') * type->width / 2;
    if (strcmp(name, "even") == 0 || strcmp(name, "odd") == 0)
        return 2 * index + (*name == 'o');
    bool is_numbered = *name == 's' || *name == 'S';
    for (int i = 2 * is_numbered; i < 2 + 2 * is_numbered; i++) {
        const char *found = strchr(alphabets[i], name[index + is_numbered]);
        if (found)
            return (int)(found - alphabets[i]);
    }
    return MOST_LANES;
}

static Operand translate_lanes(Translator *translator, const Node *node)
{
    Operand whole = translate_value(translator, child(node, 0)), part = {node->type};
    if (whole.type->element)
        whole = pointer_follow(translator, whole);
    for (int i = 0; i < node->type->lanes; i++) {
        int lane = chosen_lane(whole.type, node->text, i);
        if (lane >= whole.type->lanes)
            translate_refuse(translator, "the lanes '.%s' of '%s'", node->text,
                             whole.type->spelling);
        part.lanes[i] = whole.lanes[lane];
    }
    return part;
}

static Operand translate_list(Translator *translator, const Node *node)
{
    Operand result = {node->type};
    int count = 0;
    for (int i = 0; node->type->kind == CTYPE_NUMBER && i < node->children.count; i++) {
        Operand item = number_value(translator, child(node, i));
        for (int lane = 0; lane < item.type->lanes && count < node->type->lanes; lane++)
            result.lanes[count++] =
                number_convert(translator->unit, node->type->number, item.lanes[lane]);
    }
    if (node->type->kind != CTYPE_NUMBER)
        translate_refuse(translator, "a literal of the type '%s'", node->type->spelling);
    while (count < node->type->lanes)
        result.lanes[count++] = expr_zero(translator->unit, node->type->number);
    return result;
}

static Operand translate_reinterpret(Translator *translator, const Node *node)
{
    Operand value = number_value(translator, child(node, 0));
    Type from = value.type->number, to = node->type->number;
    if (value.type->lanes != node->type->lanes ||
        (from != to && (type_is_real(from) || type_is_real(to))))
        translate_refuse(translator, "reading the bits of '%s' as '%s'", value.type->spelling,
                         node->type->spelling);
    return operand_convert(translator, value, node->type);
}

static Operand translate_kind(Translator *translator, const Node *node)
{
    Unit *unit = translator->unit;
    Type type = node->type->number;
    if (is_change(node))
        return translate_change(translator, node, true);
    switch (node->kind) {
    case NODE_CONSTANT:
        return (Operand){node->type,
                         {type_is_real(type) ? expr_real(unit, type, node->real)
                                             : expr_integer(unit, type, node->integer)}};
    case NODE_REFERENCE:
        return variable_value(translator, variable_find(translator, node->target));
    case NODE_CONVERT:
        return operand_convert(translator, translate_value(translator, child(node, 0)), node->type);
    case NODE_REINTERPRET:
        return translate_reinterpret(translator, node);
    case NODE_PREFIX:
        return translate_prefix(translator, node);
    case NODE_BINARY:
        return translate_binary(translator, node);
    case NODE_CHOICE:
        return translate_choice(translator, node);
    case NODE_SUBSCRIPT:
        return translate_subscript(translator, node);
    case NODE_LANES:
        return translate_lanes(translator, node);
    case NODE_LIST:
        return translate_list(translator, node);
    default:
        return node->target ? translate_call(translator, node)
                            : translate_builtin(translator, node);
    }
}

Operand translate_value(Translator *translator, const Node *node)
{
    Position outer = translator->position;
    translator->position = node->position;
    if (node->kind == NODE_UNSUPPORTED)
        translate_refuse(translator, "%s", node->text);
    if (node->type->kind == CTYPE_OTHER)
        translate_refuse(translator, "the type '%s'", node->type->spelling);
    Operand value = translate_kind(translator, node);
    translator->position = outer;
    return value;
}

void translate_effects(Translator *translator, const Node *node)
{
    translator->position = node->position;
    if (node->kind == NODE_BINARY && is_operator(node, ",")) {
        translate_effects(translator, child(node, 0));
        translate_effects(translator, child(node, 1));
    } else if (is_change(node) && node->type->kind != CTYPE_OTHER) {
        translate_change(translator, node, false);
    } else if (node->kind == NODE_CONVERT && node->type->kind == CTYPE_VOID) {
        translate_effects(translator, child(node, 0));
    } else {
        translate_value(translator, node);
    }
}
