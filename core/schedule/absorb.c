/* `absorb`: what comes before a loop becomes part of its first iteration, so that the loops around
 * both can move inside it without being cut. */
#include "core/schedule/edit.h"
#include "core/schedule/nest.h"

typedef struct {
    Schedule *schedule;
    const Symbol *counter;
} Absorption;

static const Stmt *absorb_before(Schedule *schedule, const Facts *facts, const Stmt *block,
                                 int index)
{
    Unit *unit = schedule->unit;
    const Stmt *loop = block->children[index];
    StmtList declarations = {0}, others = {0};
    for (int i = 0; i < index; i++) {
        StmtList *list = block->children[i]->kind == STMT_DECLARE ? &declarations : &others;
        UNIT_PUSH(unit, *list, block->children[i]);
    }
    if (!others.count || !edit_check_plain(schedule, loop, "absorb into"))
        return block;
    if (loop->first->has_load || loop->end->has_load ||
        !facts_prove(unit, facts, condition_less(unit, loop->first, loop->end))) {
        REFUSE(schedule, "cannot absorb into loop '%s', which may not run; assume that it does",
               loop->symbol->name);
        return block;
    }
    const Expr *is_first = condition_at_most(unit, expr_symbol(unit, loop->symbol), loop->first);
    const Stmt *start = nest_guard(unit, is_first, stmt_block(unit, others.items, others.count));
    const Stmt *parts[] = {stmt_block(unit, declarations.items, declarations.count),
                           stmt_with_body(unit, loop, stmt_pair(unit, start, loop->body)),
                           stmt_slice(unit, block, index + 1, block->count)};
    return stmt_block(unit, parts, COUNT_OF(parts));
}

static const Stmt *absorb_within(Unit *unit, const Facts *facts, const Stmt *stmt, void *context)
{
    const Absorption *absorption = context;
    if (unit->diagnostic.failed || !stmt_find_loop(stmt, absorption->counter))
        return stmt;
    stmt = facts_map_children(unit, facts, stmt, absorb_within, context);
    for (int i = 0; i < stmt->count; i++)
        if (stmt->children[i]->kind == STMT_LOOP &&
            stmt->children[i]->symbol == absorption->counter)
            return absorb_before(absorption->schedule, facts, stmt, i);
    return stmt;
}

bool schedule_absorb(Schedule *schedule, const char *loop)
{
    Absorption absorption = {schedule, edit_find_loop(schedule, loop)};
    if (!absorption.counter)
        return false;
    const Stmt *body =
        absorb_within(schedule->unit, edit_facts(schedule), schedule->kernel->body, &absorption);
    if (body == schedule->kernel->body)
        return REFUSE(schedule,
                      "cannot absorb into loop '%s': nothing comes before it; leave this out",
                      loop);
    /* What was assumed of the loop says nothing of what it has taken in. */
    Schedule doubting = *schedule;
    edit_doubt(&doubting, absorption.counter);
    return edit_commit_doubting(schedule, &doubting, body);
}
