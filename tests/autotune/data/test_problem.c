#include "autotune/data/problem.h"

#include "autotune/data/element.h"
#include "autotune/data/npy.h"
#include "dsl/kernel_file.h"
#include "tests/support/support.h"

#include <math.h>

typedef struct {
    KernelFile *file;
    Unit unit;
    const Kernel *kernel;
    Problem problem;
    Diagnostic diagnostic;
    const char *folder;
} Fixture;

static void start(Fixture *fixture, const char *declarations, const char *algorithm)
{
    static int count;
    *fixture = (Fixture){0};
    Arena *arena = &fixture->unit.arena;
    const char *path = scratch_write(
        "k.lua", arena_format(arena,
                              "local whet = require 'whet'\nlocal loop = whet.loop\n"
                              "local k = whet.kernel 'k'\n%s\nk:algorithm(function()\n%s\nend)\n"
                              "return k\n",
                              declarations, algorithm));
    fixture->file = kernel_file_open(path, &fixture->diagnostic);
    if (!fixture->file)
        fail_msg("%s", fixture->diagnostic.text);
    Schedule *schedule;
    assert_int_equal(
        kernel_file_trace_reference(fixture->file, &fixture->unit, &(Target){0}, &schedule),
        TRACE_OK);
    fixture->kernel = schedule->kernel;
    fixture->folder = scratch_path(arena_format(arena, "data %d", ++count));
    assert_true(folder_make(fixture->folder, &fixture->diagnostic));
}

static void finish(Fixture *fixture)
{
    problem_close(&fixture->problem);
    unit_release(&fixture->unit);
    kernel_file_close(fixture->file);
}

static bool open_problem(Fixture *fixture, ProblemOptions options)
{
    problem_close(&fixture->problem);
    fixture->diagnostic = (Diagnostic){0};
    return problem_open(&fixture->problem, &fixture->unit, fixture->kernel, &options,
                        &fixture->diagnostic);
}

static void save(Fixture *fixture, const char *name, Type type, int rank, const int64_t *shape)
{
    static const double values[4000] = {1.5};
    assert_true(npy_write(arena_format(&fixture->unit.arena, "%s/%s.npy", fixture->folder, name),
                          type, rank, shape, values, &fixture->diagnostic));
}

static bool solve(Fixture *fixture, const bool *fixed, int64_t *sizes)
{
    fixture->diagnostic = (Diagnostic){0};
    return problem_solve_sizes(&fixture->unit, fixture->kernel, fixture->folder, fixed, sizes,
                               &fixture->diagnostic);
}

static void sizes_follow_from_shapes(void **state)
{
    (void)state;
    Fixture fixture;
    start(&fixture,
          "local m, n, steps = k:size('m', 5), k:size('n', 6), k:size('steps', 9)\n"
          "k:input('flat', whet.f64, {n * m}) k:input('half', whet.f64, {n // 2})\n"
          "local y = k:output('y', whet.f64, {2 * n + 14})",
          "y[0] = steps");
    save(&fixture, "flat", TYPE_F64, 1, (int64_t[]){77});
    save(&fixture, "half", TYPE_F64, 1, (int64_t[]){5});
    save(&fixture, "y", TYPE_F64, 1, (int64_t[]){36});
    int64_t sizes[] = {5, 6, 9};
    assert_true(solve(&fixture, NULL, sizes));
    assert_memory_equal(sizes, ((int64_t[]){7, 11, 9}), sizeof sizes);

    sizes[1] = 10;
    assert_false(solve(&fixture, (bool[]){false, true, false}, sizes));
    assert_contains(fixture.diagnostic.text, "n = 10 (from --size)");

    save(&fixture, "y", TYPE_F64, 1, (int64_t[]){37});
    assert_false(solve(&fixture, NULL, sizes));
    assert_contains(fixture.diagnostic.text, ".npy: dimension 1 of its shape is");
    finish(&fixture);
}

