/* Spreads each on-chip array over as many memories as one cycle has elements of it to touch. */
#include "core/analysis/region.h"
#include "core/lower/fpga/passes.h"
#include "core/schedule/hardware.h"
#include "core/schedule/nest.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 1024, SPARSE = 4 };

/* So many shallow memories would waste nearly all of as many block RAMs. */
enum { MANY_PARTS = 16, SHALLOW = 128 };

/* What one cycle touches along one dimension, at constant distances from `base`. */
typedef struct {
    const Stmt *cycle; /* the loop whose iteration that is */
    const Expr *base;
    int64_t low, high, stride; /* the distances lie between these, a multiple of `stride` apart */
    int64_t count;             /* at most so many */
    int64_t lanes;             /* if each access takes a whole aligned run of so many; else 0 */
} Reach;

typedef LIST(Reach) ReachList;

typedef struct {
    Unit *unit;
    Map reaches; /* for each array, a ReachList for each dimension */
    StmtList unrolled;
    const Stmt *cycle;
    ExprList conditions;
} Survey;

static int64_t copies_of(Unit *unit, const Stmt *loop)
{
    int64_t extent = constant_extent(unit, loop), factor = loop->plan.unroll;
    return loop->plan.mode == LOOP_UNROLLED || (extent >= 0 && extent < factor) ? extent : factor;
}

static bool is_conditional(const Survey *survey, const Symbol *counter)
{
    for (int i = 0; i < survey->conditions.count; i++)
        if (expr_uses(survey->conditions.items[i], counter))
            return true;
    return false;
}

static Reach reach_of(const Survey *survey, const Expr *subscript, bool is_store)
{
    Unit *unit = survey->unit;
    const Expr *position = index_normal(unit, unbounded_subscript(subscript));
    Polynomial polynomial = polynomial_of(unit, position);
    Reach reach = {.cycle = survey->cycle,
                   .base = index_plus(unit, position, -polynomial.constant),
                   .low = polynomial.constant,
                   .high = polynomial.constant,
                   .count = 1};
    bool is_whole = unbounded_subscript(subscript) == subscript;
    for (int i = 0; i < survey->unrolled.count; i++) {
        const Stmt *loop = survey->unrolled.items[i];
        const Expr *counter = expr_symbol(unit, loop->symbol);
        int64_t step = polynomial_coefficient(polynomial, counter), copies = copies_of(unit, loop);
        if (!step || llabs(step) > LIMIT_FACTOR)
            continue;
        /* What remains of a loop that is unrolled by a factor moves in steps of that. */
        bool remains = loop->plan.mode != LOOP_UNROLLED;
        int64_t start = remains ? 0 : step * loop->first->integer;
        reach.base = index_add(unit, reach.base,
                               index_times(unit, counter, remains ? step * (copies - 1) : -step));
        reach.low += start + (step < 0 ? step * (copies - 1) : 0);
        reach.high += start + (step > 0 ? step * (copies - 1) : 0);
        reach.stride = greatest_common_divisor(reach.stride, step);
        is_whole &= reach.count == 1 && step == 1 && !remains &&
                    !(is_store && is_conditional(survey, loop->symbol));
        reach.count *= copies;
    }
    is_whole &= reach.count > 0 && reach.low % reach.count == 0 &&
                index_term_divisor(unit, reach.base) % reach.count == 0;
    reach.lanes = is_whole ? reach.count : 0;
    return reach;
}

static void add_reach(Unit *unit, ReachList *reaches, Reach reach)
{
    for (int i = 0; reach.cycle && i < reaches->count; i++) {
        Reach *other = &reaches->items[i];
        if (other->cycle != reach.cycle || other->base != reach.base)
            continue;
        bool is_new = reach.low != other->low || reach.high != other->high;
        other->stride = greatest_common_divisor(
            greatest_common_divisor(other->stride, reach.stride), other->low - reach.low);
        other->low = reach.low < other->low ? reach.low : other->low;
        other->high = reach.high > other->high ? reach.high : other->high;
        other->count += is_new ? reach.count : 0;
        other->lanes = other->lanes == reach.lanes ? reach.lanes : 0;
        return;
    }
    UNIT_PUSH(unit, *reaches, reach);
}

static void note_access(Survey *survey, const Array *array, const Expr *const *subscripts,
                        bool is_store)
{
    ReachList *reaches = (ReachList *)map_get(&survey->reaches, array);
    for (int i = 0; reaches && i < array->rank; i++)
        add_reach(survey->unit, &reaches[i], reach_of(survey, subscripts[i], is_store));
}

