/* The first extent of each array that a pointer gave none: as far as the subscripts reach, or that
 * of another array with the same subscript, or else a new size. */
#include "dsl/import/passes/passes.h"

static bool is_waiting(const Parameter *parameter)
{
    return parameter && parameter->array && parameter->array->rank && !parameter->has_first_extent;
}

/* Positions are taken to start at 0, so one that is subtracted adds nothing to the reach. */
static const Expr *without_subtracted_positions(Unit *unit, const Expr *index)
{
    Polynomial polynomial = polynomial_of(unit, index);
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++)
        if (term->coefficient < 0 && term->atom->kind == EXPR_SYMBOL &&
            term->atom->symbol->kind == SYMBOL_SCALAR)
            index = index_subtract(unit, index, index_times(unit, term->atom, term->coefficient));
    return index;
}

/* Whether a flag seems to stand for a test that keeps this very subscript inside another array. */
static bool is_guarded_by_flag(Importer *importer, const Use *use, const Expr *limit)
{
    const Expr *subscript = use->element->operands[0];
    UseList others = use->is_under_flag && !expr_is_constant(limit) ? uses_collect(importer, NULL)
                                                                    : (UseList){0};
    for (const Use *other = others.items; other < others.items + others.count; other++) {
        if (other->is_under_flag || other->element->array->kind != ARRAY_INOUT ||
            !other->element->count || other->element->operands[0] != subscript)
            continue;
        const Expr *tested =
            limit_of(importer->unit, other->facts, subscript, BOUND_UPPER, expr_is_of_sizes);
        if (tested && !index_distance(importer->unit, tested, limit, &(int64_t){0}))
            return true;
    }
    return false;
}

/* NULL if no use is limited by the sizes. Those that are not go to `open`. */
static const Expr *reach_of(Importer *importer, const Array *array, UseList *open)
{
    Unit *unit = importer->unit;
    UseList uses = uses_collect(importer, array);
    const Expr *extent = NULL;
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        const Expr *subscript = use->element->operands[0];
        const Expr *limit = limit_of(unit, use->facts, subscript, BOUND_UPPER, expr_is_of_sizes);
        if (!limit && !use->is_under_flag)
            limit = limit_of(unit, use->facts, without_subtracted_positions(unit, subscript),
                             BOUND_UPPER, expr_is_of_sizes);
        if (limit && !is_guarded_by_flag(importer, use, limit))
            extent = limit_greater(unit, extent, index_plus(unit, limit, 1));
        else if (use->is_store || array->memory != MEMORY_LOCAL) /* what is read was stored */
            UNIT_PUSH(unit, *open, *use);
    }
    return extent;
}

static const Expr *borrowed_extent(Importer *importer, const Expr *subscript)
{
    UseList uses = uses_collect(importer, NULL);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        const Array *array = use->element->array;
        for (int i = is_waiting(parameter_of_array(importer, array)); i < array->rank; i++)
            if (array->kind == ARRAY_INOUT &&
                index_distance(importer->unit, use->element->operands[i], subscript, &(int64_t){0}))
                return array->shape[i];
    }
    return NULL;
}

/* Beside `x[i]`, both `x[k]` and `x[index[i]]` are taken to lie within its reach. */
static bool is_one_place(Unit *unit, const Expr *subscript)
{
    Polynomial polynomial = polynomial_of(unit, subscript);
    return expr_is_of_parameters(subscript) ||
           (polynomial.count == 1 && polynomial.terms->atom->kind == EXPR_CAST);
}

static void settle_open(Importer *importer, Parameter *parameter)
{
    Unit *unit = importer->unit;
    UseList open = {0};
    const Expr *reach = reach_of(importer, parameter->array, &open), *extent = reach;
    bool is_known = true, is_of_data = false;
    for (int i = 0; i < open.count; i++) {
        const Expr *subscript = open.items[i].element->operands[0];
        is_of_data |=
            !limit_of(unit, open.items[i].facts, subscript, BOUND_UPPER, expr_is_of_parameters);
        if (reach && !expr_is_constant(reach) && is_one_place(unit, subscript))
            continue;
        const Expr *borrowed = borrowed_extent(importer, subscript);
        extent = borrowed ? limit_greater(unit, extent, borrowed) : extent;
        is_known &= borrowed != NULL;
    }
    if (!is_known || !extent) {
        bool has_rows = parameter->array->rank > 1;
        Parameter *size =
            parameter_add_size(importer, arena_format(&unit->arena, "%s_%s", parameter->name,
                                                      has_rows ? "rows" : "length"));
        size->is_extent = !is_of_data;
        extent = expr_symbol(unit, size->symbol);
        importer_note(importer,
                      "the extent of '%s' does not follow from the source, so it is the new size "
                      "'%s'; --shape %s=... can give a formula in its place",
                      parameter->name, size->name, parameter->name);
    }
    rows_set_first_extent(importer, parameter, extent);
}

