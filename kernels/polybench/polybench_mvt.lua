-- x1 = x1 + a y1 and x2 = x2 + a' y2
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_mvt"
local n = k:size("n", 4096)
local a, y1, y2 = k:input("a", f32, {n, n}), k:input("y1", f32, {n}), k:input("y2", f32, {n})
local x1, x2 = k:inout("x1", f32, {n}), k:inout("x2", f32, {n})
k:flops(4 * n * n)

k:algorithm(function()
  for i in loop("i", 0, n) do
    for j in loop("j", 0, n) do x1[i] = x1[i] + a[i][j] * y1[j] end
  end
  for p in loop("p", 0, n) do
    for q in loop("q", 0, n) do x2[p] = x2[p] + a[q][p] * y2[q] end
  end
end)

return k
