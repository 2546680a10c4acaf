/* Tells sizes from the other integers. A size is the length of a row, or only ever limits a counter
 * from above. A position, such as the step of a factorisation, stays a scalar, so that it may be 0
 * and `whet.call` may pass a counter for it. */
#include "dsl/import/passes/passes.h"

typedef struct {
    bool is_stride, is_limit, is_position, is_used;
} Evidence;

typedef struct {
    Importer *importer;
    Evidence *evidence; /* by parameter */
    ExprList subscripts, limits;
} Survey;

static Evidence *evidence_for(const Survey *survey, const Expr *factor)
{
    for (int i = 0; factor->kind == EXPR_SYMBOL && i < survey->importer->parameters.count; i++)
        if (survey->importer->parameters.items[i]->symbol == factor->symbol)
            return &survey->evidence[i];
    return NULL;
}

static bool note_comparison(const Expr *expr, void *context)
{
    Survey *survey = context;
    Unit *unit = survey->importer->unit;
    if (!expr_is_comparison(expr) || expr->operands[0]->type != TYPE_INDEX)
        return false;
    const Expr *margin = index_subtract(unit, expr->operands[1], expr->operands[0]);
    if (condition_margin(unit, expr))
        UNIT_PUSH(unit, survey->limits, margin);
    else if (!expr_is_of_parameters(margin) && !margin->has_load)
        UNIT_PUSH(unit, survey->subscripts, margin);
    return false;
}

static bool note_stmt(const Stmt *stmt, void *context)
{
    Survey *survey = context;
    Unit *unit = survey->importer->unit;
    if (stmt->kind == STMT_LOOP)
        UNIT_PUSH(unit, survey->limits,
                  index_subtract(unit, loop_extent(unit, stmt), expr_symbol(unit, stmt->symbol)));
    return false;
}

static void read_subscript(Survey *survey, const Expr *subscript)
{
    Unit *unit = survey->importer->unit;
    Polynomial polynomial = polynomial_of(unit, subscript);
    for (int i = 0; i < polynomial.count; i++) {
        const Expr *atom = polynomial.terms[i].atom;
        ExprList factors = atom_factors(unit, atom);
        for (int j = 0; j < factors.count; j++) {
            const Expr *factor = factors.items[j];
            Evidence *evidence = evidence_for(survey, factor);
            if (evidence) {
                evidence->is_used = true;
                evidence->is_stride |=
                    !expr_is_of_parameters(atom) || (j && factor == factors.items[j - 1]);
            } else if (factor->count && !factor->has_load && factor->type == TYPE_INDEX) {
                bool divides = factor->kind >= EXPR_DIVIDE && factor->kind != EXPR_SELECT;
                for (int k = 0; k < factor->count; k++)
                    if (factor->operands[k]->type == TYPE_INDEX)
                        read_subscript(survey, factor->operands[k]);
                if (divides && factor->count == 2 && factor->kind != EXPR_MAX)
                    UNIT_PUSH(unit, survey->limits,
                              index_subtract(unit, factor->operands[1], factor));
            }
        }
    }
}

/* `sign` is that of the index in a margin which limits a counter from above. */
static void read_limit(Survey *survey, const Expr *index, int sign, bool is_firm)
{
    Unit *unit = survey->importer->unit;
    Polynomial polynomial = polynomial_of(unit, index);
    for (int i = 0; i < polynomial.count; i++) {
        const Term *term = &polynomial.terms[i];
        int term_sign = term->coefficient > 0 ? sign : -sign;
        ExprList factors = atom_factors(unit, term->atom);
        for (int j = 0; j < factors.count; j++) {
            const Expr *factor = factors.items[j];
            Evidence *evidence = evidence_for(survey, factor);
            if (evidence) {
                evidence->is_used = true;
                evidence->is_limit |= term_sign > 0 && (is_firm || !evidence->is_position);
                evidence->is_position |= term_sign < 0 && is_firm && factors.count == 1;
            } else if (factor->count == 2 && factor->operands[0]->type == TYPE_INDEX &&
                       !factor->has_load && expr_is_of_parameters(factor)) {
                read_limit(survey, factor->operands[0], term_sign, is_firm);
                read_limit(survey, factor->operands[1], term_sign, false);
            } else if (factor->kind == EXPR_MIN || factor->kind == EXPR_FLOOR_DIVIDE) {
                read_limit(survey, factor->operands[0], term_sign, false);
                read_limit(survey, factor->operands[1], term_sign, false);
            }
        }
    }
}

