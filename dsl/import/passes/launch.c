/* The work-items, and how many there are. Until that is settled, an open size stands for the number
 * of groups; where groups do not matter, each item is one. */
#include "core/analysis/simplify.h"
#include "dsl/import/passes/passes.h"

#include <inttypes.h>

enum { AXES = 3, GUESSED_ITEMS = 16, MOST_ITEMS = 1 << 16 };

static Symbol *new_symbol(Unit *unit, SymbolKind kind, const char *stem, int axis)
{
    return symbol_new(unit, kind, TYPE_INDEX,
                      arena_format(&unit->arena, "%s_%c", stem, "xyz"[axis]));
}

static ExprList read_extents(Importer *importer, const char *option, const char *text)
{
    if (text && !importer->request->source.is_opencl)
        importer_fail(importer, NO_POSITION, "%s is for OpenCL C, and %s is C; leave it out",
                      option, importer->request->source.path);
    ExprList extents = text ? parameters_read_formulas(importer, option, text) : (ExprList){0};
    if (extents.count > AXES)
        importer_fail(importer, NO_POSITION, "%s cannot be '%s'; give one to three extents", option,
                      text);
    return extents;
}

static void apply_global(Importer *importer, Dimension *dimension, const Expr *global)
{
    int64_t items = dimension->items->integer;
    if (!expr_is_constant(global)) {
        dimension->groups = index_ceiling_divide(importer->unit, global, items);
        dimension->open = NULL;
        return;
    }
    if (dimension->local && global->integer % dimension->local)
        importer_fail(importer, NO_POSITION,
                      "--global %" PRId64 " is no multiple of the group's %" PRId64
                      " items; round it up, or give another --local",
                      global->integer, dimension->local);
    dimension->given = global->integer / items;
}

void launch_prepare(Importer *importer)
{
    Unit *unit = importer->unit;
    bool has_items = importer->is_survey || importer->has_groups;
    ExprList global = read_extents(importer, "--global", importer->request->global);
    for (int i = 0; i < AXES; i++) {
        Dimension *dimension = &importer->dimensions[i];
        Symbol *open = new_symbol(unit, SYMBOL_SIZE, has_items ? "groups" : "items", i);
        open->is_derived = true;
        *dimension = (Dimension){
            .group = new_symbol(unit, SYMBOL_LOOP, has_items ? "group" : "item", i),
            .item = has_items ? new_symbol(unit, SYMBOL_LOOP, "item", i) : NULL,
            .groups = expr_symbol(unit, open),
            .items = importer->is_survey
                         ? expr_symbol(unit, new_symbol(unit, SYMBOL_SIZE, "local", i))
                         : expr_index(unit, has_items ? dimension->local : 1),
            .open = open,
            .local = dimension->local,
        };
        if (!importer->is_survey && global.count)
            apply_global(importer, dimension,
                         i < global.count ? global.items[i] : expr_index(unit, 1));
    }
}

static bool is_of_groups(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_BARRIER ||
           (stmt->kind == STMT_DECLARE && stmt->array->memory == MEMORY_LOCAL);
}

/* Whether the group and the item are used only to make the global number. */
static bool only_numbers_items(Importer *importer, const Dimension *dimension)
{
    Unit *unit = importer->unit;
    const Expr *start = index_multiply(unit, expr_symbol(unit, dimension->group), dimension->items);
    const Expr *item = index_subtract(unit, expr_symbol(unit, dimension->item), start);
    const Stmt *body =
        simplify_stmt(unit, NULL, stmt_substitute(unit, importer->body, dimension->item, item));
    return !stmt_uses(body, dimension->group) && !stmt_uses(body, dimension->items->symbol) &&
           !stmt_uses(body, dimension->open);
}

