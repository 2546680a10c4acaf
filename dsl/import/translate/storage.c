/* Variables, arrays and tables. */
#include "dsl/import/formula.h"
#include "dsl/import/translate/translator.h"

#include <string.h>

enum { LARGEST_INITIALISED_ARRAY = 1 << 20 };

static Array *new_cell(Translator *translator, const char *name, Type type)
{
    Array *cell = array_new(translator->unit, ARRAY_TEMPORARY, type, name, 0, NULL);
    cell->position = translator->position;
    translate_emit(translator, stmt_declare(translator->unit, cell));
    return cell;
}

const Array *cell_declare(Translator *translator, const char *name, Type type, bool is_named)
{
    const Array *cell = new_cell(translator, name, type);
    if (!is_named)
        map_put(&translator->importer->unnamed, cell, cell);
    return cell;
}

void element_store(Translator *translator, const Expr *element, const Expr *value)
{
    if (element->kind != EXPR_LOAD || element->array->kind == ARRAY_CONSTANT)
        translate_refuse(translator, "a change to a table or to a global variable");
    Unit *unit = translator->unit;
    translate_emit(translator,
                   stmt_store(unit, translator->position, element->array, element->operands,
                              UPDATE_NONE, number_convert(unit, element->type, value)));
}

void cell_store(Translator *translator, const Array *cell, const Expr *value)
{
    element_store(translator, expr_load(translator->unit, cell, NULL), value);
}

const Expr *value_hold(Translator *translator, const Expr *value)
{
    if (!value->has_load)
        return value;
    const Array *cell = cell_declare(translator, "value", value->type, false);
    cell_store(translator, cell, value);
    return expr_load(translator->unit, cell, NULL);
}

static bool names_variable(const Node *node, const char *name)
{
    bool found = node && node->kind == NODE_VARIABLE && strcmp(node->text, name) == 0;
    for (int i = 0; node && !found && i < node->children.count; i++)
        found = names_variable(node->children.items[i], name);
    return found;
}

static bool may_change(const Node *node, const Node *variable)
{
    if (!node)
        return false;
    bool found = (node->kind == NODE_ASSIGN || node->kind == NODE_POSTFIX ||
                  (node->kind == NODE_PREFIX && strchr("&+-", *node->text))) &&
                 node->children.items[0]->target == variable;
    for (int i = 0; !found && i < node->children.count; i++)
        found = may_change(node->children.items[i], variable);
    return found;
}

/* An extent may name the entry's integer parameters, if they surely still have their values. */
static const Expr *look_up_size(void *context, const char *name)
{
    Translator *translator = context;
    Importer *importer = translator->importer;
    const Node *entry = importer->syntax.entry;
    const Node *body = entry->children.items[entry->children.count - 1];
    Parameter *size = parameter_named(importer, name);
    if (!size || !size->node || size->role == ROLE_ARRAY || translator->frame->caller ||
        !type_is_integer(size->node->type->number) || names_variable(body, name) ||
        may_change(body, size->node) || (size->is_declared && size->role != ROLE_SIZE))
        return NULL;
    size->role = ROLE_SIZE;
    size->is_declared = true;
    return expr_cast(translator->unit, TYPE_INDEX, expr_symbol(translator->unit, size->symbol));
}

static const Expr *read_extent(Translator *translator, const char *text)
{
    Formula formula = {translator->unit, TYPE_INDEX, look_up_size, translator};
    ExprList extents = formula_parse(&formula, text);
    return extents.count == 1 ? index_normal(translator->unit, extents.items[0]) : NULL;
}

/* The array that a variable is, or that a parameter points to. A vector's lanes are the last
 * dimension. `*is_whole` says whether the first extent is known. */
static Array *new_array(Translator *translator, ArrayKind kind, const char *name, const CType *type,
                        bool *is_whole)
{
    Unit *unit = translator->unit;
    const Expr *shape[LIMIT_RANK];
    int rank = 0;
    const CType *element = type;
    *is_whole = true;
    for (; rank < LIMIT_RANK - 1 && element->element && (!rank || element->kind == CTYPE_ARRAY);
         element = element->element) {
        const Expr *extent = element->extent ? read_extent(translator, element->extent) : NULL;
        if (!extent && rank)
            translate_refuse(translator, "the extent '%s' of '%s', which is not made of sizes,",
                             element->extent, name);
        *is_whole &= extent != NULL;
        shape[rank++] = extent ? extent : expr_index(unit, 1);
    }
    if (element->kind != CTYPE_NUMBER)
        translate_refuse(translator, "the type '%s' of '%s'", type->spelling, name);
    if (element->lanes > 1)
        shape[rank++] = expr_index(unit, element->width);
    Array *array = array_new(unit, kind, element->number, name, rank, shape);
    array->position = translator->position;
    return array;
}

