/* Puts a barrier wherever one item may touch what another has touched since the last barrier. */
#include "core/analysis/dependence.h"
#include "core/lower/device/launch.h"

/* A statement with its barriers, and the accesses before its first and after its last. */
typedef struct {
    const Stmt *stmt;
    AccessList head, tail;
    bool synchronises; /* whenever it runs */
} Fenced;

typedef struct {
    const Launch *launch;
    Unit *unit;
    ArrayList written; /* by the group, outside private memory */
    bool global;
} Fencer;

static void append(Unit *unit, AccessList *list, AccessList more)
{
    list->capacity = 0;
    for (int i = 0; i < more.count; i++)
        UNIT_PUSH(unit, *list, more.items[i]);
}

static AccessList shared_accesses(const Fencer *fencer, const Facts *facts, const Stmt *stmt,
                                  bool own_only)
{
    AccessList shared = {0};
    for (int i = 0; i < fencer->written.count; i++) {
        AccessList accesses = accesses_collect(fencer->unit, facts, stmt, fencer->written.items[i]);
        for (int j = 0; j < accesses.count; j++)
            if (!own_only || accesses.items[j].stmt == stmt)
                UNIT_PUSH(fencer->unit, shared, accesses.items[j]);
    }
    return shared;
}

static const Expr *item_number(Unit *unit, const Access *access, int axis)
{
    const Stmt *loop = access_item_loop(access, axis);
    return loop                           ? expr_symbol(unit, loop->symbol)
           : access_is_collective(access) ? NULL
                                          : expr_index(unit, 0);
}

static bool items_may_meet(const Fencer *fencer, Pairing *pairing, Access *first, Access *second,
                           const Expr *order)
{
    Unit *unit = fencer->unit;
    if (array_storage(first->array) != array_storage(second->array) ||
        (first->load && second->load))
        return false;
    bool both_atomic = first->stmt->atomic && second->stmt->atomic;
    AccessList one = {first, 1, 1}, other = {second, 1, 1};
    if (!pairing_conflict(pairing, one, other, order, both_atomic).first)
        return false;
    for (int axis = 0; axis < 3; axis++) {
        const Expr *left = item_number(unit, first, axis), *right = item_number(unit, second, axis);
        if (fencer->launch->items[axis] == 1)
            continue;
        if (!left || !right)
            return true;
        right = pairing_second(pairing, right);
        if (pairing_conflict(pairing, one, other,
                             condition_and(unit, order, condition_less(unit, left, right)),
                             both_atomic)
                .first ||
            pairing_conflict(pairing, one, other,
                             condition_and(unit, order, condition_less(unit, right, left)),
                             both_atomic)
                .first)
            return true;
    }
    return false;
}

static bool need_barrier(const Fencer *fencer, Pairing *pairing, AccessList earlier,
                         AccessList later, const Expr *order)
{
    for (int i = 0; i < earlier.count; i++)
        for (int j = 0; j < later.count; j++)
            if (items_may_meet(fencer, pairing, &earlier.items[i], &later.items[j], order))
                return true;
    return false;
}

static const Stmt *barrier(const Fencer *fencer)
{
    return stmt_new(fencer->unit, &(Stmt){.kind = STMT_BARRIER, .fences_global = fencer->global});
}

static Fenced fence(Fencer *fencer, const Facts *facts, const Stmt *stmt);

static Fenced fence_sequence(Fencer *fencer, const Facts *facts, const Stmt *sequence)
{
    Unit *unit = fencer->unit;
    Pairing pairing = pairing_new(unit, facts, sequence);
    Fenced all = {.stmt = stmt_empty(unit)};
    for (int i = 0; i < stmt_length(sequence); i++) {
        Fenced next = fence(fencer, facts, stmt_at(sequence, i));
        if (need_barrier(fencer, &pairing, all.tail, next.head, expr_bool(unit, true))) {
            all.stmt = stmt_pair(unit, all.stmt, barrier(fencer));
            all.tail = (AccessList){0};
            all.synchronises = true;
        }
        if (!all.synchronises)
            append(unit, &all.head, next.head);
        if (next.synchronises)
            all.tail = (AccessList){0};
        append(unit, &all.tail, next.tail);
        all.synchronises |= next.synchronises;
        all.stmt = stmt_pair(unit, all.stmt, next.stmt);
    }
    return all;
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
    Fencer fencer = {.launch = launch, .unit = unit};
    StmtList stores = stmt_collect(unit, body, STMT_STORE);
    Map seen = {.arena = &unit->arena};
    for (int i = 0; i < stores.count; i++) {
        const Array *array = array_storage(stores.items[i]->array);
        if (array->memory == MEMORY_PRIVATE || map_get(&seen, array))
            continue;
        map_put(&seen, array, array);
        UNIT_PUSH(unit, fencer.written, array);
        fencer.global |= array->memory != MEMORY_LOCAL;
    }
    return launch->item_count > 1 ? fence_sequence(&fencer, facts, body).stmt : body;
}

const Stmt *place_barriers(Lowering *lowering, const Stmt *body)
{
    return launches_rewrite(lowering, body, fence_group);
}
