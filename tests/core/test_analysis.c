/* What the analyses claim of random index expressions, against every point of a small nest. */
#include "autotune/space/random.h"
#include "core/analysis/bounds.h"
#include "core/analysis/simplify.h"
#include "core/ir/dump.h"
#include "core/lower/vector.h"
#include "tests/support/support.h"

enum { TRIALS = 400, LARGEST_SIZE = 5 };

/* for i in 0 .. n, for j in i - 2 .. 4 */
typedef struct {
    Unit unit;
    Random random;
    const Symbol *symbols[3];
    const Stmt *loops[2];
    const Facts *facts;
} Nest;

static void open_nest(Nest *nest, uint64_t seed)
{
    *nest = (Nest){.random = {seed}};
    Unit *unit = &nest->unit;
    nest->symbols[0] = symbol_new(unit, SYMBOL_SIZE, TYPE_INDEX, "n");
    nest->symbols[1] = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "i");
    nest->symbols[2] = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "j");
    nest->loops[1] = stmt_loop(unit, NO_POSITION, nest->symbols[2],
                               index_plus(unit, expr_symbol(unit, nest->symbols[1]), -2),
                               expr_index(unit, 4), stmt_empty(unit));
    nest->loops[0] = stmt_loop(unit, NO_POSITION, nest->symbols[1], expr_index(unit, 0),
                               expr_symbol(unit, nest->symbols[0]), nest->loops[1]);
    nest->facts = facts_in_body(unit, facts_in_body(unit, NULL, nest->loops[0]), nest->loops[1]);
}

static int pick(Nest *nest, int count)
{
    return random_below(&nest->random, count);
}

static const Expr *random_index(Nest *nest, int depth)
{
    static const ExprKind kinds[] = {EXPR_ADD,          EXPR_ADD,    EXPR_SUBTRACT, EXPR_MULTIPLY,
                                     EXPR_FLOOR_DIVIDE, EXPR_MODULO, EXPR_MIN,      EXPR_MAX};
    Unit *unit = &nest->unit;
    if (!depth || !pick(nest, 5))
        return pick(nest, 3) ? expr_symbol(unit, nest->symbols[pick(nest, 3)])
                             : expr_index(unit, pick(nest, 13) - 4);
    ExprKind kind = kinds[pick(nest, COUNT_OF(kinds))];
    const Expr *left = random_index(nest, depth - 1), *right = random_index(nest, depth - 1);
    if (kind == EXPR_FLOOR_DIVIDE || kind == EXPR_MODULO)
        right = pick(nest, 3) ? expr_index(unit, pick(nest, 8) ? 1 + pick(nest, 6) : -3)
                              : expr_symbol(unit, nest->symbols[0]);
    return expr_binary(unit, kind, left, right);
}

/* Counts the points at which the condition fails. */
static int failures(Nest *nest, const Expr *condition)
{
    Unit *unit = &nest->unit;
    int count = 0;
    for (int n = 1; n <= LARGEST_SIZE; n++)
        for (int i = 0; i < n; i++)
            for (int j = i - 2; j < 4; j++) {
                Map values = {.arena = &unit->arena};
                for (int which = 0; which < 3; which++)
                    map_put(&values, expr_symbol(unit, nest->symbols[which]),
                            expr_index(unit, (int[]){n, i, j}[which]));
                count += !expr_is_integer(expr_replace(unit, condition, &values), true);
            }
    return count;
}

static void expect_everywhere(Nest *nest, ExprKind kind, const Expr *left, const Expr *right)
{
    const Expr *claim = expr_binary(&nest->unit, kind, left, right);
    if (failures(nest, claim))
        fail_msg("not so: %s", dump_expr(&nest->unit, claim));
}

static void claims_hold_at_every_point(void **state)
{
    (void)state;
    int proofs = 0, bounds = 0;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        Nest nest;
        open_nest(&nest, seed);
        Unit *unit = &nest.unit;
        const Expr *index = random_index(&nest, 3);
        expect_everywhere(&nest, EXPR_EQUAL, index, simplify_expr(unit, nest.facts, index));
        Interval range = facts_interval(nest.facts, index);
        expect_everywhere(&nest, EXPR_LESS_EQUAL, expr_index(unit, range.low), index);
        expect_everywhere(&nest, EXPR_LESS_EQUAL, index, expr_index(unit, range.high));
        for (Side side = BOUND_LOWER; side <= BOUND_UPPER; side++) {
            const Expr *bound = bound_over(unit, index, (StmtList){nest.loops, 2, 2}, side);
            if (bound && ++bounds)
                expect_everywhere(&nest, EXPR_LESS_EQUAL, side == BOUND_LOWER ? bound : index,
                                  side == BOUND_LOWER ? index : bound);
        }
        const Expr *less = expr_binary(unit, EXPR_LESS, index, random_index(&nest, 2));
        expect_everywhere(&nest, EXPR_EQUAL, less, simplify_expr(unit, nest.facts, less));
        if (facts_prove(unit, nest.facts, less) && ++proofs)
            assert_int_equal(failures(&nest, less), 0);
        unit_release(unit);
    }
    assert_true(proofs > TRIALS / 10 && bounds > TRIALS);
}

static void what_schedules_rely_on_is_found(void **state)
{
    (void)state;
    Nest nest;
    open_nest(&nest, 1);
    Unit *unit = &nest.unit;
    const Expr *n = expr_symbol(unit, nest.symbols[0]), *i = expr_symbol(unit, nest.symbols[1]),
               *j = expr_symbol(unit, nest.symbols[2]);
    const Expr *digits =
        index_add(unit, index_multiply(unit, expr_binary(unit, EXPR_FLOOR_DIVIDE, j, n), n),
                  expr_binary(unit, EXPR_MODULO, j, n));
    assert_ptr_equal(simplify_expr(unit, nest.facts, digits), j);
    assert_ptr_equal(
        simplify_expr(unit, nest.facts, expr_binary(unit, EXPR_MODULO, index_add(unit, i, n), n)),
        i);
    assert_true(facts_prove(
        unit, nest.facts,
        condition_less(unit, i, expr_binary(unit, EXPR_MIN, n, index_plus(unit, j, 3)))));
    /* Statements under equal guards ask one question of the dependence test, not one each. */
    assert_ptr_equal(facts_assume(unit, nest.facts, condition_less(unit, i, j)),
                     facts_assume(unit, nest.facts, condition_less(unit, i, j)));
    /* True of integers alone. */
    const Facts *odd = facts_assume(unit, nest.facts,
                                    expr_binary(unit, EXPR_EQUAL, index_times(unit, i, 2),
                                                index_plus(unit, index_times(unit, j, 2), 1)));
    assert_true(facts_contradict(unit, odd, nest.facts));
    unit_release(unit);
}

/* The buffer that holds a call's part may end with the part's last element. */
static void a_window_ends_with_the_last_row(void **state)
{
    (void)state;
    Unit unit = {0};
    Array *rows = array_new(&unit, ARRAY_INPUT, TYPE_F32, "rows", 2,
                            (const Expr *[]){expr_index(&unit, 2), expr_index(&unit, 5)});
    array_pad_rows(&unit, rows, 3);
    assert_true(window_is_inside(&unit, NULL, rows, expr_index(&unit, 5), 8));
    assert_false(window_is_inside(&unit, NULL, rows, expr_index(&unit, 6), 8));
    unit_release(&unit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_window_ends_with_the_last_row),
                                       cmocka_unit_test(claims_hold_at_every_point),
                                       cmocka_unit_test(what_schedules_rely_on_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
