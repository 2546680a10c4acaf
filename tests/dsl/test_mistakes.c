/* Each mistake in a declaration or an algorithm is reported at its line. */
#include "tests/support/fixture.h"

#define CHECK(wrap, cases) fixture_check_mistakes(wrap, cases, COUNT_OF(cases))

static const char *as_it_is(const char *text)
{
    return text;
}

static void files(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"local a = 1\nlocal b = = 2", 2, "unexpected symbol"},
        {"\nlocal\u00A0a = 1", 2, "no-break spaces"},
        {"\nrequire \u201Cwhet\u201D", 2, "curly quotes"},
        {"\033[1mlocal", 1, "starts with an escape character"},
        {"", 0, "does not return a kernel"},
        {"\nreturn require('whet').kernel 'k'", 2, "has no algorithm"},
        {"\nlocal k = require('whet').kernel 'k'\nk:algorithm(print) return k", 2, "has no result"},
        {"\nrequire('whet').kernel 'two words'", 2, "letters, digits and underscores"},
        {"\nrequire 'nowhere'", 2, "there is no module 'nowhere'"},
        {"\nrequire 'test'", 2, "requires itself"},
        {"\nerror({})", 2, "table"},
        {"\nlocal t = nil\nreturn t.field", 3, "attempt to index a nil value"},
        {"\ntotal = 0", 2, "'total' is assigned but not declared"},
        {"\nlocal t = f46", 2, "'f46' is not declared"},
        {"\nio.write('x')", 2, "cannot use 'io'"},
        {"\nwhile true do pcall(function() while true do end end) end", 2, "million instructions"},
        {"\nsetmetatable({}, {__gc = print})", 2, "cannot use '__gc'"},
        {"local s = string.rep('x', 1 << 29)", 0, "limit of 256 MB of memory"},
        {"\nlocal function f() return 1 + f() end f()", 2, "stack overflow"},
    };
    CHECK(as_it_is, cases);
}

static void declarations(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"\nk.size('s', 1)", 2, "called with a colon"},
        {"\nk:inputs('s', f32, {n})", 2, "no kernel method \"inputs\"; there are: algorithm, data"},
        {"\nlocal t = whet.f16", 2, "no whet function \"f16\""},
        {"\nk:size('n', 1)", 2, "already an argument 'n' (line 1)"},
        {"\nk:size('s')", 2, "a size's default must be a plain Lua integer, not nil"},
        {"\nk:size('s', 0)", 2, "must be at least 1, not 0"},
        {"\nk:size('s', 9, {max = 8})", 2, "must be at most 8, not 9"},
        {"\nk:size('s', 9, {most = 8})", 2, "no option \"most\"; it has max, min"},
        {"\nk:size('s', 9, 10)", 2, "must be a table such as {max = ...}"},
        {"\nk:scalar('s', f32)", 2, "default must be a plain Lua number"},
        {"\nk:scalar('s', 'f32', 1)", 2, "the type must be one of whet.f32"},
        {"\nk:input(3, f32, {n})", 2, "name must be a string"},
        {"\nk:input('s', f32, n)", 2, "a shape must be a list in braces, not a traced value"},
        {"\nk:input('s', f32, {n}, 1)", 2, "too many arguments"},
        {"\nk:input('s', f32, {n, nil, m})", 2, "no nil in it"},
        {"\nk:input('s', f32, {rows = n})", 2, "an option of a shape cannot be"},
        {"\nk:input('s', f32, {0})", 2, "at least 1"},
        {"\nk:input('s', f32, {1 << 30, 1 << 30})", 2, "2^40 elements at most"},
        {"\nk:input('s', f32, {1, 1, 1, 1, 1, 1, 1, 1, 1})", 2, "8 dimensions at most"},
        {"\nk:input('s', f32, {k:scalar('t', i32, 1)})", 2, "'t' is neither"},
        {"\nk:input('s', f32, {whet.kernel('o'):size('t', 1)})", 2, "'t' is neither"},
        {"\nfor i = 1, 200 do k:size('s' .. i, 1) end", 2, "120 arguments at most"},
        {"\nk:flops(c * n)", 2, "k:flops may use only numbers"},
        {"\nk:tolerance(0)", 2, "a number above 0"},
        {"\nk:data(1)", 2, "must be a function"},
        {"k:algorithm(print)", 2, "given twice (first at line 1)"},
        {"\nk:knobs{t = {}}", 2, "knob 't' has 0 values"},
        {"\nk:knobs{t = {0.5}}", 2, "knob 't' cannot be 0.5"},
        {"\nk:knobs{n = {1}}", 2, "would take for the size"},
        {"\nk:knobs(1)", 2, "the knobs must be a table"},
        {"k:knobs{s = 1}\nk:knobs{t = 1}", 2, "given twice"},
        {"\nk:schedule('tpu', {})", 2, "the choices are cpu, gpu, fpga"},
        {"\nk:schedule('cpu', print)", 2, "a schedule must be a table"},
        {"\nk:schedule('cpu', {knob = {}})", 2, "no option \"knob\""},
        {"\nlocal t = x[0]", 2, "belongs inside k:algorithm"},
        {"\nwhet.var(f32, 0)", 2, "whet.var belongs inside k:algorithm"},
        {"\nlocal t = f32.size", 2, "a type's field cannot be \"size\""},
    };
    CHECK(fixture_top, cases);
}

