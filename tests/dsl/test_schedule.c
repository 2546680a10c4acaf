/* The bindings of the primitives. */
#include "tests/support/fixture.h"

#include <stdio.h>

/* The text starts on line 1 of `apply`. J is the counter of loop j. */
static const char *as_schedule(const char *text)
{
    static char source[8192];
    snprintf(source, sizeof source,
             "%s local J k:algorithm(function() for j in loop('j', 0, m) do J = j "
             "for i in loop('i', 0, n) do a[i] = a[i] + w[j][i] end end end) "
             "local schedule = {knobs = {tile = {4, 8}}, apply = function(s, knob, target, sizes) "
             "%s\nend} k:schedule('cpu', schedule) k:schedule('gpu', k:schedule('cpu')) "
             "k:schedule('fpga', {}) return k",
             fixture_declarations, text);
    return source;
}

#define PLAIN "for j in 0 .. m\n  for i in 0 .. n\n    a[i] += w[j][i]\n"
#define SWAPPED "for i in 0 .. n\n  for j in 0 .. m\n    a[i] += w[j][i]\n"

static void names_and_handles(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"s:reorder('i', J)", SWAPPED},
        {"local loops = s:loops() s:reorder{loops[2], loops[1]}", SWAPPED},
        {"assert(J and J.name == 'j' and s:loop('j') == s:loops()[1] and s:loop('i') ~= "
         "s:loop(J))\n"
         "local array = s:array('w')\n"
         "assert(array.type == f64 and array.rank == 2 and array.shape[2].name == 'n')\n"
         "assert(s:arrays()[1].name == 'x' and tostring(array) == 'w')\n"
         "assert(knob.tile == 4 and sizes.n == 12 and sizes.m == 5)",
         PLAIN},
        {"assert(target.lanes(f32) == 8 and target:lanes(f64) == 4 and target.family == 'cpu')\n"
         "assert(target.threads == 4 and target.l1_bytes == 32768 and target.language == 'c')\n"
         "assert(target.is_cpu == true and target.atomics_64 == false and #target.grid_extent == "
         "3)",
         PLAIN},
        {"assert(not pcall(s.parallel, s, 'j')) s:reorder('i', 'j')", SWAPPED},
        {"local ok, why = s:try(function() s:reorder('i', 'j') s:parallel('j') end)\n"
         "assert(not ok and why:find('in parallel'))",
         PLAIN},
        {"local ok, value = s:try(function(v) s:reorder('i', 'j') return v end, 7)\n"
         "assert(ok and value == 7)",
         SWAPPED},
    };
    fixture_check_ir(as_schedule, cases, COUNT_OF(cases));
}

static void expect_part(const char *source, const Target *target, const char *part)
{
    Traced traced = fixture_trace(source, target);
    assert_contains(traced.text, part);
    assert_int_equal(traced.status, TRACE_OK);
}

static void every_primitive_arrives(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"local _, lane = s:split('i', knob.tile) s:vectorize(lane)", "i.inner in 0 .. 4 vector"},
        {"s:unroll((s:split('i', {parts = 3})))", "i.outer in 0 .. 3 unrolled"},
        {"s:split('i', {size = 4, shift = 1})", "- 1]"},
        {"s:unroll('i', 2)", "unroll 2"},
        {"local main, last, none = s:peel('i', {last = 1}) assert(main.name == 'i' and not none) "
         "s:unroll(last, 2)",
         "unroll 2"},
        {"s:prefetch(w, 'j', nil, 'i')", "prefetch w["},
        {"s:peel('i', 2)", "for i in 2 .. n"},
        {"s:parallel(s:collapse('j', 'i'), {reduce = 'atomic', dynamic = true})", "parallel"},
        {"s:parallel('j', {reduce = {[a] = 'private'}})", "for j in 0 .. m parallel"},
        {"s:assume{independent = 'j', array = a} s:parallel('j')", "for j in 0 .. m parallel"},
        {"s:assume(whet.eq(n % 4, 0)) s:stream(a) s:prefetch(w, 'j', 2)", "prefetch w["},
        {"local buffer, rows, columns = s:stage(w, nil, {order = {2, 1}, pad = 1, memory = "
         "'heap'}) "
         "assert(buffer.shape[1].name == 'n' and rows) s:unroll(columns, 3)",
         "unroll 3"},
        {"s:place(s:stage('w', 'j', {layout = {'i'}, buffers = 1, slide = false}), 'global')",
         "global"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_part(as_schedule(cases[i].text), &fixture_cpu, cases[i].ir);
    expect_part(as_schedule("s:bind('j', 'group.y', {reduce = {a = 'atomic'}})"), &fixture_gpu,
                "for j in 0 .. m on group.y");
}

