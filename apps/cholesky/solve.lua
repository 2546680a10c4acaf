-- x = x / transpose(l), where l is lower triangular.
local whet = require "whet"
local f64, loop = whet.f64, whet.loop

local k = whet.kernel "solve"
local m, n = k:size("m", 256), k:size("n", 256)
local l, x = k:input("l", f64, {n, n}), k:inout("x", f64, {m, n})
k:flops(m * n * n)

k:algorithm(function()
  for i in loop("i", 0, m) do
    for j in loop("j", 0, n) do
      local sum = whet.var(f64, 0, "sum")
      for p in loop("p", 0, j) do
        sum.v = sum.v + x[i][p] * l[j][p]
      end
      x[i][j] = (x[i][j] - sum.v) / l[j][j]
    end
  end
end)

-- Variants are validated on random numbers, which would make the triangle nearly singular.
k:data(function(data, sizes)
  for j = 0, sizes.n - 1 do data.l[j][j] = sizes.n end
end)

return k
