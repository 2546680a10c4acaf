/* Shares a group's copies among all of its items: neighbours take neighbouring vectors of device
 * memory. A copy for the next iteration is fetched into registers before the work of this one, and
 * stored after it, which hides its latency. */
#include "core/analysis/dependence.h"
#include "core/lower/copies.h"
#include "core/lower/device/launch.h"
#include "core/schedule/nest.h"

enum { MOST_UNROLLED_TURNS = 32 };

typedef struct {
    const Launch *launch;
    const Expr *items[3], *turn, *lane;
    int64_t turns, lanes;
} Sharing;

static const Stmt *in_loops(const Sharing *sharing, const Stmt *body)
{
    Unit *unit = sharing->launch->lowering->unit;
    const Expr *lanes = expr_index(unit, sharing->lanes), *turns = expr_index(unit, sharing->turns);
    body =
        nest_loops(unit, 1, &sharing->lane->symbol, &lanes, (LoopPlan){.mode = LOOP_VECTOR}, body);
    body = nest_loops(
        unit, 1, &sharing->turn->symbol, &turns,
        (LoopPlan){.mode = sharing->turns <= MOST_UNROLLED_TURNS ? LOOP_UNROLLED : LOOP_SERIAL},
        body);
    return launch_item_loops(sharing->launch, (const Expr **)sharing->items, body);
}

/* The loop along which the array outside work-group memory is contiguous goes last. */
static void order_for_coalescing(Unit *unit, StmtList loops, const Stmt *body)
{
    AccessList accesses = accesses_collect(unit, NULL, body, NULL);
    for (int i = 0; i < accesses.count; i++)
        for (int j = 0; !accesses.items[i].array->is_buffer && j < loops.count - 1; j++)
            if (copy_runs_along(unit, &accesses.items[i], loops.items[j]->symbol)) {
                const Stmt *contiguous = loops.items[j];
                loops.items[j] = loops.items[loops.count - 1];
                loops.items[loops.count - 1] = contiguous;
                return;
            }
}

/* The copy's body for one turn and lane of one item; NULL if its extents are not constants. */
static const Stmt *deal_out(Sharing *sharing, StmtList loops, const Stmt *body)
{
    const Launch *launch = sharing->launch;
    Unit *unit = launch->lowering->unit;
    double elements = 1;
    for (int i = 0; i < loops.count; i++)
        elements *=
            expr_is_integer(loops.items[i]->first, 0) && expr_is_constant(loops.items[i]->end)
                ? (double)loops.items[i]->end->integer
                : 0;
    if (elements < 1 || elements > INT32_MAX)
        return NULL;
    order_for_coalescing(unit, loops, body);
    sharing->lanes = 16 / type_bytes(stmt_find_kind(body, STMT_STORE)->array->type);
    while (sharing->lanes > 1 && (loops.items[loops.count - 1]->end->integer % sharing->lanes ||
                                  (int64_t)elements < sharing->lanes * launch->item_count))
        sharing->lanes /= 2;
    int64_t vectors = (int64_t)elements / sharing->lanes;
    sharing->turns = (vectors + launch->item_count - 1) / launch->item_count;
    sharing->turn = expr_symbol(unit, nest_counter(unit, "turn"));
    sharing->lane = expr_symbol(unit, nest_counter(unit, "lane"));
    launch_item_loops(launch, sharing->items, NULL);

    const Expr *vector = sharing->turn;
    for (int axis = 2; axis >= 0; axis--)
        vector =
            index_add(unit, index_times(unit, vector, launch->items[axis]), sharing->items[axis]);
    Map counters = {.arena = &unit->arena};
    int64_t weight = 1;
    for (int i = loops.count - 1; i >= 0; i--) {
        bool is_last = i == loops.count - 1;
        int64_t radix = loops.items[i]->end->integer / (is_last ? sharing->lanes : 1);
        const Expr *digit = expr_binary(unit, EXPR_FLOOR_DIVIDE, vector, expr_index(unit, weight));
        digit = i ? expr_binary(unit, EXPR_MODULO, digit, expr_index(unit, radix)) : digit;
        map_put(&counters, expr_symbol(unit, loops.items[i]->symbol),
                is_last ? index_add(unit, index_times(unit, digit, sharing->lanes), sharing->lane)
                        : digit);
        weight *= radix;
    }
    return nest_guard(unit, condition_less(unit, vector, expr_index(unit, vectors)),
                      stmt_replace(unit, body, &counters));
}

