/* The primitives that renumber iterations and leave their order alone. */
#include "core/analysis/simplify.h"
#include "core/schedule/edit.h"
#include "core/schedule/nest.h"

typedef struct {
    Schedule *schedule;
    const Symbol *counters[2];
    int64_t size, parts, shift;
} Split;

static const Stmt *split_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    const Split *split = context;
    if (!edit_check_plain(split->schedule, loop, "split"))
        return loop;
    const Expr *extent = index_plus(unit, loop_extent(unit, loop), split->shift);
    const Expr *count = split->parts ? expr_index(unit, split->parts)
                                     : index_ceiling_divide(unit, extent, split->size);
    const Expr *size = expr_index(unit, split->size);
    if (split->parts)
        size = simplify_expr(unit, facts,
                             expr_binary(unit, EXPR_MAX,
                                         index_ceiling_divide(unit, extent, split->parts),
                                         expr_index(unit, 0)));
    Stmt plain = *loop;
    plain.plan.is_copy = false;
    const Stmt *tiles = nest_split(unit, facts, &plain, split->counters[0], split->counters[1],
                                   count, size, split->shift);
    /* No subscript depends on a lone part, so no layout has to list it. */
    return split->parts == 1
               ? stmt_with_body(unit, tiles,
                                stmt_substitute(unit, tiles->body, tiles->symbol, tiles->first))
               : tiles;
}

static bool split_loop(Split split, const char *name, SplitLoops *result)
{
    Schedule *schedule = split.schedule;
    const Symbol *counter = edit_find_loop(schedule, name);
    if (!counter)
        return false;
    split.counters[0] = edit_new_counter(schedule, name, "outer", counter->stem);
    split.counters[1] = edit_new_counter(schedule, name, "inner", counter->stem);
    if (!edit_commit(schedule,
                     edit_twins(schedule, schedule->kernel->body, counter, split_twin, &split)))
        return false;
    edit_retire(schedule, counter, split.counters, 2);
    *result = (SplitLoops){split.counters[0]->name, split.counters[1]->name};
    return true;
}

bool schedule_split_shifted(Schedule *schedule, const char *loop, int64_t size, int64_t shift,
                            SplitLoops *result)
{
    return edit_check_factor(schedule, "the size of a split", size, 1) &&
           edit_check_factor(schedule, "the shift of a split", shift, 0) &&
           split_loop((Split){.schedule = schedule, .size = size, .shift = shift % size}, loop,
                      result);
}

bool schedule_split(Schedule *schedule, const char *loop, int64_t size, SplitLoops *result)
{
    return schedule_split_shifted(schedule, loop, size, 0, result);
}

bool schedule_split_parts(Schedule *schedule, const char *loop, int64_t parts, SplitLoops *result)
{
    return edit_check_factor(schedule, "the number of parts", parts, 1) &&
           split_loop((Split){.schedule = schedule, .parts = parts}, loop, result);
}

typedef struct {
    Schedule *schedule;
    int64_t counts[2];
    const Symbol *counters[2];
} Peel;

/* A peeled loop has a constant extent, so that it can be unrolled. */
static const Stmt *peeled_loop(Unit *unit, const Stmt *loop, const Peel *peel, int side,
                               const Expr *start)
{
    if (!peel->counts[side])
        return stmt_empty(unit);
    const Expr *value = index_add(unit, start, expr_symbol(unit, peel->counters[side]));
    const Expr *inside =
        side ? condition_at_most(unit, index_plus(unit, loop->first, peel->counts[0]), value)
             : condition_less(unit, value, loop->end);
    const Stmt *body =
        nest_guard(unit, inside, stmt_substitute(unit, loop->body, loop->symbol, value));
    return stmt_loop(unit, loop->position, peel->counters[side], expr_index(unit, 0),
                     expr_index(unit, peel->counts[side]), body);
}

static const Stmt *peel_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    (void)facts;
    const Peel *peel = context;
    if (!edit_check_bounds_fixed(peel->schedule, loop, "peel"))
        return loop;
    const Expr *first = index_plus(unit, loop->first, peel->counts[0]);
    const Expr *end = index_plus(unit, loop->end, -peel->counts[1]);
    const Stmt *loops[] = {peeled_loop(unit, loop, peel, 0, loop->first),
                           stmt_with_range(unit, loop, first, end, loop->body),
                           peeled_loop(unit, loop, peel, 1, end)};
    return stmt_block(unit, loops, COUNT_OF(loops));
}

