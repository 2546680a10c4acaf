/* What algorithms trace to. */
#include "tests/support/fixture.h"

#define CHECK(cases) fixture_check_ir(fixture_algorithm, cases, COUNT_OF(cases))

static void loops_and_conditions(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"for j in loop('j', 0, m) do for i in loop('i', j, n) do local sum = 0 "
         "for l = -1, 0 do sum = sum + (l + 3) * w[j][(i + l) % n] end z[j][i] = sum end end",
         "for j in 0 .. m\n  for i in j .. n\n"
         "    z[j][i] = 2.0 * w[j][(i + -1) % n] + 3.0 * w[j][i % n]\n"},
        {"for i in loop('i', p[0], p[1]) do y[p[i]] = c end",
         "for i in index(p[0]) .. index(p[1])\n  y[index(p[i])] = c\n"},
        {"whet.when(whet.gt(c, 0), function() y[0] = 1 end, function() y[0] = 2 end)",
         "if 0.0 < c\n  y[0] = 1.0\nelse\n  y[0] = 2.0\n"},
        {"whet.when(whet.lt(2, 1), function() y[0] = 1 end, function() y[0] = 2 end)",
         "y[0] = 2.0\n"},
        {"local t = whet.var(f64, c, 't') whet.repeat_while(function() return whet.lt(t.v, 9) end, "
         "function() t.v = t.v * 2 end)",
         "f64 t\nt = c\nwhile t < 9.0\n  t = t * 2.0\n"},
        {"for _, name in ipairs{'one', 'two'} do whet.scope(name, function() "
         "for i in loop('i', 0, n) do whet.var(i32) whet.var(i32, 1) end end) end",
         "for one.i in 0 .. n\n  i32 one.var\n  one.var = 0\n  i32 one.var_2\n  one.var_2 = 1\n"
         "for two.i in 0 .. n\n  i32 two.var\n  two.var = 0\n  i32 two.var_2\n  two.var_2 = 1\n"},
    };
    CHECK(cases);
}

static void types(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"h[0] = g[0] * 0.1 + n", "h[0] = g[0] * 0.1 + f32(n)\n"},
        {"h[0] = g[0] * x[0]", "h[0] = f32(f64(g[0]) * x[0])\n"},
        {"d[0] = whet.clamp(9 * b[0] - b[1], 0, 255)",
         "d[0] = u8(min(max(9 * i32(b[0]) - i32(b[1]), 0), 255))\n"},
        {"y[0] = p[0] * 5000000000", "y[0] = f64(i64(p[0]) * 5000000000)\n"},
        {"y[0] = whet.cast(whet.u32, p[0]) + -1", "y[0] = f64(i64(u32(p[0])) + -1)\n"},
        {"q[0] = p[0] * 2 ^ 3", "q[0] = p[0] * 8\n"},
        {"y[0] = x[0] // 2 + x[1] % c",
         "y[0] = floor(x[0] / 2.0) + (x[1] - floor(x[1] / c) * c)\n"},
        {"y[0] = x[0] ^ 3 + x[1] ^ 0 + 2 ^ x[2]",
         "y[0] = x[0] * x[0] * x[0] + 1.0 + pow(2.0, x[2])\n"},
        {"q[0] = (p[0] << 3 | ~b[0]) & 15 ~ p[1] >> 1",
         "q[0] = (p[0] << 3 | ~i32(b[0])) & 15 ~ p[1] >> 1\n"},
        {"q[0] = p[0] >> whet.cast(whet.u32, p[1])", "q[0] = p[0] >> i32(u32(p[1]))\n"},
        {"y[0] = whet.cast(whet.u32, p[0]) >> p[1]", "y[0] = f64(u32(p[0]) >> u32(p[1]))\n"},
        {"h[0] = g[0] * whet.select(whet.eq(n, 1), 0.1, 2)",
         "h[0] = g[0] * select(n == 1, 0.1, 2.0)\n"},
        {"y[0] = whet.select(whet.all(whet.ge(n, 2), whet.none(whet.ne(c, 1))) | whet.le(m, 3), c, "
         "0)",
         "y[0] = select(2 <= n and not (c ~= 1.0) or m <= 3, c, 0.0)\n"},
        {"h[0] = whet.max(0.5, 1, g[0], g[1])", "h[0] = max(max(1.0, max(0.5, g[0])), g[1])\n"},
        {"y[0] = whet.sqrt(4) + whet.atan2(x[0], 1) + whet.floor(p[0]) + whet.abs(-3)",
         "y[0] = 2.0 + atan2(x[0], 1.0) + f64(p[0]) + 3.0\n"},
        {"d[0] = whet.cast(u8, 300) q[0] = whet.cast(i32, -2.5)", "d[0] = 44\nq[0] = -2\n"},
        {"y[0] = 0.1 + 0.2", "y[0] = 0.30000000000000004\n"},
        {"y[0] = f32.bytes + #u8.name + w.rank + w[0].shape[1]", "y[0] = f64(8 + n)\n"},
    };
    CHECK(cases);
}

