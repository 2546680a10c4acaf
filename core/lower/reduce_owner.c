/* The owner method. Each part of a loop owns as large a share of the array's rows, and updates them
 * in place. What it adds to other rows goes to a private copy, of which only the pages that it
 * touches are cleared and merged. Where a mesh's nodes follow its elements, those are few. */
#include "core/lower/reduce.h"
#include "core/schedule/nest.h"

enum { PAGE_ROWS = 256, MOST_OWNING_GROUPS = 256, LEAST_LISTED_ROWS = 8, MOST_LISTED_ROWS = 512 };

typedef struct {
    const Array *array;
    Rows rows;
    Update update;
    const Expr *part, *share, *elements;
    const Array *copies;  /* [parts][elements] */
    const Array *touched; /* [parts][pages] */
} Owner;

static const Stmt *loop_to(Unit *unit, const Expr *counter, const Expr *end, LoopPlan plan,
                           const Stmt *body)
{
    return nest_loops(unit, 1, &counter->symbol, &end, plan, body);
}

static const Expr *new_counter(Unit *unit, const char *stem)
{
    return expr_symbol(unit, nest_counter(unit, stem));
}

static const Stmt *over_page(Unit *unit, const Owner *owner, const Expr *page, const Expr *element,
                             const Stmt *body)
{
    const Expr *length = index_times(unit, owner->rows.length, PAGE_ROWS);
    const Expr *first = index_multiply(unit, page, length);
    const Expr *end = expr_binary(unit, EXPR_MIN, index_add(unit, first, length), owner->elements);
    return stmt_loop(unit, body->position, element->symbol, first, end, body);
}

static const Expr *is_touched(Unit *unit, const Owner *owner, const Expr *part, const Expr *page)
{
    return expr_cast(unit, TYPE_BOOL,
                     expr_load(unit, owner->touched, (const Expr *[]){part, page}));
}

static const Stmt *set_touched(Unit *unit, const Owner *owner, const Expr *page, bool value)
{
    return stmt_store(unit, owner->array->position, owner->touched,
                      (const Expr *[]){owner->part, page}, UPDATE_NONE,
                      expr_integer(unit, TYPE_U8, value));
}

static const Stmt *touch_page(Unit *unit, const Owner *owner, const Expr *row)
{
    const Expr *page = expr_binary(unit, EXPR_FLOOR_DIVIDE, row, expr_index(unit, PAGE_ROWS)),
               *element = new_counter(unit, "e");
    const Stmt *clear = stmt_store(unit, owner->array->position, owner->copies,
                                   (const Expr *[]){owner->part, element}, UPDATE_NONE,
                                   update_identity(unit, owner->update, owner->array->type));
    return stmt_if(unit, clear->position,
                   condition_not(unit, is_touched(unit, owner, owner->part, page)),
                   stmt_pair(unit, over_page(unit, owner, page, element, clear),
                             set_touched(unit, owner, page, true)),
                   NULL);
}

static const Stmt *update_copy(Unit *unit, const Stmt *store, void *context)
{
    const Owner *owner = context;
    const Expr *subscripts[] = {owner->part, array_offset(unit, store->array, store->subscripts)};
    return stmt_store(unit, store->position, owner->copies, subscripts, store->update,
                      store->value);
}

/* The row of an update, or of a nest that is certain to update that row and does nothing else. */
static const Expr *only_row(Unit *unit, const Owner *owner, const Stmt *stmt)
{
    if (stmt->kind == STMT_STORE && array_storage(stmt->array) == owner->array)
        return rows_locate(unit, owner->rows, stmt);
    const Expr *row = stmt->kind == STMT_LOOP && constant_extent(unit, stmt) > 0
                          ? only_row(unit, owner, stmt->body)
                          : NULL;
    return row && !expr_uses(row, stmt->symbol) ? row : NULL;
}

/* Unsigned, so that one comparison tests both ends of the share. */
static const Expr *is_own(Unit *unit, const Owner *owner, const Expr *row)
{
    const Expr *within = index_subtract(unit, row, index_multiply(unit, owner->part, owner->share));
    return expr_binary(unit, EXPR_LESS, expr_cast(unit, TYPE_U64, within),
                       expr_cast(unit, TYPE_U64, owner->share));
}

