-- c = alpha a b + beta c
local whet = require "whet"
local multiply = require("polybench.algebra").multiply
local f32 = whet.f32

local k = whet.kernel "polybench_gemm"
local m, n, l = k:size("m", 1024), k:size("n", 1024), k:size("l", 1024)
local alpha, beta = k:scalar("alpha", f32, 1.5), k:scalar("beta", f32, 1.2)
local a, b = k:input("a", f32, {m, l}), k:input("b", f32, {l, n})
local c = k:inout("c", f32, {m, n})
k:flops(2 * m * n * l)

k:algorithm(function()
  multiply("ab", a, b, function(i, j, ab) c[i][j] = alpha * ab + beta * c[i][j] end)
end)

return k
