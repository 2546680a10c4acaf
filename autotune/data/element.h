/* Single elements of arrays whose type is known only at run time. */
#ifndef WHET_AUTOTUNE_ELEMENT_H
#define WHET_AUTOTUNE_ELEMENT_H

#include "core/ir/type.h"

#include <stddef.h>

/* A u64 is held as its bit pattern. */
int64_t element_integer(Type type, const void *array, int64_t index);
void element_set_integer(Type type, void *array, int64_t index, int64_t value);

/* Of any type. */
double element_real(Type type, const void *array, int64_t index);

/* Of f32 or f64. */
void element_set_real(Type type, void *array, int64_t index, double value);

/* Whether two arrays have the same bits there. */
bool element_same(Type type, const void *first, const void *second, int64_t index);

/* Fills an output before a call. Reals get a signalling NaN, which no arithmetic gives back. */
void elements_poison(Type type, void *array, int64_t count);

#endif
