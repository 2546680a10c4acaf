/* Generated C takes its temporaries from the heap in each call. In an application they come from a
 * pool instead, so that repeated calls neither allocate nor fault their pages in again. */
#ifndef WHET_BACKENDS_SCRATCH_H
#define WHET_BACKENDS_SCRATCH_H

typedef struct ScratchPool ScratchPool;

/* What goes before a generated file, so that scratch_connect can redirect its allocations. */
const char *scratch_prelude(const char *file);
void scratch_connect(void *library);

/* Any number of threads may share a pool. It never keeps more blocks than were in use at once. */
ScratchPool *scratch_open(void);
void scratch_close(ScratchPool *pool); /* accepts NULL */

/* For the calls that this thread makes of connected code; NULL for the heap. */
void scratch_choose(ScratchPool *pool);

#endif
