/* What the tool makes of each loop: which it pipelines, unrolls and flattens. */
#include "backends/fpga/model/model.h"

#include "core/analysis/polynomial.h"

#include <math.h>

static int64_t constant_trips(const Model *model, const Stmt *loop)
{
    int64_t trips = 0;
    return loop->kind == STMT_LOOP && index_distance(model->unit, loop->end, loop->first, &trips)
               ? (trips > 0 ? trips : 0)
               : -1;
}

bool loop_is_unrolled(const Model *model, const Stmt *loop)
{
    int64_t trips = loop->plan.unroll > 1 ? constant_trips(model, loop) : -1;
    return loop->plan.mode == LOOP_UNROLLED || (trips >= 0 && trips <= loop->plan.unroll);
}

bool tool_writes_out(const Model *model, const Stmt *loop)
{
    if (!model->habits.writes_out_remainders || loop->plan.unroll < 2)
        return false;
    int64_t trips = constant_trips(model, loop);
    return trips > loop->plan.unroll && trips < 2 * (int64_t)loop->plan.unroll;
}

static bool stays_rolled(const Stmt *stmt, void *model)
{
    if (stmt->kind == STMT_LOOP)
        return !loop_is_unrolled(model, stmt) && !tool_writes_out(model, stmt);
    return stmt->kind == STMT_WHILE || stmt->kind == STMT_DATAFLOW || stmt->kind == STMT_PROCESS;
}

static bool is_straight(Model *model, const Stmt *stmt)
{
    return !stmt_find(stmt, stays_rolled, model);
}

/* The iterations in the deepest nest of a body, if the tool would unroll all its loops to pipeline
 * it; else infinity. Any directive keeps a loop rolled, even an unroll factor of 1. */
static double iterations_to_unroll(const Model *model, const Stmt *stmt)
{
    double most = 1;
    if (!stmt)
        return most;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (int i = 0; i < stmt->count; i++)
            most = fmax(most, iterations_to_unroll(model, stmt->children[i]));
        return most;
    case STMT_IF:
        return fmax(iterations_to_unroll(model, stmt->body),
                    iterations_to_unroll(model, stmt->otherwise));
    case STMT_LOOP: {
        int64_t trips = constant_trips(model, stmt);
        double iterations =
            (trips > 1 ? (double)trips : 1) * iterations_to_unroll(model, stmt->body);
        bool is_unrolled = loop_is_unrolled(model, stmt) ||
                           (trips >= 0 && !stmt->plan.pipeline && !stmt->plan.unroll &&
                            iterations <= model->habits.unrolls_up_to);
        return is_unrolled ? iterations : INFINITY;
    }
    default:
        return stays_rolled(stmt, NULL) ? INFINITY : most;
    }
}

static bool is_pipelined(const Model *model, const Stmt *loop)
{
    return !loop_is_unrolled(model, loop) &&
           (loop->plan.pipeline > 0 ||
            (!loop->plan.pipeline && isfinite(iterations_to_unroll(model, loop->body))));
}

static Region *region_new(Model *model, RegionKind kind, const Stmt *stmt)
{
    Region *region = ARENA_NEW(&model->arena, Region, 1);
    *region = (Region){kind, stmt, .trips = 1, .run = 1, .unroll = 1, .bound.interval = 1};
    return region;
}

static void add_child(Model *model, Region *parent, Region *child)
{
    LIST_PUSH(&model->arena, parent->children, child);
}

static Region *plan_straight(Model *model, const Scope *scope, const Stmt *const *stmts, int count,
                             bool is_loop, int unroll)
{
    Region *region = region_new(model, REGION_STRAIGHT, stmts[0]);
    region->graph = graph_build(model, scope, stmts, count, is_loop, unroll);
    LIST_PUSH(&model->arena, model->bodies, region);
    return region;
}

/* Elements that a loop writes at addresses which it never changes stay in registers meanwhile. */
static bool is_held(const Graph *graph, const Use *use)
{
    bool holds = use->is_written && !use->is_declared && use->storage->kind == STORAGE_RAM;
    for (int i = 0; i < use->cells.count && holds; i++)
        holds = !(use->cells.items[i]->loops & (graph->inner | VARIES_ALWAYS)) &&
                !use->cells.items[i]->late_copy;
    return holds;
}

/* The loop in a body that has nothing else but declarations. */
static const Stmt *sole_loop(const Stmt *body)
{
    const Stmt *loop = NULL;
    for (int i = 0; i < stmt_length(body); i++) {
        const Stmt *stmt = stmt_at(body, i);
        if (stmt->kind == STMT_DECLARE)
            continue;
        if (loop || stmt->kind != STMT_LOOP)
            return NULL;
        loop = stmt;
    }
    return loop;
}

/* `inner` is the region of the loop's body, and `bit` the loop's own. */
static bool can_flatten(const Model *model, const Stmt *loop, const Region *inner, uint64_t bit)
{
    if (inner->kind != REGION_PIPELINE || loop->kind != STMT_LOOP || !sole_loop(loop->body) ||
        loop->plan.unroll > 1 || loop->plan.mode == LOOP_UNROLLED ||
        (!inner->is_chosen && !loop->plan.flattened))
        return false;
    const Stmt *nested = sole_loop(loop->body);
    for (int i = 0; i <= inner->flattened && nested; i++, nested = sole_loop(nested->body))
        if (!loop->plan.flattened && constant_trips(model, nested) < 0)
            return false;
    /* An unrolled loop that may stop in the middle of its body has two exits. */
    if (inner->unroll > 1 && constant_trips(model, inner->stmt) % inner->unroll)
        return false;
    /* The loads and stores of what is held stand between the loops. */
    for (int i = 0; i < inner->graph->uses.count; i++) {
        const Use *use = inner->graph->uses.items[i];
        for (int j = 0; use->is_held && j < use->cells.count; j++)
            if (use->cells.items[j]->loops & bit)
                return false;
    }
    return true;
}

