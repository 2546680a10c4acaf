-- Jacobi steps on a line: each point of a becomes the mean of three, by way of b.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_jacobi1d"
local steps, n = k:size("steps", 20), k:size("n", 4000000)
local a, b = k:inout("a", f32, {n}), k:inout("b", f32, {n})
k:flops(3 * steps * n)

k:algorithm(function()
  for _ in loop("step", 0, steps) do
    for i in loop("average", 1, n - 1) do b[i] = (1 / 3) * (a[i - 1] + a[i] + a[i + 1]) end
    for i in loop("copy", 1, n - 1) do a[i] = b[i] end
  end
end)

return k
