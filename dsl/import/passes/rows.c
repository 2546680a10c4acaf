/* Turns `a[i * n + j]` into `a[i][j]`. The memory is the same either way, but schedules rely on `j`
 * staying inside its row. That is proved, or it is a stated assumption about the parameters, which
 * the reference tests whenever it runs. Otherwise the array stays flat. */
#include "core/analysis/simplify.h"
#include "dsl/import/passes/passes.h"

/* Values at which an assumption must hold to be believed. */
enum { TYPICAL_POSITION = 8, TYPICAL_SIZE = 100, TYPICAL_ROW = 1 << 20 };

typedef enum { CUT_IMPOSSIBLE, CUT_ASSUMED, CUT_PROVED } Certainty;

typedef struct {
    Certainty certainty;
    const Expr *row, *column;
    ExprList assumptions;
} Cut;

typedef struct {
    Importer *importer;
    const Array *from, *to;
    const Expr *length;
    UseList all;
} Cutter;

/* The terms of the index that are multiples of the length's leading term, divided by it. */
static const Expr *quotient_of(Unit *unit, const Expr *index, const Expr *length)
{
    Polynomial divisor = polynomial_of(unit, length), dividend = polynomial_of(unit, index);
    ExprList lead = {0};
    int64_t scale = divisor.constant;
    for (int i = 0; i < divisor.count; i++) {
        ExprList factors = atom_factors(unit, divisor.terms[i].atom);
        if (factors.count > lead.count) {
            lead = factors;
            scale = divisor.terms[i].coefficient;
        }
    }
    const Expr *quotient = expr_index(unit, lead.count ? 0 : dividend.constant / scale);
    for (int i = 0; i < dividend.count; i++) {
        ExprList factors = atom_factors(unit, dividend.terms[i].atom);
        int64_t coefficient = dividend.terms[i].coefficient;
        /* In rows of 16, a stride of 17 goes down the diagonal. */
        if (!lead.count && scale > 2 && (coefficient > 1 || coefficient < -1))
            coefficient += (coefficient - 1) % scale == 0 ? -1 : (coefficient + 1) % scale == 0;
        const Expr *term = expr_index(unit, coefficient / scale);
        bool *is_matched = UNIT_NEW(unit, bool, lead.count);
        int matched = 0;
        for (int j = 0; j < factors.count; j++) {
            int k = 0;
            while (k < lead.count && (is_matched[k] || lead.items[k] != factors.items[j]))
                k++;
            if (k < lead.count)
                matched += is_matched[k] = true;
            else
                term = index_multiply(unit, term, factors.items[j]);
        }
        if (matched == lead.count && coefficient % scale == 0)
            quotient = index_add(unit, quotient, term);
    }
    return quotient;
}

static const Expr *typical_value(Unit *unit, const Expr *expr, void *context)
{
    const Cutter *cutter = context;
    if (expr->kind != EXPR_SYMBOL || expr->type != TYPE_INDEX)
        return expr;
    const Parameter *parameter = parameter_of(cutter->importer, expr->symbol);
    for (int i = 0; i < COUNT_OF(cutter->importer->dimensions); i++) {
        const Dimension *dimension = &cutter->importer->dimensions[i];
        if (dimension->open == expr->symbol &&
            (dimension->given || !expr_uses(cutter->length, expr->symbol)))
            return expr_index(unit, dimension->given ? dimension->given : 1);
    }
    if (parameter && parameter->is_fixed)
        return parameter->value;
    if (expr_uses(cutter->length, expr->symbol))
        return expr_index(unit, TYPICAL_ROW);
    /* Beside a row of known length, what is still free can be made small. */
    int64_t known = 0;
    bool is_small = defaults_evaluate(cutter->importer, cutter->length, &known);
    return expr_index(unit, expr->symbol->kind == SYMBOL_SIZE ? (is_small ? 1 : TYPICAL_SIZE)
                                                              : (is_small ? 1 : TYPICAL_POSITION));
}

