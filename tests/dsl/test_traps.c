/* What Lua would let pass in silence either works or is an error at its line, and the guards that
 * see to this leave plain Lua as it is. */
#include "tests/support/fixture.h"

#include <lauxlib.h>
#include <lualib.h>

#define IN_LOOP "for i in loop('i', 0, n) do "

static void traps_are_errors(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {IN_LOOP "\nif i == 0 then y[i] = 1 end end", 2, "use whet.eq(a, b)"},
        {IN_LOOP "\nlocal t = 0 ~= x[i] end", 2, "use whet.eq(a, b)"},
        {"\nlocal t = n == m", 2, "use whet.eq(a, b)"},
        {"\nlocal t = whet.var(i32) == 0", 2, "use whet.eq(a, b)"},
        {"\nlocal t = whet.lt(n, 2) == true", 2, "use whet.eq(a, b)"},
        {IN_LOOP "\nif i < n then end end", 2, "use whet.lt"},
        {IN_LOOP "\ny[math.min(i, n)] = 1 end", 2, "use whet.lt, le, gt, ge, min or max"},
        {"\ny[0] = math.sqrt(c)", 2, "such as whet.sqrt"},
        {"\nif whet.lt(c, 0) then end", 2, "use whet.when"},
        {"local done = whet.var(i32)\nif done then end", 2, "use whet.when"},
        {"if false then\nelseif p[0] then end", 2, "use whet.when"},
        {"\nif true and (p[0]) then end", 2, "use whet.when"},
        {"\nwhile whet.lt(c, 0) do end", 2, "use whet.repeat_while"},
        {"repeat\nuntil whet.lt(c, 0)", 2, "use whet.repeat_while"},
        {"\ny[0] = whet.lt(c, 0) and 1 or 2", 2, "whet.all(a, b) or whet.select"},
        {"local t = whet.lt(c, 0)\nt = t or t", 2, "whet.any(a, b)"},
        {"\ny[0] = x[0] or 1", 2, "whet.any(a, b)"},
        {"\nlocal t = not whet.lt(c, 0)", 2, "whet.none(condition)"},
        {"local t = {1, 2} " IN_LOOP "\ny[i] = t[i] or 0 end", 2, "use whet.constant"},
        {IN_LOOP "local t = {}\nt[i] = 1 end", 2, "a Lua table cannot be indexed"},
        {"\nlocal t = {[n] = 1}", 2, "a Lua table cannot be indexed"},
        {"\nfor i = 0, n - 1 do y[i] = 1 end", 2, "write for i in whet.loop"},
        {"local sum = 0 " IN_LOOP "\nsum = sum + x[i] end y[0] = sum", 2, "in a whet.var"},
        {"local sum = 0 " IN_LOOP "\nsum = sum + x[i] y[i] = sum end", 2,
         "'sum' is declared outside loop 'i'"},
        {"local count = 0 " IN_LOOP "\ncount = count + 1 y[i] = count end", 2, "'count'"},
        {"local last " IN_LOOP "y[i] = last or 0\nlast = x[i] end", 2, "'last'"},
        {"local from, to = a, y " IN_LOOP "to[i] = from[i]\nfrom, to = to, from end", 2, "'from'"},
        {"local flag = 0 whet.when(whet.lt(c, 0), function()\nflag = 1 end)", 2,
         "'flag' is declared outside whet.when"},
        {"local function f(sum) " IN_LOOP "\nsum = sum + x[i] end end f(0)", 2, "'sum'"},
        {"local sum = 0 local function add(v)\nsum = sum + v end " IN_LOOP "add(x[i]) end", 2,
         "'sum'"},
        {"local sums = {0, 0} " IN_LOOP "\nsums[1] = sums[1] + x[i] end", 2,
         "the Lua table 'sums'"},
        {"local t = {} " IN_LOOP "\nt.sum = (t.sum or 0) + x[i] end", 2, "the Lua table 't'"},
        {"local t = {} " IN_LOOP "t[1] = x[i] end\ny[0] = t[1]", 2,
         "this value was made inside loop 'i' (line 1)"},
        {"local last " IN_LOOP "last = i end\ny[last] = 1", 2, "made inside loop 'i'"},
        {"local t " IN_LOOP "t = whet.var(f64, 0, 't') end\ny[0] = t.v", 2, "'t' was made inside"},
        {"local t = {} whet.when(whet.lt(c, 0), function() t.v = x[0] end)\ny[0] = t.v", 2,
         "made inside whet.when"},
        {IN_LOOP "y[i] = 1\nbreak\nend", 2, "cannot leave loop 'i'"},
        {IN_LOOP "y[i] = 1\nreturn\nend", 2, "cannot leave loop 'i'"},
        {IN_LOOP "y[i] = 1\ngoto done\nend ::done::", 2, "cannot leave loop 'i'"},
        {"pcall(function()\n" IN_LOOP "error('x') end end)", 2, "was left before its end"},
        {"\nfor _ in ipairs(x) do end", 2, "'x' is not a Lua table"},
        {"\nfor _ in pairs(x) do end", 2, "'x' is not a Lua table"},
        {"\ny[0] = #x", 2, "'x' is not a Lua table"},
        {"\nfor _ in pairs{[{}] = 1, [{}] = 2} do end", 2, "order would differ between runs"},
        {"\nfor _ in pairs{[w[0]] = 1, [w[1]] = 2} do end", 2, "two keys of this table"},
        {"local t\nt[c] = 1", 2, "attempt to index a nil value ('t')"},
    };
    fixture_check_mistakes(fixture_algorithm, cases, COUNT_OF(cases));
}

