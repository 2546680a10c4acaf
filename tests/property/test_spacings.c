/* A wrong dependence directive gives wrong hardware, which no simulation shows. So this goes
 * through every iteration of random designs' pipelines, and checks what lowering has claimed of
 * them. */
#include "core/ir/walk.h"
#include "core/lower/fpga/design.h"
#include "tests/property/trial.h"
#include "tests/support/fixture.h"

#include <inttypes.h>

enum { TRIALS = 90, BATCH = 45, MOST_STEPS_WALKED = 20000 };

typedef struct {
    int64_t last_access, last_store; /* iterations, counted from 1 */
} History;

typedef struct {
    Trial *trial;
    LIST(const Expr *) bindings; /* counters and their values, in turn */
    int steps;
    const Stmt *pipeline;
    int64_t iteration;
    Map elements; /* the History of each, by its load */
} Walk;

static const Expr *evaluate(Walk *walk, const Expr *expr)
{
    Unit *unit = &walk->trial->unit;
    Map values = {.arena = &unit->arena};
    for (int i = 0; i < walk->bindings.count; i += 2)
        map_put(&values, walk->bindings.items[i], walk->bindings.items[i + 1]);
    return expr_replace(unit, expr, &values);
}

static void touch(Walk *walk, const Expr *load, bool is_store)
{
    Unit *unit = &walk->trial->unit;
    for (int i = 0; walk->pipeline && i < walk->pipeline->plan.spacings.count; i++) {
        Spacing spacing = walk->pipeline->plan.spacings.items[i];
        if (spacing.array != load->array)
            continue;
        const Expr *element = evaluate(walk, load);
        if (!map_get(&walk->elements, element))
            map_put(&walk->elements, element, UNIT_NEW(unit, History, 1));
        History *history = (History *)map_get(&walk->elements, element);
        int64_t earlier = is_store ? history->last_access : history->last_store;
        int64_t distance = earlier ? walk->iteration - earlier : 0;
        walk->trial->tally->compared++;
        if (distance && (!spacing.distance || distance < spacing.distance)) {
            walk->steps = MOST_STEPS_WALKED;
            trial_fail(walk->trial,
                       arena_format(&unit->arena, "iterations %" PRId64 " apart meet in '%s'",
                                    distance, load->array->name));
        }
        history->last_access = walk->iteration;
        history->last_store = is_store ? walk->iteration : history->last_store;
    }
}

static bool touch_load(const Expr *expr, void *walk)
{
    if (expr->kind == EXPR_LOAD)
        touch(walk, expr, false);
    return false;
}

static void walk_stmt(Walk *walk, const Stmt *stmt, bool is_flattened);

static void walk_loop(Walk *walk, const Stmt *loop, bool is_flattened)
{
    Unit *unit = &walk->trial->unit;
    const Expr *first = evaluate(walk, loop->first), *end = evaluate(walk, loop->end);
    if (!expr_is_constant(first) || !expr_is_constant(end))
        return;
    bool is_pipeline = loop->plan.pipeline > 0;
    if (!is_flattened && (is_pipeline || loop->plan.flattened))
        walk->elements = (Map){.arena = &unit->arena};
    for (int64_t i = first->integer; i < end->integer && walk->steps < MOST_STEPS_WALKED; i++) {
        if (is_pipeline) {
            walk->pipeline = loop;
            walk->iteration +=
                loop->plan.unroll < 2 || (i - first->integer) % loop->plan.unroll == 0;
        }
        UNIT_PUSH(unit, walk->bindings, expr_symbol(unit, loop->symbol));
        UNIT_PUSH(unit, walk->bindings, expr_index(unit, i));
        walk_stmt(walk, loop->body, loop->plan.flattened);
        walk->bindings.count -= 2;
    }
    walk->pipeline = is_pipeline ? NULL : walk->pipeline;
}

/* Where the data decide, it takes both ways. */
static void walk_stmt(Walk *walk, const Stmt *stmt, bool is_flattened)
{
    Unit *unit = &walk->trial->unit;
    if (!stmt || ++walk->steps > MOST_STEPS_WALKED)
        return;
    if (stmt->kind == STMT_LOOP) {
        walk_loop(walk, stmt, is_flattened);
        return;
    }
    ExprList exprs = stmt_own_exprs(unit, stmt);
    for (int i = 0; i < exprs.count; i++)
        expr_find(exprs.items[i], touch_load, walk);
    if (stmt->kind == STMT_STORE)
        touch(walk, expr_load(unit, stmt->array, stmt->subscripts), true);
    for (int i = 0; i < stmt->count; i++)
        walk_stmt(walk, stmt->children[i], false);
    const Expr *condition = stmt->kind == STMT_IF ? evaluate(walk, stmt->condition) : NULL;
    if (!condition || !expr_is_integer(condition, false))
        walk_stmt(walk, stmt->body, false);
    if (condition && !expr_is_integer(condition, true))
        walk_stmt(walk, stmt->otherwise, false);
}

static bool has_spacing(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->plan.spacings.count > 0;
}

static void run_batch(Tally *tally, uint64_t first_seed, int count, const void *target)
{
    for (int i = 0; i < count; i++) {
        Trial trial;
        const Program *program = NULL;
        if (trial_open(&trial, tally, first_seed + (uint64_t)i, target, false) &&
            (i % 3 ? trial_schedule(&trial, false) : trial_schedule_automatically(&trial)))
            program = lower(trial.schedule, &(LowerOptions){.sizes = trial.sizes[0]});
        if (program && stmt_find(program->body, has_spacing, NULL)) {
            Walk walk = {.trial = &trial};
            if (program->design->unit) {
                UNIT_PUSH(&trial.unit, walk.bindings,
                          expr_symbol(&trial.unit, program->design->unit));
                UNIT_PUSH(&trial.unit, walk.bindings, expr_index(&trial.unit, 0));
            }
            trial_focus(&trial, 0);
            walk_stmt(&walk, program->body, false);
            tally->lowered++;
        }
        trial_close(&trial);
    }
}

static void iterations_are_as_far_apart_as_claimed(void **state)
{
    (void)state;
    Target target = fixture_board("u280");
    Tally tally = trial_campaign(TRIALS, BATCH, run_batch, &target);
    if (tally.trials >= TRIALS)
        assert_true(tally.lowered > tally.trials / 30 && tally.compared > tally.lowered);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(iterations_are_as_far_apart_as_claimed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
