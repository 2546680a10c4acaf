-- a = q r, by the modified Gram-Schmidt process. Below its diagonal r keeps its contents.
local whet = require "whet"
local algebra = require "polybench.algebra"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_gramschm"
local n = k:size("n", 1024)
local a, r, q = k:inout("a", f32, {n, n}), k:inout("r", f32, {n, n}), k:output("q", f32, {n, n})
k:flops(2 * n * n * n)
k:data(algebra.strengthen_diagonal)

k:algorithm(function()
  for c in loop("c", 0, n) do
    r[c][c] = whet.sqrt(algebra.sum("square", n, function(i) return a[i][c] * a[i][c] end))
    for i in loop("scale", 0, n) do q[i][c] = a[i][c] / r[c][c] end
    for j in loop("j", c + 1, n) do
      r[c][j] = algebra.sum("project", n, function(i) return q[i][c] * a[i][j] end)
      for i in loop("subtract", 0, n) do a[i][j] = a[i][j] - q[i][c] * r[c][j] end
    end
  end
end)

return k
