/* The owner method. Each part of a loop owns as large a share of the array's rows, and updates them
 * in place. What it adds to other rows goes to a private copy, of which only the pages that it
 * touches are cleared and merged. Where a mesh's nodes follow its elements, those are few. */
#include "core/lower/reduce.h"
#include "core/schedule/nest.h"

enum { PAGE_ROWS = 256, MOST_OWNING_GROUPS = 256 };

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

static const Stmt *route_updates(Unit *unit, const Stmt *stmt, void *context)
{
    const Owner *owner = context;
    const Expr *row = only_row(unit, owner, stmt);
    if (!row)
        return stmt_map_children(unit, stmt, route_updates, context);
    /* Unsigned, so that one comparison tests both ends of the share. */
    const Expr *within = index_subtract(unit, row, index_multiply(unit, owner->part, owner->share));
    const Expr *is_own = expr_binary(unit, EXPR_LESS, expr_cast(unit, TYPE_U64, within),
                                     expr_cast(unit, TYPE_U64, owner->share));
    return stmt_if(unit, stmt->position, is_own, stmt,
                   stmt_pair(unit, touch_page(unit, owner, row),
                             reduce_map_updates(unit, stmt, owner->array, update_copy, context)));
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
                       stmt_pair(unit, untouch, route_updates(unit, division.work, &owner))),
        merge_pages(unit, &owner, plan)};
}
