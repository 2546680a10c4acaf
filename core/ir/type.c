#include "core/ir/type.h"

static const struct {
    const char *name;
    int bytes;
    bool is_unsigned;
} types[TYPE_COUNT] = {
    [TYPE_BOOL] = {"bool", 1, true}, [TYPE_I8] = {"i8", 1, false},
    [TYPE_U8] = {"u8", 1, true},     [TYPE_I16] = {"i16", 2, false},
    [TYPE_U16] = {"u16", 2, true},   [TYPE_I32] = {"i32", 4, false},
    [TYPE_U32] = {"u32", 4, true},   [TYPE_INDEX] = {"index", 8, false},
    [TYPE_I64] = {"i64", 8, false},  [TYPE_U64] = {"u64", 8, true},
    [TYPE_F32] = {"f32", 4, false},  [TYPE_F64] = {"f64", 8, false},
};

const char *type_name(Type type)
{
    return types[type].name;
}

int type_bytes(Type type)
{
    return types[type].bytes;
}

bool type_is_real(Type type)
{
    return type == TYPE_F32 || type == TYPE_F64;
}

bool type_is_integer(Type type)
{
    return type != TYPE_BOOL && !type_is_real(type);
}

bool type_is_unsigned(Type type)
{
    return types[type].is_unsigned;
}

Type type_common(Type first, Type second)
{
    Type wider = first > second ? first : second;
    return wider > TYPE_I32 ? wider : TYPE_I32;
}

int64_t type_wrap(Type type, int64_t value)
{
    if (type == TYPE_BOOL)
        return value != 0;
    int spare = 64 - 8 * type_bytes(type);
    uint64_t top = (uint64_t)value << spare;
    return type_is_unsigned(type) ? (int64_t)(top >> spare) : (int64_t)top >> spare;
}

int64_t type_lowest(Type type)
{
    return type_is_unsigned(type) ? 0 : -type_highest(type) - 1;
}

int64_t type_highest(Type type)
{
    return type_is_unsigned(type) ? type_wrap(type, -1) : INT64_MAX >> (64 - 8 * type_bytes(type));
}
