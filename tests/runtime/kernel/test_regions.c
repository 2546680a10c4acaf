/* What can be said of a call without a device: its sizes, whether it splits, and its boxes. */
#include "core/base/text.h"
#include "runtime/array/box.h"
#include "tests/runtime/kernel/trial.h"

#include <string.h>

static const char arguments[] =
    "local m, n = k:size('m', 9), k:size('n', 9) "
    "local x, p = k:input('x', f32, {m, n}), k:input('p', whet.i32, {m}) "
    "local y, z = k:output('y', f32, {m, n}), k:inout('z', f32, {m, n}) "
    "local function rows(first, stop, body) "
    "  whet.scope('s' .. math.random(1 << 30), function() "
    "    for i in loop('i', first, stop) do for j in loop('j', 0, n) do body(i, j) end end end) "
    "end ";

static const char *describe(Arena *arena, const SizedKernel *sized, Range range)
{
    static const char *const sums[] = {"", " sum", " min", " max"};
    if (sized->indivisible)
        return sized->indivisible;
    Text text = {.arena = arena};
    const Footprint *footprints = kernel_part(sized, range)->footprints;
    for (int i = 2; i < 6; i++) {
        const char *name = kernel_signature(sized->kernel)->arguments.items[i].name;
        if (!box_is_empty(&footprints[i].read))
            text_append(&text, "%s%s ", name, box_text(&footprints[i].read).text);
        if (!box_is_empty(&footprints[i].written))
            text_append(&text, "%s%s%s%s ", footprints[i].is_exact ? "=" : "~", name,
                        box_text(&footprints[i].written).text, sums[footprints[i].reduction]);
    }
    return text_string(&text);
}

/* A read is NAME[box], a write =NAME[box] or, if it is not exact, ~NAME[box]. */
static void parts_have_these_footprints(void **state)
{
    (void)state;
    static const struct {
        const char *algorithm;
        Range range;
        const char *expected;
    } cases[] = {
        {"rows(1, m - 1, function(i, j) y[i][j] = x[i - 1][j] + x[i + 1][j] end)",
         {4, 8},
         "x[3:9, 0:6] =y[4:8, 0:6] "},
        {"rows(0, m, function(i, j) y[i][j] = x[(i + m - 2) % m][(j + 1) % n] end)",
         {0, 5},
         "x[-2:3, 0:6] =y[0:5, 0:6] "},
        {"rows(0, m, function(i, j) y[i][j] = x[whet.min(i + 30, m - 1)][j] end)",
         {0, 5},
         "x[19:20, 0:6] =y[0:5, 0:6] "},
        {"rows(0, m, function(i, j) y[i][j] = whet.padded(x)[i - 3][j] end)",
         {0, 5},
         "x[0:2, 0:6] =y[0:5, 0:6] "},
        {"rows(0, m, function(i, j) y[i][j] = x[p[i]][j] end)",
         {5, 7},
         "x[0:20, 0:6] p[5:7] =y[5:7, 0:6] "},
        {"rows(0, m, function(i, j) whet.when(whet.lt(j, i), function() y[i][j] = 1 end) end)",
         {5, 7},
         "y[5:7, 0:6] ~y[5:7, 0:6] "},
        {"rows(0, m, function(i, j) whet.when(whet.lt(j, i), function() y[i][j] = 1 end, "
         "function() y[i][j] = 2 end) end)",
         {5, 7},
         "=y[5:7, 0:6] "},
        {"rows(0, m // 2, function(i, j) y[2 * i][j] = 1 y[2 * i + 1][j] = 2 end)",
         {1, 3},
         "=y[2:6, 0:6] "},
        {"rows(0, m // 2, function(i, j) y[2 * i][j] = 1 end)",
         {1, 3},
         "y[2:5, 0:6] ~y[2:5, 0:6] "},
        {"rows(0, m, function(i, j) y[m - 1 - i][j] = 1 end) "
         "rows(0, 4, function(i, j) z[i][j] = y[m - 1 - i][j] end)",
         {2, 6},
         "=y[14:18, 0:6] =z[2:4, 0:6] "},
        {"rows(0, m, function(i, j) z[0][j] = whet.max(z[0][j], x[i][j]) end)",
         {0, 5},
         "x[0:5, 0:6] z[0:1, 0:6] =z[0:1, 0:6] max "},
        {"for j in loop('j', 0, n) do y[0][j] = 1 end "
         "rows(0, m, function(i, j) y[0][j] = y[0][j] + 1 end)",
         {5, 7},
         "=y[0:1, 0:6] sum "},
        {"rows(0, m, function(i, j) z[i][5] = 2 * z[i][0] end)",
         {5, 7},
         "z[5:7, 0:6] =z[5:7, 5:6] "},
        {"rows(1, m, function(i, j) z[i][j] = z[i - 1][j] end)", {0}, "share elements of 'z'"},
        {"rows(0, m, function(i, j) y[p[i]][j] = 1 end)", {0}, "share elements of 'y'"},
        {"local s = whet.var(f32, 0, 's') rows(0, m, function(i, j) s.v = s.v + x[i][j] end) "
         "y[0][0] = whet.sqrt(s.v)",
         {0},
         "share elements of 'y'"},
    };
    Arena arena = {0};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        LoadedKernel *kernel =
            trial_load("case", arena_format(&arena, "%sk:algorithm(function() %s end)", arguments,
                                            cases[i].algorithm));
        const char *found =
            describe(&arena, trial_bind(kernel, (int64_t[]){20, 6}), cases[i].range);
        if (cases[i].range.end)
            assert_string_equal(found, cases[i].expected);
        else
            assert_contains(found, cases[i].expected);
        kernel_release(kernel);
    }
    arena_release(&arena);
}

static void sizes_follow_from_shapes_or_are_refused(void **state)
{
    (void)state;
    LoadedKernel *kernel = trial_load(
        "sized", "local n, m = k:size('n', 8, {max = 50}), k:size('m', 8) "
                 "local x, y = k:input('x', f32, {2 * n + 1}), k:output('y', f32, {n, m // 2}) "
                 "k:order{'x', 'y'} k:algorithm(function() y[0][0] = x[0] end)");
    static const struct {
        int64_t n, m, x, y[2];
        const char *refusal;
    } cases[] = {
        {0, 7, 21, {10, 3}},
        {0, 0, 21, {10, 3}, "size m does not follow from the arrays' shapes"},
        {0,
         7,
         21,
         {11, 3},
         "dimension 1 of 'y' has 11 elements, but the kernel has n there, with n=10"},
        {9, 7, 21, {10, 3}, "dimension 1 of 'x' has 21 elements"},
        {0, 7, 121, {60, 3}, "size n is 60, and must be from 1 to 50"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Diagnostic diagnostic = {0};
        const SizedKernel *sized =
            kernel_bind(kernel, (int64_t[]){0, 0, cases[i].n, cases[i].m},
                        (const int64_t *[]){&cases[i].x, cases[i].y, NULL, NULL}, &diagnostic);
        if (cases[i].refusal)
            assert_contains(diagnostic.text, cases[i].refusal);
        else
            assert_ptr_equal(sized, trial_bind(kernel, (int64_t[]){10, 7}));
        assert_true(!sized == !!cases[i].refusal);
    }
    kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(parts_have_these_footprints),
                                       cmocka_unit_test(sizes_follow_from_shapes_or_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
