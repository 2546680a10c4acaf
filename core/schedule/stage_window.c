/* A sliding window on an FPGA. It is a shift register, so each place in it is a wire of its own,
 * and the loop starts early to fill it, so that every iteration takes in the same few elements. */
#include "core/analysis/simplify.h"
#include "core/schedule/nest.h"
#include "core/schedule/staging.h"

enum { MOST_REGISTERS = 4096 };

/* How the window moves with one loop. */
typedef struct {
    int dimension;
    int64_t step, kept; /* of its extent there, `kept` elements serve the next iteration too */
    int64_t early;      /* iterations that only fill it */
} Motion;

bool staging_fits_registers(const Staging *staging)
{
    double elements = 1;
    for (int i = 0; i < staging->array->rank; i++) {
        const Expr *extent = staging->region.spans[i].extent;
        elements *= extent->kind == EXPR_INTEGER ? (double)extent->integer : MOST_REGISTERS + 1;
    }
    return elements <= MOST_REGISTERS;
}

static bool find_motion(const Staging *staging, const Stmt *loop, Motion *motion)
{
    if (!staging_find_motion(staging, loop, &motion->dimension, &motion->step))
        return false;
    int64_t extent = staging->region.spans[motion->dimension].extent->integer;
    motion->kept = motion->step < extent ? extent - motion->step : 0;
    motion->early = (motion->kept + motion->step - 1) / motion->step;
    return true;
}

/* Some of the window's places, which a nest visits. */
typedef struct {
    const Staging *staging;
    const Expr *first[LIMIT_RANK], *end[LIMIT_RANK], *at[LIMIT_RANK];
    const Symbol *counters[LIMIT_RANK];
} Part;

static Part whole_window(const Staging *staging, const char *role)
{
    Unit *unit = staging->schedule->unit;
    Part part = {.staging = staging};
    for (int i = 0; i < staging->array->rank; i++) {
        part.first[i] = expr_index(unit, 0);
        part.end[i] = staging->extents[i];
        part.counters[i] = staging->counters.items[i];
        if (role)
            part.counters[i] = edit_new_counter(staging->schedule, staging->buffer_name,
                                                arena_format(&unit->arena, "%s%d", role, i + 1),
                                                part.counters[i]->stem);
        part.at[i] = expr_symbol(unit, part.counters[i]);
    }
    return part;
}

static const Stmt *visit(const Part *part, LoopPlan plan, const Stmt *body)
{
    Unit *unit = part->staging->schedule->unit;
    plan.request = part->staging->schedule->request;
    for (int i = part->staging->array->rank - 1; i >= 0; i--) {
        const Stmt *loop = nest_loops(unit, 1, part->counters + i, part->end + i, plan, body);
        body = stmt_with_range(unit, loop, part->first[i], part->end[i], body);
    }
    return body;
}

typedef struct {
    const Array *array;
    const Expr *at[LIMIT_RANK];
} Element;

static Element element_at(const Part *part, const Array *array, int dimension, const Expr *offset)
{
    Element element = {.array = array};
    for (int i = 0; i < array->rank; i++)
        element.at[i] = part->at[i];
    element.at[dimension] = index_add(part->staging->schedule->unit, part->at[dimension], offset);
    return element;
}

static const Stmt *move(const Part *part, Element to, Element from)
{
    const Schedule *schedule = part->staging->schedule;
    return visit(part, (LoopPlan){.mode = LOOP_UNROLLED},
                 stmt_store(schedule->unit, schedule->request, to.array, to.at, UPDATE_NONE,
                            expr_load(schedule->unit, from.array, from.at)));
}

static const Stmt *shift(const Staging *staging, Motion along)
{
    Unit *unit = staging->schedule->unit;
    Part kept = whole_window(staging, "shift");
    kept.end[along.dimension] = expr_index(unit, along.kept);
    return move(&kept, element_at(&kept, staging->buffer, 0, expr_index(unit, 0)),
                element_at(&kept, staging->buffer, along.dimension, expr_index(unit, along.step)));
}

static const Stmt *take_in(const Staging *staging, Motion along, const Motion *down)
{
    Unit *unit = staging->schedule->unit;
    Part fresh = whole_window(staging, NULL);
    fresh.first[along.dimension] = expr_index(unit, along.kept);
    if (down)
        fresh.first[down->dimension] = expr_index(unit, down->kept);
    return visit(&fresh, (LoopPlan){.is_copy = true}, staging_copy_in(staging));
}

static const Stmt *start_early(Unit *unit, const Stmt *loop, Motion motion, const Stmt *body)
{
    return stmt_with_range(unit, loop, index_plus(unit, loop->first, -motion.early), loop->end,
                           body);
}

static const Stmt *once_started(Unit *unit, const Stmt *loop, Motion motion, const Stmt *body)
{
    const Expr *started = condition_at_most(unit, loop->first, expr_symbol(unit, loop->symbol));
    return motion.early ? nest_guard(unit, started, body) : body;
}

