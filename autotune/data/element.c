#include "autotune/data/element.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow integer is a wide one's start");

int64_t element_integer(Type type, const void *array, int64_t index)
{
    int64_t value = 0;
    size_t bytes = (size_t)type_bytes(type);
    memcpy(&value, (const char *)array + (size_t)index * bytes, bytes);
    return type_wrap(type, value);
}

void element_set_integer(Type type, void *array, int64_t index, int64_t value)
{
    size_t bytes = (size_t)type_bytes(type);
    memcpy((char *)array + (size_t)index * bytes, &value, bytes);
}

double element_real(Type type, const void *array, int64_t index)
{
    if (type == TYPE_F32)
        return ((const float *)array)[index];
    if (type == TYPE_F64)
        return ((const double *)array)[index];
    int64_t value = element_integer(type, array, index);
    return type == TYPE_U64 ? (double)(uint64_t)value : (double)value;
}

void element_set_real(Type type, void *array, int64_t index, double value)
{
    if (type == TYPE_F32)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

bool element_same(Type type, const void *first, const void *second, int64_t index)
{
    size_t bytes = (size_t)type_bytes(type), offset = (size_t)index * bytes;
    return !memcmp((const char *)first + offset, (const char *)second + offset, bytes);
}

void elements_poison(Type type, void *array, int64_t count)
{
    if (type == TYPE_F32)
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)array)[i] = 0x7FA5A5A5;
    else if (type == TYPE_F64)
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)array)[i] = 0x7FF5A5A5A5A5A5A5;
    else
        memset(array, 0xA5, (size_t)count * (size_t)type_bytes(type));
}
