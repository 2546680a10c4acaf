/* What the database knows that bears on a kernel, found without running anything. */
#ifndef WHET_AUTOTUNE_RECALL_H
#define WHET_AUTOTUNE_RECALL_H

#include "autotune/search/search.h"
#include "autotune/tuning/history.h"
#include "autotune/tuning/sizes.h"

typedef enum {
    RECALL_SAME_DATA, /* with --data, only results on that very data */
    RECALL_ANY_DATA,
} RecallScope;

/* Fills an empty history with the results that stand for these variants, on this device and with
 * these threads. Results on the data of the options come first, then those on generated data, and
 * then those on other files. With none, the history has no entries. For an FPGA they are
 * of the most trusted basis that has any. A basis in the options is the only one looked at for the
 * same data, and otherwise the first. */
bool recall_history(History *history, Database *database, Variants *variants, RecallScope scope);

/* The distinct sizes at which the kernel has been tuned here, whether or not the results stand. */
bool recall_sizes(Database *database, const Setup *setup, Arena *arena, SizesList *sizes);

/* Tells a new search the first guesses, shipped and the author's, what was fastest at other sizes
 * or on other devices, and the history's own results. */
bool recall_into_search(Search *search, const History *history, Variants *variants);

typedef struct {
    Point point;
    bool tuned;  /* it is the recorded winner; otherwise a guess */
    Basis basis; /* on which it won */
} Choice;

/* The recorded winner, or else the first guess that the schedule accepts. If it accepts none, one
 * that it rejects. */
bool recall_choice(Database *database, Variants *variants, Choice *choice);

/* The points to fall back on where nothing is tuned: first guesses, then a few others. */
PointList recall_guesses(Variants *variants, Arena *arena);

#endif