static Variable *new_variable(Translator *translator, const char *name, const CType *type,
                              const Array *array)
{
    Variable *variable = UNIT_NEW(translator->unit, Variable, 1);
    *variable = (Variable){name, type, .address.array = array};
    for (int i = 0; i < LIMIT_RANK; i++)
        variable->address.subscripts[i] = expr_index(translator->unit, 0);
    return variable;
}

static const char *lane_name(Unit *unit, const char *name, const CType *type, int lane)
{
    if (type->lanes == 1)
        return name;
    if (type->fields.count)
        return arena_format(&unit->arena, "%s_%s", name, type->fields.items[lane]);
    return type->lanes <= 4 ? arena_format(&unit->arena, "%s_%c", name, "xyzw"[lane])
                            : arena_format(&unit->arena, "%s_s%x", name, lane);
}

Variable *variable_declare(Translator *translator, const char *name, const CType *type)
{
    Unit *unit = translator->unit;
    Variable *variable = new_variable(translator, name, type, NULL);
    if (type->kind == CTYPE_POINTER || type->kind == CTYPE_ARRAY) {
        const char *offset = arena_format(&unit->arena, "%s_offset", name);
        for (int i = 0; i < LIMIT_RANK; i++)
            variable->cells[i] = new_cell(translator, offset, TYPE_INDEX);
        return variable;
    }
    if (type->kind != CTYPE_NUMBER)
        translate_refuse(translator, "the type '%s' of '%s'", type->spelling, name);
    for (int i = 0; i < type->lanes; i++) {
        Array *cell = new_cell(translator, lane_name(unit, name, type, i), type->number);
        cell->memory = type->is_local ? MEMORY_LOCAL : MEMORY_AUTOMATIC;
        variable->cells[i] = cell;
    }
    return variable;
}

typedef struct {
    Translator *translator;
    const Array *array;
    const Expr **values; /* in memory order; NULL where the initialiser gives none */
    int64_t count;
} Initialiser;

/* Braces start a new part, of `dimension`; plain values follow one another. */
static void read_initialiser(Initialiser *initialiser, const Node *list, int dimension, int64_t at)
{
    Translator *translator = initialiser->translator;
    const Array *array = initialiser->array;
    int64_t stride = dimension < array->rank ? array->strides[dimension]->integer : 1;
    for (int i = 0; i < list->children.count; i++) {
        const Node *item = list->children.items[i];
        if (item->kind == NODE_LIST) {
            if (at % stride)
                translate_refuse(translator, "an initialiser with only some of its braces");
            read_initialiser(initialiser, item, dimension + 1, at);
            at += stride;
            continue;
        }
        Operand value = translate_value(translator, item);
        if (value.type->kind != CTYPE_NUMBER || at + value.type->width > initialiser->count)
            translate_refuse(translator, "this initialiser");
        for (int lane = 0; lane < value.type->lanes; lane++)
            initialiser->values[at + lane] =
                number_convert(translator->unit, array->type, value.lanes[lane]);
        at += value.type->width;
    }
}

static const Expr **read_values(Translator *translator, const Array *array, const Node *list)
{
    const Expr *count = array_elements(translator->unit, array);
    if (list->kind != NODE_LIST || count->kind != EXPR_INTEGER ||
        count->integer > LARGEST_INITIALISED_ARRAY)
        translate_refuse(translator, "this initialiser of '%s'", array->name);
    Initialiser initialiser = {translator, array,
                               UNIT_NEW(translator->unit, const Expr *, count->integer),
                               count->integer};
    read_initialiser(&initialiser, list, 0, 0);
    return initialiser.values;
}

static void store_zeros(Translator *translator, const Array *array)
{
    Unit *unit = translator->unit;
    const Expr *subscripts[LIMIT_RANK];
    for (int i = 0; i < array->rank; i++)
        subscripts[i] = expr_symbol(unit, symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "element"));
    const Stmt *nest = stmt_store(unit, translator->position, array, subscripts, UPDATE_NONE,
                                  expr_zero(unit, array->type));
    for (int i = array->rank - 1; i >= 0; i--)
        nest = stmt_loop(unit, translator->position, subscripts[i]->symbol, expr_index(unit, 0),
                         array->shape[i], nest);
    translate_emit(translator, nest);
}

