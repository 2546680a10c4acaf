/* A sum that is carried round a pipeline makes each iteration wait for the adder. Here an iteration
 * first adds up its own terms, and consecutive iterations add those to different partial sums. */
#include "core/lower/fpga/passes.h"
#include "core/lower/reduce.h"
#include "core/schedule/concurrency.h"
#include "core/schedule/nest.h"

/* Enough to cover a floating-point adder and the memory of the sums, which have more stages at a
 * faster clock. */
static int sums_to_cover(const Lowering *lowering)
{
    double clock_mhz = lowering->program->design->clock_mhz;
    double slow_mhz = lowering->target->board.vendor == VENDOR_ALTERA ? 100 : 220;
    return clock_mhz <= slow_mhz ? 8 : clock_mhz <= 333 ? 16 : 32;
}

/* The updates of one element, or of one for each iteration of some unrolled loops. */
typedef struct {
    const Access *model;
    StmtList kept;       /* those loops */
    ExprList guards;     /* that hold at all of the updates, and use no loop that is summed over */
    StmtList summed;     /* the unrolled loops that it is summed over */
    int updates;         /* statements */
    const Array *target; /* where the updates are being sent */
    const Expr *slot;    /* its first subscript */
    bool is_only;        /* each slot gets one term, which need not be added */
} Sum;

typedef LIST(Sum) SumList;

typedef struct {
    Lowering *lowering;
    const Stmt *loop;
    StmtList around; /* loops, outermost first, through which the partial sums last */
    SumList sums;
} Summer;

static bool subscripts_use(const Access *access, const Symbol *counter)
{
    for (int i = 0; i < access->array->rank; i++)
        if (expr_uses(access->subscripts[i], counter))
            return true;
    return false;
}

static bool is_fixed(const Access *access, const Stmt *loop)
{
    for (int i = 0; i < access->array->rank; i++)
        if (expr_may_fault(access->subscripts[i]))
            return false;
    return !subscripts_use(access, loop->symbol);
}

static bool has_same_ranges(StmtList first, StmtList second)
{
    for (int i = 0; i < first.count; i++)
        if (i >= second.count || first.items[i]->symbol != second.items[i]->symbol ||
            first.items[i]->first != second.items[i]->first ||
            first.items[i]->end != second.items[i]->end)
            return false;
    return true;
}

static void add_update(Summer *summer, const Access *access)
{
    Unit *unit = summer->lowering->unit;
    Sum sum = {.model = access, .updates = 1};
    if (summer->loop->plan.mode == LOOP_UNROLLED)
        UNIT_PUSH(unit, sum.summed, summer->loop);
    for (int i = 0; i < access->loops.count; i++)
        if (subscripts_use(access, access->loops.items[i]->symbol))
            UNIT_PUSH(unit, sum.kept, access->loops.items[i]);
        else
            UNIT_PUSH(unit, sum.summed, access->loops.items[i]);
    SymbolList summed = loop_counters(unit, sum.summed);
    UNIT_PUSH(unit, summed, summer->loop->symbol);
    for (int i = 0; i < summer->around.count; i++)
        UNIT_PUSH(unit, summed, summer->around.items[i]->symbol);
    for (int i = 0; i < access->guards.count; i++)
        if (!expr_may_fault(access->guards.items[i]) &&
            !expr_uses_any(access->guards.items[i], summed))
            UNIT_PUSH(unit, sum.guards, access->guards.items[i]);
    for (int i = 0; i < summer->sums.count; i++) {
        Sum *other = &summer->sums.items[i];
        if (access_same_element(other->model, access) && has_same_ranges(other->kept, sum.kept)) {
            other->guards = expr_list_common(unit, other->guards, sum.guards);
            other->updates++;
            return;
        }
    }
    UNIT_PUSH(unit, summer->sums, sum);
}

