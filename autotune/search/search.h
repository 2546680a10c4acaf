/* Chooses which points of a space to try. The caller asks for a batch, evaluates it and reports
 * the costs, in any order. The same seed and the same calls give the same proposals, and no point
 * is proposed twice. */
#ifndef WHET_AUTOTUNE_SEARCH_H
#define WHET_AUTOTUNE_SEARCH_H

#include "autotune/space/space.h"

#include <math.h>

typedef struct Search Search;

/* A cost is any number that should be low, such as seconds, or this for a point that failed. */
#define SEARCH_FAILED ((double)INFINITY)

enum {
    SEARCH_MAX_BATCH = 32,
    SEARCH_MAX_SOURCES = 3, /* of hints; later ones are not heard */
};

/* The strategies' names and one-line summaries, the default first; NULL past the last. */
const char *search_strategy_name(int index);
const char *search_strategy_summary(int index);

/* Fails for a name that is no strategy's. NULL is the default's. */
bool search_check_strategy(Arena *arena, const char *name, Diagnostic *diagnostic);

/* The search lives in `arena`. A NULL `strategy` is the default. NULL, with the diagnostic set, if
 * the name is unknown. */
Search *search_create(Arena *arena, Space *space, const char *strategy, uint64_t seed,
                      Diagnostic *diagnostic);

/* A first guess, proposed before the strategy's own points. `wanted` is as for space_complete; a
 * guess that cannot be completed is dropped. */
void search_guess(Search *search, const int *wanted);

/* A result from elsewhere, for a warm start; give them all before the first proposal. `source`
 * tells one device and set of sizes from another, counting from 0 with the likeliest to resemble
 * this run: costs are compared only within a source. Points outside the space are ignored. */
void search_hint(Search *search, int source, const Point *point, double cost);

/* How many points to ask for next: few while each result teaches much, and at most
 * SEARCH_MAX_BATCH. It is the same on every machine, so that a replay matches a real run. */
int search_batch_size(const Search *search);

/* Writes up to `count` new points and returns how many: fewer only when the space is used up. */
int search_propose(Search *search, Point *points, int count);

/* The cost of a proposed point, or of one known from an earlier run, which will then not be
 * proposed. A later report replaces an earlier one. Points outside the space are ignored. */
void search_report(Search *search, const Point *point, double cost);

#endif
