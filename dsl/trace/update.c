#include "dsl/trace/update.h"

#include "core/ir/walk.h"

static bool is_same(const Expr *expr, void *element)
{
    return expr == element;
}

static bool holds(const Expr *expr, const Expr *element)
{
    return expr_find(expr, is_same, (void *)element) != NULL;
}

/* Integers wrap, so a sum may be taken in any type that keeps the element's bits. */
static bool keeps_bits(const Expr *cast, Type element)
{
    Type from = cast->operands[0]->type;
    return type_is_integer(element) && type_is_integer(from) && type_is_integer(cast->type) &&
           type_bytes(from) >= type_bytes(element) && type_bytes(cast->type) >= type_bytes(element);
}

/* The chain with zero in the element's place; NULL unless the element is added. */
static const Expr *sum_without(Unit *unit, const Expr *chain, const Expr *element, bool is_added)
{
    if (chain == element)
        return is_added ? expr_zero(unit, chain->type) : NULL;
    const Expr *rest = NULL;
    if (chain->kind == EXPR_CAST && keeps_bits(chain, element->type))
        rest = sum_without(unit, chain->operands[0], element, is_added);
    else if (chain->kind == EXPR_NEGATE)
        rest = sum_without(unit, chain->operands[0], element, !is_added);
    if (rest)
        return expr_rebuild(unit, chain, &rest);
    if (chain->kind != EXPR_ADD && chain->kind != EXPR_SUBTRACT)
        return NULL;

    const Expr *sides[] = {chain->operands[0], chain->operands[1]};
    int side = holds(sides[1], element);
    bool subtracts = chain->kind == EXPR_SUBTRACT;
    sides[side] = sum_without(unit, sides[side], element, is_added != (subtracts && side == 1));
    if (!sides[side])
        return NULL;
    if (subtracts && sides[0] == expr_zero(unit, chain->type))
        return expr_unary(unit, EXPR_NEGATE, sides[1]);
    return expr_rebuild(unit, chain, sides);
}

/* `term` in the element's type, if it has only been widened from that or fits it; else NULL. */
static const Expr *narrow(Unit *unit, const Expr *term, Type type)
{
    if (term->type == type)
        return term;
    if (term->kind == EXPR_CAST && term->operands[0]->type == type)
        return term->operands[0];
    bool fits = term->kind == EXPR_INTEGER && type_wrap(type, term->integer) == term->integer;
    return fits ? expr_cast(unit, type, term) : NULL;
}

typedef struct {
    Unit *unit;
    ExprKind kind;
    const Expr *element;
    const Expr *rest; /* the extreme of the other terms so far */
    int terms_left;   /* bounds the work on a chain that shares its parts */
} Extreme;

static bool gather_terms(Extreme *extreme, const Expr *chain)
{
    if (--extreme->terms_left < 0)
        return false;
    if (chain->kind == extreme->kind)
        return gather_terms(extreme, chain->operands[0]) &&
               gather_terms(extreme, chain->operands[1]);
    const Expr *term = narrow(extreme->unit, chain, extreme->element->type);
    if (term && term != extreme->element)
        extreme->rest =
            extreme->rest ? expr_binary(extreme->unit, extreme->kind, extreme->rest, term) : term;
    return term != NULL;
}

const Stmt *update_recognise(Unit *unit, const Stmt *store)
{
    const Expr *element = expr_load(unit, store->array, store->subscripts), *chain = store->value;
    if (chain == element || !holds(chain, element))
        return store;
    Update update = UPDATE_ADD;
    const Expr *rest = sum_without(unit, chain, element, true);
    if (!rest) {
        /* Narrow integers are compared as i32, which keeps their order. */
        if (chain->kind == EXPR_CAST && chain->operands[0]->type == TYPE_I32 &&
            type_bytes(chain->type) < type_bytes(TYPE_I32))
            chain = chain->operands[0];
        Extreme extreme = {unit, chain->kind, element, NULL, LIMIT_EXPRESSION_DEPTH};
        if ((chain->kind == EXPR_MIN || chain->kind == EXPR_MAX) && gather_terms(&extreme, chain))
            rest = extreme.rest;
        update = chain->kind == EXPR_MIN ? UPDATE_MIN : UPDATE_MAX;
    }
    if (!rest || holds(rest, element))
        return store;
    return stmt_store(unit, store->position, store->array, store->subscripts, update, rest);
}
