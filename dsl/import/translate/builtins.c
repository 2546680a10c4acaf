/* The functions that OpenCL C and C's library provide. */
#include "dsl/import/translate/translator.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 3 };

typedef struct {
    Translator *translator;
    Unit *unit;
    const char *name, *rest; /* what follows the prefix by which it was found */
    Operand arguments[MOST_ARGUMENTS], result;
    int count;
} Builtin;

static bool is(const char *name, const char *other)
{
    return strcmp(name, other) == 0;
}

static bool give(Builtin *call, int lane, const Expr *value)
{
    Unit *unit = call->unit;
    const CType *type = call->result.type;
    call->result.lanes[lane] = value->type == TYPE_BOOL ? lane_from_truth(unit, type, value)
                                                        : number_convert(unit, type->number, value);
    return true;
}

static const Expr *launch_value(Unit *unit, const Dimension *dimension, const char *name)
{
    const Expr *group = expr_symbol(unit, dimension->group), *items = dimension->items;
    const Expr *item = dimension->item ? expr_symbol(unit, dimension->item) : expr_index(unit, 0);
    const struct {
        const char *name;
        const Expr *value;
    } values[] = {
        {"global_id", index_add(unit, index_multiply(unit, group, items), item)},
        {"local_id", item},
        {"group_id", group},
        {"local_size", items},
        {"num_groups", dimension->groups},
        {"global_size", index_multiply(unit, dimension->groups, items)},
        {"global_offset", expr_index(unit, 0)},
    };
    for (int i = 0; i < COUNT_OF(values); i++)
        if (is(name, values[i].name))
            return values[i].value;
    return NULL;
}

static bool translate_query(Builtin *call)
{
    const Expr *axis = call->count == 1 ? call->arguments[0].lanes[0] : NULL;
    if (!axis)
        return false;
    if (axis->kind != EXPR_INTEGER || axis->integer > 2)
        translate_refuse(call->translator, "%s of anything but 0, 1 or 2", call->name);
    const Expr *value = launch_value(
        call->unit, &call->translator->importer->dimensions[axis->integer], call->rest);
    call->translator->importer->asks_for_groups |= strncmp(call->rest, "global", 6) != 0;
    return value && give(call, 0, value);
}

static bool translate_barrier(Builtin *call)
{
    Stmt barrier = {.kind = STMT_BARRIER, .position = call->translator->position};
    translate_emit(call->translator, stmt_new(call->unit, &barrier));
    return true;
}

/* Work-items run in turn, so memory is always in order. */
static bool translate_hint(Builtin *call)
{
    (void)call;
    return true;
}

static const Expr *atomic_result(Builtin *call, const Expr *old)
{
    static const struct {
        const char *name;
        ExprKind kind;
    } operations[] = {
        {"add", EXPR_ADD},      {"inc", EXPR_ADD},   {"sub", EXPR_SUBTRACT},
        {"dec", EXPR_SUBTRACT}, {"min", EXPR_MIN},   {"max", EXPR_MAX},
        {"and", EXPR_BIT_AND},  {"or", EXPR_BIT_OR}, {"xor", EXPR_BIT_XOR},
    };
    Unit *unit = call->unit;
    const Expr *value = number_convert(
        unit, old->type, call->count > 1 ? call->arguments[1].lanes[0] : expr_index(unit, 1));
    if (is(call->rest, "xchg"))
        return value;
    if (is(call->rest, "cmpxchg"))
        return expr_select(unit, expr_binary(unit, EXPR_EQUAL, old, value),
                           call->arguments[2].lanes[0], old);
    for (int i = 0; i < COUNT_OF(operations); i++)
        if (is(call->rest, operations[i].name))
            return expr_binary(unit, operations[i].kind, old, value);
    return NULL;
}

static bool translate_atomic(Builtin *call)
{
    Translator *translator = call->translator;
    const Expr *element = pointer_follow(translator, call->arguments[0]).lanes[0];
    const Expr *value = atomic_result(call, element);
    if (!value)
        return false;
    const Array *old = cell_declare(translator, "old", element->type, false);
    Stmt keep = *stmt_store(call->unit, translator->position, old, NULL, UPDATE_NONE, element);
    keep.atomic = true;
    translate_emit(translator, stmt_new(call->unit, &keep));
    element_store(translator, element, value);
    return give(call, 0, expr_load(call->unit, old, NULL));
}

