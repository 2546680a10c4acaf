-- Maxwell's equations on a grid, by finite differences. The first row of ey is the source.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_fdtd_2d"
local steps, m, n = k:size("steps", 20), k:size("m", 4096), k:size("n", 4096)
local source = k:input("source", f32, {steps})
local ex, ey = k:inout("ex", f32, {m, n}), k:inout("ey", f32, {m, n})
local hz = k:inout("hz", f32, {m, n})
k:flops(11 * steps * m * n)

k:algorithm(function()
  for t in loop("step", 0, steps) do
    for i in loop("ey_i", 0, m) do
      for j in loop("ey_j", 0, n) do
        whet.when(whet.eq(i, 0), function() ey[i][j] = source[t] end,
          function() ey[i][j] = ey[i][j] - 0.5 * (hz[i][j] - hz[i - 1][j]) end)
      end
    end
    for i in loop("ex_i", 0, m) do
      for j in loop("ex_j", 1, n) do ex[i][j] = ex[i][j] - 0.5 * (hz[i][j] - hz[i][j - 1]) end
    end
    for i in loop("hz_i", 0, m - 1) do
      for j in loop("hz_j", 0, n - 1) do
        hz[i][j] = hz[i][j] - 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j])
      end
    end
  end
end)

return k
