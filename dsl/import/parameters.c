/* The arguments of the kernel file, and what the command line says of them. */
#include "core/base/text.h"
#include "dsl/import/formula.h"
#include "dsl/import/importer.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

Parameter *parameter_named(const Importer *importer, const char *name)
{
    for (int i = 0; i < importer->parameters.count; i++)
        if (strcmp(importer->parameters.items[i]->name, name) == 0)
            return importer->parameters.items[i];
    return NULL;
}

Parameter *parameter_of(const Importer *importer, const Symbol *symbol)
{
    for (int i = 0; i < importer->parameters.count; i++)
        if (importer->parameters.items[i]->symbol == symbol)
            return importer->parameters.items[i];
    return NULL;
}

Parameter *parameter_of_array(const Importer *importer, const Array *array)
{
    for (int i = 0; i < importer->parameters.count; i++)
        if (importer->parameters.items[i]->array == array)
            return importer->parameters.items[i];
    return NULL;
}

static bool is_inner_symbol(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_SYMBOL && expr->symbol->kind > SYMBOL_SCALAR;
}

bool expr_is_of_parameters(const Expr *expr)
{
    return !expr->has_load && !expr_find(expr, is_inner_symbol, NULL);
}

static Type type_of(const Parameter *parameter)
{
    Type type = parameter->node ? parameter->node->type->number : TYPE_I64;
    return type == TYPE_BOOL ? TYPE_U8 : type;
}

static void make_symbol(Importer *importer, Parameter *parameter)
{
    Unit *unit = importer->unit;
    parameter->array = NULL;
    if (parameter->role == ROLE_ARRAY)
        return;
    Type type = type_of(parameter);
    bool is_index = parameter->role != ROLE_DATA ||
                    (importer->is_survey && type_is_integer(type) && type_bytes(type) >= 4);
    parameter->symbol = symbol_new(unit, parameter->role == ROLE_SIZE ? SYMBOL_SIZE : SYMBOL_SCALAR,
                                   is_index ? TYPE_INDEX : type, parameter->name);
    if (is_index && parameter->role != ROLE_SIZE && type_is_unsigned(type))
        importer->facts = facts_assume(
            unit, importer->facts,
            condition_at_most(unit, expr_index(unit, 0), expr_symbol(unit, parameter->symbol)));
}

void parameters_make_symbols(Importer *importer)
{
    importer->facts = NULL;
    for (int i = 0; i < importer->parameters.count; i++)
        make_symbol(importer, importer->parameters.items[i]);
}

static Parameter *add(Importer *importer, const char *wanted, const Node *node, Role role)
{
    Parameter *parameter = UNIT_NEW(importer->unit, Parameter, 1);
    *parameter = (Parameter){wanted, node, role};
    for (int number = 2; parameter_named(importer, parameter->name); number++)
        parameter->name = arena_format(&importer->unit->arena, "%s_%d", wanted, number);
    UNIT_PUSH(importer->unit, importer->parameters, parameter);
    make_symbol(importer, parameter);
    return parameter;
}

Parameter *parameter_add_size(Importer *importer, const char *name)
{
    return add(importer, name, NULL, ROLE_SIZE);
}

Parameter *parameter_add(Importer *importer, const Node *node)
{
    for (int i = 0; i < importer->parameters.count; i++) {
        Parameter *known = importer->parameters.items[i];
        if (known->node == node && (node || known->role == ROLE_ARRAY))
            return known;
    }
    if (!node)
        return add(importer, "result", NULL, ROLE_ARRAY);
    const CType *type = node->type;
    if (!type->element && (type->kind != CTYPE_NUMBER || type->lanes > 1))
        importer_refuse(importer, node->position,
                        arena_format(&importer->unit->arena, "the argument '%s', of the type '%s',",
                                     node->text, type->spelling));
    return add(importer, *node->text ? node->text : "unnamed", node,
               type->element ? ROLE_ARRAY : ROLE_DATA);
}

/* Splits "name=rest", and drops the spaces around the name. */
static const char *take_name(Importer *importer, const char *option, const char **text)
{
    const char *start = *text + strspn(*text, " \t"), *end = start;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    const char *sign = end + strspn(end, " \t");
    if (end == start || isdigit((unsigned char)*start) || *sign != '=')
        importer_fail(importer, NO_POSITION, "%s cannot be '%s'; write %s NAME=VALUE", option,
                      *text, option);
    *text = sign + 1;
    return arena_format(&importer->unit->arena, "%.*s", (int)(end - start), start);
}

static Parameter *find(Importer *importer, const char *option, const char *name, bool is_array)
{
    Parameter *parameter = parameter_named(importer, name);
    if (parameter && (parameter->role == ROLE_ARRAY) == is_array)
        return parameter;
    Text names = {.arena = &importer->unit->arena};
    for (int i = 0; i < importer->parameters.count; i++)
        if ((importer->parameters.items[i]->role == ROLE_ARRAY) == is_array)
            text_append(&names, "%s%s", names.length ? ", " : "",
                        importer->parameters.items[i]->name);
    importer_fail(importer, NO_POSITION, "%s names '%s', but the %s of %s are: %s", option, name,
                  is_array ? "arrays" : "numbers among the arguments", importer->syntax.entry->text,
                  names.length ? text_string(&names) : "none");
}

