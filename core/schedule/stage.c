/* `stage`: finds the places, has each planned, and puts the copies around the body. */
#include "core/analysis/simplify.h"
#include "core/schedule/hardware.h"
#include "core/schedule/nest.h"
#include "core/schedule/reorder.h"
#include "core/schedule/staging.h"

#include <string.h>

const Expr *staging_counter(Staging *staging, int index, const char *stem)
{
    Unit *unit = staging->schedule->unit;
    if (index == staging->counters.count) {
        const char *role = arena_format(&unit->arena, "copy%d", index + 1);
        UNIT_PUSH(unit, staging->counters,
                  edit_new_counter(staging->schedule, staging->buffer_name, role, stem));
    }
    return expr_symbol(unit, staging->counters.items[index]);
}

/* On an FPGA the second buffer comes with the processes that lowering makes. */
int staging_first_dimension(const Staging *staging)
{
    return staging->options->buffers == 2 && staging->schedule->target->family != FAMILY_FPGA;
}

void staging_make_buffer(Staging *staging, int rank, const Expr *const *shape)
{
    Unit *unit = staging->schedule->unit;
    int first = staging_first_dimension(staging);
    const Expr **full = UNIT_NEW(unit, const Expr *, rank + 1);
    full[0] = expr_index(unit, 2);
    for (int i = 0; i < rank; i++)
        full[first + i] = shape[i];
    Array *buffer = array_new(unit, ARRAY_TEMPORARY, staging->array->type, staging->buffer_name,
                              first + rank, full);
    buffer->position = staging->schedule->request;
    buffer->memory = staging->shifts ? MEMORY_PRIVATE : staging->options->memory;
    buffer->is_doubled = staging->options->buffers == 2 && !first;
    buffer->is_buffer = true;
    buffer->column_major = staging->array->column_major;
    array_pad_rows(unit, buffer, staging->options->pad);
    staging->buffer = buffer;
}

const Expr **staging_subscripts(const Staging *staging)
{
    Unit *unit = staging->schedule->unit;
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, staging->buffer->rank);
    if (staging_first_dimension(staging)) {
        const Expr *turn =
            index_subtract(unit, expr_symbol(unit, staging->loop->symbol), staging->loop->first);
        subscripts[0] = expr_binary(unit, EXPR_MODULO, turn, expr_index(unit, 2));
    }
    return subscripts;
}

typedef enum { COPY_IN, COPY_AHEAD, COPY_RESET, COPY_OUT } Direction;

static const Stmt *transfer_store(const Staging *staging, const Transfer *transfer,
                                  Direction direction)
{
    Unit *unit = staging->schedule->unit;
    const Array *array = staging->array, *buffer = staging->buffer;
    Position position = staging->schedule->request;
    Update update = staging->update;
    if (direction == COPY_OUT)
        return stmt_guard(unit, transfer->written,
                          stmt_store(unit, position, array, transfer->array, update,
                                     expr_load(unit, buffer, transfer->buffer)));
    const Expr *value = direction == COPY_RESET ? update_identity(unit, update, array->type)
                        : staging->padding
                            ? expr_padded_load(unit, array, transfer->array, staging->padding)
                            : expr_load(unit, array, transfer->array);
    Stmt store = *stmt_store(unit, position, buffer, transfer->buffer, UPDATE_NONE, value);
    store.ahead = direction == COPY_AHEAD;
    return stmt_new(unit, &store);
}

const Stmt *staging_copy_in(const Staging *staging)
{
    const Transfer *transfer = &staging->transfers.items[0];
    return stmt_guard(staging->schedule->unit, transfer->guard,
                      transfer_store(staging, transfer, COPY_IN));
}