static void find_sums(Summer *summer, const Facts *facts)
{
    Unit *unit = summer->lowering->unit;
    const Stmt *loop = summer->loop;
    ArrayList written = shared_arrays_written(unit, loop->body);
    for (int i = 0; i < written.count; i++) {
        const Array *array = written.items[i];
        AccessList accesses = accesses_collect(unit, facts, loop->body, array);
        if (concurrency_method(loop, array) != REDUCE_PRIVATE ||
            accesses_common_update(accesses) == UPDATE_NONE)
            continue;
        bool all_fixed = true;
        for (int j = 0; j < accesses.count; j++)
            all_fixed &= is_fixed(&accesses.items[j], loop);
        for (int j = 0; all_fixed && j < accesses.count; j++)
            add_update(summer, &accesses.items[j]);
        if (!all_fixed && loop->plan.pipeline > 0 &&
            loop_carries(unit, facts, loop, array, false).first)
            diagnose(&unit->diagnostic, loop->plan.request,
                     "cannot keep partial sums of '%s': the element that loop '%s' adds to varies, "
                     "or is loaded; sum into a whet.var, or use reduce = \"serial\"",
                     array->name, loop->symbol->name);
    }
}

static const Array *make_sums(Unit *unit, const Sum *sum, const char *role, int64_t slots,
                              Memory memory)
{
    ExprList shape = {0};
    UNIT_PUSH(unit, shape, expr_index(unit, slots));
    for (int i = 0; i < sum->kept.count; i++)
        UNIT_PUSH(unit, shape, loop_extent(unit, sum->kept.items[i]));
    const Array *model = sum->model->array;
    Array *sums = reduce_temporary(unit, model, role, model->type, shape.count, shape.items);
    sums->memory = memory;
    sums->is_buffer = true;
    return sums;
}

static const Expr **element_of(Unit *unit, const Sum *sum, const Expr *slot)
{
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, sum->kept.count + 1);
    subscripts[0] = slot;
    for (int i = 0; i < sum->kept.count; i++)
        subscripts[i + 1] = index_subtract(unit, expr_symbol(unit, sum->kept.items[i]->symbol),
                                           sum->kept.items[i]->first);
    return subscripts;
}

static const Stmt *for_each_kept(Unit *unit, const Sum *sum, const Stmt *body)
{
    for (int i = sum->kept.count - 1; i >= 0; i--)
        body = stmt_with_body(unit, sum->kept.items[i], body);
    return body;
}

static const Stmt *add_to(Unit *unit, const Sum *sum, const Array *array, const Expr *slot,
                          const Expr *value)
{
    const Stmt *model = sum->model->stmt;
    Update update = value ? model->update : UPDATE_NONE;
    value = value ? value : update_identity(unit, model->update, array->type);
    return stmt_store(unit, model->position, array, element_of(unit, sum, slot), update, value);
}

static const Stmt *add_to_result(Unit *unit, const Sum *sum, const Array *from, const Expr *slot)
{
    Stmt update = *sum->model->stmt;
    update.value = expr_load(unit, from, element_of(unit, sum, slot));
    const Expr *guard = condition_and(unit, condition_join(unit, sum->guards),
                                      condition_in_bounds(unit, update.array, update.subscripts));
    return for_each_kept(unit, sum, stmt_guard(unit, guard, stmt_new(unit, &update)));
}

typedef struct {
    const Sum *sum;
    StmtList loops; /* around the place */
} Diversion;

static const Stmt *divert(Unit *unit, const Stmt *stmt, void *context)
{
    Diversion diversion = *(Diversion *)context;
    const Sum *sum = diversion.sum;
    if (stmt->kind == STMT_LOOP && subscripts_use(sum->model, stmt->symbol)) {
        diversion.loops.capacity = 0;
        UNIT_PUSH(unit, diversion.loops, stmt);
    }
    if (stmt->kind != STMT_STORE)
        return stmt_map_children(unit, stmt, divert, &diversion);
    const Access access = {.array = stmt->array, .subscripts = stmt->subscripts};
    if (!access_same_element(sum->model, &access) || !has_same_ranges(sum->kept, diversion.loops))
        return stmt;
    return stmt_store(unit, stmt->position, sum->target, element_of(unit, sum, sum->slot),
                      sum->is_only ? UPDATE_NONE : stmt->update, stmt->value);
}