static const Stmt *route_updates(Unit *unit, const Stmt *stmt, void *context)
{
    const Owner *owner = context;
    const Expr *row = only_row(unit, owner, stmt);
    if (!row)
        return stmt_map_children(unit, stmt, route_updates, context);
    return stmt_if(unit, stmt->position, is_own(unit, owner, row), stmt,
                   stmt_pair(unit, touch_page(unit, owner, row),
                             reduce_map_updates(unit, stmt, owner->array, update_copy, context)));
}

/* The elements of an input from which a nest takes its rows, if it walks a run of them in full. */
typedef struct {
    const Array *table;
    const Expr *first;
    int64_t count;
} RowList;

static RowList row_list(Unit *unit, const Owner *owner, const Stmt *nest)
{
    AccessList updates = accesses_collect(unit, NULL, nest, owner->array);
    const Access *update = updates.count == 1 ? updates.items : NULL;
    const Expr *load = update ? rows_locate(unit, owner->rows, update->stmt) : NULL;
    load = load && load->kind == EXPR_CAST ? load->operands[0] : load;
    if (!load || load->kind != EXPR_LOAD || load->array->kind != ARRAY_INPUT ||
        update->conditional || update->guards.count)
        return (RowList){0};
    RowList list = {load->array, flat_offset(unit, NULL, load->array, load->operands), 1};
    for (int i = update->loops.count - 1; i >= 0; i--) {
        const Stmt *loop = update->loops.items[i];
        int64_t step = 0, extent = constant_extent(unit, loop);
        if (extent < 1 || !index_step(unit, list.first, loop->symbol, &step) ||
            (step && step != list.count) || list.count * extent > MOST_LISTED_ROWS)
            return (RowList){0};
        list.count *= step ? extent : 1;
        list.first =
            index_normal(unit, expr_substitute(unit, list.first, loop->symbol, loop->first));
    }
    return list.first->has_load ? (RowList){0} : list;
}

/* Vectors find the least and the greatest row of a whole nest, which is mostly all its part's own.
 */
static const Stmt *route_nests(Unit *unit, const Stmt *stmt, void *context)
{
    const Owner *owner = context;
    RowList list = stmt->kind == STMT_LOOP ? row_list(unit, owner, stmt) : (RowList){0};
    if (list.count < LEAST_LISTED_ROWS)
        return only_row(unit, owner, stmt) ? route_updates(unit, stmt, context)
                                           : stmt_map_children(unit, stmt, route_nests, context);
    const Expr *elements = index_normal(unit, array_elements(unit, list.table));
    Array *flat = array_new(unit, ARRAY_VIEW, list.table->type, list.table->name, 1, &elements);
    flat->base = list.table;
    int64_t lanes = LEAST_LISTED_ROWS;
    const Expr *lane = new_counter(unit, "lane"), *all_own = expr_bool(unit, true);
    StmtList steps = {0};
    for (Update update = UPDATE_MIN; update <= UPDATE_MAX; update++) {
        const Expr *rows = NULL;
        for (int64_t start = 0; start < list.count; start += lanes) {
            const Expr *offset =
                index_plus(unit, index_add(unit, list.first, lane),
                           start + lanes > list.count ? list.count - lanes : start);
            const Expr *more = expr_load(unit, flat, &offset);
            rows = rows ? expr_binary(unit, update_operator(update), rows, more) : more;
        }
        const Array *bound = reduce_temporary(
            unit, list.table, update == UPDATE_MIN ? "least" : "greatest", flat->type, 0, NULL);
        UNIT_PUSH(unit, steps, stmt_declare(unit, bound));
        UNIT_PUSH(unit, steps,
                  stmt_store(unit, stmt->position, bound, NULL, UPDATE_NONE,
                             update_identity(unit, update, flat->type)));
        UNIT_PUSH(unit, steps,
                  loop_to(unit, lane, expr_index(unit, lanes), (LoopPlan){.mode = LOOP_VECTOR},
                          stmt_store(unit, stmt->position, bound, NULL, update, rows)));
        all_own = condition_and(
            unit, all_own,
            is_own(unit, owner, expr_cast(unit, TYPE_INDEX, expr_load(unit, bound, NULL))));
    }
    UNIT_PUSH(unit, steps,
              stmt_if(unit, stmt->position, all_own, stmt, route_updates(unit, stmt, context)));
    return stmt_block(unit, steps.items, steps.count);
}

