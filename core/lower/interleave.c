/* A long sum is a chain in which each addition waits for the last. The sums of neighbouring vector
 * stores advance together, a term at a time, which keeps the adders busy and lets one load or
 * constant serve them all while it is in a register. */
#include "core/lower/vector.h"

/* A processor overlaps short sums by itself where other work surrounds them. */
enum { SHORTEST_CHAIN = 5, SHORTEST_INNER_CHAIN = 8, MOST_CHAINS = 32 };

/* Choosing the order of terms takes time that grows with the square of their number. */
enum { MOST_TERMS_ORDERED = 128 };

static bool is_addition(const Expr *expr)
{
    return expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT;
}

static int count_terms(const Expr *sum)
{
    int count = 1;
    for (; sum && is_addition(sum); sum = sum->operands[0])
        count++;
    return count;
}

/* It looks through arithmetic alone, since a select may guard a load. */
static const Expr *longest_sum(const Expr *value, int levels)
{
    enum { MOST_LEVELS = 4 };
    const Expr *longest = value;
    bool is_arithmetic =
        is_addition(value) || value->kind == EXPR_MULTIPLY || value->kind == EXPR_DIVIDE;
    for (int i = 0; is_arithmetic && levels < MOST_LEVELS && i < 2; i++) {
        const Expr *inner = longest_sum(value->operands[i], levels + 1);
        if (count_terms(inner) > count_terms(longest) && count_terms(inner) >= SHORTEST_INNER_CHAIN)
            longest = inner;
    }
    return longest;
}

/* The partial sums, from the first term to the whole; none if the statement has no long sum. */
static ExprList chain_of(Unit *unit, const Stmt *stmt)
{
    if (stmt->kind != STMT_STORE || stmt->value->lanes == 1 || !type_is_real(stmt->value->type))
        return (ExprList){0};
    const Expr *sum = longest_sum(stmt->value, 0);
    ExprList chain = {.count = count_terms(sum)};
    if (chain.count < SHORTEST_CHAIN)
        return (ExprList){0};
    chain.items = UNIT_NEW(unit, const Expr *, chain.count);
    for (int i = chain.count - 1; i >= 0; sum = i-- ? sum->operands[0] : NULL)
        chain.items[i] = sum;
    return chain;
}

/* Statements in a row, and the distinct sums in them, which are equally long. */
typedef struct {
    Unit *unit;
    const Stmt *const *statements;
    int length;
    ExprList chains[MOST_CHAINS];
    const Array *arrays[MOST_CHAINS]; /* that each sum goes to */
    int count;
} Group;

static const Expr *whole_sum(ExprList chain)
{
    return chain.items[chain.count - 1];
}

typedef struct {
    Unit *unit;
    ExprList loads;
} Loads;

static bool add_load(const Expr *expr, void *context)
{
    Loads *found = context;
    if (expr_is_load(expr))
        expr_list_add(found->unit, &found->loads, expr);
    return false;
}

static ExprList loads_of_term(const Group *group, int term)
{
    Loads found = {.unit = group->unit};
    for (int i = 0; i < group->count; i++) {
        const Expr *partial = group->chains[i].items[term];
        expr_find(term ? partial->operands[1] : partial, add_load, &found);
    }
    return found.loads;
}

/* Each term is the one that uses most of the loads so far, which frees their registers soonest. So
 * a filter of stride 2 takes its even taps first. */
static const int *order_terms(const Group *group)
{
    Unit *unit = group->unit;
    int count = group->chains[0].count, *order = UNIT_NEW(unit, int, count);
    ExprList *loads = UNIT_NEW(unit, ExprList, count);
    for (int term = 0; term < count; term++) {
        order[term] = term;
        loads[term] = loads_of_term(group, term);
    }
    Map loaded = {.arena = &unit->arena};
    for (int place = 0; count <= MOST_TERMS_ORDERED && place < count; place++) {
        int best = place, most = 0;
        for (int other = place; place && other < count; other++) {
            int shared = 0;
            for (int i = 0; i < loads[order[other]].count; i++)
                shared += map_get(&loaded, loads[order[other]].items[i]) != NULL;
            best = shared > most ? other : best;
            most = shared > most ? shared : most;
        }
        int term = order[best];
        for (; best > place; best--)
            order[best] = order[best - 1];
        order[place] = term;
        for (int i = 0; i < loads[term].count; i++)
            map_put(&loaded, loads[term].items[i], group);
    }
    return order;
}

static bool is_plain_hint(const Stmt *stmt)
{
    return stmt->kind == STMT_PREFETCH && !stmt->subscripts[0]->has_load;
}

