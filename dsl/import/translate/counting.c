/* Finds the loops that count: a variable moves by a fixed step towards a fixed bound. The variable
 * stays, set from the loop's counter, so its value afterwards is C's. */
#include "dsl/import/translate/translator.h"

enum { FARTHEST_IDLE_END = 1 << 24 };

typedef struct {
    const Array *variable;
    const Expr *step; /* how far it moves, as an index */
    bool falls;
    const Expr *compared; /* the variable, perhaps widened or with something added */
    const Expr *end;      /* the first value of `compared` that stops the loop, as an index */
    bool may_miss_end;    /* so the loop counts only if it has no other way out */
} Count;

static bool is_wide_integer(Type type)
{
    return type_is_integer(type) && type_bytes(type) >= 4;
}

static const Expr *without_casts(const Expr *expr)
{
    while (expr->kind == EXPR_CAST && is_wide_integer(expr->type) &&
           is_wide_integer(expr->operands[0]->type))
        expr = expr->operands[0];
    return expr;
}

static bool is_variable(const Expr *expr)
{
    return expr->kind == EXPR_LOAD && !expr->count && expr->array->kind == ARRAY_TEMPORARY &&
           expr->array->memory != MEMORY_LOCAL && is_wide_integer(expr->type);
}

static const Expr *moving_variable(const Expr *side, const Stmt *body)
{
    side = without_casts(side);
    if ((side->kind == EXPR_ADD || side->kind == EXPR_SUBTRACT) &&
        !stmt_changes(body, side->operands[1]))
        return moving_variable(side->operands[0], body);
    return is_variable(side) ? side : NULL;
}

static bool find_step(Unit *unit, const Stmt *body, const Expr *variable, Count *count)
{
    const Stmt *update = NULL;
    for (int i = 0; i < stmt_length(body); i++) {
        const Stmt *stmt = stmt_at(body, i);
        if (!stmt_writes(stmt, variable->array))
            continue;
        if (update || stmt->kind != STMT_STORE)
            return false;
        update = stmt;
    }
    const Expr *sum = update ? without_casts(update->value) : NULL;
    if (!sum || (sum->kind != EXPR_ADD && sum->kind != EXPR_SUBTRACT))
        return false;
    int side = sum->kind == EXPR_ADD && without_casts(sum->operands[1]) == variable;
    const Expr *step = sum->operands[!side];
    if (without_casts(sum->operands[side]) != variable || stmt_changes(body, step))
        return false;
    *count = (Count){variable->array, expr_cast(unit, TYPE_INDEX, step), sum->kind != EXPR_ADD};
    if (step->kind != EXPR_INTEGER)
        return true;
    int64_t amount =
        type_wrap(type_bytes(variable->type) == 4 ? TYPE_I32 : TYPE_I64, step->integer);
    count->falls ^= amount < 0;
    count->step = expr_index(unit, amount < 0 ? (int64_t)(0 - (uint64_t)amount) : amount);
    return count->step->integer > 0;
}

static bool read_comparison(Unit *unit, const Expr *part, int side, const Stmt *body, Count *count)
{
    if (!expr_is_comparison(part) || part->kind == EXPR_EQUAL ||
        !is_wide_integer(part->operands[0]->type))
        return false;
    const Expr *compared = part->operands[side], *bound = part->operands[!side];
    const Expr *variable = moving_variable(compared, body);
    if (!variable || stmt_changes(body, bound) || !find_step(unit, body, variable, count))
        return false;
    bool by_one = expr_is_integer(count->step, 1), may_wrap = type_is_unsigned(compared->type);
    if (part->kind == EXPR_NOT_EQUAL ? !by_one || may_wrap : count->falls != side)
        return false;
    if (count->falls && may_wrap && (!by_one || part->kind != EXPR_LESS))
        return false;
    count->compared = compared;
    int beyond = part->kind != EXPR_LESS_EQUAL ? 0 : count->falls ? -1 : 1;
    count->end =
        expr_binary(unit, EXPR_ADD, expr_cast(unit, TYPE_INDEX, bound), expr_index(unit, beyond));
    /* `!= -1` and `< SIZE_MAX` are ways to say that there is no limit. */
    count->may_miss_end = part->kind == EXPR_NOT_EQUAL ||
                          (expr_is_constant(bound) && (bound->integer > FARTHEST_IDLE_END ||
                                                       (may_wrap && bound->integer < 0)));
    return true;
}

static bool may_fault(const Expr *expr, void *unused)
{
    (void)unused;
    return (expr->kind == EXPR_LOAD && expr->count) ||
           ((expr->kind == EXPR_DIVIDE || expr->kind == EXPR_REMAINDER) &&
            !expr_is_constant(expr->operands[1]));
}

