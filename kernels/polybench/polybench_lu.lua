-- a = l u in place, without pivoting. The diagonal belongs to l.
local whet = require "whet"
local algebra = require "polybench.algebra"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_lu"
local n = k:size("n", 1024)
local a = k:inout("a", f32, {n, n})
k:flops(2 * n * n * n // 3)
k:data(algebra.strengthen_diagonal)

k:algorithm(function()
  for p in loop("p", 0, n) do
    for j in loop("scale", p + 1, n) do a[p][j] = a[p][j] / a[p][p] end
    for i in loop("i", p + 1, n) do
      for j in loop("j", p + 1, n) do a[i][j] = a[i][j] - a[i][p] * a[p][j] end
    end
  end
end)

return k
