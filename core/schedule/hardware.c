/* The primitives that say how an FPGA runs a loop: pipeline, dataflow and replicate. */
#include "core/schedule/hardware.h"

#include <inttypes.h>

bool hardware_only(Schedule *schedule, const char *what)
{
    return schedule->target->family == FAMILY_FPGA ||
           REFUSE(schedule, "%s is for FPGAs; use it in an fpga schedule", what);
}

bool hardware_check_memory(Schedule *schedule, Memory memory)
{
    if (memory <= MEMORY_GLOBAL)
        return true;
    const Board *board = &schedule->target->board;
    return hardware_only(schedule, memory_name(memory)) &&
           (memory != MEMORY_URAM || board->device.of[RESOURCE_URAM] ||
            REFUSE(schedule, "%s has no UltraRAM; use bram", board->name));
}

static bool is_beyond_a_pipeline(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_WHILE || stmt->plan.pipeline > 0 || stmt->plan.dataflow;
}

static bool is_dataflow(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->plan.dataflow;
}

static bool refuse_nesting(const Stmt *loop, void *context)
{
    Schedule *schedule = context;
    const Stmt *inner =
        loop->plan.pipeline > 0 ? stmt_find(loop->body, is_beyond_a_pipeline, NULL) : NULL;
    if (inner && inner->kind == STMT_WHILE)
        return !REFUSE(schedule,
                       "cannot pipeline loop '%s': a pipeline unrolls what is inside it, and the "
                       "repeat_while of line %d has no known length; pipeline a loop further in",
                       loop->symbol->name, inner->position.line);
    if (inner)
        return !REFUSE(schedule,
                       "cannot pipeline loop '%s' and also %s loop '%s', which it unrolls; "
                       "pipeline only the inner one",
                       loop->symbol->name, inner->plan.dataflow ? "make processes of" : "pipeline",
                       inner->symbol->name);
    inner = loop->plan.dataflow ? stmt_find(loop->body, is_dataflow, NULL) : NULL;
    return inner && !REFUSE(schedule,
                            "loop '%s' lies in loop '%s', whose dataflow takes in its stages too; "
                            "keep dataflow on the outer one",
                            inner->symbol->name, loop->symbol->name);
}

static bool check_whole(Schedule *schedule, const Stmt *units, const Stmt *body)
{
    return units == body ||
           REFUSE(schedule,
                  "loop '%s' makes compute units, which never wait for each other, so it must hold "
                  "the whole kernel; reorder it outermost, fuse it with its neighbours, and stage "
                  "inside it",
                  units->symbol->name);
}

bool hardware_check(Schedule *schedule, const Stmt *body)
{
    const Stmt *units = stmt_find_mode(body, LOOP_REPLICATED);
    return (!units || check_whole(schedule, units, body)) &&
           !stmt_find(body, refuse_nesting, schedule);
}

typedef struct {
    Schedule *schedule;
    LoopPlan wish;
} Directive;

static const Stmt *direct_twin(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    (void)facts;
    const Directive *directive = context;
    const LoopPlan *wish = &directive->wish;
    bool is_open =
        loop->plan.mode == LOOP_SERIAL || (wish->dataflow && loop->plan.mode == LOOP_REPLICATED);
    if (!is_open) {
        REFUSE(directive->schedule,
               "cannot %s loop '%s': it is already %s; split it first, and use one part for each",
               wish->dataflow ? "make processes of" : "pipeline", loop->symbol->name,
               loop_mode_name(loop->plan.mode));
        return loop;
    }
    Stmt directed = *loop;
    directed.plan.dataflow |= wish->dataflow;
    if (wish->pipeline) {
        directed.plan.pipeline = wish->pipeline;
        directed.plan.reduce = wish->reduce;
    }
    directed.plan.request = directive->schedule->request;
    return stmt_new(unit, &directed);
}

