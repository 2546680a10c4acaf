#include "autotune/search/gaussian_process.h"
#include "autotune/search/search.h"
#include "tests/support/support.h"

#include <string.h>

static Arena arena;

static int release(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

static ConstraintResult differ(void *context, const KnobValue *values, Diagnostic *diagnostic)
{
    (void)context;
    (void)diagnostic;
    return values[0].integer != values[1].integer ? CONSTRAINT_HOLDS : CONSTRAINT_BROKEN;
}

/* Knobs of powers of two, of which the first two must differ. */
static Space *make_space(int count, int values)
{
    static const int pair[] = {0, 1};
    KnobValue *list = ARENA_NEW(&arena, KnobValue, values);
    for (int i = 0; i < values; i++)
        list[i].integer = 1 << i;
    KnobList knobs = {0};
    ConstraintList constraints = {0};
    for (int k = 0; k < count; k++)
        LIST_PUSH(&arena, knobs, (Knob){"knob", list, .count = values});
    if (count > 1)
        LIST_PUSH(&arena, constraints, (Constraint){pair, 2, .test = differ});
    return space_create(&arena, knobs, constraints, &(Diagnostic){0});
}

static Search *start(Space *space, const char *strategy, uint64_t seed)
{
    return search_create(&arena, space, strategy, seed, &(Diagnostic){0});
}

/* Over six knobs of six values. It is 1 at best, and the first two knobs interact. */
static double bowl(const Point *point)
{
    static const int centre[] = {1, 4, 2, 5, 0, 3};
    double cost = 1 + 0.05 * pow(point->choice[0] + point->choice[1] - 5, 2);
    for (int k = 0; k < 6; k++)
        cost += 0.1 * pow(point->choice[k] - centre[k], 2) / (k + 1);
    return cost;
}

static double mostly_failing(const Point *point)
{
    return point->choice[0] > 1 || point->choice[2] > 2 || point->choice[3] < 3 ? SEARCH_FAILED
                                                                                : bowl(point);
}

static double always_failing(const Point *point)
{
    (void)point;
    return SEARCH_FAILED;
}

static double flat(const Point *point)
{
    (void)point;
    return 1;
}

typedef struct {
    PointSet tried;
    double best;
} Run;

static Run run(Search *search, Space *space, double (*cost)(const Point *), int budget)
{
    Run result = {{.arena = &arena}, INFINITY};
    for (int count = 1; count > 0 && result.tried.ends.count < budget;) {
        Point points[SEARCH_MAX_BATCH];
        count = search_propose(search, points, search_batch_size(search));
        for (int i = count - 1; i >= 0; i--) {
            assert_true(space_contains(space, &points[i]));
            assert_true(point_set_add(&result.tried, &points[i]));
            search_report(search, &points[i], cost(&points[i]));
            result.best = fmin(result.best, cost(&points[i]));
        }
    }
    return result;
}

static double mean_best(const char *strategy, double (*cost)(const Point *), int budget)
{
    enum { SEEDS = 6 };
    Space *space = make_space(6, 6);
    double sum = 0;
    for (int seed = 0; seed < SEEDS; seed++)
        sum += run(start(space, strategy, seed), space, cost, budget).best;
    return sum / SEEDS;
}

static void every_strategy_uses_up_a_small_space(void **state)
{
    (void)state;
    double (*const costs[])(const Point *) = {bowl, mostly_failing, always_failing, flat};
    Space *spaces[] = {make_space(0, 1), make_space(1, 3), make_space(4, 3)};
    for (int s = 0; search_strategy_name(s); s++)
        for (int i = 0; i < COUNT_OF(spaces); i++)
            for (int c = 0; c < COUNT_OF(costs); c++) {
                Run result =
                    run(start(spaces[i], search_strategy_name(s), c), spaces[i], costs[c], 999);
                assert_int_equal(result.tried.ends.count, space_size(spaces[i]).count);
            }
}

static bool same_order(Run first, Run second)
{
    bool same = true;
    for (int i = 0; i < 40; i++) {
        Point one = point_set_at(&first.tried, i), other = point_set_at(&second.tried, i);
        same &= memcmp(&one, &other, sizeof one) == 0;
    }
    return same;
}

static void a_seed_fixes_the_run(void **state)
{
    (void)state;
    Space *space = make_space(6, 6);
    for (int s = 0; search_strategy_name(s); s++) {
        const char *name = search_strategy_name(s);
        Run first = run(start(space, name, 5), space, bowl, 40);
        assert_true(same_order(first, run(start(space, name, 5), space, bowl, 40)));
        assert_int_equal(same_order(first, run(start(space, name, 6), space, bowl, 40)),
                         strcmp(name, "exhaustive") == 0);
    }
}

static void guesses_come_first_and_known_points_never(void **state)
{
    (void)state;
    Space *space = make_space(3, 3);
    const Point known = {{0, 1, 0}}, hinted = {{1, 0, 1}};
    for (int s = 0; search_strategy_name(s); s++) {
        Search *search = start(space, search_strategy_name(s), 1);
        search_guess(search, (int[]){1, 1, 0});
        search_guess(search, (int[]){0, 1, 0});
        search_guess(search, (int[]){2, -1, 2});
        search_hint(search, 0, &(Point){{1, 2, 1}}, 3);
        search_hint(search, 0, &hinted, 2);
        search_hint(search, 0, &(Point){{1, 1, 1}}, 1);
        search_report(search, &known, 1);
        Point points[2];
        assert_int_equal(search_propose(search, points, 2), 2);
        assert_memory_equal(&points[0], (&(Point){{2, 0, 2}}), sizeof(Point));
        assert_memory_equal(&points[1], &hinted, sizeof(Point));

        /* Those two are never reported, as when a run is cut short. */
        Run rest = run(search, space, bowl, 999);
        assert_int_equal(rest.tried.ends.count, 18 - 3);
        assert_int_equal(point_set_find(&rest.tried, &known), -1);
    }
}

static void learning_beats_chance(void **state)
{
    (void)state;
    double chance = mean_best("random", bowl, 150) - 1;
    static const char *const learners[] = {"local", "annealing", "genetic"};
    for (int i = 0; i < COUNT_OF(learners); i++)
        assert_true(mean_best(learners[i], bowl, 150) - 1 < chance / 2);
    assert_true(mean_best(NULL, bowl, 70) - 1 < chance / 10);
}

static void the_model_copes_with_failures(void **state)
{
    (void)state;
    assert_true(mean_best(NULL, mostly_failing, 100) < 1.02);
}

static double best_after_hints(double sign, int budget)
{
    Space *space = make_space(6, 6);
    Search *search = start(space, NULL, 1);
    Random random = {9};
    for (int i = 0; i < 150; i++) {
        Point point = space_sample(space, &random);
        search_hint(search, 0, &point, sign * 1000 * bowl(&point));
    }
    return run(search, space, bowl, budget).best;
}

static void good_hints_help_and_bad_ones_are_overcome(void **state)
{
    (void)state;
    assert_true(best_after_hints(1, 16) - 1 < (mean_best(NULL, bowl, 16) - 1) / 3);
    assert_true(best_after_hints(-1, 70) < 1.02);
}

static void a_resumed_search_builds_on_a_long_history(void **state)
{
    (void)state;
    Space *space = make_space(6, 6);
    Search *search = start(space, NULL, 1);
    Random random = {2};
    for (int i = 0; i < 1000; i++) {
        Point point = space_sample(space, &random);
        if (bowl(&point) > 1.1)
            search_report(search, &point, bowl(&point));
    }
    assert_true(run(search, space, bowl, 1).best < 1.02);
}

static void an_unknown_strategy_lists_the_known(void **state)
{
    (void)state;
    Diagnostic diagnostic = {0};
    assert_null(search_create(&arena, make_space(1, 2), "lucky", 0, &diagnostic));
    assert_contains(diagnostic.text, "'lucky'; choose one of model, local,");
}

static void the_process_finds_the_feature_that_matters(void **state)
{
    (void)state;
    enum { COUNT = 41 };
    const Feature features[] = {{.smooth = true, .prior = 2}, {.smooth = true, .prior = 2}};
    Covariance covariance = covariance_create(&arena, features, 2);
    float inputs[COUNT][2], outputs[COUNT];
    Random random = {4};
    for (int i = 0; i < COUNT; i++) {
        inputs[i][0] = (float)random_fraction(&random) / 2;
        inputs[i][1] = (float)random_fraction(&random);
        outputs[i] = sinf(12 * inputs[i][0]);
    }
    GaussianProcess *process =
        gaussian_process_fit(&arena, &covariance, *inputs, outputs, COUNT, 20);
    assert_true(covariance.logarithms[0] > covariance.logarithms[1] + 3);

    const float among[] = {0.3F, 0.5F}, beyond[] = {1, 0.5F};
    Prediction predictions[] = {gaussian_process_predict(process, among, 1),
                                gaussian_process_predict(process, beyond, 1)};
    assert_float_equal(predictions[0].mean, sinf(3.6F), 0.05);
    assert_true(predictions[0].variance < 0.01 && predictions[1].variance > 0.5);
    gaussian_process_expect(process, predictions, 2, 1);
    assert_float_equal(predictions[1].variance, 0, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_uses_up_a_small_space),
        cmocka_unit_test(a_seed_fixes_the_run),
        cmocka_unit_test(guesses_come_first_and_known_points_never),
        cmocka_unit_test(learning_beats_chance),
        cmocka_unit_test(the_model_copes_with_failures),
        cmocka_unit_test(good_hints_help_and_bad_ones_are_overcome),
        cmocka_unit_test(a_resumed_search_builds_on_a_long_history),
        cmocka_unit_test(an_unknown_strategy_lists_the_known),
        cmocka_unit_test(the_process_finds_the_feature_that_matters),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
