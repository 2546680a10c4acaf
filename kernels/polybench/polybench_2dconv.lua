-- A 3 x 3 filter. The border of b keeps its contents.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local weights = {{0.2, 0.5, -0.8}, {-0.3, 0.6, -0.9}, {0.4, 0.7, 0.1}}

local k = whet.kernel "polybench_2dconv"
local m, n = k:size("m", 4096), k:size("n", 4096)
local a, b = k:input("a", f32, {m, n}), k:inout("b", f32, {m, n})
k:flops(17 * m * n)

k:algorithm(function()
  for i in loop("i", 1, m - 1) do
    for j in loop("j", 1, n - 1) do
      local sum = 0
      for di = -1, 1 do
        for dj = -1, 1 do sum = sum + weights[di + 2][dj + 2] * a[i + di][j + dj] end
      end
      b[i][j] = sum
    end
  end
end)

return k
