/* Puts a barrier wherever one item may touch what another has touched since the last barrier. */
#include "core/analysis/dependence.h"
#include "core/lower/device/launch.h"

#include <string.h>

/* A statement with its barriers, and the accesses before its first and after its last. */
typedef struct {
    const Stmt *stmt;
    AccessList head, tail;
    bool synchronises; /* whenever it runs */
} Fenced;

typedef struct {
    const Launch *launch;
    Unit *unit;
    Map written; /* the arrays that the group writes, outside private memory */
    bool global;
} Fencer;

static void append(Unit *unit, AccessList *list, AccessList more)
{
    for (int i = 0; i < more.count; i++)
        UNIT_PUSH(unit, *list, more.items[i]);
}

static AccessList shared_accesses(const Fencer *fencer, const Facts *facts, const Stmt *stmt,
                                  bool own_only)
{
    AccessList all = accesses_collect(fencer->unit, facts, stmt, NULL), shared = {0};
    for (int i = 0; i < all.count; i++)
        if (map_get(&fencer->written, array_storage(all.items[i].array)) &&
            (!own_only || all.items[i].stmt == stmt))
            UNIT_PUSH(fencer->unit, shared, all.items[i]);
    return shared;
}

static const Expr *item_number(Unit *unit, const Access *access, int axis)
{
    const Stmt *loop = access_item_loop(access, axis);
    return loop                           ? expr_symbol(unit, loop->symbol)
           : access_is_collective(access) ? NULL
                                          : expr_index(unit, 0);
}

/* Accesses to one array that the same items make, in the same way. */
typedef struct {
    const Array *storage;
    const Expr *items[3];
    bool is_atomic;
    AccessList accesses;
} Kind;

typedef LIST(Kind) KindList;

static bool is_same_kind(const Kind *first, const Kind *second)
{
    return first->storage == second->storage && first->is_atomic == second->is_atomic &&
           !memcmp((const void *)first->items, (const void *)second->items, sizeof first->items);
}

static KindList sort_by_kind(Unit *unit, AccessList accesses)
{
    KindList kinds = {0};
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        Kind kind = {array_storage(access->array), .is_atomic = access->stmt->atomic};
        for (int axis = 0; axis < 3; axis++)
            kind.items[axis] = item_number(unit, access, axis);
        int place = 0;
        while (place < kinds.count && !is_same_kind(&kinds.items[place], &kind))
            place++;
        if (place == kinds.count)
            UNIT_PUSH(unit, kinds, kind);
        UNIT_PUSH(unit, kinds.items[place].accesses, *access);
    }
    return kinds;
}

static bool may_meet(Pairing *pairing, const Kind *first, const Kind *second, const Expr *order)
{
    return pairing_conflict(pairing, first->accesses, second->accesses, order,
                            first->is_atomic && second->is_atomic)
        .first;
}

static bool items_may_meet(const Fencer *fencer, Pairing *pairing, const Kind *first,
                           const Kind *second, const Expr *order)
{
    Unit *unit = fencer->unit;
    if (first->storage != second->storage || !may_meet(pairing, first, second, order))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        const Expr *left = first->items[axis], *right = second->items[axis];
        if (fencer->launch->items[axis] == 1)
            continue;
        if (!left || !right)
            return true;
        right = pairing_second(pairing, right);
        if (may_meet(pairing, first, second,
                     condition_and(unit, order, condition_less(unit, left, right))) ||
            may_meet(pairing, first, second,
                     condition_and(unit, order, condition_less(unit, right, left))))
            return true;
    }
    return false;
}

static bool need_barrier(const Fencer *fencer, Pairing *pairing, AccessList earlier,
                         AccessList later, const Expr *order)
{
    KindList second = sort_by_kind(fencer->unit, later);
    KindList first = second.count ? sort_by_kind(fencer->unit, earlier) : second;
    for (int i = 0; i < first.count; i++)
        for (int j = 0; j < second.count; j++)
            if (items_may_meet(fencer, pairing, &first.items[i], &second.items[j], order))
                return true;
    return false;
}

static const Stmt *barrier(const Fencer *fencer)
{
    return stmt_new(fencer->unit, &(Stmt){.kind = STMT_BARRIER, .fences_global = fencer->global});
}

static Fenced fence(Fencer *fencer, const Facts *facts, const Stmt *stmt);

/* The statements so far, with their barriers. */
typedef struct {
    Pairing pairing;
    Fenced all;
    StmtList stmts;
} Sequence;

/* Whether none of the statements needs a barrier before it, as far as one question can tell. */
static bool need_none(const Fencer *fencer, Sequence *sequence, const Fenced *parts, int count)
{
    Unit *unit = fencer->unit;
    AccessList heads = {0}, tails = {0};
    append(unit, &tails, sequence->all.tail);
    for (int i = 0; i < count; i++) {
        append(unit, &heads, parts[i].head);
        append(unit, &tails, i + 1 < count ? parts[i].tail : (AccessList){0});
    }
    return !need_barrier(fencer, &sequence->pairing, tails, heads, expr_bool(unit, true));
}

