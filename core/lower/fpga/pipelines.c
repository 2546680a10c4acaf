/* Finishes the pipelines: which loops feed each, and how far apart its dependences are. The tool
 * applies a dependence directive to the flattened nest, so both are settled together. */
#include "core/analysis/dependence.h"
#include "core/lower/fpga/passes.h"

#include <stdlib.h>
#include <string.h>

/* The part of a subscript that the counters of a nest make, and what else it has. */
typedef struct {
    int64_t *steps;   /* for each loop of the nest */
    const Expr *rest; /* the same throughout the nest */
    Interval spread;  /* of the constant and the unrolled loops */
} Digits;

static bool take_digits(Unit *unit, StmtList nest, const Access *access, int dimension,
                        Digits *digits)
{
    const Expr *subscript = index_normal(unit, access->subscripts[dimension]);
    SymbolList counters = loop_counters(unit, nest);
    const Expr *near =
        index_plus(unit, index_part(unit, subscript, loop_counters(unit, access->loops)),
                   polynomial_of(unit, subscript).constant);
    *digits = (Digits){UNIT_NEW(unit, int64_t, nest.count), index_subtract(unit, subscript, near),
                       facts_interval(access->facts, near)};
    for (int i = 0; i < nest.count; i++) {
        const Expr *counter = expr_symbol(unit, counters.items[i]);
        digits->steps[i] = polynomial_coefficient(polynomial_of(unit, digits->rest), counter);
        digits->rest =
            index_subtract(unit, digits->rest, index_times(unit, counter, digits->steps[i]));
    }
    return !subscript->has_load && !expr_uses_any(digits->rest, counters) &&
           digits->spread.low > -LIMIT_SIZE && digits->spread.high < LIMIT_SIZE;
}

/* Marks the counters that two accesses must share to meet in this dimension: those whose step is
 * more than all the lesser digits can make up. */
static void pin_counters(Unit *unit, StmtList nest, AccessList accesses, int dimension,
                         bool *pinned)
{
    Digits common = {0}, other = {0};
    for (int i = 0; i < accesses.count; i++) {
        if (!take_digits(unit, nest, &accesses.items[i], dimension, &other))
            return;
        common = i ? common : other;
        for (int j = 0; j < nest.count; j++)
            if (other.steps[j] != common.steps[j] || other.rest != common.rest)
                return;
        common.spread.low =
            other.spread.low < common.spread.low ? other.spread.low : common.spread.low;
        common.spread.high =
            other.spread.high > common.spread.high ? other.spread.high : common.spread.high;
    }
    for (int round = 0; common.steps && round < nest.count; round++)
        for (int i = 0; i < nest.count; i++) {
            double others = (double)(common.spread.high - common.spread.low);
            for (int j = 0; j < nest.count; j++) {
                int64_t extent = constant_extent(unit, nest.items[j]);
                if (j != i && !pinned[j])
                    others += (double)llabs(common.steps[j]) *
                              (double)(extent < 0 ? LIMIT_SIZE : extent - 1);
            }
            pinned[i] |= (double)llabs(common.steps[i]) > others;
        }
}

/* Iterations that meet share their last few counters, so they are a whole sweep of those apart. */
static int64_t least_distance(Unit *unit, StmtList nest, AccessList accesses)
{
    bool *pinned = UNIT_NEW(unit, bool, nest.count);
    for (int i = 0; i < accesses.items[0].array->rank; i++)
        pin_counters(unit, nest, accesses, i, pinned);
    int64_t factor = nest.items[nest.count - 1]->plan.unroll, distance = 1;
    for (int i = nest.count - 1; i >= 0; i--) {
        if (!pinned[i])
            return distance;
        int64_t extent = constant_extent(unit, nest.items[i]);
        extent = i == nest.count - 1 && factor > 1 ? extent / factor : extent;
        distance = distance < LIMIT_FACTOR && extent > 1 && extent < LIMIT_FACTOR
                       ? distance * extent
                       : distance;
    }
    return 0;
}

static bool carries_nothing(Unit *unit, const Facts *facts, StmtList nest, const Array *array)
{
    for (int i = 0; i < nest.count; i++) {
        if (loop_carries(unit, facts, nest.items[i], array, false).first)
            return false;
        facts = facts_in_body(unit, facts, nest.items[i]);
    }
    return true;
}