static const Stmt *copy_nest(const Staging *staging, Direction direction)
{
    Unit *unit = staging->schedule->unit;
    const Facts *facts = staging->facts;
    LoopPlan plan = {.is_copy = true, .request = staging->schedule->request};
    const Symbol *const *counters = staging->counters.items;
    for (int i = 0; i < staging->counters.count; i++)
        facts = facts_in_body(
            unit, facts,
            nest_loops(unit, 1, counters + i, staging->extents + i, plan, staging->body));

    StmtList stores = {0};
    for (int i = 0; i < staging->transfers.count; i++) {
        const Transfer *transfer = &staging->transfers.items[i];
        const Stmt *store =
            stmt_guard(unit, transfer->guard, transfer_store(staging, transfer, direction));
        if (store->is_guard)
            store = stmt_guard(unit, simplify_expr(unit, facts, store->condition), store->body);
        UNIT_PUSH(unit, stores, store);
    }
    const Stmt *nest = stmt_block(unit, stores.items, stores.count);
    for (int i = staging->counters.count - 1; i >= 0; i--) {
        nest = nest_loops(unit, 1, counters + i, staging->extents + i, plan, nest);
        if (staging->resumes && i == staging->sliding_loop)
            nest = stmt_with_range(unit, nest, staging->resumes, nest->end, nest->body);
    }
    return nest;
}

static const Stmt *copy_for_iteration(const Staging *staging, Direction direction,
                                      const Expr *iteration)
{
    Unit *unit = staging->schedule->unit;
    const Stmt *copy =
        stmt_substitute(unit, copy_nest(staging, direction), staging->loop->symbol, iteration);
    const Expr *runs =
        simplify_expr(unit, NULL, condition_less(unit, iteration, staging->loop->end));
    return nest_guard(unit, runs, copy);
}

/* A buffer that outlives an iteration is declared before the loop. */
static const Stmt *assemble_carried(const Staging *staging)
{
    Unit *unit = staging->schedule->unit;
    const Stmt *loop = staging->loop, *start = stmt_empty(unit), *copy = NULL;
    if (staging->options->slide) {
        copy = copy_nest(staging, COPY_IN);
    } else {
        start = copy_for_iteration(staging, COPY_IN, loop->first);
        copy = copy_for_iteration(staging, COPY_AHEAD,
                                  index_plus(unit, expr_symbol(unit, loop->symbol), 1));
    }
    const Stmt *parts[] = {stmt_declare(unit, staging->buffer), start,
                           stmt_with_body(unit, loop, stmt_pair(unit, copy, staging->body))};
    return stmt_block(unit, parts, COUNT_OF(parts));
}

/* A buffer that is only updated starts from nothing and is merged in, so it stays a reduction. */
static const Stmt *assemble(const Staging *staging)
{
    Unit *unit = staging->schedule->unit;
    bool merges = staging->update != UPDATE_NONE;
    const Stmt *parts[] = {
        stmt_declare(unit, staging->buffer),
        staging->overwritten ? stmt_empty(unit) : copy_nest(staging, merges ? COPY_RESET : COPY_IN),
        staging->body, staging->written ? copy_nest(staging, COPY_OUT) : stmt_empty(unit)};
    const Stmt *body = stmt_block(unit, parts, COUNT_OF(parts));
    return staging->loop ? stmt_with_body(unit, staging->loop, body) : body;
}

static bool check_place(const Staging *staging, bool carried)
{
    Schedule *schedule = staging->schedule;
    const char *name = staging->array->name;
    if (stmt_declares(staging->body, staging->array))
        return REFUSE(schedule,
                      "cannot stage '%s' outside the loop that declares it; stage it at a "
                      "loop further in, or use place",
                      name);
    for (int i = 0; i < staging->accesses.count; i++)
        if (staging->accesses.items[i].array != staging->array)
            return REFUSE(schedule,
                          "cannot stage '%s' where it is written and also accessed as '%s'; "
                          "use one view there",
                          name, staging->accesses.items[i].array->name);
    if (staging->options->buffers == 2 && !carried && !staging->loop)
        return REFUSE(schedule, "buffers = 2 overlaps the iterations of a loop; name one");
    if (carried && (!staging->loop || staging->written))
        return REFUSE(
            schedule,
            "slide and buffers = 2 need a loop that only reads '%s'; leave the option out", name);
    if (carried && staging->loop->plan.mode >= LOOP_VECTOR)
        return REFUSE(schedule,
                      "slide and buffers = 2 need a serial loop, and '%s' is %s; stage at "
                      "another loop",
                      staging->loop->symbol->name, loop_mode_name(staging->loop->plan.mode));
    return !carried || edit_check_bounds_fixed(schedule, staging->loop, "stage at");
}