static const char *as_schedule_of_passes(const char *text)
{
    static char source[8192];
    snprintf(source, sizeof source,
             "%s local copy = whet.kernel 'copy' local count = copy:size('count', 1) "
             "local from, to = copy:input('from', f64, {count}), copy:output('to', f64, {count}) "
             "copy:algorithm(function() for i in loop('i', 0, count) do to[i] = from[i] end end) "
             "k:algorithm(function() local t = whet.array('t', f64, {n}) "
             "whet.scope('one', function() whet.call(copy, {from = x, to = t}) end) "
             "whet.scope('two', function() whet.call(copy, {from = t, to = y}) end) end) "
             "k:schedule('cpu', {apply = function(s) %s end}) return k",
             fixture_declarations, text);
    return source;
}

static void scopes(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"local two = s:scope('two') assert(#two:loops() == 1) "
         "assert(two:array(from).name == 't' and two:array('to').name == 'y') "
         "assert(s:scope('one'):array(from).name == 'x' and two:array(x).name == 'x') "
         "two:parallel('i')",
         "for two.i in 0 .. n parallel"},
        {"s:parallel(s:fuse('one.i', 'two.i'))", "y[one.i] = t[one.i]"},
        {"s:compute_at('t', 'two.i')", "for two.i in 0 .. n\n  f64 t"},
        {"local _, lane = s:split(s:fuse('one.i', 'two.i'), 2) "
         "s:stage('x', 'one.i.outer') s:parallel((s:fission('one.i.outer', lane)))",
         "parallel"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_part(as_schedule_of_passes(cases[i].text), &fixture_cpu, cases[i].ir);
}

static void refusals_reject_the_variant(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"\ns:parallel('j')", 2, "cannot run loop 'j' in parallel"},
        {"\ns:split('j', 0)", 2, "the size of a split is 0"},
        {"\ns:reject('too wide')", 2, "too wide"},
        {"local _, why = pcall(s.parallel, s, 'j')\nerror(why)", 2, "in parallel"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        fixture_expect_failure(as_schedule(cases[i].text), TRACE_REJECTED, cases[i].line,
                               cases[i].wording);
}

static void mistakes(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"\ns:split('k', 2)", 2, "there is no loop 'k'; the loops are: j, i"},
        {"s:split('i', 2)\ns:unroll('i')", 2, "was replaced by an earlier primitive"},
        {"\ns:stream('t')", 2, "there is no array 't'"},
        {"\ns:try(function() s:stream('t') end)", 2, "there is no array 't'"},
        {"\ns:tile('i', 2)", 2, "there is no primitive \"tile\""},
        {"\ns.split('i', 2)", 2, "called with a colon"},
        {"\ns:split('i', knob.tiles)", 2, "there is no knob \"tiles\"; there are: tile"},
        {"\ns:split('i', sizes.k)", 2, "there is no size \"k\"; there are: m, n"},
        {"\ns:split('i', target.width)", 2, "there is no target field \"width\""},
        {"\ns:split('i', n)", 2, "must be a plain Lua integer, not a traced value"},
        {"\ns:split('i', 2.5)", 2, "not 2.5"},
        {"\ns:split('i', {part = 2})", 2, "no option \"part\""},
        {"\ns:split('i', {parts = 2, size = 2})", 2, "either {parts = n} or"},
        {"\ns:reorder('i', nil, 'j')", 2, "a loop must be its name"},
        {"\ns:stream(J)", 2, "an array must be the array itself"},
        {"\ns:stream(a, y)", 2, "too many arguments"},
        {"\ns:stage(w, 'j', {memory = 'fast'})", 2, "the choices are private, registers"},
        {"\ns:stage(w, 'j', {slide = 1})", 2, "must be true or false"},
        {"\ns:stage(w, 'j', {order = {0, 1}})", 2, "a dimension must be at least 1"},
        {"\ns:parallel('j', {reduce = 'sum'})", 2, "private, atomic, serial, colour"},
        {"\ns:parallel('j', {reduce = {a = 'atomic', [a] = 'private'}})", 2, "names 'a' twice"},
        {"\ns:bind('j', 'block.x')", 2, "the choices are group.x"},
        {"\ns:assume(sizes.n % 4 == 0)", 2, "got a plain boolean"},
        {"\ns:assume(whet.lt(c, 1))", 2, "'c' is neither"},
        {"\ns:assume{array = a}", 2, "needs independent = loop"},
        {"\ns:scope('pass')", 2, "there is no scope 'pass'"},
        {"\nlocal t = s:loop('j').extent", 2, "a loop's field cannot be \"extent\""},
        {"\nwhet.clamp(c, nil, 1)", 2, "an operand must be"},
    };
    fixture_check_mistakes(as_schedule, cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_handles),
        cmocka_unit_test(every_primitive_arrives),
        cmocka_unit_test(scopes),
        cmocka_unit_test(refusals_reject_the_variant),
        cmocka_unit_test(mistakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