/* The extent of a local array that the item's number subscripts, or else a guess. */
static int64_t guess_items(Importer *importer, const Dimension *dimension)
{
    if (!stmt_uses(importer->body, dimension->item) &&
        !stmt_uses(importer->body, dimension->items->symbol))
        return 1;
    UseList uses = uses_collect(importer, NULL);
    int64_t items = 0;
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        const Array *array = use->element->array;
        for (int i = 0; array->memory == MEMORY_LOCAL && i < array->rank; i++)
            if (use->element->operands[i] == expr_symbol(importer->unit, dimension->item) &&
                !parameter_of_array(importer, array) &&
                (!items || array->shape[i]->integer < items))
                items = array->shape[i]->integer;
    }
    return items ? items : GUESSED_ITEMS;
}

void launch_choose_groups(Importer *importer)
{
    const ImportRequest *request = importer->request;
    ExprList local = read_extents(importer, "--local", request->local);
    importer->has_groups = stmt_find(importer->body, is_of_groups, NULL);
    for (int i = 0; importer->asks_for_groups && i < AXES; i++)
        importer->has_groups |= !only_numbers_items(importer, &importer->dimensions[i]);

    const int64_t *required = importer->syntax.required_items;
    int64_t items[AXES], total = 1;
    for (int i = 0; i < AXES; i++) {
        if (i < local.count && !expr_is_constant(local.items[i]))
            importer_fail(importer, NO_POSITION, "--local cannot be '%s'; give plain numbers",
                          request->local);
        items[i] = i < local.count        ? local.items[i]->integer
                   : local.count          ? 1
                   : required[i]          ? required[i]
                   : importer->has_groups ? guess_items(importer, &importer->dimensions[i])
                                          : 0;
        total *= items[i] > MOST_ITEMS ? MOST_ITEMS + 1 : items[i];
        if (total > MOST_ITEMS)
            importer_fail(importer, NO_POSITION,
                          "a group may have %d items at most; give a smaller --local", MOST_ITEMS);
        if (required[i] && items[i] != required[i])
            importer_fail(importer, importer->syntax.entry->position,
                          "--local %s differs from the kernel's reqd_work_group_size; leave it out",
                          request->local);
        importer->dimensions[i].local = importer->has_groups || required[i] ? items[i] : 0;
    }
    if (importer->has_groups && !local.count && !required[0])
        importer_note(importer,
                      "groups are taken to have %" PRId64 " x %" PRId64 " x %" PRId64
                      " items; if the host launches others, give --local",
                      items[0], items[1], items[2]);
}

static const Stmt *loop_to(Importer *importer, const Symbol *counter, const Expr *end,
                           const Stmt *body)
{
    Unit *unit = importer->unit;
    return counter ? stmt_loop(unit, importer->syntax.entry->position, counter, expr_index(unit, 0),
                               end, body)
                   : body;
}

const Stmt *launch_over_items(Importer *importer, const Stmt *body)
{
    for (const Dimension *axis = importer->dimensions; axis < importer->dimensions + AXES; axis++)
        body = loop_to(importer, axis->item, axis->items, body);
    return body;
}

const Stmt *launch_over_groups(Importer *importer, const Stmt *body)
{
    for (const Dimension *axis = importer->dimensions; axis < importer->dimensions + AXES; axis++)
        body = loop_to(importer, axis->group, axis->groups, body);
    return body;
}

const Facts *launch_facts(Importer *importer)
{
    const Facts *facts = importer->facts;
    const Stmt *nest =
        launch_over_groups(importer, launch_over_items(importer, stmt_empty(importer->unit)));
    for (; nest->kind == STMT_LOOP; nest = nest->body)
        facts = facts_in_body(importer->unit, facts, nest);
    return facts;
}

static void settle(Importer *importer, Dimension *dimension, const Expr *groups)
{
    const Symbol *open = dimension->open;
    dimension->open = NULL;
    importer_substitute(importer, open, simplify_expr(importer->unit, importer->facts, groups));
    if (expr_is_integer(groups, 1))
        importer_substitute(importer, dimension->group, expr_index(importer->unit, 0));
}

static bool is_open(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_SYMBOL && expr->symbol->is_derived;
}

bool launch_is_open(const Expr *expr)
{
    return expr_find(expr, is_open, NULL);
}

