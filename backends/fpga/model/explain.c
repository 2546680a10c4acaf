#include "backends/fpga/model/explain.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <math.h>

static const double MOST_OF_THE_TIME = 0.6;

static const char *loop_name(const Stmt *loop)
{
    return loop->kind == STMT_LOOP ? loop->symbol->name : "repeat_while";
}

static const char *explain_recurrence(Arena *arena, const Region *region)
{
    Bound bound = region->bound;
    const char *array = bound.storage->array->name, *loop = loop_name(region->stmt);
    if (bound.kind == BOUND_ASSUMED_RECURRENCE)
        return arena_format(arena,
                            "the tool cannot follow the addresses of %s in loop %s, so each "
                            "iteration waits for the last one's store",
                            array, loop);
    if (bound.storage->kind == STORAGE_AXI)
        return arena_format(arena,
                            "each load of %s in loop %s waits for an earlier store to reach memory",
                            array, loop);
    const char *operators =
        bound.count > 1
            ? arena_format(arena, "%d %ss in a row", bound.count, operator_name(bound.slowest))
            : arena_format(arena, "the %s", operator_name(bound.slowest));
    if (bound.slowest == OPERATOR_REAL_ADD)
        return arena_format(arena, "the sum in loop %s waits for %s (into %s)", loop, operators,
                            array);
    return arena_format(arena, "the next value of %s in loop %s waits for %s", array, loop,
                        operators);
}

static const char *explain_interval(Arena *arena, const Region *region)
{
    Bound bound = region->bound;
    const char *loop = loop_name(region->stmt);
    if (bound.kind == BOUND_REQUEST)
        return bound.interval > 1
                   ? arena_format(arena, "loop %s runs at the interval asked for", loop)
                   : arena_format(arena, "loop %s starts an iteration in every cycle", loop);
    if (bound.kind != BOUND_PORTS)
        return explain_recurrence(arena, region);
    return arena_format(arena, "%d accesses to %s in loop %s take turns at %s", bound.count,
                        bound.storage->array->name, loop,
                        bound.storage->kind != STORAGE_RAM ? "its port"
                        : storage_banks(bound.storage) > 1 ? "the ports of one bank"
                                                           : "its ports");
}

static bool is_mostly_filling(const Region *pipeline)
{
    return pipeline->depth > 2 * pipeline->trips * pipeline->bound.interval;
}

static const char *explain_body(Model *model, const Region *body)
{
    Arena *arena = &model->arena;
    const char *place = body->kind == REGION_PIPELINE
                            ? arena_format(arena, "loop %s", loop_name(body->stmt))
                            : arena_format(arena, "line %d", body->stmt->position.line);
    if (body->stalled)
        return arena_format(arena, "memory: %s waits for %s%s", place,
                            body->stalled->kind == STORAGE_AXI && !body->waits_for_bursts
                                ? "the bandwidth of the banks that hold "
                            : body->waits_for_bursts ? "short bursts of "
                                                     : "the stream ",
                            body->stalled->array->name);
    if (body->kind != REGION_PIPELINE)
        return arena_format(arena, "no pipeline: each iteration at %s takes %d cycles", place,
                            body->depth);
    if (is_mostly_filling(body))
        return arena_format(arena, "latency: %s takes %d cycles to fill, for %.0f iterations",
                            place, body->depth, ceil(body->trips));
    return arena_format(arena, "II %d: %s", body->bound.interval, explain_interval(arena, body));
}

static bool is_at_full_speed(const Region *body)
{
    return body->kind == REGION_PIPELINE && !body->stalled && body->bound.interval == 1 &&
           !is_mostly_filling(body);
}

static int count_operations(const Graph *graph)
{
    int operations = 0;
    for (int i = 0; i < graph->nodes.count; i++) {
        const Node *node = &graph->nodes.items[i];
        bool is_address = node->kind >= OPERATOR_MULTIPLY && node->bits < 32;
        operations +=
            node->kind < OPERATOR_CORE_COUNT && !is_address && !node_is_invariant(graph, node);
    }
    return operations;
}

/* A port or a stream that the body uses, or NULL. */
static const Storage *find_channel(const Graph *graph)
{
    const Storage *channel = NULL;
    for (int i = 0; i < graph->uses.count; i++) {
        const Storage *storage = graph->uses.items[i]->storage;
        channel = storage->kind >= STORAGE_FIFO ? storage : channel;
    }
    return channel;
}

