/* Gives each argument, and each temporary in device memory, a port, and lays out the buffers behind
 * it. The host fills those, so a unit's box can start where its words do and end on a whole one. */
#include "core/lower/fpga/words.h"

#include <string.h>

typedef struct {
    Lowering *lowering;
    const PortRequest *request; /* or NULL */
    const Array *storage;
    AccessList accesses;
    Port *port;
} Layout;

const PortRequest *design_port_request(const Schedule *schedule, const char *array)
{
    for (int i = 0; i < schedule->ports.count; i++)
        if (!strcmp(schedule->ports.items[i].array, array))
            return &schedule->ports.items[i];
    return NULL;
}

static bool refuse(const Layout *layout, const char *cause)
{
    const Stmt *body = layout->lowering->schedule->kernel->body;
    return diagnose(&layout->lowering->unit->diagnostic,
                    layout->request ? layout->request->request : body->plan.request,
                    "cannot connect '%s': %s", layout->port->name, cause);
}

static void take_whole(Unit *unit, Port *port, const Array *whole)
{
    const Expr ***boxes[] = {&port->first, &port->extent, &port->kept_first, &port->kept_end};
    for (int i = 0; i < COUNT_OF(boxes); i++)
        *boxes[i] = UNIT_NEW(unit, const Expr *, whole->rank);
    port->whole = whole;
    for (int i = 0; i < whole->rank; i++) {
        port->first[i] = port->kept_first[i] = expr_index(unit, 0);
        port->extent[i] = port->kept_end[i] = whole->shape[i];
    }
}

static Array *flat_like(Unit *unit, const Array *model, const Expr *elements)
{
    elements = index_normal(unit, elements);
    Array *flat = array_new(unit, model->kind, model->type, model->name, 1, &elements);
    flat->position = model->position;
    flat->memory = MEMORY_GLOBAL;
    return flat;
}

static const Expr *extreme(Unit *unit, ExprKind kind, const Expr *first, const Expr *second)
{
    int64_t distance = 0;
    if (!first || !index_distance(unit, second, first, &distance))
        return first ? expr_binary(unit, kind, first, second) : second;
    return (distance > 0) == (kind == EXPR_MAX) ? second : first;
}

static const Expr *safe_bound(Unit *unit, const Expr *index, StmtList loops, Side side)
{
    const Expr *bound = bound_over(unit, index, loops, side);
    return bound && !expr_may_divide_by_zero(bound) ? bound : NULL;
}

/* Where a margin holds, a subscript is at most itself plus any multiple of the margin, and the
 * right multiple cancels a counter. */
static const Expr *guarded_bound(Unit *unit, const Access *access, int dimension, Side side)
{
    const Expr *subscript = access->subscripts[dimension];
    const Expr *bound = safe_bound(unit, subscript, access->loops, side);
    Polynomial moving =
        polynomial_of(unit, index_part(unit, subscript, loop_counters(unit, access->loops)));
    for (int i = 0; bound && i < access->guards.count; i++) {
        const Expr *margin = condition_margin(unit, access->guards.items[i]);
        for (int j = 0; margin && !margin->has_load && j < moving.count; j++) {
            int64_t own = moving.terms[j].coefficient;
            int64_t other =
                polynomial_coefficient(polynomial_of(unit, margin), moving.terms[j].atom);
            if (!other || own % other || (own / other < 0) != (side == BOUND_UPPER))
                continue;
            const Expr *tighter = safe_bound(
                unit, index_subtract(unit, subscript, index_times(unit, margin, own / other)),
                access->loops, side);
            if (tighter)
                bound = extreme(unit, side == BOUND_UPPER ? EXPR_MIN : EXPR_MAX, bound, tighter);
            break;
        }
    }
    return bound;
}

