/* Column-major arrays and lower bounds, which the IR sees as C arrays that count from 0. */
#include "tests/support/fixture.h"

static void subscripts_follow_the_declaration(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"local t = whet.view(z, whet.dimension(n, m), 't') for j in whet.range('j', 1, m) do "
         "for i in whet.range('i', 2, n - 1) do t[i][j] = 1 end end",
         "for j in 1 .. m + 1\n  for i in 2 .. n\n    t[j + -1][i + -1] = 1.0\n"},
        {"local t = whet.array('t', f64, {{-2, 2}, 3}) t[2][0] = 1",
         "f64 t[5][3]\nt[4][0] = 1.0\n"},
        {"local t = whet.array('t', f64, {2, 3, 4, order = 'column', from = {5, 6, 7}}) "
         "local u = whet.array('u', f64, t.shape) u[5][7][9] = t[5].shape[1]",
         "f64 t[4][3][2]\nf64 u[4][3][2]\nu[2][1][0] = 3.0\n"},
        {"local t = whet.constant('t', f64, {1, 2, 3, 4, 5, 6}, whet.dimension(2, {0, 2})) "
         "y[0] = t[2][1]",
         "y[0] = 4.0\n"},
    };
    fixture_check_ir(fixture_algorithm, cases, COUNT_OF(cases));
}

static void a_callee_counts_in_its_own_way(void **state)
{
    (void)state;
    scratch_write("corner.lua",
                  "local whet = require 'whet' local k = whet.kernel 'corner' "
                  "local n, m = k:size('n', 4), k:size('m', 4) "
                  "local t = k:output('t', whet.f64, whet.dimension(n, {m, 2 * m - 1})) "
                  "k:algorithm(function() t[2][m] = 1 end) return k");
    scratch_write("first.lua", "local whet = require 'whet' local k = whet.kernel 'first' "
                               "local t = k:output('t', whet.f64, {k:size('n', 4)}) "
                               "k:algorithm(function() t[0] = 1 end) return k");
    static const IrCase cases[] = {
        {"local t = whet.array('t', f64, {3, 5}) whet.call(require 'corner', {m = 3, t = t})",
         "f64 t[3][5]\nt[0][1] = 1.0\n"},
        {"local t = whet.array('t', f64, whet.dimension(3, 5)) whet.call(require 'first', {t = "
         "t[3]})",
         "f64 t[5][3]\nt[0][2] = 1.0\n"},
    };
    fixture_check_ir(fixture_algorithm, cases, COUNT_OF(cases));
}

static void mistakes_are_told_in_the_authors_terms(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"\nwhet.array('t', f64, whet.dimension(2, 3))[1][0] = 1", 2,
         "subscript 0 is outside dimension 2 of 't', which starts at 1 and has 3"},
        {"\nwhet.array('t', f64, whet.dimension(2, 3))[1] = 1", 2,
         "'t' is [2][3] (column-major) and needs 2, not 1"},
        {"\nwhet.array('t', f64, {{1, 2, 3}})", 2, "a range with both its ends"},
        {"\nwhet.array('t', f64, {{3, 2}})", 2, "an extent must be at least 1, not 0"},
        {"\nwhet.array('t', f64, {2, order = 'F'})", 2, "column"},
        {"\nwhet.array('t', f64, {2, base = 1})", 2, "order, from"},
        {"\nwhet.array('t', f64, {2, 2, from = {1}})", 2, "one for each of its 2 dimensions"},
        {"\nwhet.array('t', f64, {2, from = p[0]})", 2, "a lower bound may use only numbers"},
        {"\nwhet.array('t', f64, whet.dimension(2, nil))", 2, "dimension 2 is nil"},
        {"\nwhet.constant('t', f64, {1, 2, 3}, whet.dimension(2))", 2,
         "3 values, which do not fill [2]"},
        {"\nfor i in whet.range('i', 1, n, 2) do end", 2, "for a step, multiply i"},
    };
    fixture_check_mistakes(fixture_algorithm, cases, COUNT_OF(cases));
}

static void staging_orders_dimensions_as_the_array_does(void **state)
{
    (void)state;
    Traced traced = fixture_trace(
        fixture_top(
            "local t = k:input('t', f64, whet.dimension(2, 3, 4)) "
            "k:algorithm(function() for i in loop('i', 0, 2) do for j in loop('j', 0, 3) do "
            "for l in loop('l', 0, 4) do y[0] = y[0] + t[i + 1][j + 1][l + 1] end end end end) "
            "k:schedule('cpu', {apply = function(s) s:stage(t, nil, {order = {2, 3, 1}}) end}) "
            "do return k end"),
        &fixture_cpu);
    assert_contains(traced.text, "[2][4][3]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subscripts_follow_the_declaration),
        cmocka_unit_test(a_callee_counts_in_its_own_way),
        cmocka_unit_test(mistakes_are_told_in_the_authors_terms),
        cmocka_unit_test(staging_orders_dimensions_as_the_array_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
