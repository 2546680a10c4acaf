/* Long bodies are analysed in wholes and halves. One conflict among many accesses must be found
 * wherever it stands, and none invented. */
#include "core/lower/lower.h"
#include "tests/support/fixture.h"

#include <string.h>

enum { STORES = 48 };

/* The statement for `c`, in a loop over i; and one that conflicts with it across iterations. */
static const char *const forms[][2] = {
    {"flat[i * 48 + c] = x[i]", "flat[i * 48 + 48 + c] = 0"},
    {"flat[i * 48 + c] = flat[i * 48 + 47 - c]", "y[i] = flat[i * 48 - 48 + c]"},
    {"grid[c][i] = grid[c][i] + x[i]", "grid[c][i + 1] = grid[c][i + 1] + 1"},
    {"whet.when(whet.lt(i, c + 2), function() grid[c][i] = 1 end)", "y[i] = grid[c][1]"},
    {"for j in loop('j' .. c, 0, 2) do grid[2 * c + j][i] = 1 end",
     "y[i] = grid[2 * c + 1][i - 1]"},
};

static Traced trace_with(int form, int planted_at, int planted_for)
{
    Arena arena = {0};
    Traced traced = fixture_trace(
        arena_format(&arena,
                     "%s local flat, grid = k:inout('flat', f64, {48 * n}), "
                     "k:inout('grid', f64, {96, n})\n"
                     "k:algorithm(function() for i in loop('i', 1, n - 1) do for c = 0, 47 do\n%s\n"
                     "if c == %d then local c = %d\n%s end end end end)\n"
                     "k:schedule('cpu', {apply = function(s) s:parallel('i') end}) return k",
                     fixture_declarations, forms[form][0], planted_at, planted_for, forms[form][1]),
        &fixture_cpu);
    arena_release(&arena);
    return traced;
}

static void one_conflict_among_many_is_found(void **state)
{
    (void)state;
    for (int form = 0; form < COUNT_OF(forms); form++) {
        assert_int_equal(trace_with(form, -1, 0).status, TRACE_OK);
        for (int place = 0; place < STORES; place += place ? 23 : 1)
            for (int other = 0; other < STORES; other += other ? 23 : 1)
                assert_contains(trace_with(form, place, other).text, "cannot run loop 'i'");
    }
}

/* Items store to many rows; after row `place`, each reads what its neighbour stored in row 0. */
static int count_barriers(int place)
{
    Unit unit = {0};
    const char *source = arena_format(
        &unit.arena,
        "%s local grid = k:inout('grid', f64, {48, 32})\n"
        "k:algorithm(function() for g in loop('g', 0, 1) do for c = 0, 47 do\n"
        "for i in loop('i' .. c, 0, 32) do grid[c][i] = c == %d and grid[0][31 - i] or 1 end\n"
        "end end end)\n"
        "k:schedule('gpu', {apply = function(s) s:bind('g', 'group.x')\n"
        "for c = 0, 47 do s:bind('i' .. c, 'item.x') end end}) return k",
        fixture_declarations, place);
    KernelFile *file = kernel_file_open(scratch_write("rows.lua", source), &unit.diagnostic);
    assert_non_null(file);
    static const int64_t sizes[] = {12, 5};
    KernelSpace *space = kernel_file_space(file, &fixture_gpu, sizes, &unit.diagnostic);
    Schedule *schedule = NULL;
    assert_int_equal(kernel_file_trace(file, &unit, space, NULL, &schedule), TRACE_OK);
    const char *text =
        program_dump(&unit, lower(schedule, &(LowerOptions){sizes, .stop_after = "barriers"}));
    int count = 0;
    for (const char *next = text; (next = strstr(next, "barrier")); next++) {
        const char *reader = strstr(text, arena_format(&unit.arena, "grid[%d]", place));
        assert_true(next > strstr(text, "grid[0]") && next < reader);
        count++;
    }
    kernel_space_release(space);
    kernel_file_close(file);
    unit_release(&unit);
    return count;
}

static void one_barrier_among_many_statements_is_placed(void **state)
{
    (void)state;
    assert_int_equal(count_barriers(-1), 0);
    for (int place = 1; place < STORES; place += 23)
        assert_int_equal(count_barriers(place), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_conflict_among_many_is_found),
        cmocka_unit_test(one_barrier_among_many_statements_is_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