/* The parts of the condition that bound one variable go into `count`, and the others are left. */
static bool read_condition(Unit *unit, const Expr *condition, const Stmt *body, Count *count,
                           ExprList *others)
{
    ExprList parts = condition_parts(unit, condition);
    for (int i = 0; i < parts.count; i++) {
        Count found;
        bool counts = (read_comparison(unit, parts.items[i], 0, body, &found) ||
                       read_comparison(unit, parts.items[i], 1, body, &found)) &&
                      (!count->compared || (found.compared == count->compared &&
                                            !found.may_miss_end && !count->may_miss_end));
        /* A later bound is evaluated only where the parts before it hold. */
        if (!counts || (i && expr_find(parts.items[i], may_fault, NULL)))
            UNIT_PUSH(unit, *others, parts.items[i]);
        else if (!count->compared)
            *count = found;
        else
            count->end =
                expr_binary(unit, found.falls ? EXPR_MAX : EXPR_MIN, count->end, found.end);
    }
    return count->compared;
}

static bool is_subscripted_by(const Expr *expr, void *variable)
{
    return expr->kind == EXPR_LOAD && expr->count && expr_reads(expr, variable);
}

static bool is_stored_by(const Stmt *stmt, void *variable)
{
    for (int i = 0; i < stmt->rank; i++)
        if (expr_reads(stmt->subscripts[i], variable))
            return true;
    return stmt->kind == STMT_BARRIER;
}

/* A loop with bounds runs on, idle, after a break. That pays only for what the bounds tell. */
static bool pays_despite_break(const Stmt *body, const Array *variable)
{
    return stmt_find_expr(body, is_subscripted_by, (void *)variable) ||
           stmt_find(body, is_stored_by, (void *)variable);
}

static const Stmt *make_loop(Translator *translator, const Count *count, const Stmt *body)
{
    Unit *unit = translator->unit;
    Position position = translator->position;
    const Array *variable = count->variable;
    const Expr *now = expr_load(unit, variable, NULL);
    const Expr *first = expr_cast(unit, TYPE_INDEX, count->compared), *end = count->end, *value;
    bool is_plain =
        !count->falls && expr_is_integer(count->step, 1) && without_casts(count->compared) == now;
    const Symbol *counter = symbol_new(
        unit, SYMBOL_LOOP, TYPE_INDEX,
        is_plain ? variable->name : arena_format(&unit->arena, "%s_step", variable->name));
    if (is_plain) {
        value = expr_symbol(unit, counter);
    } else {
        const Expr *step = expr_binary(unit, EXPR_MAX, count->step, expr_index(unit, 1));
        const Expr *distance = count->falls ? expr_binary(unit, EXPR_SUBTRACT, first, end)
                                            : expr_binary(unit, EXPR_SUBTRACT, end, first);
        const Expr *spare = expr_binary(unit, EXPR_SUBTRACT, step, expr_index(unit, 1));
        end = expr_binary(unit, EXPR_FLOOR_DIVIDE, expr_binary(unit, EXPR_ADD, distance, spare),
                          step);
        first = expr_index(unit, 0);
        value = expr_binary(unit, count->falls ? EXPR_SUBTRACT : EXPR_ADD,
                            expr_cast(unit, TYPE_INDEX, value_hold(translator, now)),
                            expr_binary(unit, EXPR_MULTIPLY, expr_symbol(unit, counter), step));
    }
    const Stmt *set = stmt_store(unit, position, variable, NULL, UPDATE_NONE,
                                 expr_cast(unit, variable->type, value));
    const Stmt *loop = stmt_loop(unit, position, counter, first, end, stmt_pair(unit, set, body));
    if (count->compared->type != TYPE_U64 || count->falls)
        return loop;
    /* A negative start is huge as a size_t, so C would not begin. */
    const Expr *start = expr_cast(unit, TYPE_INDEX, count->compared);
    return stmt_if(unit, position, expr_binary(unit, EXPR_LESS_EQUAL, expr_index(unit, 0), start),
                   loop, NULL);
}

const Stmt *counting_loop(Translator *translator, const Expr *condition, const Stmt *body,
                          const Array *stopped)
{
    Unit *unit = translator->unit;
    Count count = {0};
    ExprList others = {0};
    if (!read_condition(unit, condition, body, &count, &others))
        return NULL;
    if (others.count) {
        const Stmt *stop = stmt_store(unit, translator->position, stopped, NULL, UPDATE_NONE,
                                      expr_bool(unit, true));
        const Expr *fails = expr_unary(unit, EXPR_NOT, condition_join(unit, others));
        body = stmt_pair(unit, stmt_if(unit, translator->position, fails, stop, NULL), body);
    }
    bool breaks = stmt_writes(body, stopped);
    /* With another way out, a step that is not known may well be negative. */
    if ((count.may_miss_end || !expr_is_constant(count.step)) &&
        (breaks || stmt_writes(body, translator->frame->returned)))
        return NULL;
    return breaks && !pays_despite_break(body, count.variable)
               ? NULL
               : make_loop(translator, &count, body);
}