/* vloadN(offset, pointer) and vstoreN(value, offset, pointer) */
static bool translate_vector_access(Builtin *call)
{
    Translator *translator = call->translator;
    Unit *unit = call->unit;
    bool stores = call->name[1] == 's';
    const CType *type = stores ? call->arguments[0].type : call->result.type;
    if (strtol(call->rest, NULL, 10) != type->lanes)
        return false;
    Operand pointer = call->arguments[stores + 1], place = {type};
    const Expr *start = expr_binary(unit, EXPR_MULTIPLY,
                                    expr_cast(unit, TYPE_INDEX, call->arguments[stores].lanes[0]),
                                    expr_index(unit, type->lanes));
    for (int i = 0; i < type->lanes; i++) {
        const Expr *offset = expr_binary(unit, EXPR_ADD, start, expr_index(unit, i));
        place.lanes[i] =
            pointer_follow(translator, pointer_add(translator, pointer, offset)).lanes[0];
    }
    if (stores)
        operand_store(translator, &place, call->arguments[0]);
    else
        call->result = place;
    return true;
}

static const Expr *saturate(Builtin *call, const Expr *value, Type type)
{
    Unit *unit = call->unit;
    Type wide = type_is_real(value->type) ? TYPE_F64
                : value->type == TYPE_U64 ? TYPE_U64
                                          : TYPE_I64;
    if (type_bytes(type) == 8)
        translate_refuse(call->translator, "saturation to 64 bits");
    if (type_bytes(type) < 4 && value->type != TYPE_U32)
        wide = type_common(value->type, value->type);
    const Expr *lowest = expr_cast(unit, wide, expr_index(unit, type_lowest(type)));
    const Expr *highest = expr_cast(unit, wide, expr_index(unit, type_highest(type)));
    /* NaN becomes 0, and `max` would make it the lowest value. */
    if (type_is_real(value->type) && !type_is_unsigned(type)) {
        value = value_hold(call->translator, value);
        value = expr_select(unit, expr_binary(unit, EXPR_EQUAL, value, value), value,
                            expr_zero(unit, value->type));
    }
    if (!type_is_unsigned(value->type))
        value = expr_binary(unit, EXPR_MAX, expr_cast(unit, wide, value), lowest);
    return expr_binary(unit, EXPR_MIN, expr_cast(unit, wide, value), highest);
}

static bool translate_convert(Builtin *call)
{
    Type type = call->result.type->number;
    const char *mode = strstr(call->rest, "_rt");
    const char *rounding = !mode            ? NULL
                           : mode[3] == 'e' ? "rint"
                           : mode[3] == 'p' ? "ceil"
                           : mode[3] == 'n' ? "floor"
                                            : "trunc";
    if (type_is_real(type) && mode && mode[3] != 'e')
        return false;
    for (int i = 0; i < call->result.type->lanes; i++) {
        const Expr *value = call->arguments[0].lanes[i];
        if (rounding && type_is_real(value->type) && !type_is_real(type))
            value = mathematics_apply(call->translator, rounding, &value, 1);
        give(call, i, strstr(call->rest, "_sat") ? saturate(call, value, type) : value);
    }
    return true;
}

static bool translate_select(Builtin *call)
{
    Unit *unit = call->unit;
    for (int i = 0; i < call->result.type->lanes; i++) {
        const Expr *mask = lane_of(&call->arguments[2], i);
        mask = call->result.type->lanes > 1 ? lane_is_set(unit, mask)
                                            : number_convert(unit, TYPE_BOOL, mask);
        give(call, i,
             expr_select(unit, mask, call->arguments[1].lanes[i], call->arguments[0].lanes[i]));
    }
    return true;
}

static bool translate_vote(Builtin *call)
{
    bool needs_all = is(call->name, "all");
    const Expr *vote = expr_bool(call->unit, needs_all);
    for (int i = 0; i < call->arguments[0].type->lanes; i++)
        vote = expr_binary(call->unit, needs_all ? EXPR_AND : EXPR_OR, vote,
                           lane_is_set(call->unit, call->arguments[0].lanes[i]));
    return give(call, 0, vote);
}

static const Expr *dot(Unit *unit, const Operand *left, const Operand *right)
{
    const Expr *sum = expr_zero(unit, left->type->number);
    for (int i = 0; i < left->type->lanes; i++)
        sum = expr_binary(unit, EXPR_ADD, sum,
                          expr_binary(unit, EXPR_MULTIPLY, left->lanes[i], right->lanes[i]));
    return sum;
}

static bool translate_dot(Builtin *call)
{
    return give(call, 0, dot(call->unit, &call->arguments[0], &call->arguments[1]));
}

