-- A filter of eleven points in a 3 x 3 x 3 box. The border of b keeps its contents.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

-- Offsets along the three axes, and the weight there.
local taps = {
  {-1, -1, -1, -1}, {1, -1, -1, 21}, {0, -1, 0, -3}, {0, 0, 0, 6}, {0, 1, 0, -9}, {-1, -1, 1, 2},
  {1, -1, 1, 4}, {-1, 0, 1, 5}, {1, 0, 1, 7}, {-1, 1, 1, -8}, {1, 1, 1, 10},
}

local k = whet.kernel "polybench_3dconv"
local l, m, n = k:size("l", 256), k:size("m", 256), k:size("n", 256)
local a, b = k:input("a", f32, {l, m, n}), k:inout("b", f32, {l, m, n})
k:flops(21 * l * m * n)

k:algorithm(function()
  for z in loop("z", 1, l - 1) do
    for y in loop("y", 1, m - 1) do
      for x in loop("x", 1, n - 1) do
        local sum = 0
        for _, tap in ipairs(taps) do sum = sum + tap[4] * a[z + tap[1]][y + tap[2]][x + tap[3]] end
        b[z][y][x] = sum
      end
    end
  end
end)

return k
