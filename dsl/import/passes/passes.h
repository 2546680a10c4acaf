/* The passes of an import, which import.c lists in order, and what they share. */
#ifndef WHET_IMPORT_PASSES_H
#define WHET_IMPORT_PASSES_H

#include "dsl/import/importer.h"

void propagate_values(Importer *importer);
void survey_find_roles(Importer *importer);
void place_declarations(Importer *importer);
void remove_barriers(Importer *importer);
void find_rows(Importer *importer);
void find_extents(Importer *importer);
void guards_to_bounds(Importer *importer);
void find_directions(Importer *importer);
void restore_names(Importer *importer);

/* rows.c */
void rows_set_first_extent(Importer *importer, Parameter *parameter, const Expr *extent);

/* launch.c */
void launch_prepare(Importer *importer);
void launch_choose_groups(Importer *importer);
const Facts *launch_facts(Importer *importer); /* in one work-item */
const Stmt *launch_over_items(Importer *importer, const Stmt *body);
const Stmt *launch_over_groups(Importer *importer, const Stmt *body);
bool launch_is_open(const Expr *expr); /* whether it uses a number of groups yet to be settled */
void launch_settle_by_guards(Importer *importer);
void launch_settle_rest(Importer *importer);
void launch_name_counters(Importer *importer);

/* integers.c: moves C's arithmetic on counters and sizes into indices, which can be analysed. */
const Expr *integers_lift(const Importer *importer, const Facts *facts, const Expr *expr);
const Expr *integers_subscript(const Importer *importer, const Facts *facts, const Expr *index);

/* variables.c */
bool is_private_variable(const Array *array);
const Stmt *remove_dead_values(Unit *unit, const Stmt *stmt);
const Stmt *inline_values(Importer *importer, const Stmt *stmt);
const Stmt *stmt_let(Unit *unit, Position position, const Symbol *symbol, const Expr *value);

/* declarations.c: what a statement first does with an array, all of whose accesses in it are to one
 * element. */
typedef enum { FIRST_MAY_WRITE, FIRST_MAY_READ, FIRST_WRITES } FirstUse;
FirstUse first_use(Unit *unit, const Stmt *stmt, const Array *array);

/* uses.c: an access, with all that is known where it happens, also inside a choice. */
typedef struct {
    const Expr *element; /* as a load */
    const Facts *facts;
    bool is_store;
    bool is_under_flag; /* a condition that is read from memory decides whether it happens */
} Use;

typedef LIST(Use) UseList;
typedef const Expr *UseRewrite(Unit *unit, const Use *use, void *context);

const Stmt *uses_rewrite(Unit *unit, const Facts *facts, const Stmt *stmt, UseRewrite *rewrite,
                         void *context);
UseList uses_collect(Importer *importer, const Array *array); /* NULL: of all arrays */

/* Gives a parameter another array, which has the same subscripts. */
void uses_replace_array(Importer *importer, Parameter *parameter, const Array *array);

/* limits.c: an inclusive bound that passes the test, from loops and conditions alike; or NULL. */
typedef bool LimitTest(const Expr *limit);
const Expr *limit_of(Unit *unit, const Facts *facts, const Expr *index, Side side, LimitTest *test);

/* The greater of two indices, as a plain one of them if that can be proved. */
const Expr *limit_greater(Unit *unit, const Expr *first, const Expr *second);

#endif
