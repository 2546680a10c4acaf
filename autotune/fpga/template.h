/* The texts in templates/, which are part of the binary, with a value for each @NAME@ in them. */
#ifndef WHET_AUTOTUNE_FPGA_TEMPLATE_H
#define WHET_AUTOTUNE_FPGA_TEMPLATE_H

#include "core/base/arena.h"

typedef struct {
    const char *name, *value;
} Blank;

/* Start with the arena set. */
typedef struct {
    Arena *arena;
    LIST(Blank) blanks;
} Filling;

void template_set(Filling *filling, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `name` is as "host.c". Values are put in as they are, and never searched for blanks. */
const char *template_fill(const Filling *filling, const char *name);

#endif
