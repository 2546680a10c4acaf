/* Fills in a dialect's templates. */
#include "core/lower/vector.h"
#include "core/print/printer.h"

#include <assert.h>
#include <string.h>

void printer_define(Printer *printer, const char *definition)
{
    for (int i = 0; definition && i < printer->definitions->count; i++)
        if (!strcmp(printer->definitions->items[i], definition))
            return;
    if (definition)
        UNIT_PUSH(printer->unit, *printer->definitions, definition);
}

static Type stored_as(const Printer *printer, Type type)
{
    if (type != TYPE_INDEX)
        return type == TYPE_BOOL ? TYPE_U8 : type;
    return printer->program && printer->program->narrow_indices ? TYPE_I32 : TYPE_I64;
}

const char *printer_type(Printer *printer, Type type, int lanes)
{
    if (type == TYPE_F64)
        printer_define(printer, printer->dialect->fp64_prelude);
    if (lanes == 1)
        return printer->dialect->types[stored_as(printer, type)];
    if (printer->dialect == dialect_of(LANGUAGE_C))
        printer_define(
            printer, "#pragma GCC diagnostic ignored \"-Wpsabi\" /* no vector leaves this file */");
    return printer_form(printer, FORM_VECTOR_TYPE, (Shape){type, lanes, NULL}, NULL);
}

static Type integer_like(Type type, bool is_unsigned)
{
    return vector_mask_type(type) + is_unsigned;
}

static const char *for_each_lane(Printer *printer, int lanes, bool numbered)
{
    Text text = {.arena = &printer->unit->arena};
    for (int i = 0; i < lanes; i++)
        text_append(&text, numbered ? "%s%d" : "%sx", i ? ", " : "", i);
    return text_string(&text);
}

static const char *address_space(const Printer *printer, const Array *array)
{
    if (array->kind == ARRAY_CONSTANT)
        return printer->dialect == dialect_of(LANGUAGE_OPENCL) ? "__constant " : "";
    return printer->dialect->spaces[array->kind == ARRAY_TEMPORARY ? array->memory : MEMORY_GLOBAL];
}

static const char *compare_and_swap(Printer *printer, Type type)
{
    if (type_bytes(type) == 4)
        return "atomic_cmpxchg";
    printer_define(printer, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable");
    return "atom_cmpxchg";
}

static const char *placeholder(Printer *printer, char letter, Shape shape)
{
    static const char *const cuda_vectors[TYPE_COUNT] = {
        [TYPE_I32] = "int",       [TYPE_U32] = "uint",  [TYPE_I64] = "longlong",
        [TYPE_U64] = "ulonglong", [TYPE_F32] = "float", [TYPE_F64] = "double"};
    Type type = stored_as(printer, shape.type);
    switch (letter) {
    case 'F':
        return printer->dialect->helper;
    case 'T':
        return printer_type(printer, type, shape.lanes);
    case 'E':
        return printer_type(printer, type, 1);
    case 'S':
        return shape.lanes == 1 ? type_name(type)
                                : PRINTER_FORMAT(printer, "%sx%d", type_name(type), shape.lanes);
    case 'N':
        return PRINTER_FORMAT(printer, "%d", shape.lanes);
    case 'B':
        return PRINTER_FORMAT(printer, "%d", shape.lanes * type_bytes(type));
    case 'W':
        return PRINTER_FORMAT(printer, "%d", 8 * type_bytes(type));
    case 'M':
        return printer_type(printer, integer_like(type, false), shape.lanes);
    case 'K':
    case 'U':
        return printer_type(printer, integer_like(type, letter == 'U'), 1);
    case 'R':
    case 'X':
        return for_each_lane(printer, shape.lanes, letter == 'R');
    case 'V':
        return cuda_vectors[type];
    case 'A':
        return address_space(printer, shape.array);
    case 'C':
        return compare_and_swap(printer, type);
    default:
        break;
    }
    assert(letter == 'P');
    const char *space = address_space(printer, shape.array);
    return *space ? PRINTER_FORMAT(printer, "%.*s_", (int)strlen(space) - 3, space + 2) : "";
}

const char *printer_template(Printer *printer, const char *template, Shape shape,
                             const char *const *arguments)
{
    Text text = {.arena = &printer->unit->arena};
    for (const char *mark; (mark = strchr(template, '$')); template = mark + 2) {
        bool is_argument = mark[1] >= '0' && mark[1] <= '9';
        assert(arguments || !is_argument);
        text_append(&text, "%.*s%s", (int)(mark - template), template,
                    is_argument ? arguments[mark[1] - '0'] : placeholder(printer, mark[1], shape));
    }
    text_append(&text, "%s", template);
    return text_string(&text);
}

const char *printer_form(Printer *printer, FormName name, Shape shape, const char *const *arguments)
{
    const Form *form = dialect_form(printer->dialect, name);
    assert(form->use && "lowering left behind what this language cannot say");
    /* Interned stand-ins remember which definitions have been filled in already. */
    bool by_space = form->definition && shape.array && strstr(form->definition, "$A");
    const Expr *key =
        expr_index(printer->unit, ((int64_t)name << 32) + (shape.type << 16) + shape.lanes);
    if (form->definition && (by_space || !map_get(&printer->names, key))) {
        printer_define(printer, printer_template(printer, form->definition, shape, NULL));
        map_put(&printer->names, key, form);
    }
    return printer_template(printer, form->use, shape, arguments);
}
