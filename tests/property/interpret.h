/* Runs IR as it stands before lowering, with arithmetic of its own: the oracle of the property
 * tests. */
#ifndef WHET_TESTS_INTERPRET_H
#define WHET_TESTS_INTERPRET_H

#include "autotune/space/random.h"
#include "core/ir/kernel.h"

typedef struct {
    union {
        int64_t integer;
        double real;
    };
    bool is_defined;
    bool was_stored; /* since its array was made, if only with the value that it had */
} Cell;

/* The elements of one argument; none for a size or a scalar. */
typedef struct {
    Cell *cells;
    int64_t count;
} Cells;

/* Small whole numbers for each argument. */
Cells *interpret_random_data(Unit *unit, const Kernel *kernel, const int64_t *sizes,
                             Random *random);
Cells *interpret_copy_data(Unit *unit, const Kernel *kernel, const Cells *data);

typedef struct {
    const char *fault; /* an access out of bounds, or a decision on an undefined value; or NULL */
    bool is_inexact; /* a value was too large to come out the same in any order and on any device */
    bool is_unfinished; /* it ran out of work */
} Interpreted;

/* Changes `data`. Scalars have their defaults. It evaluates `work` expressions at most. */
Interpreted interpret(Unit *unit, const Kernel *kernel, const int64_t *sizes, Cells *data,
                      int work);

/* The first difference, or NULL. */
const char *interpret_compare(Unit *unit, const Kernel *kernel, const Cells *found,
                              const Cells *expected);

#endif