static void store_values(Translator *translator, const Array *array, const Expr **values)
{
    Unit *unit = translator->unit;
    int64_t count = array_elements(unit, array)->integer;
    const Expr *zero = expr_zero(unit, array->type), *subscripts[LIMIT_RANK];
    bool has_zeros = false;
    for (int64_t at = 0; at < count; at++)
        has_zeros |= !values[at] || values[at] == zero;
    if (has_zeros)
        store_zeros(translator, array);
    for (int64_t at = 0; at < count; at++) {
        if (!values[at] || values[at] == zero)
            continue;
        for (int i = 0; i < array->rank; i++)
            subscripts[i] =
                expr_index(unit, at / array->strides[i]->integer % array->shape[i]->integer);
        element_store(translator, expr_load(unit, array, subscripts), values[at]);
    }
}

static bool make_table(Unit *unit, Array *array, const Expr **values)
{
    int64_t count = array_elements(unit, array)->integer;
    for (int64_t at = 0; at < count; at++) {
        values[at] = values[at] ? values[at] : expr_zero(unit, array->type);
        if (!expr_is_constant(values[at]))
            return false;
    }
    array->kind = ARRAY_CONSTANT;
    array->values = values;
    return true;
}

static Variable *define_array(Translator *translator, const Node *declaration)
{
    bool is_whole;
    const CType *type = declaration->type;
    Array *array = new_array(translator, ARRAY_TEMPORARY, declaration->text, type, &is_whole);
    if (!is_whole)
        translate_refuse(translator, "the extent of '%s', which is not made of sizes,",
                         array->name);
    array->memory = type->is_local ? MEMORY_LOCAL : MEMORY_AUTOMATIC;
    const Expr **values = declaration->children.count
                              ? read_values(translator, array, declaration->children.items[0])
                              : NULL;
    if (!(values && type->is_constant && make_table(translator->unit, array, values))) {
        if (declaration->is_static && !type->is_local)
            translate_refuse(translator, "the table '%s', whose values are not plain numbers,",
                             array->name);
        translate_emit(translator, stmt_declare(translator->unit, array));
        if (values)
            store_values(translator, array, values);
    }
    return new_variable(translator, array->name, type, array);
}

void variable_define(Translator *translator, const Node *declaration)
{
    const CType *type = declaration->type;
    if (declaration->is_static && !node_is_fixed(declaration) && !type->is_local)
        translate_refuse(translator, "the static variable '%s'", declaration->text);
    Variable *variable = type->kind == CTYPE_ARRAY
                             ? define_array(translator, declaration)
                             : variable_declare(translator, declaration->text, type);
    map_put(&translator->variables, declaration, variable);
    if (type->kind != CTYPE_ARRAY && declaration->children.count)
        variable_assign(translator, variable,
                        translate_value(translator, declaration->children.items[0]));
}

static Operand parameter_value(Translator *translator, Parameter *parameter)
{
    Unit *unit = translator->unit;
    const CType *type = parameter->node->type;
    if (parameter->role != ROLE_ARRAY)
        return (Operand){type,
                         {expr_cast(unit, type->number, expr_symbol(unit, parameter->symbol))}};
    bool is_local = type->element->is_local || type->is_local;
    Array *array = new_array(translator, is_local ? ARRAY_TEMPORARY : ARRAY_INOUT, parameter->name,
                             type, &parameter->has_first_extent);
    if (array->type == TYPE_BOOL)
        translate_refuse(translator, "the type '%s' of '%s'", type->spelling, array->name);
    array->memory = is_local ? MEMORY_LOCAL : MEMORY_AUTOMATIC;
    if (is_local)
        translate_emit(translator, stmt_declare(unit, array));
    parameter->array = array;
    return (Operand){type, .address = new_variable(translator, array->name, type, array)->address};
}

static bool is_referenced(const Node *node, const Node *variable)
{
    bool found = node && node->target == variable;
    for (int i = 0; node && !found && i < node->children.count; i++)
        found = is_referenced(node->children.items[i], variable);
    return found;
}

void variable_bind_parameter(Translator *translator, Parameter *parameter)
{
    const Node *node = parameter->node;
    translator->position = node->position;
    if (parameter->role == ROLE_ARRAY && !parameter->shape_text &&
        !is_referenced(translator->importer->syntax.entry, node))
        return;
    Operand value = parameter_value(translator, parameter);
    Variable *variable = variable_declare(translator, node->text, node->type);
    map_put(&translator->importer->unnamed, variable->cells[0], variable);
    map_put(&translator->variables, node, variable);
    variable_assign(translator, variable, value);
}