typedef struct {
    Staging request;
    const char *array;
    const Symbol *counter, *along, *still, *lines;
    bool around_items;
    Schedule doubting;
} Placement;

/* `whole` is `loop` or the loop of its lines, if there is one, and else the statement to stage
 * around. */
static const Stmt *stage_place(Placement *placement, const Facts *facts, const Stmt *whole,
                               const Stmt *loop)
{
    Staging staging = placement->request;
    Unit *unit = staging.schedule->unit;
    staging.loop = loop;
    staging.lines = loop && loop != whole ? whole : NULL;
    staging.body = loop ? loop->body : whole;
    staging.facts = loop ? facts_in_body(unit, facts, loop) : facts;
    staging.array = edit_array_in(unit, staging.body, placement->array);
    if (!staging.array)
        return whole;
    staging.written = stmt_writes(staging.body, staging.array);
    bool is_apart = (placement->along || placement->still) &&
                    staging_select(&staging, placement->along, placement->still);
    AccessList accesses = accesses_collect(unit, staging.facts, staging.body, staging.array);
    for (int i = 0; i < accesses.count; i++)
        if ((staging.written && !is_apart) || accesses.items[i].array == staging.array)
            UNIT_PUSH(unit, staging.accesses, accesses.items[i]);

    staging.update = accesses_common_update(staging.accesses);
    bool carried = staging.options->slide || staging_first_dimension(&staging);
    if (!staging.accesses.count || !check_place(&staging, carried) ||
        !(staging.layout.count ? staging_plan_layout(&staging) : staging_plan_box(&staging)))
        return whole;
    /* Iterations that were assumed to share no element may share those of a wider copy. */
    for (const Facts *link = staging.facts; link && staging.written && !staging.is_exact;
         link = link->outer)
        if (link->loop)
            edit_doubt_array(&placement->doubting, link->loop->symbol, staging.array);
    placement->request.counters = staging.counters;
    if (!staging.layout.count) /* a twin's array may have been expanded to more dimensions */
        staging.counters.count = staging.array->rank;
    const Stmt *staged = staging.shifts ? staging_assemble_window(&staging)
                         : carried      ? assemble_carried(&staging)
                                        : assemble(&staging);
    return staged ? staged : whole;
}

static const Stmt *stage_lines(Placement *placement, const Facts *facts, const Stmt *outer)
{
    Schedule *schedule = placement->request.schedule;
    const Stmt *loop = outer->body;
    const Array *array = edit_array_in(schedule->unit, outer, placement->array);
    if (!array)
        return outer;
    if (outer->symbol == placement->lines && outer->plan.mode < LOOP_VECTOR &&
        loop->symbol == placement->counter)
        return edit_check_bounds_fixed(schedule, outer, "stage at")
                   ? stage_place(placement, facts_in_body(schedule->unit, facts, outer), outer,
                                 loop)
                   : outer;
    REFUSE(schedule,
           "cannot keep lines of '%s': loop '%s' must be the whole body of the serial loop '%s'; "
           "reorder them, or slide before other stages",
           array->name, placement->counter->name, placement->lines->name);
    return outer;
}

static const Stmt *stage_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Placement *placement = context;
    if (unit->diagnostic.failed || !stmt_find_loop(stmt, placement->counter))
        return stmt;
    if (placement->around_items && stmt_is_item_loop(stmt))
        return stage_place(placement, facts, stmt, NULL);
    if (placement->lines &&
        (stmt->symbol == placement->lines || stmt->symbol == placement->counter))
        return stage_lines(placement, facts, stmt);
    if (stmt->symbol == placement->counter)
        return stage_place(placement, facts, stmt, stmt);
    return facts_map_children(unit, facts, stmt, stage_within, context);
}

