-- c = c + a b, for one tile of each.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "multiply_add"
local m, n, depth = k:size("m", 256), k:size("n", 256), k:size("depth", 256)
local a, b = k:input("a", f32, {m, depth}), k:input("b", f32, {depth, n})
local c = k:inout("c", f32, {m, n})
k:flops(2 * m * n * depth)

k:algorithm(function()
  for i in loop("i", 0, m) do
    for j in loop("j", 0, n) do
      for p in loop("p", 0, depth) do
        c[i][j] = c[i][j] + a[i][p] * b[p][j]
      end
    end
  end
end)

return k
