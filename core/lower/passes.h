/* The passes of lowering. lower.c lists them in order. A pass refuses by setting the unit's
 * diagnostic. */
#ifndef WHET_CORE_PASSES_H
#define WHET_CORE_PASSES_H

#include "core/analysis/access.h"
#include "core/analysis/simplify.h"
#include "core/lower/lower.h"

typedef struct {
    Unit *unit;
    Schedule *schedule;
    const Target *target;
    const LowerOptions *options;
    Program *program;
    const Facts *facts; /* at the top of the kernel */
} Lowering;

typedef const Stmt *Pass(Lowering *lowering, const Stmt *body);

Pass specialise_sizes, insert_bounds_checks, lower_reductions, schedule_copies, tile_long_vectors,
    lower_tails, specialise_interiors, sink_lanes, unroll_loops, make_vectors, flatten_arrays,
    promote_registers, interleave_sums, cheapen_divisions, share_values, allocate_scratch;

/* For C alone. */
Pass align_planes, hoist_divisions;

/* For the gpu family. */
Pass form_launches, share_out_copies, place_device_arrays, place_barriers, remove_item_loops,
    widen_accesses, check_device_limits, wrap_overflows, outline_passes;

/* For Fortran. */
Pass form_simd_loops, branch_around_faults, settle_shapes;

/* The first statement whose expressions, written out, have more nodes than that; or NULL. */
const Stmt *find_larger_than(const Stmt *body, int nodes);

/* Removes the temporaries that nothing reads. */
const Stmt *drop_unread(Unit *unit, const Stmt *body);

/* The extent of a loop, or the elements of an array, if constant; else -1. */
int64_t constant_extent(Unit *unit, const Stmt *loop);
int64_t constant_elements(Unit *unit, const Array *array);

/* Whether so many elements, -1 for unknown, are worth trying to keep in registers. */
bool fits_registers(const Target *target, Type type, int64_t elements);

/* Whether the loop becomes straight code: unrolled, or a vector. */
bool is_tile_loop(const Stmt *stmt);
bool has_serial_loop(const Stmt *stmt);

/* Moves the guards that statements share out of their loops and blocks. */
const Stmt *merge_guards(Unit *unit, const Stmt *body);

/* What an update leaves in an element that held `element`. */
const Expr *updated_value(Unit *unit, const Stmt *update, const Expr *element);

/* The offset in memory of an element, simplified. */
const Expr *flat_offset(Unit *unit, const Facts *facts, const Array *array,
                        const Expr *const *subscripts);

#endif
