/* The copies between a port and the chip. */
#ifndef WHET_CORE_WORDS_H
#define WHET_CORE_WORDS_H

#include "core/lower/fpga/passes.h"

/* Whether a store only moves an element between `storage` and an on-chip buffer, at subscripts that
 * load nothing. */
bool store_is_transfer(const Stmt *store, const Array *storage);

/* Makes all the accesses to `storage` such transfers, if some are and the rest are in no pipeline.
 */
const Stmt *strays_as_copies(Unit *unit, const Stmt *body, const Array *storage);

/* Gives the halo at each end of a copy's rows a copy of its own. */
const Stmt *halos_cut_off(const Lowering *lowering, const Stmt *body, const Array *storage);

/* Where an element of the port's `whole` lies in a unit's buffer, in elements. */
const Expr *port_offset(Unit *unit, const Port *port, const Expr *const *subscripts);

/* Runs the copies of a port in the order of its memory, a word at a time. In a dataflow region that
 * only copies the array, and only one way, they go through a stream, and their outer halves are
 * left in place as processes that name it as their `channel`. Sets `overshoots` if they may touch
 * the word after the box. */
const Stmt *copies_by_words(Lowering *lowering, const Stmt *body, const Port *port,
                            const Array *storage, bool *overshoots);

#endif
