/* A pointer is an array that is known beforehand, and a subscript for each of its dimensions. */
#include "dsl/import/translate/translator.h"

#include <stdlib.h>
#include <string.h>

/* The dimensions of an array that one value of this type spans. */
static int rank_of(const CType *type)
{
    return type->kind == CTYPE_ARRAY ? 1 + rank_of(type->element) : type->lanes > 1;
}

static int64_t numbers_in(Translator *translator, const CType *type)
{
    if (type->kind != CTYPE_ARRAY)
        return type->width;
    if (!type->extent || type->has_variable_length)
        translate_refuse(translator, "a cast to rows of variable length");
    return strtoll(type->extent, NULL, 10) * numbers_in(translator, type->element);
}

static void advance(Unit *unit, Address *address, int dimension, const Expr *steps)
{
    address->subscripts[dimension] =
        expr_binary(unit, EXPR_ADD, address->subscripts[dimension], steps);
}

Operand pointer_add(Translator *translator, Operand pointer, const Expr *steps)
{
    Unit *unit = translator->unit;
    Address *address = &pointer.address;
    const CType *element = pointer.type->element;
    steps = expr_cast(unit, TYPE_INDEX, steps);
    if (expr_is_integer(steps, 0))
        return pointer;
    int dimension = address->array ? address->array->rank - 1 : -1;
    if (address->is_flat)
        steps = expr_binary(unit, EXPR_MULTIPLY, steps,
                            expr_index(unit, numbers_in(translator, element)));
    else
        dimension -= rank_of(element);
    if (dimension < 0)
        translate_refuse(translator, "arithmetic on the address of a variable");
    advance(unit, address, dimension, steps);
    return pointer;
}

/* It folds no load from a table, whose address may yet be taken. */
static const Expr *element_at(Unit *unit, Address address, int lane)
{
    const Array *array = address.array;
    if (array->rank)
        advance(unit, &address, array->rank - 1, expr_index(unit, lane));
    for (int i = array->rank - 1; address.is_flat && i > 0; i--) {
        const Expr *offset = address.subscripts[i];
        advance(unit, &address, i - 1,
                expr_binary(unit, EXPR_FLOOR_DIVIDE, offset, array->shape[i]));
        address.subscripts[i] = expr_binary(unit, EXPR_MODULO, offset, array->shape[i]);
    }
    return expr_intern(unit, &(Expr){.kind = EXPR_LOAD,
                                     .type = array->type,
                                     .lanes = 1,
                                     .array = array,
                                     .count = array->rank,
                                     .operands = address.subscripts});
}

Operand pointer_follow(Translator *translator, Operand pointer)
{
    const CType *type = pointer.type->element;
    if (pointer.address.vector)
        return variable_value(translator, pointer.address.vector);
    if (type->kind != CTYPE_NUMBER && type->kind != CTYPE_ARRAY)
        translate_refuse(translator, "a pointer to '%s'", type->spelling);
    Operand place = {type, .address = pointer.address};
    for (int i = 0; type->kind == CTYPE_NUMBER && i < type->lanes; i++)
        place.lanes[i] = element_at(translator->unit, pointer.address, i);
    return place;
}

/* Rows of variable length go by their parameters' names, so any two are taken to agree. */
static bool same_layout(const CType *first, const CType *second)
{
    if (first->kind != CTYPE_ARRAY || second->kind != CTYPE_ARRAY)
        return first->kind == second->kind && first->width == second->width;
    bool are_constant = first->extent && second->extent && !first->has_variable_length &&
                        !second->has_variable_length;
    return !(are_constant && strcmp(first->extent, second->extent) != 0) &&
           same_layout(first->element, second->element);
}

Operand pointer_convert(Translator *translator, Operand pointer, const CType *type)
{
    if (!pointer.type->element)
        translate_refuse(translator, "a null pointer, or a number used as a pointer,");
    const CType *number = type->element;
    while (number->kind == CTYPE_ARRAY)
        number = number->element;
    const Address *address = &pointer.address;
    bool is_same = same_layout(pointer.type->element, type->element);
    Type held = address->array ? address->array->type : address->vector->type->number;
    if (number->kind != CTYPE_NUMBER || number->number != held ||
        (!is_same && !(address->array && address->array->rank)))
        translate_refuse(translator, "reading '%s' through the type '%s'",
                         address->array ? address->array->name : address->vector->name,
                         type->spelling);
    pointer.address.is_flat |= !is_same;
    pointer.type = type;
    return pointer;
}

Operand pointer_to(Translator *translator, const Node *place, const CType *type)
{
    Operand value = translate_value(translator, place), pointer = {type, .address = value.address};
    if (value.type->kind == CTYPE_POINTER)
        translate_refuse(translator, "a pointer to a pointer");
    if (value.type->kind == CTYPE_ARRAY) {
        pointer.address.is_flat |= place->kind == NODE_REFERENCE;
        return pointer;
    }
    const Expr *element = value.lanes[0];
    bool is_whole_vector = place->kind == NODE_REFERENCE && value.type->lanes > 1;
    if (element->kind != EXPR_LOAD ||
        (value.type->lanes > 1 && !element->count && !is_whole_vector))
        translate_refuse(translator, "the address of this value");
    if (is_whole_vector) {
        pointer.address = (Address){.vector = variable_find(translator, place->target)};
        return pointer;
    }
    pointer.address = (Address){element->array, .is_flat = element->count > 0};
    for (int i = 0; i < element->count; i++)
        pointer.address.subscripts[i] = element->operands[i];
    return pointer;
}

const Expr *pointer_distance(Translator *translator, const Operand *from, const Operand *to)
{
    Unit *unit = translator->unit;
    const Array *array = from->address.array;
    if (!array || array != to->address.array)
        translate_refuse(translator, "comparing pointers into different arrays");
    const Expr *distance =
        expr_binary(unit, EXPR_SUBTRACT, array_offset(unit, array, to->address.subscripts),
                    array_offset(unit, array, from->address.subscripts));
    return expr_binary(unit, EXPR_FLOOR_DIVIDE, distance,
                       expr_index(unit, numbers_in(translator, from->type->element)));
}
