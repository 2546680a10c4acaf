/* One use of `stage` at one place: its buffer, and the copies that fill and empty it. */
#ifndef WHET_CORE_STAGING_H
#define WHET_CORE_STAGING_H

#include "core/analysis/region.h"
#include "core/schedule/edit.h"

/* One store of a copy, inside the copy's loops. */
typedef struct {
    const Expr **buffer, **array; /* subscripts */
    const Expr *guard;
    const Expr *written; /* where, besides, the copy back is needed */
} Transfer;

typedef struct {
    /* The request. */
    Schedule *schedule;
    const StageOptions *options;
    const char *buffer_name;
    SymbolList layout;
    SymbolList counters; /* of the copy loops, made at the first place and shared by its twins */

    /* The place. */
    const Array *array;
    const Stmt *loop;  /* or NULL */
    const Stmt *lines; /* the loop around that one, if a window moves along both */
    const Stmt *body;
    const Facts *facts; /* in the body */
    AccessList accesses;
    bool written;
    Update update; /* that all the accesses are, or UPDATE_NONE */

    /* The plan. */
    Array *buffer;
    const Expr **extents; /* of the copy loops */
    LIST(Transfer) transfers;
    const Expr *padding; /* what the copy gives outside the array; NULL to leave those alone */
    bool overwritten;    /* the body stores each copied element before it reads any */
    bool is_exact;       /* the copy back touches only elements that the body would have written */
    const Expr *resumes; /* where the sliding copy loop starts */
    int sliding_loop;
    Region region; /* of a box */
    bool shifts;   /* a sliding window is a shift register, not a ring */
} Staging;

/* Turns the accesses that move with `along` and not with `still`, either of which may be NULL, to
 * a view of the array, which is then what is staged. False if that leaves no others, or if they
 * could meet those. */
bool staging_select(Staging *staging, const Symbol *along, const Symbol *still);

/* These make the plan, and turn the body's accesses to the buffer. */
bool staging_plan_box(Staging *staging);
bool staging_plan_layout(Staging *staging);

/* The one dimension in which a box of constant extent moves forward with `loop`; or a refusal. */
bool staging_find_motion(const Staging *staging, const Stmt *loop, int *dimension, int64_t *step);

/* The guarded store that copies one element of a box in, wherever the loops around it may be. */
const Stmt *staging_copy_in(const Staging *staging);

/* For an FPGA. The window replaces the outermost of its loops; NULL after a refusal. */
bool staging_fits_registers(const Staging *staging);
const Stmt *staging_assemble_window(const Staging *staging);

/* Collapsed loops reach an argument's last dimensions by a quotient and a remainder. This makes
 * them one dimension of a view, which has the argument's name. */
const Stmt *staging_merge_collapsed(Unit *unit, const Stmt *body, const Array *array);

/* For them: makes copy loop `index` unless a twin has, and the buffer, with a first dimension for
 * two buffers if asked. staging_subscripts gives room for the buffer's subscripts, that one set. */
const Expr *staging_counter(Staging *staging, int index, const char *stem);
void staging_make_buffer(Staging *staging, int rank, const Expr *const *shape);
int staging_first_dimension(const Staging *staging);
const Expr **staging_subscripts(const Staging *staging);

#endif