/* Work-group memory holds what all the items touch, so their loops go inside the staged one. */
static const Stmt *items_inside(Schedule *schedule, const Symbol *counter)
{
    Unit *unit = schedule->unit;
    StmtList loops = stmt_collect(unit, schedule->kernel->body, STMT_LOOP);
    SymbolList levels[2] = {{0}, {0}};
    for (int i = 0; i < loops.count; i++)
        if (stmt_find_loop(loops.items[i], counter))
            UNIT_PUSH(unit, levels[stmt_is_item_loop(loops.items[i])], loops.items[i]->symbol);
    return reorder_by_levels(schedule, edit_facts(schedule), schedule->kernel->body,
                             (Levels){levels, 2, 2});
}

static bool check_options(Schedule *schedule, const StageOptions *options)
{
    if (options->buffers < 0 || options->buffers > 2)
        return REFUSE(schedule, "buffers is %d; give 1 or 2", options->buffers);
    if (options->slide && (options->buffers == 2 || options->layout.count))
        return REFUSE(schedule, "slide cannot be combined with layout or buffers = 2; choose one");
    if (options->order.count && options->layout.count)
        return REFUSE(schedule, "order and layout both say how the buffer is laid out; choose one");
    return edit_check_factor(schedule, "pad", options->pad, 0) &&
           hardware_check_memory(schedule, options->memory) &&
           (!options->lines || hardware_only(schedule, "a window that slides along two loops"));
}

bool schedule_stage(Schedule *schedule, const char *array, const char *loop,
                    const StageOptions *options, Staged *result)
{
    Unit *unit = schedule->unit;
    Placement placement = {.request = {.schedule = schedule, .options = options},
                           .array = array,
                           .counter = loop ? edit_find_loop(schedule, loop) : NULL,
                           .doubting = *schedule};
    placement.along = options->along ? edit_find_loop(schedule, options->along) : NULL;
    placement.still = options->still ? edit_find_loop(schedule, options->still) : NULL;
    if ((loop && !placement.counter) || (options->still && !placement.still) ||
        (options->along && !placement.along) || !edit_find_array(schedule, array) ||
        !check_options(schedule, options) ||
        !edit_find_loops(schedule, options->layout, &placement.request.layout))
        return false;
    if (options->lines && !(placement.lines = edit_find_loop(schedule, options->lines)))
        return false;
    if (!loop && name_list_has(schedule->untouched, array))
        return REFUSE(schedule,
                      "cannot stage '%s' for the whole kernel: a loop that writes it has no "
                      "iterations in this call; stage it at a loop",
                      array);
    bool on_fpga = schedule->target->family == FAMILY_FPGA;
    const char *suffix = on_fpga && options->slide         ? "window"
                         : options->memory == MEMORY_LOCAL ? "local"
                         : options->layout.count           ? "packed"
                                                           : "tile";
    placement.request.buffer_name =
        edit_fresh_name(schedule, arena_format(&unit->arena, "%s_%s", array, suffix));

    placement.around_items = loop && options->memory == MEMORY_LOCAL;
    const Stmt *body =
        placement.around_items ? items_inside(schedule, placement.counter) : schedule->kernel->body;
    if (on_fpga && !options->order.count)
        body = staging_merge_collapsed(unit, body, edit_array_in(unit, body, array));
    const Stmt *staged = loop ? stage_within(unit, edit_facts(schedule), body, &placement)
                              : stage_place(&placement, edit_facts(schedule), body, NULL);
    if (staged == body)
        return REFUSE(
            schedule, "cannot stage '%s': %s%s does not access it; choose a loop that does", array,
            loop ? "loop " : "the kernel", loop ? arena_format(&unit->arena, "'%s'", loop) : "");
    *result = (Staged){.buffer = placement.request.buffer_name};
    for (int i = 0; i < placement.request.counters.count; i++)
        UNIT_PUSH(unit, result->copy_loops, placement.request.counters.items[i]->name);
    return edit_commit_doubting(schedule, &placement.doubting, staged);
}
