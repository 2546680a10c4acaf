-- The two products of a step of BiCG: q = a p and s = a' r
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_bicg"
local m, n = k:size("m", 4096), k:size("n", 4096)
local a, p, r = k:input("a", f32, {m, n}), k:input("p", f32, {n}), k:input("r", f32, {m})
local q, s = k:output("q", f32, {m}), k:output("s", f32, {n})
k:flops(4 * m * n)

k:algorithm(function()
  for j in loop("clear", 0, n) do s[j] = 0 end
  for i in loop("i", 0, m) do
    q[i] = 0
    for j in loop("j", 0, n) do
      s[j] = s[j] + r[i] * a[i][j]
      q[i] = q[i] + a[i][j] * p[j]
    end
  end
end)

return k