static bool is_extent_of_a_grid(Importer *importer, const Expr *extent)
{
    for (int i = 0; i < importer->parameters.count; i++) {
        const Array *array = importer->parameters.items[i]->array;
        for (int j = 0; array && array->rank > 1 && j < array->rank; j++)
            if (array->shape[j] == extent)
                return true;
    }
    return false;
}

/* The interior of a grid stops short of its last rows, which are still part of the array. */
static const Expr *with_border(Importer *importer, const Array *array)
{
    Unit *unit = importer->unit;
    int64_t border = -polynomial_of(unit, array->shape[0]).constant;
    const Expr *whole = index_plus(unit, array->shape[0], border);
    if (border <= 0 || whole->kind != EXPR_SYMBOL)
        return array->shape[0];
    if (array->rank > 1 && is_extent_of_a_grid(importer, whole))
        return whole;
    UseList uses = uses_collect(importer, array);
    for (int i = 0; i < uses.count; i++)
        if (!facts_prove(unit, uses.items[i].facts,
                         condition_at_most(unit, expr_index(unit, border),
                                           uses.items[i].element->operands[0])))
            return array->shape[0];
    return whole;
}

static void need(Importer *importer, const Expr *margin)
{
    if (!expr_is_constant(margin))
        expr_list_add(importer->unit, &importer->needs, margin);
}

static void add_needs(Importer *importer, const Use *use, int dimension)
{
    Unit *unit = importer->unit;
    const Expr *subscript = use->element->operands[dimension];
    const Expr *last = index_plus(unit, use->element->array->shape[dimension], -1);
    const Expr *low = limit_of(unit, use->facts, subscript, BOUND_LOWER, expr_is_of_parameters);
    const Expr *high = limit_of(unit, use->facts, subscript, BOUND_UPPER, expr_is_of_parameters);
    const Parameter *extent =
        use->element->array->shape[dimension]->kind == EXPR_SYMBOL
            ? parameter_of(importer, use->element->array->shape[dimension]->symbol)
            : NULL;
    need(importer, last);
    if (low && !use->is_under_flag &&
        !facts_prove(unit, use->facts, condition_from_margin(unit, subscript)))
        need(importer, low);
    if (high && (!use->is_under_flag || (extent && extent->is_extent)) &&
        !facts_prove(unit, use->facts, condition_at_most(unit, subscript, last)) && high != last)
        need(importer, index_subtract(unit, last, high));
    /* Groups that overlap by a halo must still advance. */
    for (int i = 0; importer->has_groups && i < COUNT_OF(importer->dimensions); i++) {
        const Symbol *group = importer->dimensions[i].group;
        const Expr *step =
            index_subtract(unit, expr_substitute(unit, subscript, group, expr_index(unit, 1)),
                           expr_substitute(unit, subscript, group, expr_index(unit, 0)));
        if (expr_is_of_parameters(step) && polynomial_of(unit, step).constant > 1)
            need(importer, index_plus(unit, step, -polynomial_of(unit, step).constant / 2));
    }
}

/* The conditions on the parameters alone, under which the kernel does anything. */
static void need_work(Importer *importer, const Use *store)
{
    for (const Facts *facts = store->facts; facts; facts = facts->outer)
        if (facts->margin && expr_is_of_parameters(facts->margin))
            need(importer, facts->margin);
}

void find_extents(Importer *importer)
{
    int count = importer->parameters.count;
    LIST(Parameter *) measured = {0};
    for (int i = 0; i < count; i++) {
        Parameter *parameter = importer->parameters.items[i];
        UseList open = {0};
        const Expr *extent =
            is_waiting(parameter) ? reach_of(importer, parameter->array, &open) : NULL;
        if (extent && !open.count) {
            rows_set_first_extent(importer, parameter, extent);
            UNIT_PUSH(importer->unit, measured, parameter);
        }
    }
    for (int i = 0; i < count; i++) {
        if (is_waiting(importer->parameters.items[i])) {
            settle_open(importer, importer->parameters.items[i]);
            UNIT_PUSH(importer->unit, measured, importer->parameters.items[i]);
        }
    }
    for (int i = 0; i < 2 * measured.count; i++) {
        Parameter *parameter = measured.items[i % measured.count];
        rows_set_first_extent(importer, parameter, with_border(importer, parameter->array));
    }

    UseList uses = uses_collect(importer, NULL);
    bool has_work = false;
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        for (int i = 0; i < use->element->count; i++)
            add_needs(importer, use, i);
        if (use->is_store && use->element->array->kind != ARRAY_TEMPORARY && !has_work) {
            need_work(importer, use);
            has_work = true;
        }
    }
    for (int i = 0; i < COUNT_OF(importer->dimensions); i++)
        need(importer, index_plus(importer->unit, importer->dimensions[i].groups, -1));
    if (!has_work)
        importer_fail(importer, importer->syntax.entry->position,
                      "'%s' stores no result, so there is nothing to import; choose another with "
                      "--entry, or check the values of -D and --global",
                      importer->syntax.entry->text);
}
