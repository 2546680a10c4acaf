/* One use of `stage` at one place: its buffer, and the copies that fill and empty it. */
#ifndef WHET_CORE_STAGING_H
#define WHET_CORE_STAGING_H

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
    const Stmt *loop; /* or NULL */
    const Stmt *body;
    const Facts *facts; /* in the body */
    AccessList accesses;
    bool written;

    /* The plan. */
    Array *buffer;
    const Expr **extents; /* of the copy loops */
    LIST(Transfer) transfers;
    const Expr *padding; /* what the copy gives outside the array; NULL to leave those alone */
    bool overwritten;    /* the body stores each copied element before it reads any */
    const Expr *resumes; /* where the sliding copy loop starts */
    int sliding_loop;
} Staging;

/* These make the plan, and turn the body's accesses to the buffer. */
bool staging_plan_box(Staging *staging);
bool staging_plan_layout(Staging *staging);

/* For them: makes copy loop `index` unless a twin has, and the buffer, with a first dimension for
 * two buffers if asked. staging_subscripts gives room for the buffer's subscripts, that one set. */
const Expr *staging_counter(Staging *staging, int index, const char *stem);
void staging_make_buffer(Staging *staging, int rank, const Expr *const *shape);
int staging_first_dimension(const Staging *staging);
const Expr **staging_subscripts(const Staging *staging);

#endif
