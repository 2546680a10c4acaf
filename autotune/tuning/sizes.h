/* A kernel's sizes: from its defaults and the user's options, and to and from text. */
#ifndef WHET_AUTOTUNE_SIZES_H
#define WHET_AUTOTUNE_SIZES_H

#include "core/schedule/schedule.h"

/* The argument that is the kernel's size number `index`; NULL past the last. */
const Argument *sizes_argument(const Kernel *kernel, int index);

int64_t *sizes_default(Arena *arena, const Kernel *kernel);

/* Applies options such as "n=124,ndat=17160", and marks in `fixed` the sizes that they name. */
bool sizes_parse(const Kernel *kernel, NameList options, int64_t *sizes, bool *fixed,
                 Diagnostic *diagnostic);

const char *sizes_json(Arena *arena, const Kernel *kernel, const int64_t *sizes);
const char *sizes_words(Arena *arena, const Kernel *kernel, const int64_t *sizes); /* "n=3,m=4" */

/* NULL unless the JSON object gives exactly this kernel's sizes, each within its range. */
int64_t *sizes_from_json(Arena *arena, const Kernel *kernel, const char *json);

/* In doublings, summed over the sizes. */
double sizes_distance(const Kernel *kernel, const int64_t *first, const int64_t *second);

typedef LIST(const int64_t *) SizesList;

/* Appends the sizes, unless the list has their like. */
void sizes_add(Arena *arena, const Kernel *kernel, SizesList *list, const int64_t *sizes);

#endif
