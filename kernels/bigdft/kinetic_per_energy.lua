-- Adds the periodic kinetic operator to y, and gives each axis's share of the kinetic energy.
local whet = require "whet"
local kinetic = require "bigdft.kinetic"

local boundaries = {"periodic", "periodic", "periodic"}
local k, shape, x, sweep = kinetic("kinetic_per_energy", boundaries, true)
local y = k:inout("y", whet.f64, shape)
local ekin = k:output("ekin", whet.f64, {3})

k:algorithm(function()
  for axis = 1, 3 do ekin[axis - 1] = 0 end
  sweep(function(axis, i3, i2, i1, kx)
    y[i3][i2][i1] = y[i3][i2][i1] + kx
    ekin[axis - 1] = ekin[axis - 1] + x[i3][i2][i1] * kx
  end)
end)

return k
