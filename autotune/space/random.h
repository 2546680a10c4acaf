/* A seeded generator that gives the same numbers on every machine. */
#ifndef WHET_AUTOTUNE_RANDOM_H
#define WHET_AUTOTUNE_RANDOM_H

#include <stdint.h>

/* Start with `Random random = {seed}`. */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);

/* Uniform in 0 .. limit - 1; `limit` is positive. */
int random_below(Random *random, int limit);

/* Uniform in [0, 1). */
double random_fraction(Random *random);

#endif