static const char *explain_full_speed(Model *model, const Region *body, double utilisation)
{
    const char *loop = loop_name(body->stmt);
    int operations = count_operations(body->graph);
    const Storage *channel = operations ? NULL : find_channel(body->graph);
    if (channel)
        return arena_format(&model->arena, "port width: loop %s moves a word of %s in every cycle",
                            loop, channel->array->name);
    if (operations < 2)
        return explain_body(model, body);
    return arena_format(&model->arena,
                        "II 1: loop %s does %d operations a cycle, with %s at %.0f%% of the limit",
                        loop, operations, resource_names[model->scarcest], 100 * utilisation);
}

const char *explain_limit(Model *model, double utilisation)
{
    const Region *body = model->slowest;
    Text text = {.arena = &model->arena};
    text_append(&text, "%s",
                is_at_full_speed(body) ? explain_full_speed(model, body, utilisation)
                                       : explain_body(model, body));
    if (model->slowest_share < MOST_OF_THE_TIME)
        text_append(&text, "; other steps take %.0f%% of the time",
                    100 * (1 - model->slowest_share));
    if (model->guessed)
        text_append(&text, "; the length of loop %s is a guess", loop_name(model->guessed));
    return text_string(&text);
}

static const char *suggest_for_interval(Bound bound)
{
    if (bound.kind != BOUND_REQUEST && bound.storage->kind == STORAGE_AXI)
        return "stage the array on the chip";
    switch (bound.kind) {
    case BOUND_RECURRENCE:
        return bound.slowest == OPERATOR_REAL_ADD
                   ? "pipeline it with {reduce = \"private\"}, or put another loop innermost"
                   : "put another loop innermost";
    case BOUND_ASSUMED_RECURRENCE:
        return "unroll by the factor of the array's partition, or stage the array";
    case BOUND_PORTS:
        return bound.storage->kind == STORAGE_RAM ? "partition the array further, or unroll less"
                                                  : "stage the array, or unroll less";
    default:
        return bound.interval > 1 ? "ask for a shorter interval"
                                  : "unroll further or add compute units, if the dies have room";
    }
}

static const char *suggest_remedy(const Model *model)
{
    const Region *body = model->slowest;
    if (body && body->stalled && body->waits_for_bursts)
        return "stage the array, in tiles with longer rows";
    if (!body || body->stalled)
        return "spread the arrays over more banks, or reuse more on the chip";
    if (body->kind != REGION_PIPELINE)
        return "pipeline the loop";
    if (is_at_full_speed(body) && model->slowest_share < MOST_OF_THE_TIME)
        return "overlap the steps with dataflow or {buffers = 2}, or use larger tiles";
    if (is_at_full_speed(body) && !count_operations(body->graph) && find_channel(body->graph))
        return "widen the port, stripe it over banks, or add compute units";
    return is_mostly_filling(body) ? "pipeline a longer loop, or the one around it"
                                   : suggest_for_interval(body->bound);
}

static void write_pipeline(Model *model, Text *text, const Region *region, int indent)
{
    text_append(text, "%*s    pipelined%s, depth %d", indent, "",
                region->is_chosen ? " by the tool" : "", region->depth);
    if (region->unroll > 1)
        text_append(text, ", unrolled by %d", region->unroll);
    if (region->flattened)
        text_append(text, ", flattened with %d loop%s around it", region->flattened,
                    region->flattened > 1 ? "s" : "");
    text_append(text, "\n%*s    II %d: %s\n", indent, "", region->bound.interval,
                explain_interval(&model->arena, region));
    if (region->stalled)
        text_append(text, "%*s    %s\n", indent, "", explain_body(model, region));
}

static void write_region(Model *model, Text *text, const Region *region, int indent)
{
    bool is_loop = region->kind == REGION_LOOP || region->kind == REGION_PIPELINE;
    bool has_line = is_loop || region->kind == REGION_DATAFLOW || region->kind == REGION_PROCESS;
    if (is_loop)
        text_append(text, "%*sloop %s: %.10g iterations%s, ", indent, "", loop_name(region->stmt),
                    round(region->trips * 100) / 100,
                    region->is_guess ? " (a guess: the data decide)" : "");
    else if (region->kind == REGION_PROCESS)
        text_append(text, "%*sprocess %s: ", indent, "", region->stmt->name);
    else if (has_line)
        text_append(text, "%*sdataflow: ", indent, "");
    if (has_line)
        text_append(text, "%.0f cycles%s\n", region->cycles,
                    region->entries == 1
                        ? ""
                        : arena_format(&model->arena, ", %.0f times", region->entries));
    if (region->kind == REGION_PIPELINE)
        write_pipeline(model, text, region, indent);
    for (int i = 0; i < region->children.count; i++)
        write_region(model, text, region->children.items[i], indent + (has_line ? 2 : 0));
}

