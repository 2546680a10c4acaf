/* Keeps lanes together where they would take different ways: each computes, and a select keeps
 * the result of those that were to. */
#include "core/lower/vector.h"
#include "core/schedule/nest.h"

typedef struct {
    const Lowering *lowering;
    const Stmt *lanes;
    const Facts *facts; /* around the branch */
} Divergence;

/* Whether no other thread or item can see the array. Those made for the lanes are new to the loops
 * that the facts hold. */
static bool is_unshared(const Divergence *divergence, const Array *array)
{
    array = array_storage(array);
    if (array->kind != ARRAY_TEMPORARY)
        return false;
    if (divergence->lowering->target->family == FAMILY_GPU)
        return array->memory == MEMORY_PRIVATE;
    for (const Facts *link = divergence->facts; link; link = link->outer)
        if (link->loop && link->loop->plan.mode == LOOP_PARALLEL)
            return !stmt_touches(link->loop, array) || stmt_declares(link->loop, array);
    return true;
}

/* A lane that writes back what it read must not undo another's store. */
static bool may_store_idly(const Divergence *divergence, const Stmt *store)
{
    bool own = store->update != UPDATE_NONE || stmt_declares(divergence->lanes, store->array);
    for (int i = 0; i < store->rank; i++) {
        int64_t step = 0;
        own |= index_step(divergence->lowering->unit, store->subscripts[i],
                          divergence->lanes->symbol, &step) &&
               step;
    }
    return own && !store->atomic && is_unshared(divergence, store->array);
}

static bool needs_branch(const Stmt *stmt, void *divergence)
{
    return stmt->kind == STMT_STORE && !may_store_idly(divergence, stmt);
}

static bool is_safe_everywhere(Unit *unit, const Facts *facts, const Stmt *stmt)
{
    AccessList accesses = accesses_collect(unit, facts, stmt, NULL);
    for (int i = 0; i < accesses.count; i++)
        if (!facts_prove(
                unit, facts,
                condition_in_bounds(unit, accesses.items[i].array, accesses.items[i].subscripts)))
            return false;
    return true;
}

/* Both branches store one element, or one branch stores a private one. */
static const Stmt *as_select(Divergence *divergence, const Stmt *branch)
{
    Unit *unit = divergence->lowering->unit;
    const Stmt *store = branch->body, *other = branch->otherwise;
    if (store->kind != STMT_STORE || store->atomic)
        return NULL;
    const Expr *idle = NULL;
    if (other && other->kind == STMT_STORE && other->update == store->update &&
        access_same_element(&(Access){.array = store->array, .subscripts = store->subscripts},
                            &(Access){.array = other->array, .subscripts = other->subscripts}))
        idle = other->value;
    else if (other || !may_store_idly(divergence, store) ||
             !is_safe_everywhere(unit, divergence->facts, store))
        return NULL;
    else
        idle = store->update == UPDATE_NONE
                   ? expr_load(unit, store->array, store->subscripts)
                   : update_identity(unit, store->update, store->array->type);
    Stmt merged = *store;
    merged.value = expr_select(unit, branch->condition, store->value, idle);
    return stmt_new(unit, &merged);
}

/* Idle lanes read what is declared in a branch. */
static const Stmt *start_as_zeros(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    Stmt zeroed = *stmt;
    zeroed.zeroed = true;
    return stmt->kind == STMT_DECLARE ? stmt_new(unit, &zeroed) : stmt;
}

/* A flag for each lane, as wide as the widest value that it will choose. */
static const Array *new_flags(Unit *unit, const Stmt *lanes)
{
    StmtList stores = stmt_collect(unit, lanes, STMT_STORE);
    Type type = TYPE_I32;
    for (int i = 0; i < stores.count; i++)
        type = type_bytes(stores.items[i]->array->type) > 4 ? TYPE_I64 : type;
    Array *flags = array_new(unit, ARRAY_TEMPORARY, type, "active", 1, &lanes->end);
    flags->memory = MEMORY_PRIVATE;
    return flags;
}

static const Expr *is_raised(Unit *unit, const Expr *flag)
{
    return expr_binary(unit, EXPR_NOT_EQUAL, flag, expr_zero(unit, flag->type));
}

