/* Plans a buffer that holds a box of the array, its dimensions in any order. */
#include "core/analysis/region.h"
#include "core/schedule/nest.h"
#include "core/schedule/staging.h"

typedef struct {
    Staging *staging;
    Region region;
    int *places; /* of each of the array's dimensions, among the copy loops */
    int sliding; /* the dimension that is kept as a ring, or -1 */
} Box;

static bool find_places(Box *box)
{
    const Staging *staging = box->staging;
    int rank = staging->array->rank, count = staging->options->order.count;
    box->places = UNIT_NEW(staging->schedule->unit, int, rank);
    for (int dimension = 0; dimension < rank; dimension++) {
        int place = count ? 0 : dimension;
        while (place < count && staging->options->order.items[place] !=
                                    array_dimension(staging->array, dimension) + 1)
            place++;
        if (count && (place == count || count != rank))
            return REFUSE(staging->schedule,
                          "order must list each dimension of '%s' once; give the "
                          "numbers 1 to %d in the order wanted",
                          staging->array->name, rank);
        box->places[dimension] = count ? array_dimension(staging->array, place) : place;
    }
    return true;
}

static void place_subscripts(const Box *box, const Expr *const *offsets, const Expr **subscripts)
{
    const Staging *staging = box->staging;
    Unit *unit = staging->schedule->unit;
    const Expr **placed = staging_subscripts(staging);
    for (int i = 0; i < staging->array->rank; i++) {
        const Span *span = &box->region.spans[i];
        placed[staging_first_dimension(staging) + box->places[i]] =
            i == box->sliding ? expr_binary(unit, EXPR_MODULO,
                                            index_add(unit, span->first, offsets[i]), span->extent)
                              : offsets[i];
    }
    for (int i = 0; i < staging->buffer->rank; i++)
        subscripts[i] = placed[i];
}

static void move_into_box(Unit *unit, const Array *accessed, const Expr **subscripts, void *context)
{
    Box *box = context;
    region_move(unit, accessed, subscripts, &box->region);
    place_subscripts(box, subscripts, subscripts);
}

bool staging_find_motion(const Staging *staging, const Stmt *loop, int *dimension, int64_t *step)
{
    int moving = 0;
    for (int i = 0; i < staging->array->rank; i++)
        if (expr_uses(staging->region.spans[i].first, loop->symbol)) {
            moving++;
            *dimension = i;
        }
    const Span *span = moving == 1 ? &staging->region.spans[*dimension] : NULL;
    if (span && index_step(staging->schedule->unit, span->first, loop->symbol, step) && *step > 0 &&
        span->extent->kind == EXPR_INTEGER && span->extent->integer >= 1)
        return true;
    return REFUSE(staging->schedule,
                  "cannot slide '%s' along loop '%s': that takes a window of constant "
                  "extent that moves forward in one dimension; leave slide out, or split the loop",
                  staging->array->name, loop->symbol->name);
}

static bool plan_slide(Box *box)
{
    Staging *staging = box->staging;
    Unit *unit = staging->schedule->unit;
    const Stmt *loop = staging->loop;
    const StageOptions *options = staging->options;
    staging->shifts = staging->schedule->target->family == FAMILY_FPGA && !options->order.count &&
                      (staging->lines || options->memory <= MEMORY_PRIVATE) &&
                      staging_fits_registers(staging);
    if (staging->shifts)
        return true;
    if (staging->lines)
        return REFUSE(staging->schedule,
                      "cannot keep lines of '%s': what one iteration of loop '%s' reads must fit "
                      "registers, in the array's own order; split that loop, or use slide = true",
                      staging->array->name, loop->symbol->name);
    int64_t step = 0;
    if (!staging_find_motion(staging, loop, &box->sliding, &step))
        return false;
    int64_t extent = box->region.spans[box->sliding].extent->integer;
    int64_t kept = step < extent ? extent - step : 0;
    staging->sliding_loop = box->places[box->sliding];
    staging->resumes =
        expr_select(unit, condition_at_most(unit, expr_symbol(unit, loop->symbol), loop->first),
                    expr_index(unit, 0), expr_index(unit, kept));
    return true;
}

/* The access's guards that say which elements it touches, as conditions on the copy's counters.
 * `exact` tells whether all of its guards do. */