static Region *plan(Model *model, const Scope *scope, const Stmt *stmt);

static Region *plan_loop(Model *model, const Scope *outer, const Stmt *loop)
{
    const Scope *scope = scope_enter(&model->arena, outer, loop, false);
    double trips = scope_trips(model->unit, outer, loop);
    bool is_guess = trips < 0;
    trips = is_guess ? ASSUMED_TRIPS : trips;
    model->guessed = is_guess ? loop : model->guessed;
    int unroll = loop->plan.unroll > 1 ? loop->plan.unroll : 1;

    Region *region = NULL;
    if (is_pipelined(model, loop) && !tool_writes_out(model, loop)) {
        region = plan_straight(model, scope, &loop->body, 1, true, unroll);
        region->kind = REGION_PIPELINE;
        region->stmt = loop;
        region->is_chosen = !loop->plan.pipeline;
        region->bound.interval = region->is_chosen ? 1 : loop->plan.pipeline;
        for (int i = 0; i < region->graph->uses.count; i++)
            region->graph->uses.items[i]->is_held =
                is_held(region->graph, region->graph->uses.items[i]);
    } else if (is_straight(model, loop->body)) {
        region = region_new(model, REGION_LOOP, loop);
        add_child(model, region, plan_straight(model, scope, &loop->body, 1, true, unroll));
    } else {
        Region *body = plan(model, scope, loop->body);
        uint64_t bit = body->graph ? body->graph->inner >> (body->flattened + 1) : 0;
        if (bit && can_flatten(model, loop, body, bit)) {
            body->graph->loops |= bit;
            body->flattened++;
            body->trips *= trips;
            body->is_guess |= is_guess;
            return body;
        }
        /* Copies of a body with loops in it still run one after another. */
        region = region_new(model, REGION_LOOP, loop);
        add_child(model, region, body);
        region->is_merged = body->kind == REGION_LOOP && sole_loop(loop->body) &&
                            constant_trips(model, body->stmt) >= 0 && unroll == 1;
        unroll = 1;
    }
    region->unroll = unroll;
    region->trips = region->run = trips / unroll;
    region->is_guess = is_guess;
    return region;
}

static bool only_declares(const Stmt *const *stmts, int count)
{
    for (int i = 0; i < count; i++)
        if (stmts[i]->kind != STMT_DECLARE)
            return false;
    return true;
}

static Region *plan_block(Model *model, const Scope *scope, const Stmt *block)
{
    Region *region = region_new(model, REGION_SEQUENCE, block);
    for (int first = 0; first < block->count;) {
        int end = first;
        while (end < block->count && is_straight(model, block->children[end]))
            end++;
        if (!only_declares(block->children + first, end - first)) {
            /* What is declared here outlives these statements. */
            while (block->children[first]->kind == STMT_DECLARE)
                first++;
            add_child(model, region,
                      plan_straight(model, scope, block->children + first, end - first, false, 1));
        }
        if (end < block->count)
            add_child(model, region, plan(model, scope, block->children[end]));
        first = end + 1;
    }
    return region->children.count == 1 ? region->children.items[0] : region;
}

static Region *plan_branch(Model *model, const Scope *scope, const Stmt *branch)
{
    Region *region = region_new(model, REGION_BRANCH, branch);
    region->trips = scope_chance(model->unit, scope, branch->condition);
    region->is_guess = region->trips < 0;
    const Stmt *sides[] = {branch->body, branch->otherwise};
    for (int i = 0; i < COUNT_OF(sides); i++)
        add_child(model, region,
                  sides[i] ? plan(model, scope_enter(&model->arena, scope, branch, i), sides[i])
                           : region_new(model, REGION_SEQUENCE, branch));
    return region;
}

static Region *plan_dataflow(Model *model, const Scope *scope, const Stmt *dataflow)
{
    Region *region = region_new(model, REGION_DATAFLOW, dataflow);
    for (int i = 0; i < stmt_length(dataflow->body); i++) {
        const Stmt *stmt = stmt_at(dataflow->body, i);
        if (stmt->kind != STMT_DECLARE)
            add_child(model, region, plan(model, scope, stmt));
        else if (stmt->array->kind != ARRAY_STREAM)
            region->is_doubled = storage_of(model, stmt->array)->is_doubled = true;
    }
    return region;
}

static Region *plan(Model *model, const Scope *scope, const Stmt *stmt)
{
    if (is_straight(model, stmt))
        return plan_straight(model, scope, (const Stmt *[]){stmt}, 1, false, 1);
    switch (stmt->kind) {
    case STMT_BLOCK:
        return plan_block(model, scope, stmt);
    case STMT_IF:
        return plan_branch(model, scope, stmt);
    case STMT_DATAFLOW:
        return plan_dataflow(model, scope, stmt);
    case STMT_PROCESS: {
        Region *region = region_new(model, REGION_PROCESS, stmt);
        add_child(model, region, plan(model, scope, stmt->body));
        return region;
    }
    default:
        return plan_loop(model, scope, stmt);
    }
}

Region *regions_plan(Model *model)
{
    return plan(model, NULL, model->program->body);
}
