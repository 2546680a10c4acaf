-- What the example of the BLAS in docs/native.md takes as declared.
local whet = require "whet"
local f64, dimension, range = whet.f64, whet.dimension, whet.range
local i32 = whet.i32 -- luacheck: no unused

local k = whet.kernel "dgemm"
local m, n, l = k:size("m", 5), k:size("n", 7), k:size("l", 3)
local alpha, beta = k:scalar("alpha", f64, 2), k:scalar("beta", f64, 3)
local a, b = k:input("a", f64, dimension(m, l)), k:input("b", f64, dimension(l, n))
local c = k:inout("c", f64, dimension(m, n))

k:algorithm(function()
  for j in range("j", 1, n) do
    for i in range("i", 1, m) do
      c[i][j] = beta * c[i][j]
      for p in range("p", 1, l) do c[i][j] = c[i][j] + alpha * a[i][p] * b[p][j] end
    end
  end
end)

-- The page's lines go here.

return k
