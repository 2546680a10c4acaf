/* Searching and rewriting the IR. Every rewrite returns its input when nothing changes. */
#ifndef WHET_CORE_WALK_H
#define WHET_CORE_WALK_H

#include "core/base/map.h"
#include "core/ir/stmt.h"

typedef const Expr *ExprRewrite(Unit *unit, const Expr *expr, void *context);
typedef const Stmt *StmtRewrite(Unit *unit, const Stmt *stmt, void *context);
typedef bool ExprTest(const Expr *expr, void *context);
typedef bool StmtTest(const Stmt *stmt, void *context);

/* One level: the node with each direct child replaced. */
const Expr *expr_map_operands(Unit *unit, const Expr *expr, ExprRewrite *rewrite, void *context);
const Stmt *stmt_map_children(Unit *unit, const Stmt *stmt, StmtRewrite *rewrite, void *context);
const Stmt *stmt_map_exprs(Unit *unit, const Stmt *stmt, ExprRewrite *rewrite, void *context);

/* Every level, from the leaves up: `rewrite` sees a node whose children are already rewritten.
 * It sees a shared expression once. */
const Expr *expr_rewrite(Unit *unit, const Expr *expr, ExprRewrite *rewrite, void *context);
const Stmt *stmt_rewrite(Unit *unit, const Stmt *stmt, StmtRewrite *rewrite, void *context);
const Stmt *stmt_rewrite_exprs(Unit *unit, const Stmt *stmt, ExprRewrite *rewrite, void *context);

/* Replaces the array of every load, store and declaration. */
typedef const Array *ArrayRewrite(Unit *unit, const Array *array, void *context);
const Stmt *stmt_rewrite_arrays(Unit *unit, const Stmt *stmt, ArrayRewrite *rewrite, void *context);
const Stmt *stmt_exchange_array(Unit *unit, const Stmt *stmt, const Array *old, const Array *array);

/* Replaces whole subexpressions, the map's keys, by its values. It adds its work to the map. */
const Expr *expr_replace(Unit *unit, const Expr *expr, Map *replacements);
const Stmt *stmt_replace(Unit *unit, const Stmt *stmt, Map *replacements);
const Expr *expr_substitute(Unit *unit, const Expr *expr, const Symbol *symbol, const Expr *value);
const Stmt *stmt_substitute(Unit *unit, const Stmt *stmt, const Symbol *symbol, const Expr *value);

/* The first node that passes the test, parents before children, or NULL. */
const Expr *expr_find(const Expr *expr, ExprTest *test, void *context);
const Stmt *stmt_find(const Stmt *stmt, StmtTest *test, void *context);
const Expr *stmt_find_expr(const Stmt *stmt, ExprTest *test, void *context);

/* Quicker, as it skips each expression that has no load in it. */
const Expr *stmt_find_load(const Stmt *stmt, ExprTest *test, void *context);
const Stmt *stmt_find_kind(const Stmt *stmt, StmtKind kind);
const Stmt *stmt_find_mode(const Stmt *stmt, LoopMode mode);
const Stmt *stmt_find_loop(const Stmt *stmt, const Symbol *counter);

/* The expressions that the statement itself holds, without those of its children. */
ExprList stmt_own_exprs(Unit *unit, const Stmt *stmt);

/* The array that the statement itself writes, or NULL. */
const Array *stmt_own_target(const Stmt *stmt);

/* Every statement of a kind, in program order. */
StmtList stmt_collect(Unit *unit, const Stmt *stmt, StmtKind kind);

bool expr_uses(const Expr *expr, const Symbol *symbol);
bool expr_uses_any(const Expr *expr, SymbolList symbols);
bool stmt_uses(const Stmt *stmt, const Symbol *symbol);

/* These look through views. An update both reads and writes, and a prefetch only touches. */
bool expr_reads(const Expr *expr, const Array *array);
bool stmt_reads(const Stmt *stmt, const Array *array);
bool stmt_writes(const Stmt *stmt, const Array *array);
bool stmt_touches(const Stmt *stmt, const Array *array);
bool stmt_declares(const Stmt *stmt, const Array *array);

/* Whether running `stmt` can change the value of `expr`, by writing what it loads. */
bool stmt_changes(const Stmt *stmt, const Expr *expr);

#endif
