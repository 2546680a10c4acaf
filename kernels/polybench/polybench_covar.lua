-- Centres the columns of data, and sums their products: covariances, not yet divided.
local whet = require "whet"
local algebra = require "polybench.algebra"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_covar"
local n, m = k:size("n", 1024), k:size("m", 1024)
local data = k:inout("data", f32, {n, m})
local mean, result = k:output("mean", f32, {m}), k:output("result", f32, {m, m})
k:flops(n * m * (m + 1))

k:algorithm(function()
  algebra.column_means(data, mean)
  for i in loop("row", 0, n) do
    for j in loop("column", 0, m) do data[i][j] = data[i][j] - mean[j] end
  end
  algebra.column_products(data, result, 0)
end)

return k
