/* From the whole kernel to the code of one compute unit, in which each loop says what it becomes.
 */
#include "core/lower/fpga/passes.h"
#include "core/schedule/nest.h"

const Stmt *unrolled_loop(Unit *unit, const Symbol *counter, int64_t extent, const Stmt *body)
{
    const Expr *end = expr_index(unit, extent);
    return nest_loops(unit, 1, &counter, &end, (LoopPlan){.mode = LOOP_UNROLLED}, body);
}

const Stmt *stmt_process(Unit *unit, const char *name, const Stmt *body)
{
    return stmt_new(unit, &(Stmt){.kind = STMT_PROCESS, .name = name, .body = body});
}

const Stmt *stmt_dataflow(Unit *unit, const Stmt *body)
{
    return stmt_new(unit, &(Stmt){.kind = STMT_DATAFLOW, .body = body});
}

typedef struct {
    const Lowering *lowering;
    const Stmt *pipeline; /* around the place, or NULL */
    double copies;        /* that unrolling makes of it */
} Place;

/* The same iterations, from a loop of constant bounds; or NULL if there is none. */
static const Stmt *with_constant_bounds(Unit *unit, const Facts *facts, const Stmt *loop)
{
    if (expr_is_constant(loop->first) && expr_is_constant(loop->end))
        return loop;
    const Expr *most = bound_by_sizes(unit, facts, loop_extent(unit, loop));
    most = most ? simplify_expr(unit, facts, most) : NULL;
    if (!most || most->kind != EXPR_INTEGER || stmt_changes(loop->body, loop->first) ||
        stmt_changes(loop->body, loop->end))
        return NULL;
    const Expr *counter = expr_symbol(unit, loop->symbol);
    const Stmt *body = constant_extent(unit, loop) >= 0
                           ? loop->body
                           : nest_guard(unit, condition_less(unit, counter, loop->end), loop->body);
    Stmt fixed = *loop;
    fixed.symbol = nest_counter(unit, loop->symbol->stem);
    return stmt_with_range(
        unit, &fixed, expr_index(unit, 0), most,
        stmt_substitute(unit, body, loop->symbol,
                        index_add(unit, loop->first, expr_symbol(unit, fixed.symbol))));
}

static const Stmt *settle_mode(Unit *unit, const Facts *facts, const Stmt *loop, Place *place)
{
    const Stmt *outer = place->pipeline, *asker = outer ? outer : loop;
    if (outer || is_tile_loop(loop)) {
        const Stmt *fixed = with_constant_bounds(unit, facts, loop);
        if (!fixed && outer)
            diagnose(&unit->diagnostic, outer->plan.request,
                     "cannot pipeline loop '%s': a pipeline unrolls what is inside it, and loop "
                     "'%s' has no fixed length; pipeline that one, or split it",
                     outer->symbol->name, loop->symbol->name);
        if (!fixed)
            return stmt_with_mode(unit, loop, LOOP_SERIAL);
        Stmt unrolled = *fixed;
        unrolled.plan.mode = LOOP_UNROLLED;
        unrolled.plan.unroll = unrolled.plan.pipeline = 0;
        loop = stmt_new(unit, &unrolled);
    }
    int64_t extent = constant_extent(unit, loop), factor = loop->plan.unroll;
    if (loop->plan.mode == LOOP_UNROLLED || factor > 1)
        place->copies *= (double)(factor && (extent < 0 || factor < extent) ? factor : extent);
    if (place->copies > LIMIT_STATEMENTS)
        diagnose(&unit->diagnostic, asker->plan.request,
                 "unrolling loop '%s'%s makes more than %d copies of its body; split it, and "
                 "unroll less",
                 loop->symbol->name, outer ? ", as a pipeline does," : "", LIMIT_STATEMENTS);
    place->pipeline = loop->plan.pipeline > 0 ? loop : outer;
    return loop;
}

static const Stmt *open_region(Unit *unit, const Stmt *asker, const Stmt *body)
{
    return stmt_new(unit, &(Stmt){.kind = STMT_DATAFLOW,
                                  .position = asker->plan.request,
                                  .plan = {.request = asker->plan.request},
                                  .name = "open",
                                  .body = body});
}

bool stmt_is_open_region(const Stmt *stmt)
{
    return stmt->kind == STMT_DATAFLOW && stmt->name;
}

static const Stmt *settle_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    Place place = *(Place *)context;
    if (unit->diagnostic.failed || !stmt_find_kind(stmt, STMT_LOOP))
        return stmt;
    if (stmt->kind != STMT_LOOP)
        return facts_map_children(unit, facts, stmt, settle_within, &place);
    Stmt loop = *facts_map_children(unit, facts, settle_mode(unit, facts, stmt, &place),
                                    settle_within, &place);
    /* Processes that can run the loops around them too never have to stop and start again. */
    if (loop.body->kind == STMT_DATAFLOW && loop.plan.mode == LOOP_SERIAL &&
        !loop.first->has_load && !loop.end->has_load)
        return open_region(unit, loop.body, stmt_with_body(unit, &loop, loop.body->body));
    /* An Altera compiler overlaps a kernel's loads and stores by itself. */
    bool divides = loop.plan.dataflow && place.lowering->target->language == LANGUAGE_HLS;
    loop.plan.dataflow = false;
    return divides ? open_region(unit, &loop, stmt_new(unit, &loop)) : stmt_new(unit, &loop);
}

const Facts *unit_facts(Unit *unit, const Design *design, const Facts *facts)
{
    if (!design->unit)
        return facts;
    return facts_in_body(unit, facts,
                         stmt_loop(unit, NO_POSITION, design->unit, expr_index(unit, 0),
                                   expr_index(unit, design->units), stmt_empty(unit)));
}

static const Stmt *take_one_unit(Lowering *lowering, const Stmt *units)
{
    Unit *unit = lowering->unit;
    Design *design = lowering->program->design;
    const Expr *number = expr_index(unit, 0);
    if (design->units > 1) {
        design->unit = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "unit");
        lowering->facts = unit_facts(unit, design, lowering->facts);
        number = expr_symbol(unit, design->unit);
    }
    const Stmt *body =
        stmt_substitute(unit, units->body, units->symbol, index_add(unit, units->first, number));
    return design->units > 1 ? body : simplify_stmt(unit, lowering->facts, body);
}

const Stmt *form_units(Lowering *lowering, const Stmt *body)
{
    static const int first_die = 0;
    Unit *unit = lowering->unit;
    const Schedule *schedule = lowering->schedule;
    Design *design = lowering->program->design = UNIT_NEW(unit, Design, 1);
    design->units = schedule->dies.count ? schedule->dies.count : 1;
    design->dies = schedule->dies.count ? schedule->dies.items : &first_die;
    design->clock_mhz =
        schedule->clock_mhz > 0 ? schedule->clock_mhz : lowering->target->board.clock_mhz;

    const Stmt *whole = body;
    bool is_replicated = body->plan.mode == LOOP_REPLICATED;
    body = is_replicated ? take_one_unit(lowering, body) : body;
    body = settle_within(unit, lowering->facts, body, &(Place){lowering, NULL, 1});
    return is_replicated && whole->plan.dataflow && lowering->target->language == LANGUAGE_HLS
               ? open_region(unit, whole, body)
               : body;
}