static bool is_settled(const Expr *limit)
{
    return expr_is_of_parameters(limit) && !launch_is_open(limit);
}

/* Whether the user's number of groups is so many, or with `may_exceed` more. The sizes that have no
 * value yet then take that of the launch. */
static bool agrees(Importer *importer, const Dimension *dimension, const Expr *groups,
                   bool may_exceed)
{
    if (!dimension->given)
        return true;
    LIST(Parameter *) tried = {0};
    for (int i = 0; i < importer->parameters.count; i++) {
        Parameter *parameter = importer->parameters.items[i];
        if (parameter->value || !parameter->symbol || !expr_uses(groups, parameter->symbol))
            continue;
        parameter->value = expr_index(
            importer->unit,
            parameter->role == ROLE_SIZE ? dimension->given * dimension->items->integer : 1);
        UNIT_PUSH(importer->unit, tried, parameter);
    }
    int64_t value = 0;
    bool does = defaults_evaluate(importer, groups, &value) &&
                (value == dimension->given || (may_exceed && value < dimension->given));
    for (int i = 0; i < tried.count; i++)
        if (does && tried.items[i]->role == ROLE_SIZE)
            tried.items[i]->is_fixed = true;
        else
            tried.items[i]->value = NULL;
    return does;
}

/* The groups past which no item stores a result, or NULL. */
static const Expr *groups_that_store(Importer *importer, const Dimension *dimension)
{
    Unit *unit = importer->unit;
    const Expr *start = index_multiply(unit, expr_symbol(unit, dimension->group), dimension->items);
    const Expr *last = NULL;
    UseList uses = uses_collect(importer, NULL);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        if (!use->is_store || use->element->array->kind == ARRAY_TEMPORARY)
            continue;
        const Expr *limit = limit_of(unit, use->facts, start, BOUND_UPPER, is_settled);
        if (!limit)
            return NULL;
        last = limit_greater(unit, last, limit);
    }
    return last ? index_ceiling_divide(unit, index_plus(unit, last, 1), dimension->items->integer)
                : NULL;
}

static bool is_read(Importer *importer, const Dimension *dimension, const Symbol *symbol)
{
    const Stmt *loop = stmt_find_loop(importer->body, dimension->group);
    return loop && stmt_uses(loop->body, symbol);
}

/* Whether the items only share out one loop, each taking every so many iterations. Then any number
 * of them does the same, and one is the plainest. */
static bool shares_one_loop(Importer *importer, const Dimension *dimension)
{
    Unit *unit = importer->unit;
    const Stmt *items = stmt_find_loop(importer->body, dimension->group);
    const Stmt *loop = items ? items->body : NULL;
    if (importer->has_groups || !loop || loop->kind != STMT_LOOP ||
        !expr_is_integer(loop->first, 0) || loop->end->kind != EXPR_FLOOR_DIVIDE ||
        loop->end->operands[1] != dimension->groups)
        return false;
    const Expr *item = expr_symbol(unit, dimension->group);
    const Expr *end =
        index_add(unit, loop->end->operands[0], index_subtract(unit, item, dimension->groups));
    const Expr *skipped = index_multiply(unit, expr_symbol(unit, loop->symbol), dimension->groups);
    const Stmt *body = simplify_stmt(
        unit, NULL,
        stmt_substitute(unit, loop->body, dimension->group, index_subtract(unit, item, skipped)));
    return !expr_uses(end, dimension->group) && !expr_uses(end, dimension->open) &&
           !stmt_uses(body, loop->symbol) && !stmt_uses(body, dimension->open);
}

void launch_settle_by_guards(Importer *importer)
{
    /* One axis may be limited by another, which must be settled first. */
    for (int i = 2 * AXES - 1; i >= 0; i--) {
        Dimension *dimension = &importer->dimensions[i % AXES];
        if (dimension->open && shares_one_loop(importer, dimension))
            settle(importer, dimension, expr_index(importer->unit, 1));
        if (!dimension->open || is_read(importer, dimension, dimension->open))
            continue;
        bool is_single = dimension->given <= 1 && !is_read(importer, dimension, dimension->group);
        const Expr *groups =
            is_single ? expr_index(importer->unit, 1) : groups_that_store(importer, dimension);
        if (groups && agrees(importer, dimension, groups, true))
            settle(importer, dimension, groups);
    }
}

