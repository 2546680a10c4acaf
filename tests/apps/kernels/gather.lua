-- As Fortran would have it: column-major, counted from 1 or from a size, through a 1-based index.
local whet = require "whet"
local f64, dimension, range = whet.f64, whet.dimension, whet.range

local k = whet.kernel "gather"
local n, nodes, halo = k:size("n", 5), k:size("nodes", 4), k:size("halo", 1, {max = 9})
local ibool = k:input("ibool", whet.i32, dimension(2, n))
local field = k:input("field", f64, dimension({-halo, halo}, nodes))
local total = k:output("total", f64, dimension(2, {0, n - 1}))
local weight = whet.constant("weight", f64, {10, 100}, dimension(2))

k:algorithm(function()
  for e in range("e", 1, n) do
    for i in range("i", 1, 2) do
      local node = ibool[i][e]
      total[i][e - 1] = weight[i] * field[-halo][node] + field[halo][node]
    end
  end
end)

return k