static Certainty judge_margin(const Cutter *cutter, const Facts *facts, const Expr *margin,
                              Cut *cut)
{
    Unit *unit = cutter->importer->unit;
    if (facts_prove(unit, facts, condition_from_margin(unit, margin)))
        return CUT_PROVED;
    const Expr *typical = expr_rewrite(unit, margin, typical_value, (void *)cutter);
    if (!expr_is_constant(typical) || typical->integer < 0 ||
        (expr_is_constant(cutter->length) && !launch_is_open(margin)))
        return CUT_IMPOSSIBLE;
    UNIT_PUSH(unit, cut->assumptions, margin);
    return CUT_ASSUMED;
}

static Certainty judge(const Cutter *cutter, const Use *use, Cut *cut)
{
    Unit *unit = cutter->importer->unit;
    const Expr *inside = condition_within(unit, cut->column, expr_index(unit, 0), cutter->length);
    if (facts_prove(unit, use->facts, inside))
        return CUT_PROVED;
    /* A flag may stand for a test of this very column, made where another array is read. */
    for (int i = 0;
         use->is_under_flag && !expr_is_of_parameters(cut->column) && i < cutter->all.count; i++)
        if (facts_prove(unit, cutter->all.items[i].facts, inside))
            return CUT_ASSUMED;
    const Expr *low = limit_of(unit, use->facts, cut->column, BOUND_LOWER, expr_is_of_parameters);
    const Expr *high = limit_of(unit, use->facts, cut->column, BOUND_UPPER, expr_is_of_parameters);
    Certainty below = low ? judge_margin(cutter, use->facts, low, cut) : CUT_IMPOSSIBLE;
    Certainty above =
        high ? judge_margin(cutter, use->facts,
                            index_subtract(unit, index_plus(unit, cutter->length, -1), high), cut)
             : CUT_IMPOSSIBLE;
    return below < above ? below : above;
}

static Cut cut_use(const Cutter *cutter, const Use *use)
{
    static const int carries[] = {0, -1, 1};
    Unit *unit = cutter->importer->unit;
    const Expr *index = use->element->operands[0], *length = cutter->length;
    Cut best = {CUT_IMPOSSIBLE, expr_binary(unit, EXPR_FLOOR_DIVIDE, index, length),
                expr_binary(unit, EXPR_MODULO, index, length)};
    const Expr *quotient = quotient_of(unit, index, length);
    for (int i = 0; i < COUNT_OF(carries) && best.certainty < CUT_PROVED; i++) {
        Cut cut = {.row = index_plus(unit, quotient, carries[i])};
        cut.column = index_subtract(unit, index, index_multiply(unit, cut.row, length));
        cut.certainty = judge(cutter, use, &cut);
        if (cut.certainty > best.certainty)
            best = cut;
    }
    return best;
}

static const Expr *cut_element(Unit *unit, const Use *use, void *context)
{
    const Cutter *cutter = context;
    if (use->element->array != cutter->from)
        return use->element;
    Cut cut = cut_use(cutter, use);
    for (int i = 0; i < cut.assumptions.count; i++)
        expr_list_add(unit, &cutter->importer->assumptions, cut.assumptions.items[i]);
    const Expr *subscripts[LIMIT_RANK] = {cut.row, cut.column};
    for (int i = 1; i < use->element->count; i++)
        subscripts[i + 1] = use->element->operands[i];
    return expr_load(unit, cutter->to, subscripts);
}

static Array *reshaped(Unit *unit, const Array *model, int rank, const Expr *const *shape)
{
    Array *array = array_new(unit, model->kind, model->type, model->name, rank, shape);
    array->position = model->position;
    array->memory = model->memory;
    return array;
}

static void cut_array(Cutter *cutter, Parameter *parameter)
{
    Importer *importer = cutter->importer;
    const Array *old = cutter->from = parameter->array;
    const Expr *shape[LIMIT_RANK] = {old->shape[0], cutter->length};
    for (int i = 1; i < old->rank; i++)
        shape[i + 1] = old->shape[i];
    cutter->to = reshaped(importer->unit, old, old->rank + 1, shape);
    importer->body =
        uses_rewrite(importer->unit, importer->facts, importer->body, cut_element, cutter);
    uses_replace_array(importer, parameter, cutter->to);
}