/* A C file's own variables become arguments. */
static Variable *bind_global(Translator *translator, const Node *declaration)
{
    Importer *importer = translator->importer;
    if (declaration->type->kind == CTYPE_POINTER)
        translate_refuse(translator, "the global pointer '%s'", declaration->text);
    Parameter *parameter = parameter_add(importer, declaration);
    Operand value = parameter_value(translator, parameter);
    Variable *variable =
        new_variable(translator, declaration->text, declaration->type, value.address.array);
    variable->number = value.lanes[0];
    if (parameter->array && !parameter->has_first_extent)
        translate_refuse(translator, "the global array '%s', of no stated extent,", variable->name);
    return variable;
}

Variable *variable_find(Translator *translator, const Node *declaration)
{
    Variable *variable = (Variable *)map_get(&translator->variables, declaration);
    if (variable)
        return variable;
    if (!node_is_fixed(declaration)) {
        variable = bind_global(translator, declaration);
        map_put(&translator->variables, declaration, variable);
        return variable;
    }
    /* An integer needs no statement, which would keep a loop that it bounds from counting. */
    const CType *type = declaration->type;
    if (type->kind == CTYPE_NUMBER && type->lanes == 1 && type_is_integer(type->number)) {
        Operand value = translate_value(translator, declaration->children.items[0]);
        variable = new_variable(translator, declaration->text, type, NULL);
        variable->number = operand_convert(translator, value, type).lanes[0];
        return variable;
    }
    /* Another number is defined anew at each use, as it must be in scope there. */
    Position use = translator->position;
    variable_define(translator, declaration);
    translator->position = use;
    variable = (Variable *)map_get(&translator->variables, declaration);
    if (type->kind != CTYPE_ARRAY)
        map_put(&translator->variables, declaration, NULL);
    return variable;
}

Operand variable_value(Translator *translator, const Variable *variable)
{
    Unit *unit = translator->unit;
    Operand value = {variable->type, .address = variable->address};
    if (variable->type->kind == CTYPE_NUMBER) {
        for (int i = 0; i < variable->type->lanes; i++)
            value.lanes[i] =
                variable->cells[i] ? expr_load(unit, variable->cells[i], NULL) : variable->number;
        return value;
    }
    const Array *array = variable->address.array;
    if (!array && !variable->address.vector)
        translate_refuse(translator, "the use of '%s' above its first assignment", variable->name);
    for (int i = 0; array && variable->cells[0] && i < array->rank; i++)
        value.address.subscripts[i] = expr_load(unit, variable->cells[i], NULL);
    return value;
}

/* Each lane must get the value that it had before any was stored. */
static void store_lanes(Translator *translator, const Expr *const *places, const Expr **values,
                        int count)
{
    const Expr *targets[MOST_LANES];
    for (int i = 0; i < count; i++) {
        targets[i] = places[i];
        for (int j = 0; j < i && places[i]->kind == EXPR_LOAD; j++) {
            const Expr *subscripts[LIMIT_RANK];
            for (int k = 0; k < targets[i]->count; k++) {
                const Expr *subscript = targets[i]->operands[k];
                subscripts[k] = expr_reads(subscript, places[j]->array)
                                    ? value_hold(translator, subscript)
                                    : subscript;
            }
            targets[i] = expr_rebuild(translator->unit, targets[i], subscripts);
            if (expr_reads(values[i], places[j]->array))
                values[i] = value_hold(translator, values[i]);
        }
    }
    for (int i = 0; i < count; i++)
        element_store(translator, targets[i], values[i]);
}

void operand_store(Translator *translator, const Operand *place, Operand value)
{
    if (place->type->kind != CTYPE_NUMBER)
        translate_refuse(translator, "a pointer that is kept in memory");
    value = operand_convert(translator, value, place->type);
    store_lanes(translator, place->lanes, value.lanes, place->type->lanes);
}

void variable_assign(Translator *translator, Variable *variable, Operand value)
{
    if (variable->type->kind == CTYPE_NUMBER) {
        Operand place = variable_value(translator, variable);
        operand_store(translator, &place, value);
        return;
    }
    Address *known = &variable->address,
            fresh = pointer_convert(translator, value, variable->type).address;
    if (!known->array && !known->vector)
        *known = fresh;
    if (known->array != fresh.array || known->vector != fresh.vector ||
        (known->is_flat != fresh.is_flat && fresh.array->rank > 1))
        translate_refuse(translator, "pointing '%s' into a second array", variable->name);
    known->is_flat |= fresh.is_flat;
    Operand place = variable_value(translator, variable);
    store_lanes(translator, place.address.subscripts, fresh.subscripts,
                fresh.array ? fresh.array->rank : 0);
}