static ExprList guards_by_element(const Box *box, const Access *access,
                                  const Expr *const *coordinates, bool *exact)
{
    Unit *unit = box->staging->schedule->unit;
    int rank = access->array->rank;
    const Expr **offsets =
        arena_copy(&unit->arena, access->subscripts, (size_t)rank * sizeof(const Expr *));
    region_move(unit, access->array, offsets, (void *)&box->region);
    ExprList guards = {0};
    *exact = true;
    for (int i = 0; i < access->guards.count; i++) {
        const Expr *guard = access->guards.items[i];
        const Expr *margin = expr_may_fault(guard) ? NULL : condition_margin(unit, guard);
        if (margin)
            margin = margin_by_element(unit, margin, loop_counters(unit, access->loops), rank,
                                       offsets, coordinates);
        if (margin)
            expr_list_add(unit, &guards, condition_from_margin(unit, margin));
        *exact &= margin != NULL;
    }
    return guards;
}

static ExprList common_guards(const Box *box, const Expr *const *coordinates)
{
    Unit *unit = box->staging->schedule->unit;
    AccessList accesses = box->staging->accesses;
    bool exact = false;
    ExprList common = guards_by_element(box, &accesses.items[0], coordinates, &exact);
    for (int i = 1; common.count && i < accesses.count; i++)
        common = expr_list_common(unit, common,
                                  guards_by_element(box, &accesses.items[i], coordinates, &exact));
    return common;
}

static bool is_stmt(const Stmt *stmt, void *wanted)
{
    return stmt == wanted;
}

/* Stores at equal distances in one body, as a Lua `for` makes them, act as one in a further loop.
 */
static bool roll_stores(Unit *unit, AccessList stores, bool backwards, Access *rolled)
{
    const Access *first = &stores.items[0];
    const Symbol *counter = nest_counter(unit, "store");
    const Expr *turn = expr_symbol(unit, counter);
    turn = backwards ? index_subtract(unit, expr_index(unit, stores.count - 1), turn) : turn;
    const Expr **subscripts = UNIT_NEW(unit, const Expr *, first->array->rank);
    for (int i = 0; i < first->array->rank; i++) {
        const Expr *step =
            index_subtract(unit, stores.items[1].subscripts[i], first->subscripts[i]);
        for (int j = 1; j < stores.count; j++) {
            const Access *store = &stores.items[j];
            if (store->load || store->stmt->update != UPDATE_NONE || store->conditional ||
                store->loops.items != first->loops.items || !expr_is_of_sizes(step) ||
                store->guards.count != first->guards.count ||
                expr_list_common(unit, store->guards, first->guards).count != first->guards.count ||
                index_subtract(unit, store->subscripts[i], first->subscripts[i]) !=
                    index_times(unit, step, j))
                return false;
        }
        subscripts[i] = index_add(unit, first->subscripts[i], index_multiply(unit, step, turn));
    }
    *rolled = *first;
    rolled->subscripts = subscripts;
    rolled->loops.capacity = 0;
    UNIT_PUSH(unit, rolled->loops,
              stmt_loop(unit, NO_POSITION, counter, expr_index(unit, 0),
                        expr_index(unit, stores.count), first->stmt));
    return true;
}

static bool is_covered_by_all(const Box *box, bool backwards)
{
    Unit *unit = box->staging->schedule->unit;
    AccessList stores = box->staging->accesses;
    Access rolled = {0};
    return stores.count > 1 && roll_stores(unit, stores, backwards, &rolled) &&
           region_is_covered(unit, &box->region, &rolled);
}

static bool is_overwritten(const Box *box, const Expr *const *coordinates, ExprList common)
{
    const Staging *staging = box->staging;
    Unit *unit = staging->schedule->unit;
    const Access *store = &staging->accesses.items[0];
    bool exact = false;
    if (store->load || store->stmt->update != UPDATE_NONE || store->conditional ||
        guards_by_element(box, store, coordinates, &exact).count != common.count || !exact)
        return false;
    if (!region_is_covered(unit, &box->region, store))
        return is_covered_by_all(box, false) || is_covered_by_all(box, true);
    /* What runs between its iterations may touch only the element that was just stored. */
    for (int i = 1; store->loops.count && i < staging->accesses.count; i++) {
        const Access *other = &staging->accesses.items[i];
        if (stmt_find(store->loops.items[0], is_stmt, (void *)other->stmt) &&
            !access_same_element(store, other))
            return false;
    }
    return true;
}

