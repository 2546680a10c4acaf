/* The loads and stores of a statement, each with its surroundings. */
#ifndef WHET_CORE_ACCESS_H
#define WHET_CORE_ACCESS_H

#include "core/analysis/bounds.h"

typedef struct {
    const Array *array;
    const Expr *const *subscripts;
    const Stmt *stmt;
    const Expr *load; /* NULL: the statement's store */
    const Facts *facts;

    /* Between the statement that was searched and the access. */
    StmtList loops;
    ExprList guards;
    bool conditional; /* under a condition of the author's, so it may not happen */
} Access;

typedef LIST(Access) AccessList;

/* In the order of the text, a statement's loads before its store. `array` chooses the accesses to
 * its memory; NULL chooses all. */
AccessList accesses_collect(Unit *unit, const Facts *facts, const Stmt *stmt, const Array *array);

/* A list for each of several arrays that own their memory, in one walk. */
const AccessList *accesses_of_each(Unit *unit, const Facts *facts, const Stmt *stmt,
                                   ArrayList arrays);

/* An unfolded load, as a key: it is one pointer for accesses that are of the same element. */
const Expr *element_key(Unit *unit, const Array *array, const Expr *const *subscripts);

/* UPDATE_NONE for a load or a plain store. */
Update access_update(const Access *access);
bool access_same_element(const Access *first, const Access *second);

/* The update that all of them are, or UPDATE_NONE. */
Update accesses_common_update(AccessList accesses);

/* Every array that the statement declares, loads or stores, views included. */
ArrayList arrays_in(Unit *unit, const Stmt *stmt);

/* The arrays that a statement writes and does not declare, by their storage. */
ArrayList shared_arrays_written(Unit *unit, const Stmt *stmt);

/* Restates a margin at an access in terms of the element: with `coordinates` in the place of the
 * subscripts and none of the `counters` left. NULL if the margin depends on more than that. */
const Expr *margin_by_element(Unit *unit, const Expr *margin, SymbolList counters, int rank,
                              const Expr *const *subscripts, const Expr *const *coordinates);

/* Redirects every access to `array`. The callback changes the subscripts in place, in room for
 * those of the new array. Padded loads keep their padding unless `drop_padding` is set. */
typedef struct {
    const Array *from, *to;
    bool with_views; /* also the accesses through views of `from` */
    bool drop_padding;
    void (*move)(Unit *unit, const Array *accessed, const Expr **subscripts, void *context);
    void *context;
} Redirection;

const Stmt *accesses_redirect(Unit *unit, const Stmt *stmt, const Redirection *redirection);

/* The same in one walk, with a map from each `from` to its Redirection. */
const Stmt *accesses_redirect_all(Unit *unit, const Stmt *stmt, Map *redirections);

/* select(in bounds, the element, the padding) */
const Expr *padded_load_as_select(Unit *unit, const Expr *load);

#endif
