-- g = (a b) (c d)
local whet = require "whet"
local multiply = require("polybench.algebra").multiply
local f32 = whet.f32

local k = whet.kernel "polybench_3mm"
local m, n, l = k:size("m", 1024), k:size("n", 1024), k:size("l", 1024)
local o, q = k:size("o", 1024), k:size("q", 1024)
local a, b = k:input("a", f32, {m, l}), k:input("b", f32, {l, n})
local c, d = k:input("c", f32, {n, q}), k:input("d", f32, {q, o})
local g = k:output("g", f32, {m, o})
k:flops(2 * n * (m * l + q * o + m * o))

k:algorithm(function()
  local e, f = whet.array("e", f32, {m, n}), whet.array("f", f32, {n, o})
  multiply("ab", a, b, function(i, j, ab) e[i][j] = ab end)
  multiply("cd", c, d, function(i, j, cd) f[i][j] = cd end)
  multiply("ef", e, f, function(i, j, ef) g[i][j] = ef end)
end)

return k