/* Parts are added in their order, so the result is the same in every run. */
static const Stmt *merge_pages(Unit *unit, const Owner *owner, LoopPlan plan)
{
    Array *flat =
        array_new(unit, ARRAY_VIEW, owner->array->type, owner->array->name, 1, &owner->elements);
    flat->base = owner->array;
    const Expr *part = new_counter(unit, "part"), *page = new_counter(unit, "page"),
               *element = new_counter(unit, "e");
    const Stmt *add = stmt_store(unit, owner->array->position, flat, &element, owner->update,
                                 expr_load(unit, owner->copies, (const Expr *[]){part, element}));
    add = stmt_if(unit, add->position, is_touched(unit, owner, part, page),
                  over_page(unit, owner, page, element, reduce_merge(unit, add, add->value)), NULL);
    return loop_to(unit, page, owner->touched->shape[1], plan,
                   loop_to(unit, part, owner->touched->shape[0], (LoopPlan){0}, add));
}

static bool check_groups(Unit *unit, const Facts *facts, const Stmt *loop)
{
    int64_t groups = constant_extent(unit, loop);
    bool alone = !stmt_is_item_loop(loop) && !stmt_find_mode(loop->body, LOOP_BOUND);
    for (const Facts *link = facts; link; link = link->outer)
        alone &= !link->loop || link->loop->plan.mode != LOOP_BOUND;
    return (alone && groups >= 0 && groups <= MOST_OWNING_GROUPS) ||
           diagnose(&unit->diagnostic, loop->plan.request,
                    "the owner method needs loop '%s' to be the only bound one, over a fixed "
                    "number of groups, %d at most; split it into parts, or use the atomic method",
                    loop->symbol->name, MOST_OWNING_GROUPS);
}

Surrounded reduce_by_owner(Lowering *lowering, const Facts *facts, const Stmt *loop,
                           const Array *array)
{
    Unit *unit = lowering->unit;
    Surrounded result = {stmt_empty(unit), loop, stmt_empty(unit)};
    if (loop->plan.mode == LOOP_BOUND && !check_groups(unit, facts, loop))
        return result;
    Division division = reduce_divide(lowering, facts, loop);
    int64_t parts = simplify_expr(unit, NULL, division.parts)->integer;
    if (parts < 2)
        return (Surrounded){result.before, stmt_with_body(unit, division.outer, division.work),
                            result.after};

    AccessList updates = accesses_collect(unit, NULL, loop, array);
    Owner owner = {.array = array,
                   .rows = rows_of(unit, updates),
                   .update = accesses_common_update(updates),
                   .part = division.part,
                   .elements = index_normal(unit, array_elements(unit, array))};
    const Expr *pages = index_ceiling_divide(unit, owner.rows.count, PAGE_ROWS),
               *page = new_counter(unit, "page");
    owner.share = index_ceiling_divide(unit, owner.rows.count, parts);
    owner.copies = reduce_temporary(unit, array, "parts", array->type, 2,
                                    (const Expr *[]){division.parts, owner.elements});
    owner.touched = reduce_temporary(unit, array, "touched", TYPE_U8, 2,
                                     (const Expr *[]){division.parts, pages});
    const Stmt *untouch =
        loop_to(unit, page, pages, (LoopPlan){0}, set_touched(unit, &owner, page, false));
    LoopPlan plan = {
        .mode = loop->plan.mode, .axis = loop->plan.axis, .request = loop->plan.request};
    return (Surrounded){
        stmt_pair(unit, stmt_declare(unit, owner.copies), stmt_declare(unit, owner.touched)),
        stmt_with_body(unit, division.outer,
                       stmt_pair(unit, untouch, route_nests(unit, division.work, &owner))),
        merge_pages(unit, &owner, plan)};
}
