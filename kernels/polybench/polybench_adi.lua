-- Alternating-direction steps: an elimination and a substitution along rows, then columns.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_adi"
local steps, n = k:size("steps", 20), k:size("n", 4096)
local a, b, x = k:input("a", f32, {n, n}), k:inout("b", f32, {n, n}), k:inout("x", f32, {n, n})
k:flops(18 * steps * n * n)

-- The diagonal b dominates, and stays near 1 so that x neither overflows nor vanishes.
k:data(function(data, sizes)
  for i = 0, sizes.n - 1 do
    local off, diagonal = data.a[i], data.b[i]
    for j = 0, sizes.n - 1 do
      off[j], diagonal[j] = 0.05 * off[j], 1.05 + 0.05 * diagonal[j]
    end
  end
end)

local function along_rows()
  for i in loop("eliminate_i", 0, n) do
    for j in loop("eliminate_j", 1, n) do
      x[i][j] = x[i][j] - x[i][j - 1] * a[i][j] / b[i][j - 1]
      b[i][j] = b[i][j] - a[i][j] * a[i][j] / b[i][j - 1]
    end
  end
  for i in loop("last", 0, n) do x[i][n - 1] = x[i][n - 1] / b[i][n - 1] end
  for i in loop("substitute_i", 0, n) do
    for back in loop("substitute_j", 0, n - 2) do
      local j = n - 2 - back
      x[i][j] = (x[i][j] - x[i][j - 1] * a[i][j - 1]) / b[i][j - 1]
    end
  end
end

local function along_columns()
  for i in loop("eliminate_i", 1, n) do
    for j in loop("eliminate_j", 0, n) do
      x[i][j] = x[i][j] - x[i - 1][j] * a[i][j] / b[i - 1][j]
      b[i][j] = b[i][j] - a[i][j] * a[i][j] / b[i - 1][j]
    end
  end
  for j in loop("last", 0, n) do x[n - 1][j] = x[n - 1][j] / b[n - 1][j] end
  for back in loop("substitute_i", 0, n - 2) do
    local i = n - 2 - back
    for j in loop("substitute_j", 0, n) do
      x[i][j] = (x[i][j] - x[i - 1][j] * a[i - 1][j]) / b[i][j]
    end
  end
end

k:algorithm(function()
  for _ in loop("step", 0, steps) do
    whet.scope("rows", along_rows)
    whet.scope("columns", along_columns)
  end
end)

return k
