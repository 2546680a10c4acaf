/* Where the iterations of a kernel's outermost loops reach in each array, at one set of sizes. It
 * is found once, and then gives the footprints of any range of iterations by arithmetic. */
#ifndef WHET_CORE_REACH_H
#define WHET_CORE_REACH_H

#include "core/analysis/box.h"
#include "core/ir/kernel.h"

/* In iteration i, a subscript lies from step * i + low to step * i + high. That is then clamped, or
 * it wraps around the array's extent. */
typedef struct {
    int64_t step, low, high;
    int64_t floor, ceiling; /* INT64_MIN and INT64_MAX for none */
    bool wraps;
} Stretch;

/* Like accesses to an array, by one of the body's own statements. */
typedef struct {
    int statement;
    bool is_store;
    Update update;
    Stretch stretches[LIMIT_RANK];
} Touch;

enum { LIMIT_DIGITS = 4 };

/* A subscript that is a constant plus multiples of loop counters. */
typedef struct {
    int64_t constant;
    int count;
    struct {
        int64_t weight;
        Range values;
        bool is_outermost;
    } digits[LIMIT_DIGITS];
} Numeral;

/* A store that is sure to happen for every value of its counters. */
typedef struct {
    int statement;
    Numeral subscripts[LIMIT_RANK];
} Cover;

typedef struct {
    const Array *array; /* NULL for a size or a scalar */
    Box shape;
    LIST(Touch) touches;
    LIST(Cover) covers;
    bool has_view, is_padded;
    Update reduction; /* of the parts' results */
} ArrayReach;

typedef enum {
    DUTY_SHARED, /* every part runs it */
    DUTY_SPLIT,  /* a loop, of which each part runs its own iterations */
    DUTY_START,  /* it sets what the parts add to; all but the first start from nothing */
} Duty;

typedef struct {
    Duty duty;
    Range iterations; /* of a loop with fixed bounds; otherwise 0 to 1 */
} StatementReach;

typedef struct {
    LIST(ArrayReach) arrays; /* each argument, then each temporary that no loop declares */
    LIST(StatementReach) statements;
    Range range;             /* 0 to 1 if it cannot be split, */
    const char *indivisible; /* for this reason; otherwise NULL */
} Reach;

/* The arrays' extents must be constants at these sizes. It lives in the unit. */
const Reach *reach_of(Unit *unit, const Kernel *kernel, const int64_t *sizes);

/* For one of `arrays`. The whole range has no reduction and no box that sticks out. */
Footprint reach_footprint(const Reach *reach, int index, Range range);

/* What follows is shared by the files of this folder, and by what describes existing source. */

/* Only the shapes of the arguments' arrays are set. */
Reach reach_start(Unit *unit, const Kernel *kernel, const int64_t *sizes);

Stretch reach_anywhere(int64_t extent);

/* The place of an array's storage among `arrays`, or -1. */
int reach_find(const Reach *reach, const Array *array);

/* A subscript at fixed sizes: if it is `x % extent`, x less the nearest multiple; otherwise NULL.
 */
const Expr *reach_unwrap(Unit *unit, const Expr *subscript, int64_t extent);

/* Whether the subscript is the minimum or maximum of `*inner` and a constant. */
bool reach_is_clamp(const Expr *subscript, const Expr **inner, int64_t *bound);

/* Whether one dimension keeps all that different iterations touch apart. */
bool reach_is_striped(const ArrayReach *array);

/* Sets the duties, the reductions and the range, or else the reason why not. */
void reach_divide(Unit *unit, Reach *reach, const Stmt *body);

/* Adds the covers of one of the body's statements, in which the sizes are constants. */
void reach_add_covers(Unit *unit, Reach *reach, const Stmt *stmt, int statement);

/* Whether the array's covers fill the box in these iterations. */
bool reach_covers(const Reach *reach, const ArrayReach *array, Range range, const Box *box);

/* Those of a statement's iterations that a range runs. */
Range reach_iterations(const Reach *reach, int statement, Range range);
bool reach_is_whole(const Reach *reach, Range range);

#endif