/* Asking for each statement in turn would take time by the square of their number. */
static void extend(const Fencer *fencer, Sequence *sequence, const Fenced *parts, int count)
{
    enum { FEWEST_ASKED_TOGETHER = 8 };
    Unit *unit = fencer->unit;
    Fenced *all = &sequence->all;
    bool is_clear =
        (count == 1 || count >= FEWEST_ASKED_TOGETHER) && need_none(fencer, sequence, parts, count);
    if (!is_clear && count > 1) {
        extend(fencer, sequence, parts, count / 2);
        extend(fencer, sequence, parts + count / 2, count - count / 2);
        return;
    }
    if (!is_clear && count == 1) {
        UNIT_PUSH(unit, sequence->stmts, barrier(fencer));
        all->tail = (AccessList){0};
        all->synchronises = true;
    }
    for (const Fenced *next = parts; next < parts + count; next++) {
        if (!all->synchronises)
            append(unit, &all->head, next->head);
        if (next->synchronises)
            all->tail = (AccessList){0};
        append(unit, &all->tail, next->tail);
        all->synchronises |= next->synchronises;
        UNIT_PUSH(unit, sequence->stmts, next->stmt);
    }
}

static Fenced fence_sequence(Fencer *fencer, const Facts *facts, const Stmt *stmts)
{
    Unit *unit = fencer->unit;
    Sequence sequence = {pairing_new(unit, facts, stmts)};
    Fenced *parts = UNIT_NEW(unit, Fenced, stmt_length(stmts));
    for (int i = 0; i < stmt_length(stmts); i++)
        parts[i] = fence(fencer, facts, stmt_at(stmts, i));
    extend(fencer, &sequence, parts, stmt_length(stmts));
    sequence.all.stmt = stmt_block(unit, sequence.stmts.items, sequence.stmts.count);
    return sequence.all;
}

static bool is_private_load(const Expr *expr, void *unused)
{
    (void)unused;
    return expr_is_load(expr) && array_storage(expr->array)->memory == MEMORY_PRIVATE;
}

/* All the items must reach a barrier, so none may take another way than the rest. */
static void check_uniform(const Fencer *fencer, const Facts *facts, const Stmt *stmt)
{
    ExprList exprs = stmt_own_exprs(fencer->unit, stmt);
    for (int i = 0; i < exprs.count; i++) {
        if (expr_find(exprs.items[i], is_private_load, NULL) ||
            differs_by_item(facts, exprs.items[i]))
            diagnose(&fencer->unit->diagnostic, stmt->position,
                     "items would wait for one another inside this loop or condition, "
                     "which differs from item to item; bind the loops around it to groups, or "
                     "those inside it to nothing");
    }
}

static Fenced fence_branch(Fencer *fencer, const Facts *facts, const Stmt *parent, const Stmt *body,
                           const Facts *inside, AccessList control)
{
    Unit *unit = fencer->unit;
    Fenced fenced = fence_sequence(fencer, inside, body);
    Pairing pairing = pairing_new(unit, facts, parent);
    if (need_barrier(fencer, &pairing, control, fenced.head, expr_bool(unit, true))) {
        fenced.stmt = stmt_pair(unit, barrier(fencer), fenced.stmt);
        fenced.head = (AccessList){0};
        fenced.synchronises = true;
    }
    if (parent->kind != STMT_LOOP || stmt_is_item_loop(parent))
        return fenced;
    /* With a barrier in each iteration, only neighbours can overlap. */
    const Expr *counter = expr_symbol(unit, parent->symbol);
    const Expr *order = fenced.synchronises
                            ? expr_binary(unit, EXPR_EQUAL, pairing_second(&pairing, counter),
                                          index_plus(unit, counter, 1))
                            : pairing_later(&pairing, parent->symbol);
    if (need_barrier(fencer, &pairing, fenced.tail, fenced.head, order)) {
        fenced.stmt = stmt_pair(unit, fenced.stmt, barrier(fencer));
        fenced.tail = (AccessList){0};
    }
    return fenced;
}

static Fenced fence(Fencer *fencer, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = fencer->unit;
    if (!has_item_loop(stmt)) {
        AccessList accesses = shared_accesses(fencer, facts, stmt, false);
        return (Fenced){stmt, accesses, accesses, false};
    }
    AccessList control = shared_accesses(fencer, facts, stmt, true);
    control.capacity = 0; /* so that each list grows in a copy of its own */
    Fenced whole = {.head = control, .tail = control};
    Stmt fenced = *stmt;
    for (int side = 0; side < (stmt->otherwise ? 2 : 1); side++) {
        const Stmt **body = side ? &fenced.otherwise : &fenced.body;
        Fenced branch =
            fence_branch(fencer, facts, stmt, *body,
                         (side ? facts_in_otherwise : facts_in_body)(unit, facts, stmt), control);
        *body = branch.stmt;
        append(unit, &whole.head, branch.head);
        append(unit, &whole.tail, branch.tail);
        whole.synchronises = branch.synchronises && stmt_is_item_loop(stmt);
    }
    whole.stmt = stmt_new(unit, &fenced);
    if (stmt_find_kind(whole.stmt, STMT_BARRIER))
        check_uniform(fencer, facts, stmt);
    return whole;
}

static const Stmt *fence_group(const Launch *launch, const Facts *facts, const Stmt *body)
{
    Unit *unit = launch->lowering->unit;
    Fencer fencer = {launch, unit, {.arena = &unit->arena}};
    StmtList stores = stmt_collect(unit, body, STMT_STORE);
    for (int i = 0; i < stores.count; i++) {
        const Array *array = array_storage(stores.items[i]->array);
        if (array->memory == MEMORY_PRIVATE)
            continue;
        map_put(&fencer.written, array, array);
        fencer.global |= array->memory != MEMORY_LOCAL;
    }
    return launch->item_count > 1 ? fence_sequence(&fencer, facts, body).stmt : body;
}

const Stmt *place_barriers(Lowering *lowering, const Stmt *body)
{
    return launches_rewrite(lowering, body, fence_group);
}
