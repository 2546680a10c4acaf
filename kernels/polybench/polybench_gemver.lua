-- a = a + u1 v1' + u2 v2', then x = x + beta a' y + z, then w = w + alpha a x
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_gemver"
local n = k:size("n", 4096)
local alpha, beta = k:scalar("alpha", f32, 1.5), k:scalar("beta", f32, 1.2)
local a = k:inout("a", f32, {n, n})
local u1, v1 = k:input("u1", f32, {n}), k:input("v1", f32, {n})
local u2, v2 = k:input("u2", f32, {n}), k:input("v2", f32, {n})
local y, z = k:input("y", f32, {n}), k:input("z", f32, {n})
local x, w = k:inout("x", f32, {n}), k:inout("w", f32, {n})
k:flops(10 * n * n)

k:algorithm(function()
  for i in loop("i", 0, n) do
    for j in loop("j", 0, n) do a[i][j] = a[i][j] + u1[i] * v1[j] + u2[i] * v2[j] end
  end
  for p in loop("p", 0, n) do
    for q in loop("q", 0, n) do x[p] = x[p] + beta * a[q][p] * y[q] end
    x[p] = x[p] + z[p]
  end
  for r in loop("r", 0, n) do
    for c in loop("c", 0, n) do w[r] = w[r] + alpha * a[r][c] * x[c] end
  end
end)

return k