/* Returns the fetch, and adds the store to `afterwards`. */
static const Stmt *fetch_ahead(const Sharing *sharing, const Stmt *guarded, StmtList *afterwards)
{
    Unit *unit = sharing->launch->lowering->unit;
    const Stmt *store = guarded->is_guard ? guarded->body : guarded;
    const Expr *guard = guarded->is_guard ? guarded->condition : expr_bool(unit, true);
    const Expr *subscripts[] = {sharing->items[2], sharing->items[1], sharing->items[0],
                                sharing->turn, sharing->lane};
    const int *items = sharing->launch->items;
    const Expr *shape[] = {expr_index(unit, items[2]), expr_index(unit, items[1]),
                           expr_index(unit, items[0]), expr_index(unit, sharing->turns),
                           expr_index(unit, sharing->lanes)};
    Array *next = array_new(unit, ARRAY_TEMPORARY, store->array->type,
                            arena_format(&unit->arena, "%s_next", store->array->name),
                            COUNT_OF(shape), shape);
    next->position = store->position;
    const Stmt *commit = stmt_store(unit, store->position, store->array, store->subscripts,
                                    UPDATE_NONE, expr_load(unit, next, subscripts));
    UNIT_PUSH(unit, *afterwards, in_loops(sharing, stmt_guard(unit, guard, commit)));
    const Stmt *fetch =
        stmt_store(unit, store->position, next, subscripts, UPDATE_NONE, store->value);
    return stmt_pair(unit, stmt_declare(unit, next),
                     in_loops(sharing, stmt_guard(unit, guard, fetch)));
}

/* Items may not share a copy whose stores can meet. */
static bool has_distinct_targets(Unit *unit, const Facts *facts, const Stmt *nest)
{
    ArrayList written = shared_arrays_written(unit, nest);
    for (; copy_loop_is_free(nest); facts = facts_in_body(unit, facts, nest), nest = nest->body)
        for (int i = 0; i < written.count; i++)
            if (loop_carries(unit, facts, nest, written.items[i], false).first)
                return false;
    return true;
}

static const Stmt *share_within(Unit *unit, const Facts *facts, const Stmt *sequence, void *launch)
{
    StmtList result = {0}, afterwards = {0};
    for (int i = 0; i < stmt_length(sequence); i++) {
        const Stmt *stmt = stmt_at(sequence, i), *body = NULL;
        StmtList loops = copy_loops_of(unit, stmt, &body);
        Sharing sharing = {.launch = launch};
        const Stmt *dealt = loops.count && has_distinct_targets(unit, facts, stmt)
                                ? deal_out(&sharing, loops, body)
                                : NULL;
        const Stmt *store = dealt && dealt->is_guard ? dealt->body : dealt;
        if (dealt && store->ahead && sharing.turns <= MOST_UNROLLED_TURNS)
            stmt = fetch_ahead(&sharing, dealt, &afterwards);
        else if (dealt)
            stmt = in_loops(&sharing, dealt);
        else if (!stmt_is_item_loop(stmt) && stmt->plan.mode != LOOP_VECTOR &&
                 stmt->kind != STMT_WHILE)
            stmt = facts_map_children(unit, facts, stmt, share_within, launch);
        UNIT_PUSH(unit, result, stmt);
    }
    return stmt_pair(unit, stmt_block(unit, result.items, result.count),
                     stmt_block(unit, afterwards.items, afterwards.count));
}

static const Stmt *share_in_group(const Launch *launch, const Facts *facts, const Stmt *body)
{
    Unit *unit = launch->lowering->unit;
    return launch->item_count > 1
               ? simplify_stmt(unit, facts, share_within(unit, facts, body, (void *)launch))
               : body;
}

const Stmt *share_out_copies(Lowering *lowering, const Stmt *body)
{
    return launches_rewrite(lowering, body, share_in_group);
}