/* An array of the algorithm's that the author partitions by hand is all the author's to direct. */
static bool is_left_to_author(const Schedule *schedule, const Array *array)
{
    for (int i = 0; !array->is_buffer && i < schedule->partitions.count; i++)
        if (!strcmp(schedule->partitions.items[i].array, array->name))
            return true;
    return false;
}

static SpacingList find_spacings(const Lowering *lowering, const Facts *facts, StmtList nest)
{
    Unit *unit = lowering->unit;
    const Stmt *body = nest.items[nest.count - 1]->body;
    ArrayList written = shared_arrays_written(unit, body);
    SpacingList spacings = {0};
    for (int i = 0; i < written.count; i++) {
        const Array *array = written.items[i];
        if (array_is_off_chip(array) || array->memory == MEMORY_PRIVATE ||
            is_left_to_author(lowering->schedule, array) || !stmt_reads(body, array))
            continue;
        int64_t distance = least_distance(unit, nest, accesses_collect(unit, NULL, body, array));
        if (distance == 1 && carries_nothing(unit, facts, nest, array))
            distance = 0;
        if (distance != 1)
            UNIT_PUSH(unit, spacings, (Spacing){array, distance});
    }
    return spacings;
}

const Stmt *only_loop(const Stmt *body)
{
    int length = stmt_length(body);
    for (int i = 0; i < length - 1; i++)
        if (stmt_at(body, i)->kind != STMT_DECLARE)
            return NULL;
    return length && stmt_at(body, length - 1)->kind == STMT_LOOP ? stmt_at(body, length - 1)
                                                                  : NULL;
}

static bool is_pipelined(const Stmt *loop)
{
    bool is_plain_copy =
        loop->plan.is_copy && loop->plan.mode == LOOP_SERIAL && !loop->plan.pipeline;
    return loop->plan.pipeline > 0 || (is_plain_copy && !has_serial_loop(loop->body));
}

/* The loops from this one down to a pipeline, if they can all be flattened into it. */
static StmtList nest_from(Unit *unit, const Stmt *loop)
{
    StmtList nest = {0};
    while (loop && loop->kind == STMT_LOOP && loop->plan.mode == LOOP_SERIAL) {
        if (nest.count && !(expr_is_constant(loop->first) && expr_is_constant(loop->end)))
            break;
        UNIT_PUSH(unit, nest, loop);
        if (is_pipelined(loop))
            return nest;
        bool is_plain = !loop->plan.pipeline && loop->plan.unroll <= 1 && !loop->plan.dataflow;
        loop = is_plain ? only_loop(loop->body) : NULL;
    }
    return (StmtList){0};
}

static const Stmt *build_pipeline(const Lowering *lowering, const Facts *facts, StmtList nest)
{
    Unit *unit = lowering->unit;
    Stmt inner = *nest.items[nest.count - 1];
    inner.plan.pipeline = inner.plan.pipeline > 0 ? inner.plan.pipeline : 1;
    inner.plan.spacings = find_spacings(lowering, facts, nest);
    inner.body = merge_guards(unit, inner.body);
    const Stmt *built = stmt_new(unit, &inner), *declarations = stmt_empty(unit);
    for (int i = nest.count - 2; i >= 0; i--) {
        Stmt outer = *nest.items[i];
        declarations = stmt_pair(unit, stmt_slice(unit, outer.body, 0, stmt_length(outer.body) - 1),
                                 declarations);
        outer.plan.flattened = true;
        outer.body = built;
        built = stmt_new(unit, &outer);
    }
    return stmt_pair(unit, declarations, built);
}

static bool is_pipelined_loop(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_LOOP && is_pipelined(stmt);
}

static const Stmt *shape_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    StmtList nest = nest_from(unit, stmt);
    if (nest.count)
        return build_pipeline(lowering, facts, nest);
    if (!stmt_find(stmt, is_pipelined_loop, NULL) && !stmt_find_kind(stmt, STMT_DATAFLOW))
        return merge_guards(unit, stmt);
    return facts_map_children(unit, facts, stmt, shape_within, lowering);
}

const Stmt *shape_pipelines(Lowering *lowering, const Stmt *body)
{
    return shape_within(lowering->unit, lowering->facts, body, lowering);
}