static void storage(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"local t = whet.array('x', f32, {n + 1, 2}) t[n][1] = 3",
         "f32 x_2[n + 1][2]\nx_2[n][1] = 3.0\n"},
        {"local t = whet.constant('t', f64, {{1, 2}, {3, 4}}) y[0] = t[1][0] + t[0][p[0]]",
         "y[0] = 3.0 + t[0][index(p[0])]\n"},
        {"local t = whet.constant('t', f64, {[-1] = 5, [0] = 6, 7}) y[0] = t[-1] + t[p[0]]",
         "y[0] = 5.0 + t[index(p[0]) + 1]\n"},
        {"whet.view(z, {n * m})[1] = whet.padded(x, 7)[-1]", "z_view[1] = padded(x[-1], 7.0)\n"},
    };
    CHECK(cases);
}

static void loads_keep_their_place(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"a[n - 1], a[0] = a[0], a[n - 1]",
         "f64 a_old\na_old = a[0]\na[0] = a[n - 1]\na[n - 1] = a_old\n"},
        {"local t = a[0] * a[0] a[0] = 1 y[0] = t",
         "f64 a_old\na_old = a[0]\na[0] = 1.0\ny[0] = a_old * a_old\n"},
        {"local t = a[0] a[1] = 1 y[0] = t", "a[1] = 1.0\ny[0] = a[0]\n"},
        {"local t = a[n - 1] a[n - 2] = 1 y[0] = t", "a[n - 2] = 1.0\ny[0] = a[n - 1]\n"},
        {"local t = a[0] for i in loop('i', 0, n) do a[i] = a[i] / t end",
         "f64 a_old\na_old = a[0]\nfor i in 0 .. n\n  a[i] = a[i] / a_old\n"},
        {"local t = a[0] for i in loop('i', 0, n) do y[i] = t end a[0] = 1",
         "for i in 0 .. n\n  y[i] = a[0]\na[0] = 1.0\n"},
        {"local t = z[0][1] whet.view(z, {m * n})[0] = 1 y[0] = t",
         "f64 z_old\nz_old = z[0][1]\nz_view[0] = 1.0\ny[0] = z_old\n"},
        {"q[0] = 1 local t = x[q[0]] q[0] = 2 y[0] = t",
         "q[0] = 1\ni32 q_old\nq_old = q[0]\nq[0] = 2\ny[0] = x[index(q_old)]\n"},
        {"local t = whet.select(whet.gt(n, 1), a[n - 2], 0) a[0] = 1 y[0] = t",
         "f64 choice_old\nchoice_old = select(1 < n, a[n - 2], 0.0)\na[0] = 1.0\n"
         "y[0] = choice_old\n"},
        {"local first = a[0] whet.repeat_while(function() return whet.lt(a[0], 2 * first) end, "
         "function() a[0] = a[0] + 1 end)",
         "f64 a_old\na_old = a[0]\nwhile a[0] < 2.0 * a_old\n  a[0] += 1.0\n"},
        {"local unused = a[0] a[0] = 1", "a[0] = 1.0\n"},
    };
    CHECK(cases);
}

static void reductions(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"a[0] = x[0] + a[0] - x[1]", "a[0] += x[0] - x[1]\n"},
        {"a[0] = a[0] - x[0] * c", "a[0] += -(x[0] * c)\n"},
        {"a[0] = x[0] - (x[1] - a[0])", "a[0] += x[0] - x[1]\n"},
        {"a[0] = x[0] - a[0]", "a[0] = x[0] - a[0]\n"},
        {"a[0] = a[0] + a[0] * c", "a[0] = a[0] + a[0] * c\n"},
        {"a[p[0]] = a[p[0]] + a[1]", "a[index(p[0])] += a[1]\n"},
        {"a[0] = whet.max(x[0], a[0], x[1])", "a[0] max= max(x[0], x[1])\n"},
        {"a[0] = whet.min(whet.max(a[0], c), 1)", "a[0] = min(max(a[0], c), 1.0)\n"},
        {"d[0] = d[0] + p[0]", "d[0] += u8(p[0])\n"},
        {"q[0] = q[0] + n", "q[0] += i32(n)\n"},
        {"d[0] = whet.min(d[0], b[0])", "d[0] min= b[0]\n"},
        {"d[0] = whet.min(d[0], p[0])", "d[0] = u8(min(i32(d[0]), p[0]))\n"},
        {"h[0] = h[0] + x[0]", "h[0] = f32(f64(h[0]) + x[0])\n"},
        {"q[0] = whet.cast(u8, q[0]) + 1", "q[0] = i32(u8(q[0])) + 1\n"},
    };
    CHECK(cases);
}