static const Stmt *interleave(const Group *group)
{
    Unit *unit = group->unit;
    StmtList result = {0};
    Map finished = {.arena = &unit->arena};
    const Array *sums[MOST_CHAINS];
    for (int i = 0; i < group->count; i++) {
        const Expr *first = group->chains[i].items[0];
        sums[i] = variable_new(unit, group->arrays[i], "sum", first->lanes);
        map_put(&finished, whole_sum(group->chains[i]), variable_read(unit, sums[i]));
        UNIT_PUSH(
            unit, result,
            stmt_pair(unit, stmt_declare(unit, sums[i]), variable_write(unit, sums[i], first)));
    }
    /* Prefetches go evenly among the terms, since a burst of them waits for room in the cache. */
    StmtList hints = {0}, others = {0};
    for (int i = 0; i < group->length; i++) {
        const Stmt *stmt = group->statements[i];
        StmtList *list = is_plain_hint(stmt) ? &hints : &others;
        UNIT_PUSH(unit, *list, stmt);
    }
    const int *order = order_terms(group);
    for (int place = 1, last = group->chains[0].count - 1, hint = 0; place <= last; place++) {
        while (hint * last < place * hints.count)
            UNIT_PUSH(unit, result, hints.items[hint++]);
        for (int i = 0; i < group->count; i++) {
            const Expr *step = group->chains[i].items[order[place]];
            UNIT_PUSH(unit, result,
                      variable_write(unit, sums[i],
                                     expr_binary(unit, step->kind, variable_read(unit, sums[i]),
                                                 step->operands[1])));
        }
    }
    for (int i = 0; i < others.count; i++)
        UNIT_PUSH(unit, result, stmt_replace(unit, others.items[i], &finished));
    return stmt_block(unit, result.items, result.count);
}

static bool disturbs(Unit *unit, const Stmt *stmt, const Expr *load)
{
    int64_t distance = 0;
    if (stmt->kind == STMT_PREFETCH || load->array != stmt->array)
        return false;
    return stmt->kind != STMT_STORE || load->operands[0]->has_load ||
           !index_distance(unit, load->operands[0], stmt->subscripts[0], &distance) ||
           (distance > -load->lanes && distance < stmt->value->lanes);
}

/* Whether the sum has one value before, among and after the first `length` statements. */
static bool is_independent(const Group *group, const Expr *sum, int length)
{
    Loads found = {.unit = group->unit};
    expr_find(sum, add_load, &found);
    for (int i = 0; i < found.loads.count; i++)
        for (int j = 0; j < length; j++)
            if (disturbs(group->unit, group->statements[j], found.loads.items[i]))
                return false;
    return true;
}

static bool has_sum(const Group *group, const Expr *sum)
{
    for (int i = 0; i < group->count; i++)
        if (whole_sum(group->chains[i]) == sum)
            return true;
    return false;
}

static bool is_same(const Expr *expr, void *other)
{
    return expr == other;
}

/* Whether the statement at `index` may take the group's sums from their variables. */
static bool may_share(const Group *group, int index)
{
    for (int i = 0; i < group->count; i++) {
        const Expr *sum = whole_sum(group->chains[i]);
        if (stmt_find_expr(group->statements[index], is_same, (void *)sum) &&
            !is_independent(group, sum, index))
            return false;
    }
    return true;
}

/* Statements without a long sum may lie between those with one. */
static void gather(Group *group, int available, int most)
{
    for (int i = 0; i < available && group->statements[i]->array && may_share(group, i); i++) {
        ExprList chain = chain_of(group->unit, group->statements[i]);
        if (is_plain_hint(group->statements[i]) ||
            (!chain.count && group->count && group->chains[0].count >= SHORTEST_INNER_CHAIN))
            continue;
        if (!chain.count)
            return;
        if (!has_sum(group, whole_sum(chain))) {
            if (group->count == most || (group->count && chain.count != group->chains[0].count) ||
                !is_independent(group, whole_sum(chain), i))
                return;
            group->arrays[group->count] = group->statements[i]->array;
            group->chains[group->count++] = chain;
        }
        group->length = i + 1;
    }
}

static bool is_long_sum(const Stmt *stmt, void *unit)
{
    return chain_of(unit, stmt).count;
}

/* Prefetches before the two versions of a tile go into both, to be among their sums. */
static const Stmt *sink_hints(Unit *unit, const Stmt *block, void *unused)
{
    (void)unused;
    int count = 0;
    while (count < block->count && is_plain_hint(block->children[count]))
        count++;
    if (!count || count != block->count - 1)
        return block;
    const Stmt *tile = block->children[count];
    if (tile->kind != STMT_IF || !tile->otherwise || !stmt_find(tile->body, is_long_sum, unit))
        return block;
    const Stmt *hints = stmt_block(unit, block->children, count);
    return stmt_if(unit, tile->position, tile->condition, stmt_pair(unit, hints, tile->body),
                   stmt_pair(unit, hints, tile->otherwise));
}

static const Stmt *interleave_block(Unit *unit, const Stmt *block, void *context)
{
    const Target *target = context;
    int most = target->registers * 5 / 8 < MOST_CHAINS ? target->registers * 5 / 8 : MOST_CHAINS;
    StmtList result = {0};
    for (int first = 0; first < block->count;) {
        Group group = {unit, .statements = block->children + first};
        gather(&group, block->count - first, most);
        UNIT_PUSH(unit, result, group.count > 1 ? interleave(&group) : block->children[first]);
        first += group.count > 1 ? group.length : 1;
    }
    return block->count ? stmt_block(unit, result.items, result.count) : block;
}

const Stmt *interleave_sums(Lowering *lowering, const Stmt *body)
{
    if (!lowering->target->is_cpu)
        return body;
    body = stmt_rewrite(lowering->unit, body, sink_hints, NULL);
    return stmt_rewrite(lowering->unit, body, interleave_block, (void *)lowering->target);
}