/* The box of the accesses with their guards left out. False if it is not known. */
static bool measure_held(const Layout *layout, int dimension)
{
    Unit *unit = layout->lowering->unit;
    const Expr *first = NULL, *last = NULL;
    for (int i = 0; i < layout->accesses.count; i++) {
        const Access *access = &layout->accesses.items[i];
        const Expr *subscript = access->subscripts[dimension];
        const Expr *low = safe_bound(unit, subscript, access->loops, BOUND_LOWER);
        const Expr *high = safe_bound(unit, subscript, access->loops, BOUND_UPPER);
        if (!low || !high)
            return false;
        first = extreme(unit, EXPR_MIN, first, low);
        last = extreme(unit, EXPR_MAX, last, high);
    }
    const Expr *extent = bound_by_sizes(unit, layout->lowering->facts,
                                        index_plus(unit, index_subtract(unit, last, first), 1));
    const Symbol *number = layout->lowering->program->design->unit;
    const Expr *of_any = number ? expr_substitute(unit, first, number, expr_index(unit, 0)) : first;
    if (!extent || !expr_is_of_sizes(of_any))
        return false;
    layout->port->first[dimension] = first;
    layout->port->extent[dimension] =
        simplify_expr(unit, NULL, expr_binary(unit, EXPR_MAX, extent, expr_index(unit, 0)));
    return true;
}

static void measure_kept(const Layout *layout, int dimension)
{
    Unit *unit = layout->lowering->unit;
    Port *port = layout->port;
    const Expr *first = NULL, *last = NULL;
    for (int i = 0; i < layout->accesses.count; i++) {
        const Access *access = &layout->accesses.items[i];
        if (access->load)
            continue;
        first = extreme(unit, EXPR_MIN, first, guarded_bound(unit, access, dimension, BOUND_LOWER));
        last = extreme(unit, EXPR_MAX, last, guarded_bound(unit, access, dimension, BOUND_UPPER));
    }
    const Symbol *number = layout->lowering->program->design->unit;
    const Expr *both = first ? expr_binary(unit, EXPR_MIN, first, last) : NULL;
    if (!both ||
        !expr_is_of_sizes(number ? expr_substitute(unit, both, number, expr_index(unit, 0)) : both))
        return;
    port->kept_first[dimension] = extreme(unit, EXPR_MAX, port->kept_first[dimension], first);
    port->kept_end[dimension] =
        extreme(unit, EXPR_MIN, port->kept_end[dimension], index_plus(unit, last, 1));
}

static bool are_kept_apart(const Layout *layout)
{
    Unit *unit = layout->lowering->unit;
    const Port *port = layout->port;
    const Symbol *number = layout->lowering->program->design->unit;
    const Expr *next = index_plus(unit, expr_symbol(unit, number), 1);
    for (int i = 0; i < port->whole->rank; i++) {
        const Expr *first = port->kept_first[i], *end = port->kept_end[i];
        const Expr *next_first = expr_substitute(unit, first, number, next);
        const Expr *next_end = expr_substitute(unit, end, number, next);
        const Expr *rising = condition_and(unit, condition_at_most(unit, end, next_first),
                                           condition_at_most(unit, first, next_first));
        const Expr *falling = condition_and(unit, condition_at_most(unit, next_end, first),
                                            condition_at_most(unit, next_end, end));
        if (facts_prove(unit, layout->lowering->facts, rising) ||
            facts_prove(unit, layout->lowering->facts, falling))
            return true;
    }
    return false;
}

static void move_into_box(Unit *unit, const Array *accessed, const Expr **subscripts, void *port)
{
    (void)accessed;
    subscripts[0] = simplify_expr(unit, NULL, port_offset(unit, port, subscripts));
}

static bool has_one_shape(const Layout *layout)
{
    for (int i = 0; i < layout->accesses.count; i++) {
        const Array *array = layout->accesses.items[i].array;
        if (array != layout->accesses.items[0].array || !array->rank || array->rank > LIMIT_RANK)
            return false;
    }
    return layout->accesses.count;
}

static bool is_only_copied(const Layout *layout)
{
    for (int i = 0; i < layout->accesses.count; i++)
        if (!store_is_transfer(layout->accesses.items[i].stmt, layout->storage))
            return false;
    return true;
}

static void lay_out_box(const Layout *layout, bool is_wide)
{
    Unit *unit = layout->lowering->unit;
    Port *port = layout->port;
    int rank = port->whole->rank;
    for (int i = 0; i < rank; i++)
        if (measure_held(layout, i))
            measure_kept(layout, i);
        else
            is_wide = false;
    if (!is_wide)
        return;
    port->lanes = port->stripes * port->bits / (8 * type_bytes(port->whole->type));
    port->extent[rank - 1] = index_times(
        unit, index_ceiling_divide(unit, port->extent[rank - 1], port->lanes), port->lanes);
}

