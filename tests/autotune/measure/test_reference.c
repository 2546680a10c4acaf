#include "tests/autotune/measure/subject.h"

#include "autotune/data/npy.h"
#include "autotune/measure/reference.h"

static void assert_c(Subject *subject, const char *parameters, const char *body, Status status,
                     const char *message_part)
{
    Outcome outcome = subject_check_c(
        subject,
        arena_format(&subject->unit.arena, "int k(long n, %s) { %s return 0; }", parameters, body),
        (NameList){0});
    assert_outcome(&outcome, status, message_part);
}

static void another_order_passes_and_a_dropped_term_does_not(void **state)
{
    (void)state;
    const char *types[][2] = {{"f32", "float *x, float *y"}, {"f64", "double *x, double *y"}};
    for (int i = 0; i < COUNT_OF(types); i++) {
        Arena arena = {0};
        Subject subject;
        subject_open(&subject,
                     arena_format(&arena,
                                  "local n, t = k:size('n', 9), whet.%s\n"
                                  "local x, y = k:input('x', t, {n}), k:output('y', t, {1})\n"
                                  "k:algorithm(function() y[0] = 0\n"
                                  "  for i in loop('i', 0, n) do y[0] = y[0] + x[i] end\nend)",
                                  types[i][0]));
        assert_true(subject_pose(&subject, (int64_t[]){1000000}, NULL));
        assert_true(subject.problem.reference_seconds > 0);
        assert_c(&subject, types[i][1], "*y = 0; while (n--) *y += x[n];", STATUS_OK, "");
        assert_c(&subject, types[i][1], "long double s = 0; while (n--) s += x[n]; *y = s;",
                 STATUS_OK, "");
        assert_c(&subject, types[i][1], "*y = 0; while (--n) *y += x[n];", STATUS_WRONG,
                 "tolerance");
        subject_close(&subject);
        arena_release(&arena);
    }
}

#define ELEMENTWISE(y_kind, statement)                                                             \
    "local n = k:size('n', 9)\n"                                                                   \
    "local x, y = k:input('x', whet.f32, {n}), k:" y_kind "('y', whet.f32, {n})\n"                 \
    "k:algorithm(function() for i in loop('i', 0, n) do\n" statement "\nend end)\n"

static void cancellation_widens_the_tolerance_and_the_author_may_set_it(void **state)
{
    (void)state;
    const char *exact = "while (n--) y[n] = x[n];";
    Subject subject;
    subject_open(&subject, ELEMENTWISE("output", "local big = whet.var(whet.f32, x[i] + 4096)\n"
                                                 "y[i] = big.v - 4096"));
    assert_true(subject_pose(&subject, (int64_t[]){100}, NULL));
    assert_c(&subject, "float *x, float *y", exact, STATUS_OK, "");
    assert_true(subject.problem.slots[2].tolerance > 1e-4);
    subject_close(&subject);

    subject_open(&subject, ELEMENTWISE("output", "y[i] = x[i] * 1.001") "k:tolerance(0.01)");
    assert_true(subject_pose(&subject, (int64_t[]){100}, NULL));
    assert_c(&subject, "float *x, float *y", exact, STATUS_OK, "");
    subject_close(&subject);
}

static void doing_nothing_fails_however_small_the_values(void **state)
{
    (void)state;
    const char *kernels[][2] = {
        {ELEMENTWISE("output", "y[i] = x[i] * 1e-30"), "while (n--) y[n] = 0;"},
        {ELEMENTWISE("inout", "y[i] = y[i] + x[i] * 3e-6"), ""}};
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        Subject subject;
        subject_open(&subject, kernels[i][0]);
        assert_true(subject_pose(&subject, (int64_t[]){100}, NULL));
        assert_c(&subject, "float *x, float *y", kernels[i][1], STATUS_WRONG, "should be");
        subject_close(&subject);
    }
}

static void faults_of_the_algorithm_are_the_authors(void **state)
{
    (void)state;
    const char *kernels[][2] = {
        {ELEMENTWISE("output", "y[i] = x[i + 1]"), "k.lua:7: subscript 1 of 'x' is out of range"},
        {ELEMENTWISE("output", "y[i] = y[i] + x[i]"), "gives NaN for y[0]"},
    };
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        Subject subject;
        subject_open(&subject, kernels[i][0]);
        assert_false(subject_pose(&subject, (int64_t[]){10}, NULL));
        assert_contains(subject.diagnostic.text, kernels[i][1]);
        subject_close(&subject);
    }
}

static bool never(void *context, const char *activity)
{
    (void)context, (void)activity;
    return false;
}