static const char scale_module[] =
    "local whet = require 'whet' local k = whet.kernel 'scale'\n"
    "local n, by = k:size('n', 4, {max = 1000}), k:scalar('by', whet.f64, 1)\n"
    "local from, to = k:input('from', whet.f64, {n}), k:output('to', whet.f64, {n})\n"
    "local last, edged = n - 1, whet.padded(from, by)\n"
    "k:knobs{shift = {0, 1}}\n"
    "k:algorithm(function(knob) for i in whet.loop('i', 0, n) do\n"
    "  to[last - i] = by * (knob.shift == 0 and from or edged)[i + knob.shift] end end)\n"
    "return k";

static void calls(void **state)
{
    (void)state;
    scratch_write("scale.lua", scale_module);
    static const IrCase cases[] = {
        {"whet.call(require 'scale', {by = 2, from = x, to = y})",
         "for i in 0 .. n\n  y[n - 1 - i] = 2.0 * x[i]\n"},
        {"for j in loop('j', 0, m) do whet.call(require 'scale', {n, c, w[j], z[j]}, {shift = 1}) "
         "end",
         "for j in 0 .. m\n  for i in 0 .. n\n    z[j][n - 1 - i] = c * padded(w[j][i + 1], c)\n"},
        {"local scale = require 'scale'\n"
         "whet.scope('one', function() whet.call(scale, {by = a[0], from = x, to = a}) end)\n"
         "whet.scope('two', function()\n"
         "  whet.call(scale, {by = 3, from = whet.view(w, {m * n}), to = whet.view(z, {n * m})}) "
         "end)",
         "f64 one.a_old\none.a_old = a[0]\nfor one.i in 0 .. n\n"
         "  a[n - 1 - one.i] = one.a_old * x[one.i]\n"
         "for two.i in 0 .. m * n\n  two.z_view[m * n - 1 - two.i] = 3.0 * two.w_view[two.i]\n"},
    };
    CHECK(cases);
    static const MistakeCase mistakes[] = {
        {"\nwhet.call(require 'scale', {from = x, to = y})", 2, "gives kernel 'scale' no 'by'"},
        {"\nwhet.call(require 'scale', {by = 1, from = x, to = y, t = 1})", 2,
         "has no argument \"t\"; it has n, by, from, to"},
        {"\nwhet.call(require 'scale', {n, 2, by = 1, from = x, to = y})", 2, "gives 'by' twice"},
        {"\nwhet.call(require 'scale', {by = 1, from = g, to = y})", 2, "is f64, but 'g' is f32"},
        {"\nwhet.call(require 'scale', {by = 1, from = y, to = x})", 2, "'x' can only be read"},
        {"\nwhet.call(require 'scale', {n = m, by = 1, from = x, to = y})", 2,
         "is [m] in this call, but 'x' is [n]"},
        {"\nwhet.call(require 'scale', {by = 1, from = w, to = z})", 2, "no size 'n'"},
        {"\nwhet.call(require 'scale', {n * 100, 1, x, y})", 2, "outside the range of size 'n'"},
        {"\nwhet.call(require 'scale', {p[0], 1, x, y})", 2, "a size may use only numbers"},
        {"\nwhet.call(require 'scale', {n, 1, x, y}, {shfit = 1})", 2, "no knob \"shfit\""},
        {"\nwhet.call('scale', {})", 2, "must be a kernel"},
        {"\nwhet.call(k, {})", 2, "cannot call itself"},
    };
    fixture_check_mistakes(fixture_algorithm, mistakes, COUNT_OF(mistakes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_and_conditions),
        cmocka_unit_test(types),
        cmocka_unit_test(storage),
        cmocka_unit_test(loads_keep_their_place),
        cmocka_unit_test(reductions),
        cmocka_unit_test(calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