/* Positions count as counters here, so `step < steps` makes a size of `steps`. */
static int counter_sign(const Survey *survey, const Expr *margin)
{
    Polynomial polynomial = polynomial_of(survey->importer->unit, margin);
    int sign = 0;
    for (int i = 0; i < polynomial.count && sign >= 0; i++) {
        const Term *term = &polynomial.terms[i];
        const Evidence *evidence = evidence_for(survey, term->atom);
        bool is_data = term->atom->kind == EXPR_CAST;
        if (!expr_is_of_parameters(term->atom) && !is_data)
            sign = term->coefficient < 0 ? -1 : 1;
        else if (!sign && evidence && evidence->is_position)
            sign = term->coefficient < 0 ? -1 : 0;
    }
    return sign;
}

/* Where no counter steps over the rows, as in `a[k * n + j]`, a limit is their length. */
static void find_limits_as_strides(Survey *survey, const Expr *subscript)
{
    Unit *unit = survey->importer->unit;
    Polynomial polynomial = polynomial_of(unit, subscript);
    for (int i = 0; i < polynomial.count; i++) {
        ExprList factors = atom_factors(unit, polynomial.terms[i].atom);
        bool has_number = false;
        for (int j = 0; j < factors.count; j++) {
            const Evidence *evidence = evidence_for(survey, factors.items[j]);
            has_number |=
                evidence && !evidence->is_stride && (!evidence->is_limit || evidence->is_position);
        }
        for (int j = 0; has_number && j < factors.count; j++) {
            Evidence *evidence = evidence_for(survey, factors.items[j]);
            if (evidence && evidence->is_limit && !evidence->is_position)
                evidence->is_stride = true;
        }
    }
}

static void read_limits(Survey *survey)
{
    for (int i = 0; i < survey->limits.count; i++) {
        int sign = counter_sign(survey, survey->limits.items[i]);
        if (sign)
            read_limit(survey, survey->limits.items[i], -sign, sign < 0);
    }
}

/* What multiplies a row's length in a subscript counts rows. */
static void find_row_numbers(Survey *survey, const Expr *subscript)
{
    Unit *unit = survey->importer->unit;
    Polynomial polynomial = polynomial_of(unit, subscript);
    for (int i = 0; i < polynomial.count; i++) {
        ExprList factors = atom_factors(unit, polynomial.terms[i].atom);
        Evidence *only = NULL;
        int others = 0;
        for (int j = 0; j < factors.count; j++) {
            Evidence *evidence = evidence_for(survey, factors.items[j]);
            if (!evidence || !evidence->is_stride) {
                only = evidence;
                others++;
            }
        }
        if (only && others == 1 && factors.count > 1)
            only->is_position = true;
    }
}

void survey_find_roles(Importer *importer)
{
    Unit *unit = importer->unit;
    Survey survey = {importer, UNIT_NEW(unit, Evidence, importer->parameters.count)};
    UseList uses = uses_collect(importer, NULL);
    for (int i = 0; i < uses.count; i++)
        for (int j = 0; j < uses.items[i].element->count; j++)
            expr_list_add(unit, &survey.subscripts, uses.items[i].element->operands[j]);
    stmt_find_expr(importer->body, note_comparison, &survey);
    stmt_find(importer->body, note_stmt, &survey);
    for (int i = 0; i < survey.subscripts.count; i++)
        read_subscript(&survey, survey.subscripts.items[i]);
    read_limits(&survey);
    for (int i = 0; i < survey.subscripts.count; i++)
        find_limits_as_strides(&survey, survey.subscripts.items[i]);
    for (int i = 0; i < survey.subscripts.count; i++)
        find_row_numbers(&survey, survey.subscripts.items[i]);
    read_limits(&survey);
    for (int i = 0; i < importer->parameters.count; i++) {
        Parameter *parameter = importer->parameters.items[i];
        const Evidence *evidence = &survey.evidence[i];
        if (parameter->role != ROLE_DATA)
            continue;
        bool is_size = evidence->is_stride || (evidence->is_limit && !evidence->is_position);
        if (is_size && !parameter->is_declared)
            parameter->role = ROLE_SIZE;
        else if (evidence->is_used)
            parameter->role = ROLE_OFFSET;
        if (parameter->role == ROLE_OFFSET && evidence->is_limit && !parameter->is_declared)
            importer_note(importer,
                          "'%s' is taken for a position; if it is a length, give --size %s=...",
                          parameter->name, parameter->name);
    }
}