static const Stmt *divert_to(Unit *unit, Sum sum, const Stmt *body, const Array *target,
                             const Expr *slot)
{
    sum.target = target;
    sum.slot = slot;
    return divert(unit, body, &(Diversion){.sum = &sum});
}

/* Slots in registers are all reached at once, and those in a memory one in each cycle. */
static const Stmt *over_slots(Unit *unit, const Array *slots, const Symbol *slot, int64_t count,
                              const Stmt *body)
{
    const Expr *end = expr_index(unit, count);
    return slots->memory == MEMORY_PRIVATE
               ? unrolled_loop(unit, slot, count, body)
               : nest_loops(unit, 1, &slot, &end, (LoopPlan){.pipeline = 1}, body);
}

static const Stmt *clear_slots(Unit *unit, const Sum *sum, const Array *slots)
{
    const Symbol *slot = nest_counter(unit, "slot");
    const Stmt *clear = add_to(unit, sum, slots, expr_symbol(unit, slot), NULL);
    return stmt_pair(
        unit, stmt_declare(unit, slots),
        over_slots(unit, slots, slot, slots->shape[0]->integer, for_each_kept(unit, sum, clear)));
}

/* The upper half joins the lower, until the first slot has the total. */
static const Stmt *join_slots(Unit *unit, const Sum *sum, const Array *slots)
{
    const Stmt *steps = stmt_empty(unit);
    for (int64_t count = slots->shape[0]->integer; count > 1; count -= count / 2) {
        const Symbol *counter = nest_counter(unit, "slot");
        const Expr *slot = expr_symbol(unit, counter);
        const Expr *upper = expr_load(
            unit, slots, element_of(unit, sum, index_plus(unit, slot, count - count / 2)));
        const Stmt *join = for_each_kept(unit, sum, add_to(unit, sum, slots, slot, upper));
        steps = stmt_pair(unit, steps, over_slots(unit, slots, counter, count / 2, join));
    }
    return steps;
}

static bool has_several_terms(const Sum *sum)
{
    return sum->updates > 1 || sum->summed.count;
}

/* The statement adds its terms up, and adds the total once: to `partial`, or else the result. The
 * copies of one update add theirs as a tree, which the tool may not make of floating-point sums. */
static const Stmt *with_one_term(Unit *unit, Sum sum, const Stmt *stmt, const Array *partial,
                                 const Expr *slot)
{
    const Expr *copy = expr_index(unit, 0), *first = copy;
    int64_t copies = 1;
    sum.is_only = sum.updates == 1;
    for (int i = 0; sum.is_only && i < sum.summed.count; i++) {
        const Stmt *loop = sum.summed.items[i];
        int64_t extent = constant_extent(unit, loop) > 1 ? constant_extent(unit, loop) : 1;
        copy = index_add(unit, index_times(unit, copy, extent),
                         index_subtract(unit, expr_symbol(unit, loop->symbol), loop->first));
        copies *= extent;
    }
    const Array *terms = make_sums(unit, &sum, "terms", copies, MEMORY_PRIVATE);
    const Expr *total = expr_load(unit, terms, element_of(unit, &sum, first));
    const Stmt *steps[] = {clear_slots(unit, &sum, terms), divert_to(unit, sum, stmt, terms, copy),
                           join_slots(unit, &sum, terms),
                           partial
                               ? for_each_kept(unit, &sum, add_to(unit, &sum, partial, slot, total))
                               : add_to_result(unit, &sum, terms, first)};
    return stmt_block(unit, steps, COUNT_OF(steps));
}

static int64_t count_slots(const Summer *summer)
{
    const Stmt *loop = summer->loop;
    int64_t turns = sums_to_cover(summer->lowering) + loop->plan.pipeline - 1;
    int64_t slots = turns / loop->plan.pipeline * (loop->plan.unroll > 1 ? loop->plan.unroll : 1);
    int64_t extent = constant_extent(summer->lowering->unit, loop);
    return extent >= 0 && extent < slots ? extent : slots;
}