static const Stmt *set_flags(Unit *unit, const Stmt *lanes, const Array *flags,
                             const Expr *condition)
{
    const Expr *lane = expr_symbol(unit, lanes->symbol);
    const Expr *value = expr_select(unit, condition, expr_integer(unit, flags->type, -1),
                                    expr_zero(unit, flags->type));
    return stmt_with_body(unit, lanes,
                          stmt_store(unit, lanes->position, flags, &lane, UPDATE_NONE, value));
}

/* A repeat_while goes on while any lane does. A branch that changes its condition saves it. */
static const Stmt *with_flags(Unit *unit, const Stmt *lanes, const Stmt *branch, const Expr *guard)
{
    const Array *flags = new_flags(unit, lanes);
    const Expr *lane = expr_symbol(unit, lanes->symbol);
    const Expr *flag = expr_load(unit, flags, &lane), *active = is_raised(unit, flag);
    const Stmt *work = stmt_with_body(
        unit, lanes,
        stmt_guard(unit, guard,
                   stmt_if(unit, branch->position, active, branch->body, branch->otherwise)));
    if (branch->kind == STMT_WHILE) {
        const Expr *any = expr_substitute(unit, flag, lanes->symbol, expr_index(unit, 0));
        for (int64_t i = 1; i < lanes->end->integer; i++) {
            const Expr *index = expr_index(unit, i);
            any = expr_binary(unit, EXPR_BIT_OR, any, expr_load(unit, flags, &index));
        }
        const Expr *goes_on = expr_binary(unit, EXPR_AND, active, branch->condition);
        work = stmt_while(unit, branch->position, is_raised(unit, any),
                          stmt_pair(unit, work, set_flags(unit, lanes, flags, goes_on)));
    }
    const Stmt *parts[] = {
        stmt_declare(unit, flags),
        set_flags(unit, lanes, flags, expr_binary(unit, EXPR_AND, guard, branch->condition)), work};
    return stmt_block(unit, parts, COUNT_OF(parts));
}

/* The branch with its test one level further in, or NULL. */
static const Stmt *test_further_in(Unit *unit, const Stmt *branch)
{
    const Stmt *inner = branch->body;
    if (branch->otherwise || inner->kind != STMT_IF) {
        const Stmt *opened = nest_open_branches(unit, branch);
        return opened->kind == STMT_IF && opened->body == inner && !branch->otherwise
                   ? NULL
                   : stmt_rewrite(unit, opened, start_as_zeros, NULL);
    }
    const Stmt *otherwise = inner->otherwise ? stmt_if(unit, branch->position, branch->condition,
                                                       inner->otherwise, NULL)
                                             : NULL;
    return stmt_if(unit, branch->position,
                   expr_binary(unit, EXPR_AND, branch->condition, inner->condition), inner->body,
                   otherwise);
}

const Stmt *converge_lanes(const Lowering *lowering, const Facts *facts, const Stmt *lanes)
{
    Unit *unit = lowering->unit;
    const Stmt *body = lanes->body, *branch = body->is_guard ? body->body : body;
    const Expr *guard = body->is_guard ? body->condition : expr_bool(unit, true);
    const Facts *inside = facts_in_body(unit, facts, lanes);
    Divergence divergence = {lowering, lanes,
                             body->is_guard ? facts_in_body(unit, inside, body) : inside};
    if (branch->kind != STMT_IF && branch->kind != STMT_WHILE)
        return NULL;
    const Stmt *simpler = branch->kind == STMT_IF ? as_select(&divergence, branch) : NULL;
    if (!simpler) {
        if (branch->body->kind == STMT_STORE && !branch->otherwise && branch->kind == STMT_IF)
            return NULL;
        if (stmt_find(branch, needs_branch, &divergence) || stmt_changes(body, guard))
            return NULL;
        if (branch->kind == STMT_WHILE || stmt_changes(branch, branch->condition))
            return with_flags(unit, lanes, branch, guard);
        simpler = test_further_in(unit, branch);
    }
    return simpler ? stmt_with_body(unit, lanes, stmt_guard(unit, guard, simpler)) : NULL;
}
