/* Schedules a graph: each operation as soon as its operands and a port are there. */
#include "backends/fpga/model/model.h"

#include <math.h>

/* Delays in nanoseconds, of a read or a write, and of a multiplexer. */
static const double LUTRAM_DELAY = 0.68, RAM_DELAY = 1.24, FIFO_DELAY = 1.8, CHOICE_DELAY = 0.5;

/* A read that the tool lifts out of the loop, or an access to what it holds meanwhile. */
static bool is_outside(const Graph *graph, const Use *use)
{
    bool is_invariant = !use->is_written && use->storage->kind != STORAGE_FIFO && graph->loops;
    for (int i = 0; i < use->cells.count && is_invariant; i++)
        is_invariant = !(use->cells.items[i]->loops & (graph->loops | VARIES_ALWAYS));
    return is_invariant || use->is_held;
}

static void time_access(const Model *model, const Graph *graph, const Use *use, Node *node)
{
    const Storage *storage = use->storage;
    bool is_read = node->kind == OPERATOR_READ;
    double nanoseconds = use->bank_varies && is_read ? CHOICE_DELAY : 0;
    if (use->is_held || node_is_invariant(graph, node))
        return;
    if (storage->kind == STORAGE_RAM) {
        nanoseconds += storage_is_lutram(storage) ? LUTRAM_DELAY : RAM_DELAY;
        node->stages = is_read * (storage->array->memory == MEMORY_URAM ? 2 : 1);
    } else if (storage->kind != STORAGE_REGISTERS) {
        nanoseconds += FIFO_DELAY;
        node->stages = storage->kind == STORAGE_AXI ? axi_latency(model, storage) : 0;
    }
    node->delay = fmin(operator_delay(model->clock_mhz, nanoseconds), 0.95);
}

static void time_operators(const Model *model, Graph *graph)
{
    Node last = {OPERATOR_WIRE};
    for (int i = 1; i < graph->nodes.count; i++) {
        Node *node = &graph->nodes.items[i];
        if (node->cell) {
            time_access(model, graph, node->cell->use, node);
        } else if (node->kind != OPERATOR_WIRE && !node_is_invariant(graph, node)) {
            if (node->kind != last.kind || node->bits != last.bits) {
                OperatorCost cost =
                    operator_cost(model->board->vendor, model->clock_mhz, node->kind, node->bits);
                last = (Node){node->kind, node->bits, .stages = cost.stages, .delay = cost.delay};
            }
            node->stages = last.stages;
            node->delay = last.delay;
        }
    }
}

static void count_accesses(Model *model, Region *region, Use *use)
{
    memory_count_accesses(model, region->graph, use);
    if (use->storage->kind == STORAGE_AXI)
        axi_find_bursts(model, region, use);
    if (!is_outside(region->graph, use)) {
        if (region->kind == REGION_PIPELINE && use->cycles > region->bound.interval)
            region->bound =
                (Bound){use->cycles, BOUND_PORTS, use->storage, .count = use->reads + use->writes};
        return;
    }
    bool is_fixed = use->storage->port && !use->is_written;
    for (int i = 0; i < use->cells.count; i++)
        is_fixed &= !use->cells.items[i]->loops;
    int latency = use->storage->kind == STORAGE_AXI ? axi_latency(model, use->storage) : 0;
    int loads =
        use->is_held ? (use->reads + 1) / 2 : (int)fmax(use->cycles, (use->reads + 1) / 2.0);
    int *cycles = is_fixed ? &region->once : &region->before;
    *cycles = (int)fmax(*cycles, loads + latency);
    region->after = (int)fmax(region->after, (use->writes + 1) / 2.0);
    use->cycles = 0;
}

/* A chain of integer additions becomes a tree. */
typedef struct {
    double leaves_ready;
    int terms;
} Sum;