/* A directive changes no order, so what ran concurrently still may. */
static bool direct(Schedule *schedule, const char *loop, LoopPlan wish)
{
    const Symbol *counter = edit_find_loop(schedule, loop);
    if (!counter)
        return false;
    const Stmt *body = edit_twins(schedule, schedule->kernel->body, counter, direct_twin,
                                  &(Directive){schedule, wish});
    if (schedule->unit->diagnostic.failed || !hardware_check(schedule, body))
        return false;
    schedule->kernel->body = body;
    return true;
}

bool schedule_pipeline(Schedule *schedule, const char *loop, int64_t interval, ReduceChoices reduce)
{
    if (!hardware_only(schedule, "pipeline") ||
        (interval != PIPELINE_OFF && !edit_check_factor(schedule, "the interval", interval, 1)))
        return false;
    for (int i = 0; i < reduce.count; i++) {
        const ReduceChoice *choice = &reduce.items[i];
        if (choice->array && !edit_find_array(schedule, choice->array))
            return false;
        if (choice->method != REDUCE_PRIVATE && choice->method != REDUCE_SERIAL)
            return REFUSE(schedule,
                          "a pipeline has no %s method; use \"private\" for partial sums, or "
                          "\"serial\" to keep the order",
                          reduce_method_name(choice->method));
    }
    if (interval == PIPELINE_OFF)
        reduce = (ReduceChoices){0};
    return direct(schedule, loop, (LoopPlan){.pipeline = (int)interval, .reduce = reduce});
}

bool schedule_dataflow(Schedule *schedule, const char *loop)
{
    return hardware_only(schedule, "dataflow") &&
           direct(schedule, loop, (LoopPlan){.dataflow = true});
}

static bool count_units(Schedule *schedule, const Stmt *loop, int64_t *count)
{
    const Board *board = &schedule->target->board;
    if (!index_distance(schedule->unit, loop->end, loop->first, count) || *count < 1 ||
        *count > LIMIT_UNITS || loop->first->has_load)
        return REFUSE(schedule,
                      "cannot replicate loop '%s': that takes a fixed number of iterations, from 1 "
                      "to %d; use the outer loop of split(loop, {parts =})",
                      loop->symbol->name, LIMIT_UNITS);
    if (*count > 1 && board->vendor == VENDOR_ALTERA)
        return REFUSE(schedule,
                      "%s runs one single-work-item kernel, not %" PRId64
                      " compute units; unroll further instead",
                      board->name, *count);
    for (int i = 0; i < schedule->ports.count; i++)
        if (schedule->ports.items[i].by_unit)
            return REFUSE(schedule,
                          "the banks of '%s' were chosen before there were compute units; call "
                          "replicate before port",
                          schedule->ports.items[i].array);
    return true;
}

bool schedule_replicate(Schedule *schedule, const char *loop, NumberList dies)
{
    const Board *board = &schedule->target->board;
    const Symbol *counter =
        hardware_only(schedule, "replicate") ? edit_find_loop(schedule, loop) : NULL;
    if (!counter)
        return false;
    for (int i = 0; i < dies.count; i++)
        if (dies.items[i] < 0 || dies.items[i] >= board->die_count)
            return REFUSE(schedule, "%s has no die %d; give numbers from 1 to %d", board->name,
                          dies.items[i] + 1, board->die_count);
    const Stmt *body = schedule->kernel->body, *found = stmt_find_loop(body, counter);
    int64_t count = 0;
    if (found->plan.mode != LOOP_SERIAL || found->plan.unroll > 1 || found->plan.pipeline > 0)
        return REFUSE(schedule,
                      "cannot replicate loop '%s': it is already unrolled, pipelined or "
                      "replicated; split it first, and use one part for each",
                      counter->name);
    if (!count_units(schedule, found, &count) || !check_whole(schedule, found, body))
        return false;
    Stmt units = *found;
    units.plan = (LoopPlan){
        .mode = LOOP_REPLICATED, .dataflow = found->plan.dataflow, .request = schedule->request};
    if (!edit_commit(schedule, stmt_new(schedule->unit, &units)))
        return false;
    for (int i = 0; i < count; i++)
        UNIT_PUSH(schedule->unit, schedule->dies,
                  dies.count ? dies.items[i % dies.count] : i % board->die_count);
    return true;
}
