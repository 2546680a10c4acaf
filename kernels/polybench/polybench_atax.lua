-- y = a' (a x)
local whet = require "whet"
local sum = require("polybench.algebra").sum
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_atax"
local m, n = k:size("m", 4096), k:size("n", 4096)
local a, x, y = k:input("a", f32, {m, n}), k:input("x", f32, {n}), k:output("y", f32, {n})
k:flops(4 * m * n)

k:algorithm(function()
  for j in loop("clear", 0, n) do y[j] = 0 end
  for i in loop("i", 0, m) do
    local ax = sum("p", n, function(p) return a[i][p] * x[p] end)
    for j in loop("j", 0, n) do y[j] = y[j] + a[i][j] * ax end
  end
end)

return k
