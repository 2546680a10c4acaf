-- d = alpha a b c + beta d
local whet = require "whet"
local multiply = require("polybench.algebra").multiply
local f32 = whet.f32

local k = whet.kernel "polybench_2mm"
local m, n, l, o = k:size("m", 1024), k:size("n", 1024), k:size("l", 1024), k:size("o", 1024)
local alpha, beta = k:scalar("alpha", f32, 1.5), k:scalar("beta", f32, 1.2)
local a, b, c = k:input("a", f32, {m, l}), k:input("b", f32, {l, n}), k:input("c", f32, {n, o})
local d = k:inout("d", f32, {m, o})
k:flops(2 * m * n * (l + o))

k:algorithm(function()
  local t = whet.array("t", f32, {m, n})
  multiply("ab", a, b, function(i, j, ab) t[i][j] = alpha * ab end)
  multiply("tc", t, c, function(i, j, tc) d[i][j] = tc + beta * d[i][j] end)
end)

return k