static bool is_group(const Importer *importer, const Expr *atom)
{
    for (int i = 0; importer->has_groups && i < COUNT_OF(importer->dimensions); i++)
        if (expr_uses(atom, importer->dimensions[i].group))
            return true;
    return false;
}

/* What multiplies each counter or position, and every size that multiplies anything. */
static void add_lengths(Importer *importer, const Expr *index, ExprList *lengths, ExprList *sizes)
{
    Unit *unit = importer->unit;
    Polynomial polynomial = polynomial_of(unit, index);
    for (int i = 0; i < polynomial.count; i++) {
        const Expr *atom = polynomial.terms[i].atom, *mover = expr_index(unit, 1);
        ExprList factors = atom_factors(unit, atom);
        for (int j = 0; j < factors.count; j++)
            if (!expr_is_of_sizes(factors.items[j]))
                mover = index_multiply(unit, mover, factors.items[j]);
        const Expr *stride = expr_is_constant(mover) ? mover : quotient_of(unit, index, mover);
        if (polynomial.terms[i].coefficient < 0)
            stride = index_times(unit, stride, -1);
        if (expr_is_of_sizes(stride) && !expr_is_integer(stride, 1) &&
            !expr_is_integer(stride, 0) && !is_group(importer, atom))
            expr_list_add(unit, lengths, stride);
        for (int j = 0; factors.count > 1 && j < factors.count; j++)
            if (expr_is_of_sizes(factors.items[j]))
                expr_list_add(unit, sizes, factors.items[j]);
    }
}

static bool is_quotient(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_FLOOR_DIVIDE;
}

/* What look like rows may be the author's tiles, of which the last is ragged. */
static bool fills_last_row(const Cutter *cutter, const Use *use, const Cut *cut)
{
    Unit *unit = cutter->importer->unit;
    const Expr *whole =
        limit_of(unit, use->facts, use->element->operands[0], BOUND_UPPER, expr_is_of_sizes);
    const Expr *row = limit_of(unit, use->facts, cut->row, BOUND_UPPER, expr_is_of_sizes);
    if (!whole || !row)
        return true;
    if (!expr_is_constant(cutter->length))
        return !expr_find(row, is_quotient, NULL) || expr_find(whole, is_quotient, NULL);
    return cut->certainty == CUT_ASSUMED ||
           index_distance(unit, whole, index_multiply(unit, row, cutter->length), &(int64_t){0});
}

static bool has_rising_term(Unit *unit, const Expr *index)
{
    Polynomial polynomial = polynomial_of(unit, index);
    for (int i = 0; i < polynomial.count; i++)
        if (polynomial.terms[i].coefficient > 0 || polynomial.constant > 0)
            return true;
    return false;
}

static Certainty judge_length(const Cutter *cutter, UseList uses)
{
    Certainty certainty = CUT_PROVED;
    bool has_rows = false, has_columns = false;
    for (const Use *use = uses.items; certainty && use < uses.items + uses.count; use++) {
        Cut cut = cut_use(cutter, use);
        certainty = cut.certainty < certainty ? cut.certainty : certainty;
        if (!fills_last_row(cutter, use, &cut))
            return CUT_IMPOSSIBLE;
        has_rows |= has_rising_term(cutter->importer->unit, cut.row);
        has_columns |= !expr_is_constant(cut.column);
    }
    return has_rows && has_columns ? certainty : CUT_IMPOSSIBLE;
}

/* Beside a stride of `n`, one of `n + 1` goes along the diagonal. */
static bool is_diagonal(Unit *unit, const Expr *length, ExprList lengths)
{
    int64_t constant = polynomial_of(unit, length).constant;
    return constant && expr_list_has(lengths, index_plus(unit, length, -constant));
}

