-- c = c - a transpose(b)
local whet = require "whet"
local f64, loop = whet.f64, whet.loop

local k = whet.kernel "update"
local m, n, depth = k:size("m", 256), k:size("n", 256), k:size("depth", 256)
local a, b = k:input("a", f64, {m, depth}), k:input("b", f64, {n, depth})
local c = k:inout("c", f64, {m, n})
k:flops(2 * m * n * depth)

k:algorithm(function()
  for i in loop("i", 0, m) do
    for j in loop("j", 0, n) do
      for p in loop("p", 0, depth) do
        c[i][j] = c[i][j] - a[i][p] * b[j][p]
      end
    end
  end
end)

return k