static void idioms_work(void **state)
{
    (void)state;
    static const IrCase cases[] = {
        {"local function f(v) return v or 1 end y[0] = f(c) + (true and x[0] or 0)",
         "y[0] = c + x[0]\n"},
        {"local sum for l = 0, 1 do sum = sum == nil and x[l] or sum + x[l] end y[0] = sum",
         "y[0] = x[0] + x[1]\n"},
        {IN_LOOP "local t = {0} for l = 1, 2 do t[1] = t[1] + l * x[i] end y[i] = t[1] end",
         "for i in 0 .. n\n  y[i] = x[i] + 2.0 * x[i]\n"},
        {IN_LOOP "for l = 0, 5 do if l == 0 then goto skip end y[i] = l break ::skip:: end end",
         "for i in 0 .. n\n  y[i] = 1.0\n"},
        {"local around = setmetatable({}, {__index = function(_, i) return x[i % n] end, "
         "__newindex = function(_, i, v) y[i % n] = v end}) around[m] = around[m + 1]",
         "y[m % n] = x[(m + 1) % n]\n"},
        {"local i = 0 for _, v in pairs{q = 5, b = 3, [2] = 2, [-1] = 1, e = 4, [true] = 6} do "
         "y[i] = v i = i + 1 end",
         "y[0] = 1.0\ny[1] = 2.0\ny[2] = 3.0\ny[3] = 4.0\ny[4] = 5.0\ny[5] = 6.0\n"},
        {"local t = {d = 4, a = 1, c = 3, b = 2}\n"
         "for key, v in next, t do t.b = nil t[key] = nil y[v] = select(2, next(t, 'c')) or 0 end",
         "y[1] = 4.0\ny[3] = 4.0\ny[4] = 0.0\n"},
        {"for _, v in next, {q = 3, b = 1, e = 2} do y[v] = 0 end",
         "y[1] = 0.0\ny[2] = 0.0\ny[3] = 0.0\n"},
        {"for array, v in pairs{[y] = 2, [a] = 1} do array[0] = v end", "a[0] = 1.0\ny[0] = 2.0\n"},
    };
    fixture_check_ir(fixture_algorithm, cases, COUNT_OF(cases));
}

static void random_numbers_repeat(void **state)
{
    (void)state;
    const char *source =
        fixture_algorithm("y[0] = math.random() math.randomseed() y[1] = math.random()");
    Traced first = fixture_trace(source, &fixture_cpu),
           second = fixture_trace(source, &fixture_cpu);
    assert_int_equal(first.status, TRACE_OK);
    assert_string_equal(first.text, second.text);
}

static void required_modules_are_guarded(void **state)
{
    (void)state;
    scratch_write("helpers/edge.lua", "return function(i)\n  return i == 0\nend");
    Traced traced = fixture_trace(fixture_algorithm("require('helpers.edge')(n)"), &fixture_cpu);
    assert_contains(traced.text, "helpers/edge.lua:2: Lua's '==' and '~='");
}

