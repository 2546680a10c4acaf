#include "autotune/space/restrict.h"
#include "autotune/space/space.h"
#include "tests/support/support.h"

static Arena arena;

static int release(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

/* Knobs a, b, c... with the values 0 .. values - 1. */
static KnobList make_knobs(int count, int values)
{
    KnobValue *list = ARENA_NEW(&arena, KnobValue, values);
    for (int i = 0; i < values; i++)
        list[i].integer = i;
    KnobList knobs = {0};
    for (int k = 0; k < count; k++)
        LIST_PUSH(&arena, knobs,
                  (Knob){arena_format(&arena, "%c", 'a' + k), list, .count = values});
    return knobs;
}

/* Holds when the sum of its knobs, modulo `modulus`, is below `limit`. */
typedef struct {
    int count, modulus, limit;
    int raises_at; /* a sum, if positive */
    long calls;
} Sum;

static ConstraintResult test_sum(void *context, const KnobValue *values, Diagnostic *diagnostic)
{
    Sum *rule = context;
    int64_t sum = 0;
    rule->calls++;
    for (int i = 0; i < rule->count; i++)
        sum += values[i].integer;
    if (rule->raises_at > 0 && sum == rule->raises_at) {
        diagnose(diagnostic, NO_POSITION, "the rule raised");
        return CONSTRAINT_ERROR;
    }
    return sum % rule->modulus < rule->limit ? CONSTRAINT_HOLDS : CONSTRAINT_BROKEN;
}

/* `names` has a letter for each knob. The line of a constraint is its place in the list. */
static Sum *add_sum(ConstraintList *constraints, const char *names, int modulus, int limit)
{
    Sum *rule = arena_copy(&arena, &(Sum){.modulus = modulus, .limit = limit}, sizeof *rule);
    int *knobs = ARENA_NEW(&arena, int, POINT_MAX_KNOBS);
    for (; names[rule->count]; rule->count++)
        knobs[rule->count] = names[rule->count] - 'a';
    Position position = {"k.lua", constraints->count + 1};
    LIST_PUSH(&arena, *constraints, (Constraint){knobs, rule->count, test_sum, rule, position});
    return rule;
}

static Space *create(KnobList knobs, ConstraintList constraints)
{
    Diagnostic diagnostic = {0};
    Space *space = space_create(&arena, knobs, constraints, &diagnostic);
    assert_string_equal(diagnostic.text, "");
    return space;
}

static const char *refusal(KnobList knobs, ConstraintList constraints)
{
    Diagnostic diagnostic = {0};
    assert_null(space_create(&arena, knobs, constraints, &diagnostic));
    return arena_format(&arena, "%s", diagnostic.text);
}

static bool holds_by_brute_force(ConstraintList constraints, const Point *point)
{
    for (int c = 0; c < constraints.count; c++) {
        const Constraint *constraint = &constraints.items[c];
        KnobValue values[POINT_MAX_KNOBS];
        for (int i = 0; i < constraint->count; i++)
            values[i].integer = point->choice[constraint->knobs[i]];
        if (test_sum(constraint->context, values, NULL) != CONSTRAINT_HOLDS)
            return false;
    }
    return true;
}

static void random_spaces_match_brute_force(void **state)
{
    (void)state;
    enum { KNOBS = 6, PRODUCT = 4096 };
    Random random = {1};
    for (int round = 0; round < 60; round++) {
        ConstraintList constraints = {0};
        for (int c = random_below(&random, 5); c > 0; c--) {
            int one = random_below(&random, KNOBS),
                other = one + 1 + random_below(&random, KNOBS - 1);
            char names[] = {(char)('a' + one), (char)('a' + other % KNOBS), 0};
            add_sum(&constraints, names, 3 + random_below(&random, 4),
                    1 + random_below(&random, 2));
        }
        Space *space = create(make_knobs(KNOBS, 4), constraints);
        Point listed;
        bool more = space_first(space, &listed);
        int count = 0;
        for (int code = 0; code < PRODUCT; code++) {
            Point point = {0};
            for (int k = 0; k < KNOBS; k++)
                point.choice[k] = code >> 2 * (KNOBS - 1 - k) & 3;
            bool valid = holds_by_brute_force(constraints, &point);
            assert_int_equal(space_contains(space, &point), valid);
            if (valid) {
                assert_true(more);
                assert_memory_equal(&point, &listed, sizeof(Point));
                more = space_next(space, &listed);
                count++;
            }
        }
        assert_false(more);
        assert_true(space_size(space).exact);
        assert_int_equal(space_size(space).count, count);
    }
}

static void no_knobs_make_one_point(void **state)
{
    (void)state;
    Space *space = create((KnobList){0}, (ConstraintList){0});
    Point point;
    assert_int_equal(space_count(space).count, 1);
    assert_true(space_first(space, &point));
    assert_false(space_next(space, &point));
}

static void constraints_prune_and_are_asked_once(void **state)
{
    (void)state;
    ConstraintList constraints = {0};
    const Sum *late = add_sum(&constraints, "abcd", 2, 1);
    add_sum(&constraints, "ab", 100, 1);
    assert_int_equal(space_count(create(make_knobs(4, 10), constraints)).count, 50);
    assert_int_equal(late->calls, 100);
}

static void samples_are_uniform(void **state)
{
    (void)state;
    /* The first is drawn blindly and the second from a list; choosing knob by knob skews both. */
    static const struct {
        int values, points;
    } cases[] = {{4, 20}, {30, 20}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        ConstraintList constraints = {0};
        add_sum(&constraints, "abc", 1000, 4);
        Space *space = create(make_knobs(3, cases[c].values), constraints);
        PointSet seen = {.arena = &arena};
        int hits[20] = {0};
        Random random = {7};
        for (int i = 0; i < 1000 * cases[c].points; i++) {
            Point point = space_sample(space, &random);
            assert_true(space_contains(space, &point));
            point_set_add(&seen, &point);
            hits[point_set_find(&seen, &point)]++;
        }
        for (int i = 0; i < cases[c].points; i++)
            assert_in_range(hits[i], 870, 1130);
    }
}

static void huge_spaces_are_estimated_and_sampled(void **state)
{
    (void)state;
    ConstraintList dense = {0}, sparse = {0};
    add_sum(&dense, "abcdefghijklmnopqrst", 2, 1);
    for (int k = 'a'; k < 't'; k++)
        add_sum(&sparse, (char[]){(char)k, (char)(k + 1), 0}, 10, 3);
    const ConstraintList cases[] = {dense, sparse};
    const double sizes[] = {0.5e20, 10 * 1162261467.0};
    for (int c = 0; c < 2; c++) {
        Space *space = create(make_knobs(20, 10), cases[c]);
        SpaceSize size = space_count(space);
        assert_false(size.exact);
        assert_float_equal(size.count / sizes[c], 1, 0.05);
        PointSet seen = {.arena = &arena};
        Random random = {3};
        for (int i = 0; i < 100; i++) {
            Point point = space_sample(space, &random);
            assert_true(space_contains(space, &point));
            assert_true(point_set_add(&seen, &point));
        }
    }
}

static void patience_makes_a_count_exact(void **state)
{
    (void)state;
    ConstraintList constraints = {0};
    add_sum(&constraints, "abcdefg", 2, 1);
    Space *space = create(make_knobs(7, 8), constraints);
    assert_false(space_size(space).exact);
    assert_true(space_count(space).exact);
    assert_int_equal(space_size(space).count, 1 << 20);
}

static void an_empty_space_names_its_constraint(void **state)
{
    (void)state;
    ConstraintList constraints = {0}, without_knobs = {0};
    add_sum(&constraints, "ab", 2, 1);
    add_sum(&constraints, "bc", 5, 0);
    add_sum(&constraints, "cd", 2, 1);
    const char *text = refusal(make_knobs(4, 3), constraints);
    assert_contains(text, "k.lua:2: the space is empty");
    assert_contains(text, "on b, c;");
    add_sum(&without_knobs, "", 1, 0);
    assert_contains(refusal(make_knobs(2, 2), without_knobs), "other sizes");
}

static void errors_and_limits_are_reported(void **state)
{
    (void)state;
    ConstraintList constraints = {0};
    add_sum(&constraints, "ab", 2, 1)->raises_at = 3;
    assert_string_equal(refusal(make_knobs(2, 3), constraints), "the rule raised");
    assert_contains(refusal(make_knobs(65, 1), (ConstraintList){0}), "at most 64");
    assert_contains(refusal(make_knobs(1, 65536), (ConstraintList){0}), "at most 65535");

    ConstraintList late = {0};
    add_sum(&late, "abcdefghijkl", 1, 1)->raises_at = 12 * 9;
    Space *space = create(make_knobs(12, 10), late);
    assert_null(space_error(space));
    assert_false(space_contains(space, &(Point){{9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9}}));
    assert_string_equal(space_error(space)->text, "the rule raised");
}

static void guesses_are_completed_and_neighbours_found(void **state)
{
    (void)state;
    ConstraintList constraints = {0};
    add_sum(&constraints, "ab", 4, 1);
    Space *space = create(make_knobs(3, 5), constraints);
    Point point;
    assert_false(space_complete(space, (int[]){1, 1, -1}, &point));
    assert_true(space_complete(space, (int[]){-1, 1, 2}, &point));
    assert_memory_equal(&point, (&(Point){{3, 1, 2}}), sizeof(Point));

    PointList neighbours = {0};
    space_neighbours(space, &(Point){{0, 0, 2}}, &arena, &neighbours);
    assert_int_equal(neighbours.count, 1 + 1 + 4);
    assert_memory_equal(&neighbours.items[1], (&(Point){{0, 4, 2}}), sizeof(Point));
}

static void options_replace_values(void **state)
{
    (void)state;
    const KnobValue words[] = {
        {KNOB_STRING, 0, "-O2"}, {KNOB_STRING, 0, "-march=native"}, {KNOB_BOOLEAN, 1, NULL}};
    KnobList knobs = make_knobs(3, 4), chosen;
    knobs.items[2] = (Knob){"c", words, .count = 3};
    Diagnostic diagnostic = {0};
    const char *options[] = {"a=3, 40,c=true,-march=native", "a = 3,1"};
    assert_true(restrict_knobs(&arena, knobs, options, 2, &chosen, &diagnostic));
    assert_int_equal(chosen.items[0].count, 3);
    assert_int_equal(chosen.items[0].values[1].integer, 40);
    assert_int_equal(chosen.items[1].count, 4);
    assert_int_equal(chosen.items[2].values[0].kind, KNOB_BOOLEAN);
    assert_string_equal(chosen.items[2].values[1].string, "-march=native");

    static const char *const mistakes[][2] = {
        {"z=1", "the knobs are a, b, c"},
        {"a", "NAME=VALUE"},
        {"a=", "give an integer"},
        {"a=1.5", "'1.5' is no value"},
        {"c=3", "one of -O2"},
        {"a=99999999999999999999", "no value"},
    };
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        diagnostic = (Diagnostic){0};
        assert_false(restrict_knobs(&arena, knobs, mistakes[i], 1, &chosen, &diagnostic));
        assert_contains(diagnostic.text, mistakes[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_spaces_match_brute_force),
        cmocka_unit_test(no_knobs_make_one_point),
        cmocka_unit_test(constraints_prune_and_are_asked_once),
        cmocka_unit_test(samples_are_uniform),
        cmocka_unit_test(huge_spaces_are_estimated_and_sampled),
        cmocka_unit_test(patience_makes_a_count_exact),
        cmocka_unit_test(an_empty_space_names_its_constraint),
        cmocka_unit_test(errors_and_limits_are_reported),
        cmocka_unit_test(guesses_are_completed_and_neighbours_found),
        cmocka_unit_test(options_replace_values),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