/* As many groups as the rows of the arrays have room for, or NULL. */
static const Expr *groups_in_rows(Importer *importer, const Dimension *dimension)
{
    Unit *unit = importer->unit;
    const Expr *groups = NULL, *open = expr_symbol(unit, dimension->open);
    for (int i = 0; i < importer->assumptions.count; i++) {
        const Expr *margin = importer->assumptions.items[i];
        int64_t step = polynomial_coefficient(polynomial_of(unit, margin), open);
        const Expr *room = index_subtract(unit, margin, index_times(unit, open, step));
        if (step >= 0 || !is_settled(room))
            continue;
        room = expr_binary(unit, EXPR_FLOOR_DIVIDE, room, expr_index(unit, -step));
        groups =
            groups ? simplify_expr(unit, NULL, expr_binary(unit, EXPR_MIN, groups, room)) : room;
    }
    return groups;
}

void launch_settle_rest(Importer *importer)
{
    for (int i = 0; i < AXES; i++) {
        Dimension *dimension = &importer->dimensions[i];
        if (!dimension->open)
            continue;
        const Expr *groups = importer->has_groups ? NULL : groups_in_rows(importer, dimension);
        if (groups && agrees(importer, dimension, groups, false)) {
            if (!dimension->given)
                importer_note(importer,
                              "axis %d of the launch is taken to span the rows of the "
                              "arrays; if it does not, give --global",
                              i);
            settle(importer, dimension, groups);
            continue;
        }
        Parameter *size = parameter_add_size(importer, dimension->open->name);
        size->is_fixed = dimension->given;
        size->is_groups = importer->has_groups;
        size->value = size->is_fixed ? expr_index(importer->unit, dimension->given) : NULL;
        importer_note(importer,
                      "the new size '%s' counts the %s along axis %d; --global can give "
                      "a formula of the arguments in its place",
                      size->name, importer->has_groups ? "groups" : "work-items", i);
        settle(importer, dimension, expr_symbol(importer->unit, size->symbol));
    }
}

typedef struct {
    const Symbol *counter;
    const Expr *shift;
} Shift;

static const Stmt *shift_loop(Unit *unit, const Stmt *loop, void *context)
{
    const Shift *shift = context;
    if (loop->kind != STMT_LOOP || loop->symbol != shift->counter)
        return loop;
    return stmt_with_range(unit, loop, index_add(unit, loop->first, shift->shift),
                           index_add(unit, loop->end, shift->shift), loop->body);
}

/* After `int j = get_global_id(0) + k`, the loop is over j. */
static void name_counter(Importer *importer, Symbol *counter, bool may_shift)
{
    Unit *unit = importer->unit;
    const Expr *old = expr_symbol(unit, counter);
    for (int i = 0; i < importer->hints.count; i++) {
        const Hint *hint = &importer->hints.items[i];
        const Expr *shift =
            hint->value->type == TYPE_INDEX ? index_subtract(unit, hint->value, old) : NULL;
        if (!shift || !(expr_is_integer(shift, 0) || (may_shift && expr_is_of_parameters(shift))))
            continue;
        counter->name = hint->variable->name;
        importer->body = stmt_rewrite(unit, importer->body, shift_loop, &(Shift){counter, shift});
        importer_substitute(importer, counter, index_subtract(unit, old, shift));
        return;
    }
}

void launch_name_counters(Importer *importer)
{
    for (int i = 0; i < AXES; i++) {
        name_counter(importer, importer->dimensions[i].group, !importer->has_groups);
        if (importer->has_groups)
            name_counter(importer, importer->dimensions[i].item, false);
    }
}