static const Expr *box_elements(Unit *unit, const Port *port)
{
    const Expr *elements = expr_index(unit, 1);
    for (int i = 0; i < port->whole->rank; i++)
        elements = index_multiply(unit, elements, port->extent[i]);
    return elements;
}

static const Stmt *connect_axi(Layout *layout, const Stmt *body)
{
    Lowering *lowering = layout->lowering;
    Unit *unit = lowering->unit;
    Port *port = layout->port;
    bool is_shared = lowering->program->design->units > 1 && port->argument >= 0;
    bool is_wide = port->stripes * port->bits > 8 * type_bytes(layout->storage->type) &&
                   is_only_copied(layout);
    if (!has_one_shape(layout)) {
        const Array *flat = flat_like(unit, layout->storage, array_elements(unit, layout->storage));
        body = accesses_flatten(unit, body, layout->storage, flat);
        layout->storage = flat;
        layout->accesses = accesses_collect(unit, lowering->facts, body, flat);
    }
    const Array *whole = layout->accesses.count ? layout->accesses.items[0].array : layout->storage;
    take_whole(unit, port, whole);
    if (layout->accesses.count && (is_shared || is_wide))
        lay_out_box(layout, is_wide);
    if (!layout->accesses.count)
        port->stripes = 1;
    if (port->stripes > 1 && port->lanes == 1)
        refuse(layout, "only copies of a known box can be striped; stage every use of it, or give "
                       "one bank");
    if (is_shared && port->is_written && !are_kept_apart(layout))
        refuse(layout, "each compute unit must write a box of its own; replicate the outer loop "
                       "of a split with parts");

    Array *buffer = flat_like(unit, layout->storage, box_elements(unit, port));
    bool overshoots = false;
    port->array = buffer;
    body = copies_by_words(lowering, body, port, layout->storage, &overshoots);
    if (overshoots) {
        port->extent[0] = index_plus(unit, port->extent[0], whole->rank > 1 ? 1 : port->lanes);
        buffer->shape[0] = box_elements(unit, port);
    }
    if (port->lanes > 1)
        return body;
    if (is_shared || is_wide)
        return accesses_redirect(
            unit, body,
            &(Redirection){
                .from = whole, .to = port->array, .move = move_into_box, .context = port});
    /* Otherwise the buffer is the host's array as it is. */
    port->array = flat_like(unit, layout->storage, array_elements(unit, layout->storage));
    take_whole(unit, port, port->array);
    return accesses_flatten(unit, body, layout->storage, port->array);
}

/* One access, whose loops count through the array like the digits of a number. */
static bool is_in_order(Unit *unit, const Layout *layout)
{
    if (layout->accesses.count != 1)
        return !layout->accesses.count;
    const Access *access = &layout->accesses.items[0];
    const Expr *position = expr_index(unit, 0);
    for (int i = 0; i < access->loops.count; i++) {
        const Stmt *loop = access->loops.items[i];
        position = index_add(unit, index_multiply(unit, position, loop_extent(unit, loop)),
                             index_subtract(unit, expr_symbol(unit, loop->symbol), loop->first));
    }
    const Expr *offset = flat_offset(unit, access->facts, access->array, access->subscripts);
    const Facts *inside =
        facts_assume(unit, layout->lowering->facts,
                     condition_less(unit, position, array_elements(unit, layout->storage)));
    for (int i = 0; i < access->loops.count; i++)
        inside = facts_in_body(unit, inside, access->loops.items[i]);
    return offset == position && access_update(access) == UPDATE_NONE && !access->conditional &&
           facts_prove(unit, inside, condition_join(unit, access->guards));
}