static const Expr *read_number(Unit *unit, Type type, const char *text)
{
    char *end = NULL;
    errno = 0;
    const Expr *value = NULL;
    if (type_is_real(type)) {
        value = expr_real(unit, type, strtod(text, &end));
        end += end != text && *end == 'f';
    } else {
        int64_t number = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
        value = type_wrap(type, number) == number ? expr_index(unit, number) : NULL;
    }
    bool is_whole_text = end != text && !end[strspn(end, " \t\r\n")] && !errno;
    return value && is_whole_text && (!type_is_real(type) || isfinite(value->real)) ? value : NULL;
}

static void read_values(Importer *importer, const char *option, const char *text, bool are_sizes)
{
    for (; *text; text += *text == ',') {
        Parameter *parameter = find(importer, option, take_name(importer, option, &text), false);
        size_t length = strcspn(text, ",");
        const char *number = arena_format(&importer->unit->arena, "%.*s", (int)length, text);
        const Expr *value = read_number(importer->unit, type_of(parameter), number);
        if (!value || (value->kind == EXPR_INTEGER && are_sizes && value->integer > LIMIT_SIZE))
            importer_fail(importer, NO_POSITION, "%s %s cannot be '%s'; give a number that fits %s",
                          option, parameter->name, number, type_name(type_of(parameter)));
        parameter->value = value;
        parameter->is_fixed = true;
        if (are_sizes && value->kind == EXPR_INTEGER && value->integer > 0)
            parameter->role = ROLE_SIZE;
        parameter->is_declared = true;
        text += length;
    }
}

/* A new name is a new size. */
static const Expr *look_up(void *context, const char *name)
{
    Importer *importer = context;
    Parameter *parameter = parameter_named(importer, name);
    parameter = parameter ? parameter : parameter_add_size(importer, name);
    if (parameter->role == ROLE_ARRAY || !type_is_integer(type_of(parameter)))
        return NULL;
    return expr_cast(importer->unit, TYPE_INDEX, expr_symbol(importer->unit, parameter->symbol));
}

ExprList parameters_read_formulas(Importer *importer, const char *option, const char *text)
{
    ExprList list = formula_parse(&(Formula){importer->unit, TYPE_INDEX, look_up, importer}, text);
    bool is_valid = list.count;
    for (int i = 0; is_valid && i < list.count; i++) {
        const Expr *item = list.items[i];
        is_valid = item->type == TYPE_INDEX && !expr_may_divide_by_zero(item) &&
                   (!expr_is_constant(item) || (item->integer > 0 && item->integer <= LIMIT_SIZE));
        list.items[i] = is_valid ? index_normal(importer->unit, item) : item;
    }
    if (!is_valid)
        importer_fail(importer, NO_POSITION,
                      "%s cannot be '%s'; give positive numbers, or formulas of integer arguments, "
                      "with commas between them, as in n+1,64",
                      option, text);
    return list;
}

static void declare_globals(Importer *importer, const Node *node, Map *seen)
{
    if (!node || map_get(seen, node))
        return;
    map_put(seen, node, node);
    const Node *target = node->target;
    if (node->kind == NODE_REFERENCE && target->is_static && !map_get(seen, target) &&
        !node_is_fixed(target)) {
        map_put(seen, target, target);
        parameter_add(importer, target);
        if (target->children.count)
            importer_note(importer,
                          "'%s' becomes an argument, and loses the value that the file gives it; "
                          "declare it const to keep that",
                          target->text);
    }
    if (node->kind == NODE_CALL)
        declare_globals(importer, target, seen);
    for (int i = 0; i < node->children.count; i++)
        declare_globals(importer, node->children.items[i], seen);
}

static void read_shape(Importer *importer, const char *text)
{
    Parameter *array = find(importer, "--shape", take_name(importer, "--shape", &text), true);
    array->shape_text = text;
    ExprList shape = parameters_read_formulas(importer, "--shape", text);
    for (int i = 0; i < importer->parameters.count; i++) {
        Parameter *size = importer->parameters.items[i];
        for (int j = 0; size->symbol && j < shape.count; j++)
            if (expr_uses(shape.items[j], size->symbol)) {
                size->role = ROLE_SIZE;
                size->is_declared = true;
            }
    }
}

void parameters_declare(Importer *importer)
{
    const ImportRequest *request = importer->request;
    const Node *entry = importer->syntax.entry;
    for (int i = 0; i < entry->children.count - 1; i++)
        parameter_add(importer, entry->children.items[i]);
    declare_globals(importer, entry, &(Map){.arena = &importer->unit->arena});
    for (int i = 0; i < request->shapes.count; i++)
        read_shape(importer, request->shapes.items[i]);
    if (request->global)
        parameters_read_formulas(importer, "--global", request->global);
    for (int i = 0; i < request->sizes.count; i++)
        read_values(importer, "--size", request->sizes.items[i], true);
    for (int i = 0; i < request->scalars.count; i++)
        read_values(importer, "--scalar", request->scalars.items[i], false);
    for (int i = 0; i < importer->parameters.count; i++) {
        const Parameter *size = importer->parameters.items[i];
        if (size->role == ROLE_SIZE && size->value && size->value->integer < 1)
            importer_fail(importer, NO_POSITION, "'%s' is a size; give it a value of 1 or more",
                          size->name);
    }
}