static void write_storage(const Model *model, Text *text, const Storage *storage)
{
    const Port *port = storage->port;
    if (storage->kind == STORAGE_AXI) {
        text_append(text, "  %s: %d AXI master%s of %d bits, moving %.4g MB", storage->array->name,
                    port->stripes, port->stripes > 1 ? "s" : "", port->bits, storage->bytes * 1e-6);
    } else if (storage->array->kind == ARRAY_STREAM) {
        text_append(text, "  %s: a stream of %d words", storage->array->name,
                    storage->array->depth);
    } else if (!port && storage->kind == STORAGE_RAM) {
        text_append(text, "  %s: %" PRId64 " bank%s", storage->array->name, storage_banks(storage),
                    storage_banks(storage) > 1 ? "s" : "");
    } else {
        return;
    }
    Resources area = storage_area(model, storage);
    if (storage->copies > 1)
        text_append(text, ", %d copies to read from", storage->copies);
    text_append(text, "%s", storage->is_doubled ? ", doubled" : "");
    for (int i = 0; i < RESOURCE_COUNT; i++)
        if (area.of[i])
            text_append(text, ", %" PRId64 " %s", area.of[i], resource_names[i]);
    text_append(text, "\n");
}

/* Neighbouring banks that are equally busy share a line. */
static void write_banks(const Model *model, Text *text, double seconds)
{
    const Board *board = model->board;
    for (int first = 0, end = 0; first < board->bank_count; first = end) {
        double busy = axi_busy_seconds(model, first);
        while (end < board->bank_count && axi_busy_seconds(model, end) == busy)
            end++;
        if (busy > 0)
            text_append(text, "  %s%s%s: busy for %.0f%% of the time\n", board->banks[first].name,
                        end > first + 1 ? " to " : "",
                        end > first + 1 ? board->banks[end - 1].name : "", 100 * busy / seconds);
    }
}

static void write_dies(const Model *model, Text *text, const Estimate *estimate)
{
    for (int die = 0; die < model->board->die_count; die++) {
        Resources budget = die_budget(model, die), used = estimate->dies[die];
        if (!used.of[RESOURCE_LUT])
            continue;
        text_append(text, "  die %d:", die + 1);
        for (int i = 0; i < RESOURCE_COUNT; i++)
            text_append(text, "%s %s %" PRId64 " of %" PRId64, i ? "," : "", resource_names[i],
                        used.of[i], budget.of[i]);
        text_append(text, "\n");
    }
}

static const char *format_seconds(Arena *arena, double seconds)
{
    return seconds >= 1 ? arena_format(arena, "%.1f s", seconds)
                        : arena_format(arena, "%.4g ms", 1e3 * seconds);
}

const char *explain_design(Model *model, const Estimate *estimate)
{
    Text text = {.arena = &model->unit->arena};
    text_append(&text,
                "%s at %g MHz, %d compute unit%s; estimated by the model, not measured\n"
                "%" PRId64 " cycles, %s, and %s for transfers\nlimit: %s\n",
                model->board->title, estimate->clock_mhz, estimate->units,
                estimate->units > 1 ? "s" : "", estimate->cycles,
                format_seconds(&model->arena, estimate->seconds),
                format_seconds(&model->arena, estimate->transfer_seconds), estimate->limit);
    if (estimate->fits && estimate->cycles > 1)
        text_append(&text, "to go faster: %s\n", suggest_remedy(model));
    if (!estimate->fits)
        text_append(&text, "does not fit: %s\n", estimate->refusal);
    text_append(&text, "\nloops of a unit\n");
    write_region(model, &text, model->top, 2);
    Text memories = {.arena = &model->arena};
    for (int i = 0; i < model->storages.count; i++)
        write_storage(model, &memories, model->storages.items[i]);
    if (*text_string(&memories))
        text_append(&text, "\nmemories of a unit\n%s", text_string(&memories));
    if (estimate->memory_bytes) {
        text_append(&text, "\nbanks, at %.4g GB/s in all\n",
                    1e-9 * (double)estimate->memory_bytes / estimate->seconds);
        write_banks(model, &text, estimate->seconds);
    }
    text_append(&text, "\nresources, and what a design may use\n");
    write_dies(model, &text, estimate);
    return text_string(&text);
}
