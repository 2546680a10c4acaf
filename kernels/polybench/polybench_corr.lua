-- Standardises the columns of data, and gives their correlations.
local whet = require "whet"
local algebra = require "polybench.algebra"
local f32, loop = whet.f32, whet.loop

local LEAST_DEVIATION = 0.005 -- a column that varies less is only centred

local k = whet.kernel "polybench_corr"
local n, m = k:size("n", 1024), k:size("m", 1024)
local data = k:inout("data", f32, {n, m})
local mean, deviation = k:output("mean", f32, {m}), k:output("deviation", f32, {m})
local result = k:output("result", f32, {m, m})
k:flops(n * m * (m - 1))

k:algorithm(function()
  local count = whet.cast(f32, n)
  algebra.column_means(data, mean)
  for j in loop("j", 0, m) do
    local squares = algebra.sum("sample", n, function(i) return (data[i][j] - mean[j]) ^ 2 end)
    local spread = whet.sqrt(squares / count)
    deviation[j] = whet.select(whet.le(spread, LEAST_DEVIATION), 1, spread)
  end
  for i in loop("row", 0, n) do
    for j in loop("column", 0, m) do
      data[i][j] = (data[i][j] - mean[j]) / (whet.sqrt(count) * deviation[j])
    end
  end
  for j in loop("diagonal", 0, m) do result[j][j] = 1 end
  algebra.column_products(data, result, 1)
end)

return k