static bool translate_cross(Builtin *call)
{
    Unit *unit = call->unit;
    const Expr *const *left = call->arguments[0].lanes, *const *right = call->arguments[1].lanes;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        give(call, i,
             expr_binary(unit, EXPR_SUBTRACT,
                         expr_binary(unit, EXPR_MULTIPLY, left[next], right[last]),
                         expr_binary(unit, EXPR_MULTIPLY, left[last], right[next])));
    }
    return give(call, 3, expr_zero(unit, left[0]->type));
}

/* length, distance and normalize */
static bool translate_length(Builtin *call)
{
    Unit *unit = call->unit;
    Operand vector = call->arguments[0];
    for (int i = 0; i < vector.type->lanes; i++)
        vector.lanes[i] = value_hold(
            call->translator, call->count == 1 ? vector.lanes[i]
                                               : expr_binary(unit, EXPR_SUBTRACT, vector.lanes[i],
                                                             call->arguments[1].lanes[i]));
    const Expr *square = dot(unit, &vector, &vector), *length = expr_call(unit, MATH_SQRT, &square);
    if (!strstr(call->name, "normalize"))
        return give(call, 0, length);
    length = value_hold(call->translator, length);
    const Expr *is_zero = expr_binary(unit, EXPR_EQUAL, length, expr_zero(unit, length->type));
    for (int i = 0; i < vector.type->lanes; i++)
        give(call, i,
             expr_select(unit, is_zero, vector.lanes[i],
                         expr_binary(unit, EXPR_DIVIDE, vector.lanes[i], length)));
    return true;
}

static bool translate_lanewise(Builtin *call)
{
    for (int i = 0; call->count && i < call->result.type->lanes; i++) {
        const Expr *lanes[MOST_ARGUMENTS];
        for (int j = 0; j < call->count; j++) {
            if (call->arguments[j].type->kind != CTYPE_NUMBER)
                return false;
            lanes[j] = lane_of(&call->arguments[j], i);
        }
        const Expr *value = mathematics_apply(call->translator, call->rest, lanes, call->count);
        if (!value)
            return false;
        give(call, i, value);
    }
    return call->count;
}

static bool translate_sincos(Builtin *call)
{
    Operand cosine = call->arguments[0];
    for (int i = 0; i < cosine.type->lanes; i++) {
        const Expr *angle = value_hold(call->translator, cosine.lanes[i]);
        give(call, i, expr_call(call->unit, MATH_SIN, &angle));
        cosine.lanes[i] = expr_call(call->unit, MATH_COS, &angle);
    }
    Operand place = pointer_follow(call->translator, call->arguments[1]);
    operand_store(call->translator, &place, cosine);
    return true;
}

static const struct {
    const char *prefix;
    bool (*translate)(Builtin *call);
} opencl_families[] = {
    {"get_", translate_query},
    {"barrier", translate_barrier},
    {"mem_fence", translate_hint},
    {"read_mem_fence", translate_hint},
    {"write_mem_fence", translate_hint},
    {"prefetch", translate_hint},
    {"atomic_", translate_atomic},
    {"atom_", translate_atomic},
    {"vload", translate_vector_access},
    {"vstore", translate_vector_access},
    {"convert_", translate_convert},
    {"select", translate_select},
    {"any", translate_vote},
    {"all", translate_vote},
    {"dot", translate_dot},
    {"cross", translate_cross},
    {"length", translate_length},
    {"distance", translate_length},
    {"normalize", translate_length},
    {"fast_", translate_length},
    {"sincos", translate_sincos},
    {"native_", translate_lanewise},
    {"half_", translate_lanewise},
};

Operand translate_builtin(Translator *translator, const Node *node)
{
    Builtin call = {translator, translator->unit,          node->text,
                    node->text, .result.type = node->type, .count = node->children.count};
    const char *construct = arena_format(&call.unit->arena, "the function '%s'", call.name);
    if (call.count > MOST_ARGUMENTS || strstr(call.name, "printf"))
        translate_refuse(translator, "%s", construct);
    bool is_opencl = translator->importer->request->source.is_opencl;
    for (int i = 0; i < call.count; i++) {
        if (!is_opencl && node->children.items[i]->type->kind != CTYPE_NUMBER)
            translate_refuse(translator, "%s", construct);
        call.arguments[i] = translate_value(translator, node->children.items[i]);
    }

    bool (*translate)(Builtin *) = translate_lanewise;
    for (int i = 0; is_opencl && i < COUNT_OF(opencl_families); i++) {
        size_t length = strlen(opencl_families[i].prefix);
        if (strncmp(call.name, opencl_families[i].prefix, length) == 0) {
            translate = opencl_families[i].translate;
            call.rest += length;
            break;
        }
    }
    if (!translate(&call))
        translate_refuse(translator, "%s", construct);
    return call.result;
}
