/* Adds up the cycles of the regions. */
#include "backends/fpga/model/model.h"

#include <math.h>

/* A pipeline is a module of its own, which takes cycles to start and to answer. */
enum { CALL_CYCLES = 2, PROCESS_CYCLES = 1 };

/* For one entry of a region. */
typedef struct {
    double cycles;
    double interval; /* until a dataflow can start again */
    double start;    /* until its first result */
    const Region *slowest;
    double slowest_cycles; /* what that body takes of `cycles` */
} Timing;

static Timing time_region(Model *model, Region *region, double entries);

static double words_moved(const Region *region, const Use *use)
{
    double words = 0;
    for (int i = 0; i < use->cells.count; i++)
        words += use->cells.items[i]->chance;
    return words * region->trips;
}

static void stall(Region *region, double *cycles, const Use *use, double least,
                  bool waits_for_bursts)
{
    if (least <= *cycles)
        return;
    *cycles = least;
    region->stalled = use->storage;
    region->waits_for_bursts = waits_for_bursts;
}

/* A body that moves words between memory and streams sets their pace. Any other keeps to it, once
 * the stream's own words are used up. */
static double add_stalls(Model *model, Region *region, double entries, double cycles)
{
    const Graph *graph = region->graph;
    bool has_port = false, waits_for_bursts = false;
    region->stalled = NULL;
    for (int i = 0; i < graph->uses.count; i++) {
        const Use *use = graph->uses.items[i];
        if (use->storage->kind != STORAGE_AXI)
            continue;
        double least = axi_cycles(model, region, use, entries, &waits_for_bursts);
        stall(region, &cycles, use, least, waits_for_bursts);
        has_port = true;
    }
    for (int i = 0; i < graph->uses.count; i++) {
        const Use *use = graph->uses.items[i];
        Storage *stream = use->storage;
        double words = stream->array->kind == ARRAY_STREAM ? words_moved(region, use) : 0;
        if (words > 0 && has_port)
            stream->pace = (cycles + region->depth) / words;
        else if (words > 0)
            stall(region, &cycles, use, (words - stream->array->depth) * stream->pace, false);
    }
    return cycles;
}

static Timing time_body(Model *model, Region *region, double entries)
{
    double cycles = 0;
    if (region->kind == REGION_STRAIGHT) {
        cycles = add_stalls(model, region, entries, region->depth);
    } else {
        double interval = region->bound.interval;
        cycles = add_stalls(model, region, entries, region->trips * interval) +
                 (region->depth - interval) + region->before + region->after + CALL_CYCLES;
    }
    return (Timing){cycles, cycles, region->depth, region, cycles};
}

static void append(Timing *timing, Timing next, double times)
{
    timing->cycles += next.cycles * times;
    timing->interval = timing->cycles;
    timing->start = fmax(timing->start, next.start);
    if (next.slowest_cycles * times > timing->slowest_cycles) {
        timing->slowest = next.slowest;
        timing->slowest_cycles = next.slowest_cycles * times;
    }
}

static Timing time_loop(Model *model, Region *loop, double entries)
{
    Region *body = loop->children.items[0];
    Timing timing = {0}, each = time_region(model, body, entries * loop->trips);
    if (body->kind == REGION_DATAFLOW) {
        timing.cycles = fmin(loop->trips, 1) * (each.cycles - each.interval);
        each.cycles = each.interval + PROCESS_CYCLES;
    } else if (body->kind == REGION_STRAIGHT) {
        timing.cycles = body->before;
        each.cycles = fmax(each.cycles, 1);
    } else if (!loop_is_unrolled(model, loop->stmt) && !loop->is_merged) {
        each.cycles++; /* to test the counter */
    }
    append(&timing, each, loop->trips);
    return timing;
}

/* Where the data decide, reports give the longer side. */
static Timing time_branch(Model *model, Region *branch, double entries)
{
    Timing timing = {0};
    for (int i = 0; i < branch->children.count; i++) {
        double share = branch->is_guess ? 1 : i ? 1 - branch->trips : branch->trips;
        Timing side = time_region(model, branch->children.items[i], entries * share);
        if (!branch->is_guess)
            append(&timing, side, share);
        else if (side.cycles > timing.cycles)
            timing = side;
    }
    return timing;
}

static Timing time_dataflow(Model *model, Region *dataflow, double entries)
{
    /* The first round only finds the pace of the streams. */
    for (int i = 0; i < dataflow->children.count; i++)
        time_region(model, dataflow->children.items[i], 0);
    Timing slowest = {0};
    double total = 0, starts = 0;
    for (int i = 0; i < dataflow->children.count; i++) {
        Timing process = time_region(model, dataflow->children.items[i], entries);
        total += process.cycles + PROCESS_CYCLES;
        starts += process.start + PROCESS_CYCLES;
        slowest = process.cycles > slowest.cycles ? process : slowest;
    }
    slowest.interval = slowest.cycles;
    slowest.cycles = dataflow->is_doubled ? total : slowest.cycles + starts - slowest.start;
    return slowest;
}

static Timing time_region(Model *model, Region *region, double entries)
{
    Timing timing = {0};
    switch (region->kind) {
    case REGION_STRAIGHT:
    case REGION_PIPELINE:
        timing = time_body(model, region, entries);
        break;
    case REGION_LOOP:
        timing = time_loop(model, region, entries);
        break;
    case REGION_BRANCH:
        timing = time_branch(model, region, entries);
        break;
    case REGION_DATAFLOW:
        timing = time_dataflow(model, region, entries);
        break;
    case REGION_SEQUENCE:
    case REGION_PROCESS:
        for (int i = 0; i < region->children.count; i++)
            append(&timing, time_region(model, region->children.items[i], entries), 1);
        break;
    }
    region->cycles = timing.cycles;
    region->entries = entries;
    return timing;
}

double model_cycles(Model *model)
{
    Timing timing = time_region(model, model->top, 1);
    for (int i = 0; i < model->bodies.count; i++)
        timing.cycles += model->bodies.items[i]->once;
    model->slowest = timing.slowest;
    model->slowest_share = timing.slowest_cycles / fmax(timing.cycles, 1);
    return timing.cycles + 1;
}