static const Stmt *sum_round_pipeline(const Summer *summer, const Facts *facts)
{
    Unit *unit = summer->lowering->unit;
    const Stmt *loop = summer->loop, *body = loop->body, *before = stmt_empty(unit),
               *after = before;
    int64_t slots =
        stmt_changes(body, loop->first) || stmt_changes(body, loop->end) ? 1 : count_slots(summer);
    const Symbol *round = nest_counter(unit, loop->symbol->stem),
                 *counter = nest_counter(unit, "slot");
    const Expr *slot = expr_symbol(unit, counter);
    for (int i = 0; i < summer->sums.count; i++) {
        const Sum *sum = &summer->sums.items[i];
        /* Integers are added in one cycle. */
        if (slots <= 1 || !type_is_real(sum->model->array->type)) {
            body = has_several_terms(sum) ? with_one_term(unit, *sum, body, NULL, NULL) : body;
            continue;
        }
        const Array *partial = make_sums(unit, sum, "partial", slots, MEMORY_LOCAL);
        body = has_several_terms(sum) ? with_one_term(unit, *sum, body, partial, slot)
                                      : divert_to(unit, *sum, body, partial, slot);
        before = stmt_pair(unit, before, clear_slots(unit, sum, partial));
        after = stmt_pair(unit, after, join_slots(unit, sum, partial));
        after = stmt_pair(unit, after, add_to_result(unit, sum, partial, expr_index(unit, 0)));
    }
    loop = stmt_with_body(unit, loop, body);
    if (!stmt_is_empty(before))
        loop = nest_split(unit, facts, loop, round, counter,
                          index_ceiling_divide(unit, loop_extent(unit, loop), slots),
                          expr_index(unit, slots), 0);
    for (int i = summer->around.count - 1; i >= 0; i--) {
        const Stmt *outer = summer->around.items[i];
        const Stmt *declarations = stmt_slice(unit, outer->body, 0, stmt_length(outer->body) - 1);
        loop = stmt_with_body(unit, outer, stmt_pair(unit, declarations, loop));
    }
    return stmt_block(unit, (const Stmt *[]){before, loop, after}, 3);
}

static bool is_reducing(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->plan.reduce.count > 0;
}

static bool is_only_around(const Stmt *stmt)
{
    return stmt->kind == STMT_LOOP && stmt->plan.mode == LOOP_SERIAL && stmt->plan.pipeline <= 0 &&
           !stmt->first->has_load && !stmt->end->has_load && only_loop(stmt->body);
}

static bool outlast_loops_around(const Summer *summer)
{
    for (int i = 0; i < summer->sums.count; i++)
        for (int j = 0; j < summer->around.count; j++)
            if (subscripts_use(summer->sums.items[i].model, summer->around.items[j]->symbol) ||
                stmt_declares(summer->around.items[j], summer->sums.items[i].model->array))
                return false;
    return !summer->around.count ||
           (!summer->loop->first->has_load && !summer->loop->end->has_load);
}

static const Stmt *separate_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *lowering)
{
    if (unit->diagnostic.failed || !stmt_find(stmt, is_reducing, NULL))
        return stmt;
    Summer summer = {.lowering = lowering, .loop = stmt};
    const Facts *inside = facts;
    for (; is_only_around(summer.loop); summer.loop = only_loop(summer.loop->body)) {
        UNIT_PUSH(unit, summer.around, summer.loop);
        inside = facts_in_body(unit, inside, summer.loop);
    }
    bool is_straight = stmt->plan.mode == LOOP_UNROLLED && !has_serial_loop(stmt);
    if (summer.loop->plan.reduce.count && (summer.loop->plan.pipeline > 0 || is_straight))
        find_sums(&summer, inside);
    if (!summer.sums.count || !outlast_loops_around(&summer))
        return facts_map_children(unit, facts, stmt, separate_within, lowering);
    if (summer.loop->plan.pipeline > 0)
        return simplify_stmt(unit, facts, sum_round_pipeline(&summer, inside));
    for (int i = 0; i < summer.sums.count; i++)
        stmt = with_one_term(unit, summer.sums.items[i], stmt, NULL, NULL);
    return simplify_stmt(unit, facts, stmt);
}

const Stmt *separate_sums(Lowering *lowering, const Stmt *body)
{
    return separate_within(lowering->unit, lowering->facts, body, lowering);
}
