-- Jacobi steps on a grid: each point of a becomes the mean of five, by way of b.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_jacobi2d"
local steps, n = k:size("steps", 20), k:size("n", 4096)
local a, b = k:inout("a", f32, {n, n}), k:inout("b", f32, {n, n})
k:flops(5 * steps * n * n)

k:algorithm(function()
  for _ in loop("step", 0, steps) do
    for i in loop("i", 1, n - 1) do
      for j in loop("j", 1, n - 1) do
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j])
      end
    end
    for i in loop("row", 1, n - 1) do
      for j in loop("column", 1, n - 1) do a[i][j] = b[i][j] end
    end
  end
end)

return k
