/* From libclang's types to CType. */
#include "dsl/import/read/reader.h"

#include <string.h>

static bool read_number(Reader *reader, ClangType type, Type *number)
{
    bool is_unsigned = type.kind >= CLANG_FIRST_UNSIGNED && type.kind <= CLANG_LAST_UNSIGNED;
    bool is_signed = type.kind >= CLANG_FIRST_SIGNED && type.kind <= CLANG_LAST_SIGNED;
    if (!is_unsigned && !is_signed) {
        *number = type.kind == CLANG_FLOAT    ? TYPE_F32
                  : type.kind == CLANG_DOUBLE ? TYPE_F64
                                              : TYPE_BOOL;
        return *number != TYPE_BOOL || type.kind == CLANG_BOOL;
    }
    long long bytes = reader->clang.Type_getSizeOf(type);
    *number = bytes == 1 ? TYPE_I8 : bytes == 2 ? TYPE_I16 : bytes == 4 ? TYPE_I32 : TYPE_I64;
    *number += is_unsigned;
    return true;
}

typedef struct {
    Reader *reader;
    CType *record;
    bool is_uniform;
} Fields;

static int read_field(ClangCursor field, void *context)
{
    Fields *fields = context;
    Reader *reader = fields->reader;
    const Libclang *clang = &reader->clang;
    CType *record = fields->record;
    Type number;
    fields->is_uniform &=
        read_number(reader, clang->getCanonicalType(clang->getCursorType(field)), &number) &&
        !clang->Cursor_isBitField(field) && (!record->fields.count || number == record->number);
    record->number = number;
    LIST_PUSH(reader->arena, record->fields, reader_text(reader, clang->getCursorSpelling(field)));
    return CLANG_CONTINUE;
}

/* The size rules out unions and padding. */
static void read_record(Reader *reader, ClangType type, CType *record)
{
    Fields fields = {reader, record, true};
    reader->clang.Type_visitFields(type, read_field, &fields);
    record->lanes = record->width = record->fields.count;
    if (fields.is_uniform && record->lanes > 1 && record->lanes <= MOST_LANES &&
        reader->clang.Type_getSizeOf(type) == record->lanes * type_bytes(record->number))
        record->kind = CTYPE_NUMBER;
}

/* The first brackets of "float[n + 1][m]". */
static const char *first_extent(Arena *arena, const char *spelling)
{
    const char *start = strchr(spelling, '[') + 1;
    for (const char *word = start; *word && strchr("crsv", *word); word = start) {
        size_t length = strcspn(word, " ]");
        const char *qualifier = arena_format(arena, " %.*s ", (int)length, word);
        if (word[length] != ' ' || !strstr(" const restrict static volatile ", qualifier))
            break;
        start += length + 1;
    }
    return arena_format(arena, "%.*s", (int)strcspn(start, "]"), start);
}

const CType *reader_type(Reader *reader, ClangType written)
{
    const Libclang *clang = &reader->clang;
    ClangType type = clang->getCanonicalType(written);
    CType *result = ARENA_NEW(reader->arena, CType, 1);
    result->spelling = reader_text(reader, clang->getTypeSpelling(written));
    if (!type.kind)
        return result;
    unsigned space = clang->getAddressSpace(type);
    result->is_local = space == CLANG_SPACE_LOCAL;
    result->is_constant = space == CLANG_SPACE_CONSTANT || clang->isConstQualifiedType(type);
    result->lanes = result->width = 1;
    switch (type.kind) {
    case CLANG_VOID:
        result->kind = CTYPE_VOID;
        return result;
    case CLANG_POINTER:
        result->kind = CTYPE_POINTER;
        result->element = reader_type(reader, clang->getPointeeType(type));
        return result;
    case CLANG_CONSTANT_ARRAY:
    case CLANG_VARIABLE_ARRAY:
    case CLANG_INCOMPLETE_ARRAY:
        result->kind = CTYPE_ARRAY;
        result->element = reader_type(reader, clang->getElementType(type));
        result->has_variable_length = type.kind == CLANG_VARIABLE_ARRAY;
        if (type.kind == CLANG_CONSTANT_ARRAY)
            result->extent = arena_format(reader->arena, "%lld", clang->getNumElements(type));
        else if (result->has_variable_length)
            result->extent =
                first_extent(reader->arena, reader_text(reader, clang->getTypeSpelling(type)));
        return result;
    case CLANG_RECORD:
        read_record(reader, type, result);
        return result;
    case CLANG_ENUM:
        type =
            clang->getCanonicalType(clang->getEnumDeclIntegerType(clang->getTypeDeclaration(type)));
        break;
    case CLANG_OPENCL_VECTOR:
        result->lanes = (int)clang->getNumElements(type);
        result->width = result->lanes + (result->lanes == 3);
        type = clang->getCanonicalType(clang->getElementType(type));
        break;
    default:
        break;
    }
    if (result->lanes <= MOST_LANES && read_number(reader, type, &result->number))
        result->kind = CTYPE_NUMBER;
    return result;
}