static const Stmt *connect_directly(Layout *layout, const Stmt *body)
{
    Unit *unit = layout->lowering->unit;
    Port *port = layout->port;
    const Array *storage = layout->storage;
    if (layout->lowering->program->design->units > 1)
        refuse(layout, "compute units need axi ports; use those, or one unit");
    if (constant_elements(unit, storage) < 0)
        refuse(layout, "a ram or fifo port has a fixed size; fix the sizes, or use axi");
    if (port->kind == PORT_FIFO && !is_in_order(unit, layout))
        refuse(layout, "a fifo passes each element once, in the order of memory, at one place in "
                       "the kernel; stage it, or use ram");
    const Array *flat = flat_like(unit, storage, array_elements(unit, storage));
    take_whole(unit, port, flat);
    bool keeps_shape = (!layout->accesses.count || has_one_shape(layout)) && storage->rank &&
                       (!layout->accesses.count || layout->accesses.items[0].array == storage);
    for (int i = storage->rank - 1; keeps_shape && i > 0; i--)
        keeps_shape =
            expr_is_integer(storage->strides[storage->rank - 1], 1) &&
            storage->strides[i - 1] == index_multiply(unit, storage->strides[i], storage->shape[i]);
    port->array = keeps_shape ? storage : flat;
    return keeps_shape ? body : accesses_flatten(unit, body, storage, flat);
}

static const Stmt *connect(Lowering *lowering, const Stmt *body, const Array *storage, int argument)
{
    Unit *unit = lowering->unit;
    Design *design = lowering->program->design;
    const PortRequest *request = design_port_request(lowering->schedule, storage->name);
    Port port = {.name = storage->name,
                 .argument = argument,
                 .kind = request ? request->kind : PORT_AXI,
                 .is_read = stmt_reads(body, storage),
                 .is_written = stmt_writes(body, storage),
                 .lanes = 1,
                 .stripes = request ? request->stripes : 1,
                 .bits = request && request->bits ? request->bits : 8 * type_bytes(storage->type),
                 .ram_ports = request ? request->ram_ports : 0};
    if (port.stripes * port.bits > 8 * type_bytes(storage->type))
        body = strays_as_copies(unit, halos_cut_off(lowering, body, storage), storage);
    Layout layout = {lowering, request, storage,
                     accesses_collect(unit, lowering->facts, body, storage), &port};
    body = port.kind == PORT_AXI ? connect_axi(&layout, body) : connect_directly(&layout, body);
    for (int i = 0; i < port.stripes; i++)
        UNIT_PUSH(unit, design->parameters,
                  (DesignParameter){PARAMETER_BUFFER, argument, design->ports.count, i});
    UNIT_PUSH(unit, design->ports, port);
    return body;
}

/* The body's copy of an argument's array, or one like it if the body has no use for it. */
static const Array *argument_array(Lowering *lowering, ArrayList arrays, const Array *declared)
{
    Unit *unit = lowering->unit;
    const Program *program = lowering->program;
    for (int i = 0; i < arrays.count; i++) {
        const Array *storage = array_storage(arrays.items[i]);
        if (storage->kind <= ARRAY_INOUT && !strcmp(storage->name, declared->name))
            return storage;
    }
    const Expr *elements = array_elements(unit, declared);
    return flat_like(unit, declared,
                     program->sizes
                         ? kernel_evaluate(unit, program->kernel, program->sizes, elements)
                         : elements);
}

const Stmt *connect_ports(Lowering *lowering, const Stmt *body)
{
    Unit *unit = lowering->unit;
    const Kernel *kernel = lowering->program->kernel;
    Design *design = lowering->program->design;
    ArrayList arrays = arrays_in(unit, body);
    for (int i = 0; i < kernel->arguments.count && !unit->diagnostic.failed; i++) {
        const Array *declared = kernel->arguments.items[i].array;
        if (declared)
            body = connect(lowering, body, argument_array(lowering, arrays, declared), i);
        else
            UNIT_PUSH(unit, design->parameters, (DesignParameter){PARAMETER_VALUE, .argument = i});
    }
    for (int i = 0; i < arrays.count && !unit->diagnostic.failed; i++) {
        const Array *storage = array_storage(arrays.items[i]);
        if (storage->kind == ARRAY_TEMPORARY && array_is_off_chip(storage) &&
            stmt_touches(body, storage))
            body = connect(lowering, body, storage, -1);
    }
    if (design->unit)
        UNIT_PUSH(unit, design->parameters, (DesignParameter){PARAMETER_UNIT, .argument = -1});
    if (!unit->diagnostic.failed)
        assign_banks(lowering);
    return body;
}