static const Array *make_lines(const Staging *staging, Motion along, Motion down)
{
    Schedule *schedule = staging->schedule;
    Unit *unit = schedule->unit;
    const Stmt *loop = staging->loop;
    const Expr *turns = bound_by_sizes(unit, staging->facts, loop_extent(unit, loop));
    if (!turns || along.dimension == down.dimension || loop->first->has_load ||
        expr_uses(loop->first, staging->lines->symbol) ||
        expr_uses(loop->end, staging->lines->symbol) || loop->end->has_load) {
        REFUSE(schedule,
               "cannot keep lines of '%s': loops '%s' and '%s' must sweep a rectangle, each in a "
               "dimension of its own; use slide = true",
               staging->array->name, staging->lines->symbol->name, loop->symbol->name);
        return NULL;
    }
    Part shape = whole_window(staging, NULL);
    int64_t fresh = staging->extents[along.dimension]->integer - along.kept;
    shape.end[down.dimension] = expr_index(unit, down.kept);
    shape.end[along.dimension] = index_times(unit, index_plus(unit, turns, along.early), fresh);
    const char *name = arena_format(&unit->arena, "%s_lines", staging->array->name);
    Array *lines = array_new(unit, ARRAY_TEMPORARY, staging->array->type,
                             edit_fresh_name(schedule, name), staging->array->rank, shape.end);
    lines->position = schedule->request;
    lines->memory = staging->options->memory;
    lines->is_buffer = true;
    return lines;
}

/* The fresh columns' older rows come from the lines, and their newer rows go there. */
static const Stmt *through_lines(const Staging *staging, const Array *lines, Motion along,
                                 Motion down)
{
    Unit *unit = staging->schedule->unit;
    const Stmt *loop = staging->loop;
    Part old = whole_window(staging, "line");
    old.first[along.dimension] = expr_index(unit, along.kept);
    old.end[down.dimension] = expr_index(unit, down.kept);
    const Expr *turn = index_plus(
        unit, index_subtract(unit, expr_symbol(unit, loop->symbol), loop->first), along.early);
    int64_t fresh = staging->extents[along.dimension]->integer - along.kept;
    Element line = element_at(&old, lines, along.dimension,
                              index_plus(unit, index_times(unit, turn, fresh), -along.kept));
    const Stmt *steps[] = {
        move(&old, element_at(&old, staging->buffer, 0, expr_index(unit, 0)), line),
        take_in(staging, along, &down),
        move(&old, line,
             element_at(&old, staging->buffer, down.dimension, expr_index(unit, down.step)))};
    return stmt_block(unit, steps, COUNT_OF(steps));
}

const Stmt *staging_assemble_window(const Staging *staging)
{
    Unit *unit = staging->schedule->unit;
    const Stmt *loop = staging->loop, *outer = staging->lines;
    Motion along = {0}, down = {0};
    if (!find_motion(staging, loop, &along) || (outer && !find_motion(staging, outer, &down)))
        return NULL;
    const Array *lines = outer ? make_lines(staging, along, down) : NULL;
    if (outer && !lines)
        return NULL;
    const Stmt *work = once_started(unit, loop, along, staging->body);
    const Stmt *steps[] = {shift(staging, along),
                           outer ? through_lines(staging, lines, along, down)
                                 : take_in(staging, along, NULL),
                           outer ? once_started(unit, outer, down, work) : work};
    const Stmt *nest = start_early(unit, loop, along, stmt_block(unit, steps, COUNT_OF(steps)));
    if (outer)
        nest = stmt_pair(unit, stmt_declare(unit, lines), start_early(unit, outer, down, nest));
    return stmt_pair(unit, stmt_declare(unit, staging->buffer), nest);
}

static bool is_modulo(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_MODULO;
}

static void merge_subscripts(Unit *unit, const Array *array, const Expr **subscripts, void *unused)
{
    (void)unused;
    int last = array->rank - 1;
    subscripts[last - 1] = simplify_expr(
        unit, NULL,
        index_add(unit, index_multiply(unit, subscripts[last - 1], array->shape[last]),
                  subscripts[last]));
}

const Stmt *staging_merge_collapsed(Unit *unit, const Stmt *body, const Array *array)
{
    if (!array || array->rank < 2 || array_storage(array)->kind > ARRAY_INOUT ||
        !stmt_find_expr(body, is_modulo, NULL))
        return body;
    int last = array->rank - 1;
    if (!expr_is_integer(array->strides[last], 1) || array->strides[last - 1] != array->shape[last])
        return body;
    AccessList accesses = accesses_collect(unit, NULL, body, array);
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        if (access->array != array || (access->load && access->load->kind != EXPR_LOAD) ||
            !expr_find(access->subscripts[last], is_modulo, NULL))
            return body;
        const Expr **merged = arena_copy(&unit->arena, access->subscripts,
                                         (size_t)array->rank * sizeof(const Expr *));
        merge_subscripts(unit, array, merged, NULL);
        if (expr_find(merged[last - 1], is_modulo, NULL))
            return body;
    }
    Array *view = array_new(unit, ARRAY_VIEW, array->type, array->name, last, array->shape);
    view->base = array_storage(array);
    view->position = array->position;
    view->shape[last - 1] = index_multiply(unit, array->shape[last - 1], array->shape[last]);
    for (int i = 0; i < last - 1; i++)
        view->strides[i] = array->strides[i];
    body = accesses_redirect(unit, body,
                             &(Redirection){.from = array, .to = view, .move = merge_subscripts});
    return staging_merge_collapsed(unit, body, view);
}
