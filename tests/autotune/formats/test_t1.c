#include "autotune/space/space.h"
#include "core/base/text.h"
#include "dsl/t1/expression.h"
#include "dsl/t1/t1.h"
#include "tests/support/support.h"

static Arena arena;

static int release(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

static void spell(Text *text, Datum datum)
{
    if (datum.kind == DATUM_LIST) {
        text_append(text, "[");
        for (int i = 0; i < datum.count; i++) {
            text_append(text, "%s", i ? " " : "");
            spell(text, datum.items[i]);
        }
        text_append(text, "]");
    } else if (datum.kind == DATUM_REAL) {
        text_append(text, "%.2f", datum.real);
    } else if (datum.kind == DATUM_STRING) {
        text_append(text, "%s", datum.string);
    } else {
        text_append(text, "%lld", (long long)datum.integer);
    }
}

/* The value, or the error. */
static const char *evaluate(const char *source)
{
    Expression expression;
    Datum variables[EXPRESSION_MAX_VARIABLES] = {0}, result;
    const char *error = expression_parse(&arena, source, &expression);
    if (!error)
        error = expression_evaluate(&arena, &expression, variables, &result);
    Text text = {.arena = &arena};
    if (!error)
        spell(&text, result);
    return error ? error : text_string(&text);
}

static void expressions_mean_what_python_means(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1 + 2 * 3 - 4 - 1", "2"},
        {"[7 / 2, -7 // 2, -7 % 3, 7 % -3, 7.5 // 2, 32 % (64 / 128)]", "[3.50 -4 2 -2 3.00 0.00]"},
        {"[-2**2, 2**-1, 2**3**2, 1e2, .5, 0x10]", "[-4 0.50 512 100.00 0.50 16]"},
        {"[1 < 2 < 3, 3 > 2 > 2, 1 <= 1 != 2, (3 > 2) > 0, 2 >= 2.5]", "[1 0 1 1 0]"},
        {"[0 or 5, 2 and 3, not 1 == 2, 0 and 1 / 0, True + True]", "[5 3 1 0 2]"},
        {"[1 << 4 | 1, 13 & 6 ^ 1, -9 >> 1]", "[17 5 -5]"},
        {"1 if 0 else 2 if 1 else 3", "2"},
        {"[2 in (1, 2), 'a' not in ['a'], 'a' == 1, [1] == [1.0], \"b\" > 'a']", "[1 0 0 1 1]"},
        {"[1, 2,] + list(range(32, 96+1, 32)) + list(range(2, 0, -1))", "[1 2 32 64 96 2 1]"},
        {"[2**i * j for i in range(3) if i != 1 for j in (1, 3)]", "[1 3 4 12]"},
        {"[min(3, 1), max([1, 4]), abs(-2), len(()), sum(i for i in range(4))]", "[1 4 2 0 6]"},
        {"[int(-2.7), math.ceil(2.1), round(2.5), log2(8), [4, 5][-1]]", "[-2 3 2 3.00 5]"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(evaluate(cases[i][0]), cases[i][1]);
}

static const char *repeated(const char *part, int times)
{
    Text text = {.arena = &arena};
    for (int i = 0; i < times; i++)
        text_append(&text, "%s", part);
    return arena_format(&arena, "%s1", text_string(&text));
}

static void anything_else_is_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"__import__('os').getcwd()", "no function '__import__'"},
        {"'a'.upper()", "expected an operator at '.upper()'"},
        {"[1, 2", "expected ']' at the end"},
        {"", "expected a value"},
        {"'open", "not closed"},
        {"1 % 0", "divides by zero"},
        {"9**9**9", "64 bits"},
        {"99999999999999999999", "64 bits"},
        {"range(10**12)", "too much work"},
        {"[0 for a in range(9999) for b in range(9999)]", "too much work"},
        {"range(1, 2, 0)", "step of 0"},
        {"range(1.5)", "an integer is needed"},
        {"abs(1, 2)", "number of arguments"},
        {"[1][1]", "outside its list"},
        {"'a' * 2", "where a number should"},
        {repeated("(", 50000), "nested too deeply"},
        {repeated("1+", 50000), "nested too deeply"},
        {repeated("-", 50000), "nested too deeply"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(evaluate(cases[i][0]), cases[i][1]);
}

/* The count, or the error. */
static const char *count(const char *path)
{
    KnobList knobs;
    ConstraintList constraints;
    Diagnostic diagnostic = {0};
    Space *space = t1_read(&arena, path, &knobs, &constraints, &diagnostic)
                       ? space_create(&arena, knobs, constraints, &diagnostic)
                       : NULL;
    return space ? arena_format(&arena, "%.0f", space_count(space).count)
                 : arena_format(&arena, "%s", diagnostic.text);
}

static const char *count_with(const char *values, const char *condition)
{
    return count(scratch_write(
        "a.T1.json",
        arena_format(
            &arena,
            "{\"ConfigurationSpace\": {\"TuningParameters\": ["
            "{\"Name\": \"x\", \"Values\": \"%s\"}, {\"Name\": \"y\", \"Values\": \"[0, 2]\"}],"
            "\"Conditions\": [{\"Parameters\": [], \"Expression\": \"%s\"}]}}",
            values, condition)));
}

static void files_give_their_spaces(void **state)
{
    (void)state;
    assert_string_equal(count_with("[1, 2, 2, 3]", "x > y"), "4");
    assert_string_equal(count_with("[0.25, 0.5, 1.0]", "x * y == 1"), "1");
    assert_string_equal(count_with("['row', '2']", "x == '2' or y"), "3");
    assert_string_equal(count_with("[True, False]", "x or y"), "3");
}

static void mistakes_in_files_are_named(void **state)
{
    (void)state;
    assert_contains(count_with("[1]", "x % y"),
                    "condition 1: in \"x % y\" with x = 1, y = 0: it div");
    assert_contains(count_with("[1]", "x < z"), "'z' is not a tuning parameter");
    assert_contains(count_with("[1]", "x > 5"), "condition 1: the space is empty");
    assert_contains(count_with("[]", "1"), "values of 'x'");
    assert_contains(count_with("[n]", "1"), "'n' is unknown");
    assert_contains(count_with("range(70000)", "1"), "more than 65535");
    assert_contains(count(scratch_write("b.json", "{}")), "not a T1 file");
    assert_contains(count(scratch_write("b.json", "{\n[")), "b.json:2: ");
    assert_contains(count(scratch_path("absent.json")), "cannot read it");
}

static void real_files_have_the_published_counts(void **state)
{
    (void)state;
    assert_string_equal(count(support_shared("formats/convolution.T1.json")), "4362");
    assert_string_equal(count(support_shared("formats/gemm.T1.json")), "116928");
    assert_string_equal(count(support_shared("formats/hotspot.T1.json")), "82984");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_mean_what_python_means),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(files_give_their_spaces),
        cmocka_unit_test(mistakes_in_files_are_named),
        cmocka_unit_test(real_files_have_the_published_counts),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