/* The shortest of the surest lengths. */
static const Expr *best_length(Cutter *cutter, UseList uses, ExprList lengths)
{
    Unit *unit = cutter->importer->unit;
    const Expr *chosen = NULL;
    Certainty best = CUT_IMPOSSIBLE;
    for (int i = 0; i < lengths.count; i++) {
        const Expr *length = cutter->length = lengths.items[i];
        bool divides =
            chosen && chosen == index_multiply(unit, quotient_of(unit, chosen, length), length);
        bool is_multiple =
            chosen && length == index_multiply(unit, quotient_of(unit, length, chosen), chosen);
        Certainty certainty = is_multiple || is_diagonal(unit, length, lengths)
                                  ? CUT_IMPOSSIBLE
                                  : judge_length(cutter, uses);
        if (certainty > best || (certainty && divides)) {
            best = certainty;
            chosen = length;
        }
    }
    return chosen;
}

/* `k * n + j`, where j starts at k and is tested against n, moves by n + 1 with k alone. */
static void add_tested_length(Cutter *cutter, UseList uses, const Expr *stride, ExprList *lengths)
{
    Unit *unit = cutter->importer->unit;
    int64_t constant = polynomial_of(unit, stride).constant;
    if (expr_is_constant(stride) || (constant != 1 && constant != -1))
        return;
    const Expr *length = cutter->length = index_plus(unit, stride, -constant);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        Cut cut = cut_use(cutter, use);
        if (cut.certainty && !expr_is_constant(cut.row) && !expr_is_of_parameters(cut.column) &&
            facts_prove(unit, use->facts,
                        condition_at_most(unit, cut.column, index_plus(unit, length, -1))) &&
            judge_length(cutter, uses))
            expr_list_add(unit, lengths, length);
    }
}

static const Expr *choose_length(Cutter *cutter, const Array *array)
{
    UseList uses = uses_collect(cutter->importer, array);
    ExprList strides = {0}, sizes = {0};
    for (int i = 0; i < uses.count; i++)
        add_lengths(cutter->importer, uses.items[i].element->operands[0], &strides, &sizes);
    for (int i = 0, count = strides.count; i < count; i++)
        add_tested_length(cutter, uses, strides.items[i], &strides);
    const Expr *length = best_length(cutter, uses, strides);
    return length ? length : best_length(cutter, uses, sizes);
}

static void apply_shape(Cutter *cutter, Parameter *parameter)
{
    Importer *importer = cutter->importer;
    ExprList shape = parameters_read_formulas(importer, "--shape", parameter->shape_text);
    int typed = parameter->array->rank - 1;
    bool repeats_type = shape.count > typed;
    for (int i = 1; repeats_type && i <= typed; i++)
        repeats_type = shape.items[shape.count - 1 - typed + i] == parameter->array->shape[i];
    shape.count -= repeats_type ? typed : 0;
    if (shape.count + typed > LIMIT_RANK)
        importer_fail(importer, NO_POSITION, "--shape gives '%s' over %d dimensions; join some",
                      parameter->name, LIMIT_RANK);
    for (int i = shape.count - 1; i > 0; i--) {
        cutter->length = shape.items[i];
        cut_array(cutter, parameter);
    }
    rows_set_first_extent(importer, parameter, shape.items[0]);
}

void rows_set_first_extent(Importer *importer, Parameter *parameter, const Expr *extent)
{
    const Array *old = parameter->array;
    const Expr *shape[LIMIT_RANK] = {extent};
    for (int i = 1; i < old->rank; i++)
        shape[i] = old->shape[i];
    uses_replace_array(importer, parameter, reshaped(importer->unit, old, old->rank, shape));
    parameter->has_first_extent = true;
}

void find_rows(Importer *importer)
{
    Cutter cutter = {importer, .all = uses_collect(importer, NULL)};
    for (int i = 0; i < importer->parameters.count; i++) {
        Parameter *parameter = importer->parameters.items[i];
        if (!parameter->array)
            continue;
        if (parameter->shape_text)
            apply_shape(&cutter, parameter);
        else if (!stmt_touches(importer->body, parameter->array))
            parameter->array = NULL;
        while (parameter->array && parameter->array->rank && !parameter->has_first_extent &&
               parameter->array->rank < LIMIT_RANK) {
            const Expr *length = choose_length(&cutter, parameter->array);
            if (!length)
                break;
            cutter.length = length;
            cut_array(&cutter, parameter);
        }
    }
}