bool schedule_peel(Schedule *schedule, const char *loop, int64_t first, int64_t last,
                   const char **before, const char **after)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    if (!counter || !edit_check_factor(schedule, "the count to peel", first, 0) ||
        !edit_check_factor(schedule, "the count to peel", last, 0))
        return false;
    Peel peel = {schedule,
                 {first, last},
                 {edit_new_counter(schedule, loop, "first", counter->stem),
                  edit_new_counter(schedule, loop, "last", counter->stem)}};
    *before = first ? peel.counters[0]->name : NULL;
    *after = last ? peel.counters[1]->name : NULL;
    return edit_commit(schedule,
                       edit_twins(schedule, schedule->kernel->body, counter, peel_twin, &peel));
}

typedef struct {
    Schedule *schedule;
    int64_t multiple;
    const Symbol *counter;
    Map renamed;
} Alignment;

static const Stmt *rename_loop(Unit *unit, const Stmt *loop, void *context)
{
    Alignment *alignment = context;
    if (loop->kind != STMT_LOOP)
        return loop;
    const Symbol *old = loop->symbol;
    if (!map_get(&alignment->renamed, old))
        map_put(&alignment->renamed, old,
                edit_new_counter(alignment->schedule, old->name, "peeled", old->stem));
    Stmt renamed = *loop;
    renamed.symbol = map_get(&alignment->renamed, old);
    renamed.body = stmt_substitute(unit, loop->body, old, expr_symbol(unit, renamed.symbol));
    return stmt_new(unit, &renamed);
}

/* The peeled loop is a whole aligned tile, of which the first iterations are guarded away. */
static const Stmt *align_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    Alignment *alignment = context;
    if (!edit_check_bounds_fixed(alignment->schedule, loop, "peel"))
        return loop;
    int64_t multiple = alignment->multiple;
    const Expr *first = simplify_expr(
        unit, facts,
        index_times(unit, index_ceiling_divide(unit, loop->first, multiple), multiple));
    const Expr *value =
        index_add(unit, index_plus(unit, first, -multiple), expr_symbol(unit, alignment->counter));
    const Stmt *body = nest_guard(unit, condition_within(unit, value, loop->first, loop->end),
                                  stmt_substitute(unit, loop->body, loop->symbol, value));
    return stmt_pair(unit,
                     stmt_loop(unit, loop->position, alignment->counter, expr_index(unit, 0),
                               expr_index(unit, multiple),
                               stmt_rewrite(unit, body, rename_loop, alignment)),
                     stmt_with_range(unit, loop, first, loop->end, loop->body));
}

bool schedule_peel_to_multiple(Schedule *schedule, const char *loop, int64_t multiple,
                               const char **before)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    if (!counter || !edit_check_factor(schedule, "the multiple to align to", multiple, 1))
        return false;
    Alignment alignment = {schedule,
                           multiple,
                           edit_new_counter(schedule, loop, "first", counter->stem),
                           {.arena = &schedule->unit->arena}};
    *before = alignment.counter->name;
    return edit_commit(
        schedule, edit_twins(schedule, schedule->kernel->body, counter, align_twin, &alignment));
}

typedef struct {
    Schedule *schedule;
    int64_t factor;
} Unroll;

static const Stmt *unroll_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    const Unroll *unroll = context;
    Stmt unrolled = *loop;
    /* What remains of a loop can still be a pipeline. */
    if (unroll->factor)
        unrolled.plan.pipeline = 0;
    if (unroll->factor == 1 && edit_plan_name(&unrolled.plan))
        return loop;
    if (unroll->factor != 1 && !edit_check_plain(unroll->schedule, &unrolled, "unroll"))
        return loop;
    if (!unroll->factor && !bound_by_sizes(unit, facts, loop_extent(unit, loop))) {
        REFUSE(unroll->schedule,
               "cannot unroll loop '%s' in full: its extent depends on data; give a factor",
               loop->symbol->name);
        return loop;
    }
    unrolled.plan = (LoopPlan){.mode = unroll->factor ? LOOP_SERIAL : LOOP_UNROLLED,
                               .pipeline = loop->plan.pipeline,
                               .reduce = loop->plan.reduce,
                               .unroll = (int)unroll->factor,
                               .request = unroll->schedule->request};
    return stmt_new(unit, &unrolled);
}