static void roots_get_positive_inputs_also_from_the_cache(void **state)
{
    (void)state;
    Subject subject;
    subject_open(&subject, ELEMENTWISE("output", "y[i] = whet.sqrt(x[i])"));
    const int64_t sizes[] = {50};
    assert_true(subject_pose(&subject, sizes, NULL));

    /* Any wait for a compiler or a worker would be interrupted. */
    Problem again;
    assert_true(problem_open(&again, &subject.unit, subject.kernel,
                             &(ProblemOptions){.sizes = sizes}, &subject.diagnostic));
    assert_true(reference_compute(&again, &subject.unit, subject.kernel, (Watch){never, NULL},
                                  &subject.diagnostic));
    assert_memory_equal(again.memory, subject.problem.memory, again.memory_bytes);
    assert_true(again.slots[2].tolerance == subject.problem.slots[2].tolerance);
    assert_true(again.reference_seconds == subject.problem.reference_seconds);
    problem_close(&again);
    subject_close(&subject);
}

static const char interior[] =
    "local n = k:size('n', 9)\n"
    "local x, y = k:input('x', whet.u8, {n}), k:output('y', whet.u8, {n})\n"
    "k:algorithm(function() for i in loop('i', 1, n - 1) do y[i] = x[i] end end)";

static void integers_are_exact_and_unwritten_elements_stay(void **state)
{
    (void)state;
    const char *parameters = "unsigned char *x, unsigned char *y";
    Subject subject;
    subject_open(&subject, interior);
    assert_true(subject_pose(&subject, (int64_t[]){5000}, NULL));
    assert_c(&subject, parameters, "for (n--; --n;) y[n] = x[n];", STATUS_OK, "");
    assert_c(&subject, parameters, "for (n--; n--;) y[n] = x[n];", STATUS_WRONG, "never writes it");
    assert_c(&subject, parameters, "for (n--; --n;) y[n] = x[n] | 1;", STATUS_WRONG, "should be");
    assert_c(&subject, parameters, "for (n--; --n;) if (x[n] != 0xA5) y[n] = x[n];", STATUS_WRONG,
             "was not written, and should be 165");
    subject_close(&subject);
}

static void results_are_written_like_expected_files_and_held_to_them(void **state)
{
    (void)state;
    Subject subject;
    subject_open(&subject, interior);
    const int64_t size = 4;
    const char *folder = scratch_path("files"), *out = scratch_path("files/y.npy");
    uint8_t values[] = {9, 0xA5, 7, 6};
    assert_true(folder_make(folder, &subject.diagnostic));
    assert_true(
        npy_write(scratch_path("files/x.npy"), TYPE_U8, 1, &size, values, &subject.diagnostic));
    assert_true(subject_pose(&subject, &size, folder));

    const Program *program = subject_lower(&subject, &subject.unit, &subject.cpu, &size);
    const Code *code =
        code_emit(&subject.unit.arena, &subject.cpu, &subject.unit, program, &size, NULL);
    Tester *tester =
        tester_open(&subject.cpu, &subject.problem, &(TesterOptions){0}, &subject.diagnostic);
    Outcome outcome;
    assert_true(tester_run(tester, code, &outcome, &subject.diagnostic));
    tester_close(tester);
    assert_outcome(&outcome, STATUS_OK, "");
    assert_true(problem_write_results(&subject.problem, folder, &subject.diagnostic));
    NpyHeader header;
    assert_true(npy_read_header(out, &header, &subject.diagnostic));
    assert_true(npy_read_data(out, &header, values, &subject.diagnostic));
    assert_memory_equal(values, ((uint8_t[]){0, 0xA5, 7, 0}), sizeof values);

    const char *parameters = "char *x, char *y", *right = "y[1] = x[1], y[2] = x[2];";
    assert_true(subject_pose(&subject, &size, folder));
    assert_c(&subject, parameters, right, STATUS_OK, "");
    values[2]++;
    assert_true(npy_write(out, TYPE_U8, 1, &size, values, &subject.diagnostic));
    assert_true(subject_pose(&subject, &size, folder));
    assert_c(&subject, parameters, right, STATUS_WRONG, "in the file, y[2] is 8, and should be 7");
    subject_close(&subject);
}

static void a_slow_reference_is_quickened_and_has_no_plain_time(void **state)
{
    (void)state;
    Subject subject;
    subject_open(&subject, ELEMENTWISE("output", "y[i] = 3 * x[i]") "k:flops(n * 1000000000000)");
    assert_true(subject_pose(&subject, (int64_t[]){100}, NULL));
    assert_true(subject.problem.reference_seconds == 0);
    assert_c(&subject, "float *x, float *y", "while (n--) y[n] = 3 * x[n];", STATUS_OK, "");
    subject_close(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_order_passes_and_a_dropped_term_does_not),
        cmocka_unit_test(cancellation_widens_the_tolerance_and_the_author_may_set_it),
        cmocka_unit_test(doing_nothing_fails_however_small_the_values),
        cmocka_unit_test(faults_of_the_algorithm_are_the_authors),
        cmocka_unit_test(roots_get_positive_inputs_also_from_the_cache),
        cmocka_unit_test(integers_are_exact_and_unwritten_elements_stay),
        cmocka_unit_test(results_are_written_like_expected_files_and_held_to_them),
        cmocka_unit_test(a_slow_reference_is_quickened_and_has_no_plain_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
