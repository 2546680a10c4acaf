-- c = alpha a a' + beta c
local whet = require "whet"
local sum = require("polybench.algebra").sum
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_syrk"
local n, m = k:size("n", 1024), k:size("m", 1024)
local alpha, beta = k:scalar("alpha", f32, 1.5), k:scalar("beta", f32, 1.2)
local a, c = k:input("a", f32, {n, m}), k:inout("c", f32, {n, n})
k:flops(2 * n * n * m)

k:algorithm(function()
  for i in loop("i", 0, n) do
    for j in loop("j", 0, n) do
      local aa = sum("p", m, function(p) return a[i][p] * a[j][p] end)
      c[i][j] = alpha * aa + beta * c[i][j]
    end
  end
end)

return k