bool schedule_unroll(Schedule *schedule, const char *loop, int64_t factor)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    if (!counter || !edit_check_factor(schedule, "the factor of unroll", factor, 0))
        return false;
    /* To an FPGA's tool, a factor of 1 says not to unroll the loop of its own accord. */
    if (factor != 1 || schedule->target->family == FAMILY_FPGA) {
        const Stmt *body = edit_twins(schedule, schedule->kernel->body, counter, unroll_twin,
                                      &(Unroll){schedule, factor});
        if (schedule->unit->diagnostic.failed)
            return false;
        schedule->kernel->body = body;
    }
    return true;
}

typedef struct {
    Schedule *schedule;
    SymbolList counters;
    const Symbol *joint;
} Collapse;

static bool check_collapsible(const Collapse *collapse, const Stmt *outer, const Stmt *loop,
                              int level)
{
    const char *name = collapse->counters.items[level]->name;
    if (loop->kind != STMT_LOOP || loop->symbol != collapse->counters.items[level])
        return REFUSE(collapse->schedule,
                      "cannot collapse: loop '%s' is not the whole body of loop '%s'; "
                      "reorder them, or move the other statements out with fission",
                      name, collapse->counters.items[level - 1]->name);
    const Expr *bounds[] = {loop->first, loop->end};
    for (int i = 0; level && i < 2; i++)
        if (expr_uses_any(bounds[i], collapse->counters) || expr_may_fault(bounds[i]) ||
            stmt_changes(outer, bounds[i]))
            return REFUSE(collapse->schedule,
                          "cannot collapse: the bounds of loop '%s' depend on an outer "
                          "loop or on data; collapse rectangular loops only",
                          name);
    return edit_check_plain(collapse->schedule, loop, "collapse");
}

static const Expr *at_least(Unit *unit, const Facts *facts, const Expr *index, int64_t least)
{
    return simplify_expr(unit, facts, expr_binary(unit, EXPR_MAX, index, expr_index(unit, least)));
}

static const Stmt *collapse_twin(Unit *unit, const Facts *facts, const Stmt *outer, void *context)
{
    const Collapse *collapse = context;
    if (!stmt_find_loop(outer, collapse->counters.items[1]))
        return outer;
    StmtList loops = {0};
    for (const Stmt *loop = outer; loops.count < collapse->counters.count; loop = loop->body) {
        if (!check_collapsible(collapse, outer, loop, loops.count))
            return outer;
        UNIT_PUSH(unit, loops, loop);
    }
    Map values = {.arena = &unit->arena};
    const Expr *rest = expr_symbol(unit, collapse->joint), *total = expr_index(unit, 1);
    for (int i = loops.count - 1; i >= 0; i--) {
        const Stmt *loop = loops.items[i];
        const Expr *extent = loop_extent(unit, loop), *radix = at_least(unit, facts, extent, 1);
        const Expr *digit = i ? expr_binary(unit, EXPR_MODULO, rest, radix) : rest;
        map_put(&values, expr_symbol(unit, loop->symbol), index_add(unit, loop->first, digit));
        rest = expr_binary(unit, EXPR_FLOOR_DIVIDE, rest, radix);
        total = index_multiply(unit, total, i ? at_least(unit, facts, extent, 0) : extent);
    }
    return stmt_loop(unit, outer->position, collapse->joint, expr_index(unit, 0), total,
                     stmt_replace(unit, loops.items[loops.count - 1]->body, &values));
}

bool schedule_collapse(Schedule *schedule, NameList loops, const char **result)
{
    Unit *unit = schedule->unit;
    Collapse collapse = {.schedule = schedule};
    if (loops.count < 2)
        return REFUSE(schedule,
                      "collapse needs two or more nested loops; name them outermost first");
    if (!edit_find_loops(schedule, loops, &collapse.counters))
        return false;
    const Symbol *outer = collapse.counters.items[0];
    const char *stem = outer->stem;
    for (int i = 1; i < loops.count; i++)
        stem = arena_format(&unit->arena, "%s_%s", stem, collapse.counters.items[i]->stem);
    collapse.joint = edit_new_counter(schedule, outer->name, "collapsed", stem);
    const Stmt *body =
        edit_twins(schedule, schedule->kernel->body, outer, collapse_twin, &collapse);
    if (body == schedule->kernel->body)
        return REFUSE(schedule,
                      "cannot collapse: loop '%s' is not inside loop '%s'; name the loops "
                      "outermost first",
                      loops.items[1], loops.items[0]);
    if (!edit_commit(schedule, body))
        return false;
    for (int i = 0; i < loops.count; i++)
        edit_retire(schedule, collapse.counters.items[i], NULL, 0);
    *result = collapse.joint->name;
    return true;
}
