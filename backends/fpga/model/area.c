/* The resources of one compute unit. */
#include "backends/fpga/model/model.h"

#include "backends/fpga/model/table.h"

#include "core/analysis/polynomial.h"

#include <math.h>

/* The counter and the states of a loop, and the registers through which the host starts a unit. */
static const Resources LOOP_CONTROL = {.of = {[RESOURCE_LUT] = 120, [RESOURCE_FF] = 40}};
static const Resources UNIT_CONTROL = {.of = {[RESOURCE_LUT] = 300, [RESOURCE_FF] = 200}};

/* For each input of a multiplexer, as reports count them: whatever its width. */
static const double CHOICE_LUTS = 5;

/* A value that waits longer goes into a shift register, made of a LUT for each bit. */
enum { MOST_DELAY_REGISTERS = 2 };

/* Values that wait for less than an interval share registers, which are then this busy. */
static const double SHARED_REGISTER_LOAD = 0.25;

typedef struct {
    Cores cores;
    Resources area;
} Tally;

static OperatorCost cost_of(const Model *model, Operator kind, int bits)
{
    return operator_cost(model->board->vendor, model->clock_mhz, kind, bits);
}

static bool is_wide(const Node *node)
{
    return node->kind >= OPERATOR_MULTIPLY ? node->bits >= 32 : node->bits > 32;
}

/* An Altera DSP block multiplies and adds f32 in one. */
static bool is_fused(const Model *model, const Graph *graph, const Node *node)
{
    return model->board->vendor == VENDOR_ALTERA && node->kind == OPERATOR_REAL_ADD &&
           !is_wide(node) &&
           (graph->nodes.items[node->operands[0]].kind == OPERATOR_REAL_MULTIPLY ||
            graph->nodes.items[node->operands[1]].kind == OPERATOR_REAL_MULTIPLY);
}

/* The sets of integer products that have a fixed operand in common. */
static int count_multiplier_sets(Model *model, const Graph *graph)
{
    Table seen = {.arena = &model->arena};
    int sets = 0;
    for (int i = 1; i < graph->nodes.count; i++) {
        const Node *node = &graph->nodes.items[i];
        if (node->kind != OPERATOR_MULTIPLY)
            continue;
        int key = i;
        for (int j = 0; j < 2; j++)
            if (node->operands[j] &&
                node_is_invariant(graph, &graph->nodes.items[node->operands[j]]))
                key = node->operands[j];
        sets += !(*table_at(&seen, hash_mix(0, (uint64_t)key)))++;
    }
    return sets;
}

/* Registers hold each value from when it is ready until its last use. */
static void add_registers(Model *model, const Region *region, int interval, Resources *area)
{
    const Graph *graph = region->graph;
    double *last_use = ARENA_NEW(&model->arena, double, graph->nodes.count), flops = 0, luts = 0;
    for (int i = graph->nodes.count - 1; i > 0; i--) {
        const Node *node = &graph->nodes.items[i];
        double start = (double)(int64_t)node->ready - (node->stages ? node->stages - 1 : 0);
        for (int j = 0; j < COUNT_OF(node->operands); j++)
            if (start > last_use[node->operands[j]])
                last_use[node->operands[j]] = start;
        double wait = (last_use[i] - (double)(int64_t)node->ready) / interval;
        if (node_is_invariant(graph, node))
            wait = node->kind == OPERATOR_READ || node->kind < OPERATOR_CORE_COUNT;
        if (wait <= 0)
            continue;
        flops += node->bits * (wait > 1                      ? MOST_DELAY_REGISTERS
                               : wait < SHARED_REGISTER_LOAD ? wait / SHARED_REGISTER_LOAD
                                                             : 1);
        luts += wait > MOST_DELAY_REGISTERS ? node->bits * ceil(wait / SHIFTER_DEPTH) : 0;
    }
    area->of[RESOURCE_FF] += (int64_t)flops;
    area->of[RESOURCE_LUT] += (int64_t)luts;
}

