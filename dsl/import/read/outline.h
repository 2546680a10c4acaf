/* What libclang's cursors leave out: which parts a `for` has, and the letters of a swizzle. Both
 * are taken, in order, from the function as Clang prints it, where no macro can hide them. */
#ifndef WHET_IMPORT_OUTLINE_H
#define WHET_IMPORT_OUTLINE_H

#include "dsl/import/read/syntax.h"

typedef struct {
    LIST(int) loops; /* for each `for`, a bit for each of its three parts that is there */
    NameList members;
    int next_loop, next_member;
} Outline;

Outline outline_of(Arena *arena, const char *text);

/* -1 and NULL past the last. */
int outline_take_loop(Outline *outline);
const char *outline_take_member(Outline *outline);

#endif
