/* Gives the author's names back to the values that were worked out wherever they are used. */
#include "dsl/import/passes/passes.h"

#include <string.h>

typedef struct {
    Unit *unit;
    const Hint *hint;
    Map bound; /* the counters and values in scope */
    const Expr *name;
    int first_id; /* of the names that are given back */
} Namer;

/* The sum with the name in the place of the hint's terms, if it has them all. */
static const Expr *name_terms(const Namer *namer, const Expr *sum, int sign)
{
    Unit *unit = namer->unit;
    const Expr *value = index_times(unit, namer->hint->value, sign);
    Polynomial part = polynomial_of(unit, value), whole = polynomial_of(unit, sum);
    bool is_far = part.constant && part.constant != whole.constant &&
                  (whole.constant - part.constant > 1 || whole.constant - part.constant < -1);
    for (int i = 0; i < part.count; i++)
        if (polynomial_coefficient(whole, part.terms[i].atom) != part.terms[i].coefficient)
            return NULL;
    return part.count < 2 || is_far ? NULL
                                    : index_add(unit, index_times(unit, namer->name, sign),
                                                index_subtract(unit, sum, value));
}

static const Expr *name_parts(Unit *unit, const Expr *expr, void *context)
{
    const Namer *namer = context;
    const Expr *value = namer->hint->value;
    if (expr == value)
        return namer->name;
    if ((expr->symbol_mask & value->symbol_mask) != value->symbol_mask)
        return expr;
    const Expr *margin = condition_margin(unit, expr), *terms = margin ? margin : expr;
    for (int sign = 1; terms->type == TYPE_INDEX && value->type == TYPE_INDEX && sign >= -1;
         sign -= 2) {
        const Expr *sum = name_terms(namer, terms, sign);
        if (sum)
            return expr_map_operands(unit, margin ? condition_from_margin(unit, sum) : sum,
                                     name_parts, context);
    }
    return expr_map_operands(unit, expr, name_parts, context);
}

static const Stmt *name_all(Unit *unit, const Stmt *stmt, void *context)
{
    const Hint *hint = ((const Namer *)context)->hint;
    /* Above its assignment, a sum as short as `i + 1` has nothing to do with the name. */
    bool is_chance = stmt->position.line < hint->position.line && hint->value->depth <= 2 &&
                     !expr_is_constant(hint->value);
    return stmt_map_children(unit,
                             is_chance ? stmt : stmt_map_exprs(unit, stmt, name_parts, context),
                             name_all, context);
}

static bool is_unbound(const Expr *expr, void *bound)
{
    return expr->kind == EXPR_SYMBOL && expr->symbol->kind > SYMBOL_SCALAR &&
           !map_get(bound, expr->symbol);
}

/* Names that come to stand together keep the author's order. */
static void add_definition(const Namer *namer, StmtList *parts, const Stmt *definition)
{
    int place = parts->count;
    UNIT_PUSH(namer->unit, *parts, definition);
    for (; place && parts->items[place - 1]->kind == STMT_LET &&
           parts->items[place - 1]->symbol->id >= namer->first_id;
         place--)
        parts->items[place] = parts->items[place - 1];
    parts->items[place] = definition;
}

/* The name goes before its first use, in the outermost block where it has a meaning. */
static const Stmt *name_in_block(Unit *unit, const Stmt *block, void *context)
{
    Namer *namer = context;
    const Hint *hint = namer->hint;
    StmtList parts = {0};
    namer->name =
        expr_symbol(unit, symbol_new(unit, SYMBOL_VALUE, hint->value->type, hint->variable->name));
    const Expr *name = namer->name;
    bool is_defined = false;
    for (int i = 0; i < stmt_length(block); i++) {
        const Stmt *stmt = stmt_at(block, i), *named = NULL;
        bool has_meaning = !expr_find(hint->value, is_unbound, &namer->bound);
        if (stmt->symbol)
            map_put(&namer->bound, stmt->symbol, stmt);
        namer->name = name;
        named = has_meaning ? name_all(unit, stmt, namer)
                            : stmt_map_children(unit, stmt, name_in_block, namer);
        if (stmt->kind == STMT_LOOP)
            map_put(&namer->bound, stmt->symbol, NULL);
        if (has_meaning && named != stmt && !is_defined) {
            add_definition(namer, &parts,
                           stmt_let(unit, stmt->position, name->symbol, hint->value));
            is_defined = true;
        }
        UNIT_PUSH(unit, parts, named);
    }
    for (int i = 0; i < stmt_length(block); i++)
        if (stmt_at(block, i)->kind == STMT_LET)
            map_put(&namer->bound, stmt_at(block, i)->symbol, NULL);
    return stmt_block(unit, parts.items, parts.count);
}

static bool deserves_name(const Importer *importer, int index)
{
    const Expr *value = importer->hints.items[index].value;
    for (int i = 0; i < index; i++)
        if (importer->hints.items[i].value == value)
            return false;
    return value->kind == EXPR_REAL ? value->real != 0 && value->real != 1 : value->count > 0;
}

/* Later values are made of earlier ones, so they go first. */
void restore_names(Importer *importer)
{
    Unit *unit = importer->unit;
    int first_id = unit->symbol_count;
    for (int i = importer->hints.count - 1; i >= 0; i--) {
        Namer namer = {
            unit, &importer->hints.items[i], {.arena = &unit->arena}, .first_id = first_id};
        const Expr *value = namer.hint->value;
        const char *name = namer.hint->variable->name;
        if (value->kind == EXPR_SYMBOL &&
            strcmp(value->symbol->name, arena_format(&unit->arena, "%s_step", name)) == 0)
            ((Symbol *)value->symbol)->name = name; /* its step has come to be 1 */
        if (deserves_name(importer, i))
            importer->body = name_in_block(unit, importer->body, &namer);
    }
}
