/* `dataflow`: each stream gets a process that serves its port, by the same loops as the rest. So
 * both ends of a stream pass the same words in the same order, the processes form no cycle, and no
 * depth of stream can deadlock. */
#include "core/lower/fpga/passes.h"

static bool is_outer_half(const Stmt *stmt, void *stream)
{
    return stmt->kind == STMT_PROCESS && stmt->channel && (!stream || stmt->channel == stream);
}

/* The stream's outer halves, and the loops and conditions around them. */
static const Stmt *skeleton(Unit *unit, const Stmt *stmt, void *stream)
{
    if (is_outer_half(stmt, stream))
        return stmt->body;
    if (!stmt_find(stmt, is_outer_half, stream))
        return stmt_empty(unit);
    if (stmt->kind == STMT_DATAFLOW || stmt->kind == STMT_PROCESS)
        return skeleton(unit, stmt->body, stream);
    const Stmt *kept = stmt_map_children(unit, stmt, skeleton, stream);
    if (stmt->kind != STMT_LOOP)
        return kept;
    /* Whatever the loop is to the work, here its innermost level moves a word in each cycle. */
    Stmt loop = *kept;
    loop.plan = (LoopPlan){.pipeline = !has_serial_loop(loop.body), .request = stmt->plan.request};
    return stmt_new(unit, &loop);
}

static const Stmt *drop_outer_half(Unit *unit, const Stmt *stmt, void *unused)
{
    (void)unused;
    return is_outer_half(stmt, NULL) ? stmt_empty(unit) : stmt;
}

typedef struct {
    const Stmt *idle; /* a region with no stream */
    bool any;
} Outcome;

static bool writes_stream(const Stmt *stmt, void *stream)
{
    return stmt->kind == STMT_WRITE && stmt->channel == stream;
}

static const Stmt *divide_region(Unit *unit, const Facts *facts, const Stmt *region,
                                 Outcome *outcome)
{
    StmtList halves = stmt_collect(unit, region, STMT_PROCESS);
    const Stmt *streams = stmt_empty(unit), *loads = streams, *stores = streams;
    for (int i = 0; i < halves.count; i++) {
        const Stmt *half = halves.items[i];
        void *stream = (void *)half->channel;
        if (!stream || stmt_declares(streams, stream))
            continue;
        bool is_load = stmt_find(half, writes_stream, stream);
        const Stmt *process = stmt_process(
            unit, arena_format(&unit->arena, "%s_%s", is_load ? "load" : "store", half->name),
            loops_shortened(unit, facts, skeleton(unit, region->body, stream)));
        streams = stmt_pair(unit, streams, stmt_declare(unit, stream));
        *(is_load ? &loads : &stores) = stmt_pair(unit, is_load ? loads : stores, process);
    }
    if (stmt_is_empty(streams)) {
        outcome->idle = region;
        return region->body;
    }
    outcome->any = true;
    const Stmt *work = stmt_rewrite(unit, region->body, drop_outer_half, NULL);
    const Stmt *parts[] = {streams, loads, stmt_process(unit, "compute", work), stores};
    return stmt_dataflow(unit, stmt_block(unit, parts, COUNT_OF(parts)));
}

static const Stmt *divide_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *outcome)
{
    if (stmt_is_open_region(stmt))
        return divide_region(unit, facts, stmt, outcome);
    return stmt_find_kind(stmt, STMT_DATAFLOW)
               ? facts_map_children(unit, facts, stmt, divide_within, outcome)
               : stmt;
}

const Stmt *form_processes(Lowering *lowering, const Stmt *body)
{
    Outcome outcome = {0};
    body = divide_within(lowering->unit, lowering->facts, body, &outcome);
    if (outcome.idle && !outcome.any && !stmt_is_empty(outcome.idle->body))
        diagnose(&lowering->unit->diagnostic, outcome.idle->position,
                 "dataflow finds nothing to run beside the loop; stage an argument in it that it "
                 "only reads or only writes, outside any loop or condition that depends on data");
    return body;
}
