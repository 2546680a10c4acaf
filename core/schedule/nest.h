/* Rewrites of loop nests that primitives and lowering both use. They check no dependences. */
#ifndef WHET_CORE_NEST_H
#define WHET_CORE_NEST_H

#include "core/analysis/access.h"

/* Guards each innermost statement, so that the nest stays as it is. */
const Stmt *nest_guard(Unit *unit, const Expr *condition, const Stmt *stmt);

/* The branches of a condition that they do not change, with the test moved in likewise. */
const Stmt *nest_open_branches(Unit *unit, const Stmt *branch);

/* Loops over `counters` from 0 to `extents`, outermost first. */
const Stmt *nest_loops(Unit *unit, int count, const Symbol *const *counters,
                       const Expr *const *extents, LoopPlan plan, const Stmt *body);

/* A counter for a loop that lowering makes. */
const Symbol *nest_counter(Unit *unit, const char *stem);

/* The loop as tiles of `size` iterations, `count` of them, the first starting `shift` early. The
 * inner loop has the old one's plan. */
const Stmt *nest_split(Unit *unit, const Facts *facts, const Stmt *loop, const Symbol *outer,
                       const Symbol *inner, const Expr *count, const Expr *size, int64_t shift);

/* Likewise, with counters of its own. */
const Stmt *nest_tile(Unit *unit, const Facts *facts, const Stmt *loop, int64_t size);

/* Gives `array` one copy for each value of `index`, along a new first or last dimension. Returns
 * the statement, and the new array for the caller to declare. */
const Stmt *nest_expand(Unit *unit, const Stmt *stmt, const Array **array, const Expr *index,
                        const Expr *extent, bool last);

/* The same in one walk for several arrays, which it replaces in their list. */
const Stmt *nest_expand_all(Unit *unit, const Stmt *stmt, ArrayList arrays, const Expr *index,
                            const Expr *extent, bool last);

/* Moves `array`, and the views of it, to another memory. Likewise. */
const Stmt *nest_place(Unit *unit, const Stmt *stmt, const Array **array, Memory memory);

/* Edits each declaration of a block, from the last, with just the statements that use its array.
 * The edit may rewrite their accesses, and changes the declaration to match. */
typedef const Stmt *DeclarationEdit(Unit *unit, const Facts *facts, Stmt *declaration,
                                    const Stmt *users, void *context);
const Stmt *nest_edit_declarations(Unit *unit, const Facts *facts, const Stmt *block,
                                   DeclarationEdit *edit, void *context);

/* One twin of the loop for each run of its body's statements; `cuts[i]` starts a run at statement
 * i. Private arrays that cross a cut are expanded and declared first. NULL, with that array in
 * `stuck`, if the loop's extent has no bound. */
const Stmt *nest_distribute(Unit *unit, const Facts *facts, const Stmt *loop, const bool *cuts,
                            const Array **stuck);

/* The loop, after the declarations of its body, which are expanded likewise; or NULL. */
const Stmt *nest_lift_declarations(Unit *unit, const Facts *facts, const Stmt *loop);

#endif