static const Expr *written_part(const Box *box, const Expr *const *subscripts)
{
    const Staging *staging = box->staging;
    Unit *unit = staging->schedule->unit;
    AccessList stores = {0};
    for (int i = 0; i < staging->accesses.count; i++)
        if (!staging->accesses.items[i].load)
            UNIT_PUSH(unit, stores, staging->accesses.items[i]);
    Region region = region_of(unit, staging->facts, stores, false);
    const Expr *inside = expr_bool(unit, true);
    for (int i = 0; i < staging->array->rank; i++)
        inside = condition_and(unit, inside,
                               condition_within(unit, subscripts[i], region.spans[i].first,
                                                index_plus(unit, region.spans[i].last, 1)));
    return inside;
}

/* The padding goes into the buffer when it is one fixed value and the halo holds every access. */
static const Expr *common_padding(const Box *box)
{
    const Staging *staging = box->staging;
    const Expr *padding = NULL;
    for (int i = 0; i < staging->array->rank; i++)
        if (box->region.spans[i].whole)
            return NULL;
    for (int i = 0; !staging->written && i < staging->accesses.count; i++) {
        const Expr *load = staging->accesses.items[i].load;
        if (load->kind != EXPR_PADDED_LOAD)
            continue;
        const Expr *value = load->operands[load->count - 1];
        bool fixed = expr_is_constant(value) ||
                     (value->kind == EXPR_SYMBOL && value->symbol->kind == SYMBOL_SCALAR);
        if (!fixed || (padding && padding != value))
            return NULL;
        padding = value;
    }
    return padding;
}

static const char *stem_for(const Staging *staging, int dimension)
{
    const Access *access = &staging->accesses.items[0];
    for (int i = 0; i < access->loops.count; i++)
        if (expr_uses(access->subscripts[dimension], access->loops.items[i]->symbol))
            return access->loops.items[i]->symbol->stem;
    return "e";
}

bool staging_plan_box(Staging *staging)
{
    Unit *unit = staging->schedule->unit;
    const Array *array = staging->array;
    staging->region = region_of(unit, staging->facts, staging->accesses,
                                !staging->written && !staging->options->without_halo);
    Box box = {staging, staging->region, NULL, -1};
    if (!find_places(&box) || (staging->options->slide && !plan_slide(&box)))
        return false;

    const Expr **coordinates = UNIT_NEW(unit, const Expr *, array->rank);
    Transfer transfer = {.array = UNIT_NEW(unit, const Expr *, array->rank)};
    staging->extents = UNIT_NEW(unit, const Expr *, array->rank);
    for (int place = 0; place < array->rank; place++)
        for (int i = 0; i < array->rank; i++)
            if (box.places[i] == place) {
                coordinates[i] = staging_counter(staging, place, stem_for(staging, i));
                transfer.array[i] = region_subscript(unit, &box.region, i, coordinates[i]);
                staging->extents[place] = box.region.spans[i].extent;
            }
    staging_make_buffer(staging, array->rank, staging->extents);
    transfer.buffer = staging_subscripts(staging);
    place_subscripts(&box, coordinates, transfer.buffer);

    /* A sliding window keeps elements for later iterations, whose guards differ. */
    ExprList guards = staging->options->slide ? (ExprList){0} : common_guards(&box, coordinates);
    staging->is_exact = staging->overwritten = is_overwritten(&box, coordinates, guards);
    staging->padding = common_padding(&box);
    transfer.guard = condition_join(unit, guards);
    if (!staging->padding)
        transfer.guard =
            condition_and(unit, transfer.guard, condition_in_bounds(unit, array, transfer.array));
    transfer.written = staging->written ? written_part(&box, transfer.array) : NULL;
    UNIT_PUSH(unit, staging->transfers, transfer);
    staging->body = accesses_redirect(unit, staging->body,
                                      &(Redirection){.from = array,
                                                     .to = staging->buffer,
                                                     .drop_padding = staging->padding != NULL,
                                                     .move = move_into_box,
                                                     .context = &box});
    return true;
}
