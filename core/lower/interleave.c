/* A long sum is a chain in which each addition waits for the last. Neighbouring vector stores of
 * such sums advance together, a term at a time, which keeps the adders busy and lets one load or
 * constant serve them all while it is in a register. No sum changes its order. */
#include "core/lower/vector.h"

enum { SHORTEST_CHAIN = 5, MOST_CHAINS = 32 };

/* The partial sums, from the first term to the whole. */
static ExprList chain_of(Unit *unit, const Stmt *stmt)
{
    ExprList chain = {0};
    if (stmt->kind != STMT_STORE || stmt->value->lanes == 1 || !type_is_real(stmt->value->type))
        return chain;
    const Expr *sum = stmt->value;
    for (chain.count = 1; sum->kind == EXPR_ADD || sum->kind == EXPR_SUBTRACT;
         sum = sum->operands[0])
        chain.count++;
    chain.items = UNIT_NEW(unit, const Expr *, chain.count);
    sum = stmt->value;
    for (int i = chain.count - 1; i >= 0; sum = i-- ? sum->operands[0] : NULL)
        chain.items[i] = sum;
    return chain;
}

static const Stmt *interleave(Unit *unit, const Stmt *const *stores, const ExprList *chains,
                              int count)
{
    StmtList result = {0};
    const Array *sums[MOST_CHAINS];
    for (int i = 0; i < count; i++) {
        sums[i] = variable_new(unit, stores[i]->array, "sum", stores[i]->value->lanes);
        UNIT_PUSH(unit, result,
                  stmt_pair(unit, stmt_declare(unit, sums[i]),
                            variable_write(unit, sums[i], chains[i].items[0])));
    }
    for (int term = 1; term < chains[0].count; term++)
        for (int i = 0; i < count; i++) {
            const Expr *step = chains[i].items[term];
            UNIT_PUSH(unit, result,
                      variable_write(unit, sums[i],
                                     expr_binary(unit, step->kind, variable_read(unit, sums[i]),
                                                 step->operands[1])));
        }
    for (int i = 0; i < count; i++)
        UNIT_PUSH(unit, result,
                  vector_store(unit, stores[i], stores[i]->subscripts[0],
                               variable_read(unit, sums[i]), stores[i]->active_lanes));
    return stmt_block(unit, result.items, result.count);
}

/* Whether the store may be computed before the earlier ones have stored. */
static bool is_independent(Unit *unit, const Stmt *const *stores, int index)
{
    const Stmt *store = stores[index];
    AccessList accesses = accesses_collect(unit, NULL, store, NULL);
    for (int i = 0; i < accesses.count; i++)
        for (int j = 0; accesses.items[i].load && j < index; j++) {
            const Expr *load = accesses.items[i].load;
            int64_t distance = 0;
            if (load->array == stores[j]->array &&
                (load->operands[0]->has_load ||
                 !index_distance(unit, load->operands[0], stores[j]->subscripts[0], &distance) ||
                 (distance > -load->lanes && distance < stores[j]->value->lanes)))
                return false;
        }
    return true;
}

static const Stmt *interleave_block(Unit *unit, const Stmt *block, void *context)
{
    const Target *target = context;
    int most = target->registers * 5 / 8 < MOST_CHAINS ? target->registers * 5 / 8 : MOST_CHAINS;
    StmtList result = {0};
    for (int first = 0, count = 0; first < block->count; first += count) {
        ExprList chains[MOST_CHAINS] = {chain_of(unit, block->children[first])};
        for (count = 1;
             chains[0].count >= SHORTEST_CHAIN && count < most && first + count < block->count;
             count++) {
            chains[count] = chain_of(unit, block->children[first + count]);
            if (chains[count].count != chains[0].count ||
                !is_independent(unit, block->children + first, count))
                break;
        }
        UNIT_PUSH(unit, result,
                  count > 1 ? interleave(unit, block->children + first, chains, count)
                            : block->children[first]);
    }
    return block->count ? stmt_block(unit, result.items, result.count) : block;
}

const Stmt *interleave_sums(Lowering *lowering, const Stmt *body)
{
    return lowering->target->is_cpu
               ? stmt_rewrite(lowering->unit, body, interleave_block, (void *)lowering->target)
               : body;
}