static bool note_load(const Expr *expr, void *survey)
{
    if (expr_is_load(expr))
        note_access(survey, expr->array, expr->operands, false);
    return false;
}

static void survey_stmt(Survey *survey, const Stmt *stmt)
{
    Unit *unit = survey->unit;
    const Stmt *cycle = survey->cycle;
    int unrolled = survey->unrolled.count, conditions = survey->conditions.count;
    if (stmt->kind == STMT_DECLARE && cycle && cycle->plan.pipeline > 0)
        ((Array *)stmt->array)->memory = MEMORY_PRIVATE;
    ExprList exprs = stmt->kind == STMT_BLOCK ? (ExprList){0} : stmt_own_exprs(unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        if (exprs.items[i]->has_load)
            expr_find(exprs.items[i], note_load, survey);
    if (stmt->kind == STMT_STORE)
        note_access(survey, stmt->array, stmt->subscripts, true);
    if (stmt->condition)
        UNIT_PUSH(unit, survey->conditions, stmt->condition);

    bool is_unrolled = stmt->plan.mode == LOOP_UNROLLED || stmt->plan.unroll > 1;
    StmtList outside = survey->unrolled;
    if (stmt->kind == STMT_LOOP && stmt->plan.mode != LOOP_UNROLLED) {
        survey->unrolled = (StmtList){0};
        survey->cycle = NULL;
    }
    if (is_unrolled)
        UNIT_PUSH(unit, survey->unrolled, stmt);
    if (!survey->cycle && (is_unrolled || stmt->plan.pipeline > 0))
        survey->cycle = stmt;
    for (int i = 0; i < stmt->count; i++)
        survey_stmt(survey, stmt->children[i]);
    if (stmt->body)
        survey_stmt(survey, stmt->body);
    if (stmt->otherwise)
        survey_stmt(survey, stmt->otherwise);
    survey->unrolled = outside;
    survey->unrolled.count = unrolled;
    survey->conditions.count = conditions;
    survey->cycle = cycle;
}

/* A factor that divides the base's steps gives each access one memory, and so no multiplexer. */
static Partition needed_for(Unit *unit, const Reach *reach, int64_t extent)
{
    int64_t span = reach->high - reach->low + 1, divisor = index_term_divisor(unit, reach->base);
    if (span == 1)
        return (Partition){0};
    int64_t points = (span - 1) / reach->stride + 1;
    if (reach->stride > 1 && divisor < reach->stride && points * reach->stride >= extent &&
        points <= SPARSE * reach->count)
        return (Partition){PARTITION_BLOCK, points, false};
    span = span > SPARSE * reach->count ? reach->count : span;
    int64_t factor = 1;
    while (factor < span)
        factor *= 2;
    for (int64_t other = span; divisor % factor && other < SPARSE * span && other <= MOST_PARTS;
         other++)
        if (divisor % other == 0)
            return (Partition){PARTITION_CYCLIC, other, false};
    return (Partition){PARTITION_CYCLIC, factor, false};
}

static Partition within_extent(Partition partition, int64_t extent)
{
    if (partition.kind == PARTITION_COMPLETE || (partition.kind && partition.factor >= extent))
        partition = (Partition){PARTITION_COMPLETE, extent, partition.reshaped};
    return partition.factor > 1 ? partition : (Partition){0};
}

static Partition derive(Unit *unit, const Array *array, int dimension, ReachList reaches)
{
    int64_t extent = array->shape[dimension]->integer;
    Partition all = {0};
    bool in_words = dimension == array->rank - 1;
    for (int i = 0; i < reaches.count; i++) {
        Partition one = needed_for(unit, &reaches.items[i], extent);
        int64_t joint = one.factor /
                        greatest_common_divisor(one.factor, all.factor ? all.factor : 1) *
                        all.factor;
        bool both_cyclic = one.kind == PARTITION_CYCLIC && all.kind == PARTITION_CYCLIC;
        all = one.factor > all.factor ? one : all;
        if (both_cyclic && joint <= SPARSE * all.factor)
            all.factor = joint;
    }
    for (int i = 0; i < reaches.count; i++)
        in_words &= reaches.items[i].lanes == all.factor;
    all.reshaped = in_words && all.kind == PARTITION_CYCLIC && all.factor < extent &&
                   all.factor * 8 * type_bytes(array->type) <= LIMIT_WORD_BITS;
    all = within_extent(all, extent);
    return all.factor > MOST_PARTS ? (Partition){PARTITION_CYCLIC, MOST_PARTS, false} : all;
}

/* False if the schedule says nothing of the array. */
static bool take_given(const Schedule *schedule, const Array *array, Partition *partitions)
{
    bool any = false;
    for (int i = 0; i < schedule->partitions.count; i++) {
        const PartitionRequest *request = &schedule->partitions.items[i];
        if (strcmp(request->array, array->name) != 0)
            continue;
        any = true;
        for (int j = 0; partitions && j < array->rank; j++)
            if (!request->dimension || request->dimension == j + 1 || array->rank == 1)
                partitions[j] = within_extent(request->partition, array->shape[j]->integer);
        if (!partitions)
            return !diagnose(&schedule->unit->diagnostic, request->request,
                             "cannot partition '%s', which is in device memory; stage it and "
                             "partition the buffer, or give it a ram port",
                             array->name);
    }
    return any;
}

static void partition_array(const Lowering *lowering, Array *array, const ReachList *reaches)
{
    Unit *unit = lowering->unit;
    Partition *partitions = UNIT_NEW(unit, Partition, array->rank);
    bool in_registers = array->memory == MEMORY_PRIVATE;
    bool is_given = !in_registers && take_given(lowering->schedule, array, partitions);
    bool all_apart = true, any_apart = false;
    double parts = 1, depth = array->is_doubled ? 2 : 1;
    for (int i = 0; i < array->rank; i++) {
        int64_t extent = array->shape[i]->integer;
        if (in_registers)
            partitions[i] = within_extent((Partition){.kind = PARTITION_COMPLETE}, extent);
        else if (!is_given && array->kind > ARRAY_INOUT)
            partitions[i] = derive(unit, array, i, reaches[i]);
        all_apart &= partitions[i].kind == PARTITION_COMPLETE || extent <= 1;
        int64_t factor = partitions[i].kind ? partitions[i].factor : 1;
        parts *= partitions[i].reshaped ? 1 : (double)factor;
        depth *= (double)extent / (double)factor;
        any_apart |= partitions[i].kind != PARTITION_NONE;
    }
    array->partitions = any_apart ? partitions : NULL;
    if (all_apart && array->kind == ARRAY_TEMPORARY)
        array->memory = MEMORY_PRIVATE;
    else if (array->is_buffer && array->memory == MEMORY_LOCAL && !is_given &&
             parts >= MANY_PARTS && depth <= SHALLOW && lowering->target->language == LANGUAGE_HLS)
        array->memory = MEMORY_LUTRAM;
}

/* A copy that only clears a buffer can do so in all of its memories at once. */
static const Stmt *clear_side_by_side(Unit *unit, const Stmt *loop, void *unused)
{
    (void)unused;
    if (!loop->plan.is_copy || loop->plan.pipeline != 1 || loop->plan.unroll)
        return loop;
    const Stmt *store = loop->body->is_guard ? loop->body->body : loop->body;
    if (store->kind != STMT_STORE || !expr_is_constant(store->value) || !store->array->partitions ||
        store->subscripts[store->rank - 1] != expr_symbol(unit, loop->symbol))
        return loop;
    Partition last = store->array->partitions[store->rank - 1];
    if (last.factor < 2 || last.kind == PARTITION_BLOCK)
        return loop;
    Stmt words = *nest_tile(unit, NULL, loop, last.factor), lanes = *words.body;
    words.plan = loop->plan;
    lanes.plan = (LoopPlan){.mode = LOOP_UNROLLED};
    words.body = stmt_new(unit, &lanes);
    return stmt_new(unit, &words);
}

const Stmt *partition_arrays(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    Survey survey = {.unit = unit, .reaches = {.arena = &unit->arena}};
    ArrayList arrays = arrays_in(unit, body);
    for (int i = 0; i < arrays.count; i++) {
        const Array *array = arrays.items[i];
        const Port *port = design_port(lowering->program->design, array);
        if (port && port->kind == PORT_AXI)
            take_given(lowering->schedule, array, NULL);
        else if (array->kind != ARRAY_STREAM && array->memory != MEMORY_PRIVATE)
            map_put(&survey.reaches, array, UNIT_NEW(unit, ReachList, array->rank));
    }
    survey_stmt(&survey, body);
    for (int i = 0; i < arrays.count; i++) {
        const ReachList *reaches = map_get(&survey.reaches, arrays.items[i]);
        if (reaches || arrays.items[i]->memory == MEMORY_PRIVATE)
            partition_array(lowering, (Array *)arrays.items[i], reaches);
    }
    return stmt_rewrite(unit, body, clear_side_by_side, NULL);
}