static void expressions(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"\ny[0] = n * 0.5", 2, "0.5 is not an integer"},
        {"\ny[0] = n / 2", 2, "'/' does not take two integers"},
        {"\nq[0] = p[0] % 0", 2, "divides an integer by zero"},
        {"\nd[0] = 256", 2, "256 does not fit u8"},
        {"\nh[0] = 1e300", 2, "too large for f32"},
        {"\nq[0] = whet.max(whet.cast(whet.u64, n), -1)", 2, "-1 does not fit u64"},
        {"\nq[0] = whet.cast(i32, math.huge)", 2, "has no value as an integer"},
        {"\nq[0] = p[0] << 32", 2, "by 0 to 31 places"},
        {"\ny[0] = x[0] & 1", 2, "bit operators take integers"},
        {"\nq[0] = 2 ^ n", 2, "an integer's exponent"},
        {"\ny[0] = whet.sqrt(n)", 2, "takes f32 or f64"},
        {"\ny[0] = whet.pow(c)", 2, "takes two values"},
        {"\ny[0] = whet.min(c)", 2, "two values or more"},
        {"\ny[0] = whet.lt(c, 1) * 2", 2, "a condition is not a number"},
        {"\ny[0] = whet.select(p[0], 1, 2)", 2, "a condition is wanted here, not a number"},
        {"\ny[0] = c + nil", 2, "an operand must be a number or a traced value, not nil"},
        {"\ny[0] = '1'", 2, "the value must be a number"},
        {"\ny[0] = c.v", 2, "declare it with whet.var"},
        {"\ny[0] = whet.kernel('o'):scalar('t', f64, 1)", 2,
         "'t' is an argument of another kernel"},
        {"\nlocal t = c for _ = 1, 3000 do t = t + x[0] end", 2, "2000 operators deep"},
    };
    CHECK(fixture_algorithm, cases);
}

static void arrays(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"\nx[0] = 1", 2, "'x' is an input and cannot be written"},
        {"\nwhet.view(w, {m * n})[0] = 1", 2, "'w' is an input"},
        {"\nwhet.constant('t', f32, {1})[0] = 1", 2, "is a constant"},
        {"\nwhet.padded(a, 0)[0] = 1", 2, "can only be read"},
        {"\ny[0] = w[0]", 2, "too few subscripts: 'w' is [m][n] and needs 2, not 1"},
        {"\nz[0] = 1", 2, "too few subscripts"},
        {"\ny[0] = x[0][0]", 2, "too many subscripts"},
        {"\ny[0][0] = 1", 2, "too many subscripts"},
        {"\ny[0] = whet.var(f64)[0]", 2, "is a single value"},
        {"\ny[0] = whet.var(f64) + 1", 2, "read and write its value as .v"},
        {"\nwhet.var(f64).value = 1", 2, "a variable's value is .v"},
        {"\ny[0] = x.length", 2, "the choices are name, type, rank, shape"},
        {"\ny[-1] = 1", 2, "subscript -1 is outside dimension 1 of 'y'"},
        {"\nwhet.array('t', f32, {n, 3})[0][3] = 1", 2, "subscript 3 is outside dimension 2"},
        {"\ny[c] = 1", 2, "a subscript must be an integer, not f64"},
        {"\ny[1.5] = 1", 2, "a subscript must be an integer, not 1.5"},
        {"for i in loop('i', 0, n) do\nwhet.array('t', f32, {i}) end", 2, "'i' is neither"},
        {"\nwhet.view(x, {n, 2})", 2, "has more elements than 'x'"},
        {"\nwhet.view(w[0], {n})", 2, "takes a whole array"},
        {"\nwhet.view(1, {n})", 2, "must be an array"},
        {"\nwhet.constant('t', f32, {{1, 2}, {3}})", 2, "must all have the same keys"},
        {"\nwhet.constant('t', f32, {1, [3] = 2})", 2, "fill the gaps"},
        {"\nwhet.constant('t', f32, {a = 2})", 2, "must be an integer"},
        {"\nwhet.constant('t', f32, {c})", 2, "a plain Lua number"},
        {"\nlocal t = {} t[1] = t whet.constant('t', f32, t)", 2, "8 dimensions at most"},
        {"\ny[0] = whet.kernel('o'):input('t', f64, {1})[0]", 2, "argument of another kernel"},
        {"\nk:input('late', f32, {n})", 2, "is already running"},
    };
    CHECK(fixture_algorithm, cases);
}

static void control(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"for _ in loop('i', 0, n) do end\nfor _ in loop('i', 0, n) do end", 2,
         "already a loop 'i' (line 1)"},
        {"\nfor _ in loop('i', 0, n, 2) do end", 2, "for a step, multiply i"},
        {"\nfor _ in loop('i', n) do end", 2, "a loop's end must be an integer, not nil"},
        {"local l = loop('i', 0, n) for _ in l do end\nfor _ in l do end", 2, "has run already"},
        {"\nlocal l = loop('i', 0, n) for _ in l do break end", 2, "was left before its end"},
        {"\nwhet.when(whet.lt(c, 1), nil)", 2, "must be a function"},
        {"\nwhet.repeat_while(whet.lt(c, 1), print)", 2, "to be tested each time"},
        {"\nwhet.repeat_while(function() return true end, print)", 2, "always true"},
        {"\nwhet.repeat_while(function() y[0] = 1 return whet.lt(c, 1) end, print)", 2,
         "may only compute a value"},
        {"\nlocal function f() whet.when(whet.lt(c, 1), f) end f()", 2, "nest 64 deep at most"},
        {"\nfor _ = 1, 200000 do y[0] = 1 end", 2, "limit of 100000 statements"},
        {"\ny[0] = knob.tile", 2, "there is no knob \"tile\"; there are: none"},
    };
    CHECK(fixture_algorithm, cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files),  cmocka_unit_test(declarations), cmocka_unit_test(expressions),
        cmocka_unit_test(arrays), cmocka_unit_test(control),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