static double finish_sum(const Graph *graph, Sum *sums, int number)
{
    const Node *node = &graph->nodes.items[number];
    Sum sum = {0};
    for (int i = 0; i < 2; i++) {
        int operand = node->operands[i];
        Sum part =
            sums[operand].terms ? sums[operand] : (Sum){graph->nodes.items[operand].ready, 1};
        sum.leaves_ready = fmax(sum.leaves_ready, part.leaves_ready);
        sum.terms = (int)fmin(sum.terms + part.terms, LIMIT_OPERATIONS);
    }
    sums[number] = sum;
    double ready = sum.leaves_ready;
    for (int terms = sum.terms; terms > 1; terms = (terms + 2) / 3)
        ready = operator_finish(node->stages, node->delay, ready);
    return ready;
}

/* An array's reads are spread evenly over the cycles that its ports need. */
static int find_depth(Model *model, Graph *graph)
{
    Node *nodes = graph->nodes.items;
    for (int i = 0; i < graph->nodes.count; i++)
        nodes[i].ready = 0;
    for (int i = 0; i < graph->uses.count; i++) {
        const Use *use = graph->uses.items[i];
        for (int j = 0; j < use->cells.count; j++) {
            const Cell *cell = use->cells.items[j];
            int64_t slot = (int64_t)j * use->cycles / use->cells.count;
            nodes[cell->read ? cell->read : cell->write].ready = (double)slot;
        }
    }
    nodes[0].ready = 0;
    Sum *sums = ARENA_NEW(&model->arena, Sum, graph->nodes.count);
    double depth = 0;
    for (int i = 1; i < graph->nodes.count; i++) {
        Node *node = &nodes[i];
        double start = node->ready;
        for (int j = 0; j < COUNT_OF(node->operands); j++)
            start = nodes[node->operands[j]].ready > start ? nodes[node->operands[j]].ready : start;
        if (node->kind == OPERATOR_ADD)
            node->ready = finish_sum(graph, sums, i);
        else if (node->cell && node->stages)
            node->ready =
                floor(operator_finish(0, node->delay, start)) + node->stages + node->delay;
        else
            node->ready = operator_finish(node->stages, node->delay, start);
        depth = node->ready > depth ? node->ready : depth;
    }
    return (int)ceil(depth);
}

static void schedule_body(Model *model, Region *region)
{
    Graph *graph = region->graph;
    for (int i = 0; i < graph->uses.count; i++)
        count_accesses(model, region, graph->uses.items[i]);
    time_operators(model, graph);
    if (region->kind == REGION_PIPELINE)
        recurrences_bound(model, region);
    region->depth = find_depth(model, graph);
    if (region->kind == REGION_PIPELINE && region->depth < region->bound.interval)
        region->depth = region->bound.interval;

    int interval = region->kind == REGION_PIPELINE ? region->bound.interval : region->depth;
    for (int i = 0; i < graph->uses.count; i++) {
        const Use *use = graph->uses.items[i];
        Storage *storage = use->storage;
        storage->is_dual |= use->reads > 1 || use->writes > 1;
        /* A copy has one port that takes the writes, and only the first can read by that too. */
        if (storage->kind == STORAGE_RAM && use->cycles && use->reads + use->writes > 2 * interval)
            storage->copies =
                (int)fmax(storage->copies, ceil((double)use->reads / interval) - !use->writes);
    }
}

static bool writes_to_copies(const Graph *graph)
{
    for (int i = 0; i < graph->uses.count; i++) {
        const Use *use = graph->uses.items[i];
        if (use->storage->copies > 1 && use->cycles && use->writes > use->cycles)
            return true;
    }
    return false;
}

void bodies_schedule(Model *model)
{
    Region **bodies = model->bodies.items;
    for (int i = 0; i < model->bodies.count; i++)
        if (bodies[i]->kind == REGION_PIPELINE && !bodies[i]->is_chosen)
            memory_infer_partitions(model, bodies[i]);
    for (int i = 0; i < model->bodies.count; i++)
        schedule_body(model, bodies[i]);
    /* A later loop may have had a memory copied, which takes a port from those that fill it. */
    for (int i = 0; i < model->bodies.count; i++)
        if (writes_to_copies(bodies[i]->graph))
            schedule_body(model, bodies[i]);
}
