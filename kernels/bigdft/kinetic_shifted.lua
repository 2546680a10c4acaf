-- The kinetic operator with a shift: y = c x + K_1 x + K_2 x + K_3 x.
local whet = require "whet"
local kinetic = require "bigdft.kinetic"

---@param name string
---@param boundaries ("periodic"|"free")[]
---@return whet.Kernel
return function(name, boundaries)
  local k, shape, x, sweep = kinetic(name, boundaries, false)
  local c = k:scalar("c", whet.f64, 0.5)
  local y = k:output("y", whet.f64, shape)

  k:algorithm(function()
    sweep(function(axis, i3, i2, i1, kx)
      y[i3][i2][i1] = (axis == 1 and c * x[i3][i2][i1] or y[i3][i2][i1]) + kx
    end)
  end)

  return k
end