static double count_choices(const Graph *graph, const Use *use, int interval)
{
    const Storage *storage = use->storage;
    double inputs = 0;
    if (use->bank_varies && storage->kind == STORAGE_REGISTERS)
        for (int i = 0; i < storage->array->rank; i++)
            if (use->cells.items[0]->address[i].node &&
                storage->array->shape[i]->kind == EXPR_INTEGER)
                inputs = fmax(inputs, 1) * (double)storage->array->shape[i]->integer;
    if (use->bank_varies && storage->kind != STORAGE_REGISTERS)
        for (int i = 0; i < storage->array->rank; i++) {
            int node = use->cells.items[0]->address[i].node;
            Partition partition = storage->partitions[i];
            /* A subscript that moves in steps never reaches the cyclic parts between them. */
            int64_t skipped =
                partition.kind == PARTITION_BLOCK
                    ? 1
                    : greatest_common_divisor(graph->nodes.items[node].divisor, partition.factor);
            if (node && partition.factor > skipped)
                inputs = fmax(inputs, 1) * (double)partition.factor / (double)skipped;
        }
    /* Accesses that take turns at a port choose among their addresses. */
    return use->cells.count * (inputs + (interval > 1 && use->cycles > 1));
}

static void tally_body(Model *model, const Region *region, Tally *tally)
{
    const Graph *graph = region->graph;
    int interval = region->kind == REGION_PIPELINE ? region->bound.interval : region->depth;
    interval = interval > 1 ? interval : 1;
    int counts[OPERATOR_CORE_COUNT][CORE_WIDTHS] = {0};
    for (int i = 1; i < graph->nodes.count; i++) {
        const Node *node = &graph->nodes.items[i];
        if (node->kind < OPERATOR_CORE_COUNT && !is_fused(model, graph, node)) {
            int *count = &counts[node->kind][is_wide(node)];
            int *bits = &tally->cores.bits[node->kind][is_wide(node)];
            *count += !*count || !node_is_invariant(graph, node);
            *bits = node->bits > *bits ? node->bits : *bits;
        } else if (node->kind >= OPERATOR_CORE_COUNT && node->kind < OPERATOR_WIRE) {
            resources_add(&tally->area, cost_of(model, node->kind, node->bits).area, 1);
        }
    }
    double choices = 0;
    for (int kind = 0; kind < OPERATOR_CORE_COUNT; kind++)
        for (int wide = 0; wide < CORE_WIDTHS; wide++) {
            int count = counts[kind][wide], cores = (count + interval - 1) / interval;
            if (count && kind == OPERATOR_MULTIPLY && !model->habits.shares_multipliers)
                cores = (int)fmin(count, (double)cores * count_multiplier_sets(model, graph));
            choices += cores < count ? 2.0 * count : 0;
            if (cores > tally->cores.count[kind][wide])
                tally->cores.count[kind][wide] = cores;
        }
    for (int i = 0; i < graph->uses.count; i++)
        choices += count_choices(graph, graph->uses.items[i], interval);
    tally->area.of[RESOURCE_LUT] += (int64_t)fmin(choices * CHOICE_LUTS, (double)LIMIT_SIZE);
    add_registers(model, region, interval, &tally->area);
}

static Resources area_of_process(Model *model, const Region *process);

static void tally_region(Model *model, const Region *region, Tally *tally)
{
    if (region->graph)
        tally_body(model, region, tally);
    if (region->kind == REGION_PIPELINE || region->kind == REGION_LOOP)
        resources_add(&tally->area, LOOP_CONTROL, 1 + region->flattened);
    Resources before = tally->area;
    for (int i = 0; i < region->children.count; i++)
        if (region->kind == REGION_DATAFLOW)
            resources_add(&tally->area, area_of_process(model, region->children.items[i]), 1);
        else
            tally_region(model, region->children.items[i], tally);

    /* Each copy of a body with loops in it has logic of its own. */
    if (region->kind == REGION_LOOP && region->children.items[0]->kind != REGION_STRAIGHT) {
        const LoopPlan *plan = &region->stmt->plan;
        double copies = loop_is_unrolled(model, region->stmt) ? region->trips : plan->unroll;
        Resources each = tally->area;
        resources_add(&each, before, -1);
        resources_add(&tally->area, each, (int64_t)fmin(fmax(copies - 1, 0), LIMIT_OPERATIONS));
    }
}

static Resources area_of_process(Model *model, const Region *process)
{
    Tally tally = {0};
    tally_region(model, process, &tally);
    for (int kind = 0; kind < OPERATOR_CORE_COUNT; kind++)
        for (int wide = 0; wide < CORE_WIDTHS; wide++)
            if (tally.cores.count[kind][wide])
                resources_add(&tally.area,
                              cost_of(model, (Operator)kind, tally.cores.bits[kind][wide]).area,
                              tally.cores.count[kind][wide]);
    return tally.area;
}

Resources model_area(Model *model)
{
    Resources area = area_of_process(model, model->top);
    resources_add(&area, UNIT_CONTROL, 1);
    for (int i = 0; i < model->storages.count; i++)
        resources_add(&area, storage_area(model, model->storages.items[i]), 1);
    return area;
}