static const char fortran_declarations[] =
    "local n, nodes = k:size('n', 3), k:size('nodes', 2)\n"
    "local at = k:input('at', whet.i32, whet.dimension(2, n))\n"
    "local y = k:inout('y', whet.f64, whet.dimension({-1, 1}, nodes))";

static void column_major_files_are_read_index_for_index(void **state)
{
    (void)state;
    Fixture fixture;
    start(&fixture, fortran_declarations, "y[0][at[1][1]] = 0");
    Arena *arena = &fixture.unit.arena;
    const char *path = arena_format(arena, "%s/at.npy", fixture.folder);
    const int32_t by_rows[] = {1, 2, 3, 4, 5, 6}, by_columns[] = {1, 4, 2, 5, 3, 6};
    save(&fixture, "y", TYPE_F64, 2, (int64_t[]){3, 7});
    for (int columns = 0; columns < 2; columns++) {
        assert_true((columns ? npy_write_columns : npy_write)(path, TYPE_I32, 2, (int64_t[]){2, 3},
                                                              columns ? by_columns : by_rows,
                                                              &fixture.diagnostic));
        int64_t sizes[] = {1, 1};
        assert_true(solve(&fixture, NULL, sizes));
        assert_memory_equal(sizes, ((int64_t[]){3, 7}), sizeof sizes);
        assert_true(
            open_problem(&fixture, (ProblemOptions){.sizes = sizes, .folder = fixture.folder}));
        const Slot *slots = fixture.problem.slots;
        assert_memory_equal(problem_initial(&fixture.problem, &slots[2]), by_columns,
                            sizeof by_columns);
        assert_string_equal(slot_element_name(&slots[3], 6).text, "y[-1][3]");
    }
    finish(&fixture);
}

static void generated_indices_count_as_their_target_does(void **state)
{
    (void)state;
    Fixture fixture;
    start(&fixture, fortran_declarations, "y[0][at[1][1]] = 0");
    assert_true(open_problem(&fixture, (ProblemOptions){.sizes = (int64_t[]){50, 2}}));
    const int32_t *at = problem_initial(&fixture.problem, &fixture.problem.slots[2]);
    int twos = 0;
    for (int i = 0; i < 100; i++) {
        assert_in_range(at[i], 1, 2);
        twos += at[i] == 2;
    }
    assert_in_range(twos, 1, 99);
    finish(&fixture);
}

static void files_must_be_there_and_fit(void **state)
{
    (void)state;
    Fixture fixture;
    start(&fixture,
          "local n = k:size('n', 4) local a = k:scalar('a', whet.f64, 2)\n"
          "local y = k:inout('y', whet.f64, {n, 3})",
          "y[0][0] = a");
    ProblemOptions options = {.sizes = (int64_t[]){4}, .folder = fixture.folder};
    const struct {
        const char *name;
        Type type;
        int rank;
        int64_t shape[2];
        const char *message; /* NULL: the folder is now in order */
    } steps[] = {
        {"other", TYPE_F64, 1, {1}, "y.npy: there is no such file"},
        {"y", TYPE_F32, 2, {4, 3}, "holds float32, but 'y' has the type f64"},
        {"y", TYPE_F64, 1, {12}, "its shape is (12,), but 'y' has 2 dimensions"},
        {"y", TYPE_F64, 2, {3, 4}, "'y' has the shape (4, 3)"},
        {"y", TYPE_F64, 2, {4, 3}, NULL},
        {"a", TYPE_F64, 1, {2}, "'a' is one value"},
        {"a", TYPE_F64, 0, {0}, NULL},
        {"Y_out", TYPE_F64, 2, {4, 3}, "if Y_out.npy is meant, rename it"},
        {"y_out", TYPE_F64, 2, {4, 3}, NULL},
    };
    Key last = {0};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        save(&fixture, steps[i].name, steps[i].type, steps[i].rank, steps[i].shape);
        assert_int_equal(open_problem(&fixture, options), !steps[i].message);
        if (steps[i].message) {
            assert_contains(fixture.diagnostic.text, steps[i].message);
        } else {
            assert_false(key_equal(&last, &fixture.problem.key));
            last = fixture.problem.key;
        }
    }
    assert_true(fixture.problem.slots[1].value.f64 == 1.5 && fixture.problem.slots[2].given);

    options.folder = scratch_path("nowhere");
    assert_false(open_problem(&fixture, options));
    assert_contains(fixture.diagnostic.text, "--data names a folder");
    finish(&fixture);
}

