/* The types of values and of array elements. */
#ifndef WHET_CORE_TYPE_H
#define WHET_CORE_TYPE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TYPE_BOOL,
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_INDEX, /* sizes, loop counters and subscripts: 64 bits, signed, taken never to overflow */
    TYPE_I64,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    TYPE_COUNT
} Type;

const char *type_name(Type type); /* "f32", "u8", "index" */
int type_bytes(Type type);
bool type_is_real(Type type);
bool type_is_integer(Type type);
bool type_is_unsigned(Type type);

/* The type in which two operands are combined: the wider or the floating one, at least i32. */
Type type_common(Type first, Type second);

/* What `value` becomes when converted to an integer type. A u64 is held as its bit pattern. */
int64_t type_wrap(Type type, int64_t value);
int64_t type_lowest(Type type);
int64_t type_highest(Type type);

#endif