/* It uses every construct of Lua 5.4, and ends by raising a record of what it computed. */
static const char plain_program[] =
    "local out <const> = {} local function say(...) for i = 1, select('#', ...) do\n"
    "  out[#out + 1] = tostring((select(i, ...))) end end\n"
    "local function none() end local function two() return 1, 2 end\n"
    "say(none() == nil, nil == none(), two() == 1, 1 == two(), 1 ~= 2 == true, not 1 == 2)\n"
    "say(1 and nil or 2, nil and 1, false or none(), 1 and two(), not none(), not not 0)\n"
    "say(2 ^ -1 ^ 2, -2 ^ 2, 1 .. 2 == '12', 1 < 2 == (2 > 1), 7 // 2 % 3 << 1 | 1 ~ 2 & 3)\n"
    "say(0x1p-2 == .25, 1e+1 == 0xA, 0xe+1, 3. == 3, #'a\\'b\\z\n  c\\\n', \"\\\\\", [==[ ]] == "
    "]==])\n"
    "--[=[ if x == ]] ]=] say 'after' -- a == [[b\n"
    "local t = {1, 2; x = {y = {5}}, [1 == 1] = 'yes', ['k'] = two, two()}\n"
    "say(#t, t[true], t.x.y[1], t['x']['y'][two()], t[ [[k]] ](), ({7})[1], ('abc')[1], "
    "('ab'):len())\n"
    "local i = 1 i, t[i] = i + 1, 20 t[i], t.x.y[1], i = two() say(i, t[1], t[2], t.x.y[1])\n"
    "t\n  .x . z --[[ ]] = t.x.z == nil say(t.x.z) t[1], t[2] = t[2], t[1] say(t[1], t[2])\n"
    "local one, other one, other = two() one, t[1], other = other, 0, one say(one, other)\n"
    "local same = i == 1\n"
    "(say)(same) local list = {} ;(say)(#list) local u = {{}} u[1][1] = {} u[1][1].a = 3 "
    "say(u[1][1].a)\n"
    "function t.x:method(step, ...) self = {n = step} step = step + #{...} return self.n + step "
    "end\n"
    "function t.plain(...) return ... or 9 end say(t.x:method(1, 2, 3), t.plain(), t.plain(4, 5))\n"
    "local function count(n) if n == 0 then count = 'done' return 0 end return 1 + count(n - 1) "
    "end\n"
    "say(count(3), count) for j = 3, 1, -1 do j = j * 2 say(j) end\n"
    "for key, v in ipairs{5, 6, 7} do v = v + key if v == 8 then goto next elseif v > 9 then "
    "break\n"
    "  else say(v) end ::next:: end\n"
    "local function find() for _, v in ipairs{1, 2} do if v == 2 then return v, 'found'; end end "
    "end\n"
    "say(find()) local left = 2 repeat local over = left == 0 left = left - 1 until over "
    "say(left)\n"
    "while left < 2 do left = left + 1 do local left = 0 left = 5 end end say(left) ;;;\n"
    "do local closing <close> = setmetatable({}, {__close = function() say 'closed' end}) end\n"
    "local meta = {__eq = function() return 1 end, __index = function(_, key) return key end,\n"
    "  __newindex = function(o, key, v) rawset(o, key, v * 2) end, __call = function() return 8 "
    "end}\n"
    "local p, q = setmetatable({}, meta), setmetatable({}, meta) p.a = 2 p.a = p.a + 1\n"
    "say(p == q, p ~= q, p[3], p.a, p{}, p'') do local _ENV = {} free = 1 == 1 say(free) end\n"
    "for v in coroutine.wrap(function() for j = 1, 2 do coroutine.yield(j == 1 and 'a' or 'b') "
    "end\n"
    "  end) do say(v) end say(0 / 0 == 0 / 0, 1 == 1.0, '1' == 1)\n"
    "error(table.concat(out, ' '), 0) -- the last line has no end";

static void plain_lua_keeps_its_meaning(void **state)
{
    (void)state;
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    assert_int_equal(luaL_loadstring(lua, plain_program), LUA_OK);
    assert_int_equal(lua_pcall(lua, 0, 0, 0), LUA_ERRRUN);
    assert_contains(lua_tostring(lua, -1), "a b false true false");
    int lines = 1;
    for (const char *letter = plain_program; *letter; letter++)
        lines += *letter == '\n';
    fixture_expect_failure(plain_program, TRACE_MISTAKE, lines, lua_tostring(lua, -1));
    lua_close(lua);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traps_are_errors),
        cmocka_unit_test(idioms_work),
        cmocka_unit_test(random_numbers_repeat),
        cmocka_unit_test(required_modules_are_guarded),
        cmocka_unit_test(plain_lua_keeps_its_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