static void assert_spans(const Problem *problem, int index, double low, double high)
{
    const Slot *slot = &problem->slots[index];
    double least = INFINITY, most = -INFINITY, margin = 0.01 * (high - low);
    for (int64_t i = 0; i < slot->elements; i++) {
        least = fmin(least, element_real(slot->type, problem_initial(problem, slot), i));
        most = fmax(most, element_real(slot->type, problem_initial(problem, slot), i));
    }
    if (least < low || most > high || least > low + margin || most < high - margin)
        fail_msg("%s spans %g to %g, not %g to %g", slot->name, least, most, low, high);
}

static void random_inputs_suit_their_use(void **state)
{
    (void)state;
    Fixture fixture;
    start(&fixture,
          "local n = k:size('n', 5000)\n"
          "local x, pixel = k:input('x', whet.f32, {n}), k:input('pixel', whet.u8, {n})\n"
          "local at, count = k:input('at', whet.i32, {n}), k:input('count', whet.i32, {n})\n"
          "local term, y = k:input('term', whet.i32, {n}), k:inout('y', whet.f32, {37})",
          "for i in loop('i', 0, n) do for _ in loop('j', 0, count[i]) do\n"
          "  y[at[i]] = y[at[i]] + x[i] * (pixel[i] + term[i] * term[i])\nend end");
    ProblemOptions options = {.sizes = (int64_t[]){5000}, .seed = 1};
    assert_true(open_problem(&fixture, options));
    const Problem *problem = &fixture.problem;
    assert_spans(problem, 1, -1, 1);
    assert_spans(problem, 2, 0, 255);
    assert_spans(problem, 3, 0, 36);
    assert_spans(problem, 4, 0, 15);
    assert_spans(problem, 5, -1000, 1000);
    for (int i = 0; i < 5000; i++)
        assert_true(fabs(element_real(TYPE_F32, problem_initial(problem, &problem->slots[1]), i)) >=
                    0.25);

    Key first = problem->key;
    assert_true(open_problem(&fixture, options) && key_equal(&first, &problem->key));
    options.seed = 2;
    assert_true(open_problem(&fixture, options) && !key_equal(&first, &problem->key));
    finish(&fixture);
}

static void impossible_sizes_are_refused(void **state)
{
    (void)state;
    Fixture fixture;
    start(&fixture, "local n = k:size('n', 9)\nlocal y = k:output('y', whet.f64, {n - 2, n, n})",
          "y[0][0][0] = 1");
    assert_false(open_problem(&fixture, (ProblemOptions){.sizes = (int64_t[]){1}}));
    assert_contains(fixture.diagnostic.text, "k.lua:5: at these sizes dimension 1 of 'y'");
    assert_false(open_problem(&fixture, (ProblemOptions){.sizes = (int64_t[]){LIMIT_SIZE}}));
    assert_contains(fixture.diagnostic.text, "choose smaller sizes");
    assert_true(open_problem(&fixture, (ProblemOptions){.sizes = (int64_t[]){2}}));
    assert_int_equal(fixture.problem.slots[1].bytes, 0);
    finish(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_follow_from_shapes),
        cmocka_unit_test(column_major_files_are_read_index_for_index),
        cmocka_unit_test(generated_indices_count_as_their_target_does),
        cmocka_unit_test(files_must_be_there_and_fit),
        cmocka_unit_test(random_inputs_suit_their_use),
        cmocka_unit_test(impossible_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
