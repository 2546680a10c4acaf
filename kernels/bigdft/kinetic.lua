-- BigDFT's kinetic operator -1/2 ∇², as the sum of a second derivative along each axis.
local whet = require "whet"
local filter = require("bigdft.filters").second_derivative
local schedules = require "bigdft.kinetic_schedules"
local f64, loop = whet.f64, whet.loop

--- Declares the sizes, `x` and `hgrid`. Axis 1 is the contiguous one.
---@param name string
---@param boundaries ("periodic"|"free")[] of each axis; past a free end x is 0
---@param has_energies boolean whether the sweeps will also sum over the grid
---@return whet.Kernel
---@return whet.Number[] shape of the grid
---@return whet.Array x
---@return fun(body: fun(axis, i3, i2, i1, kx)) sweep Gives `body` each K x at each point.
return function(name, boundaries, has_energies)
  local k = whet.kernel(name)
  local n = {k:size("n1", 124), k:size("n2", 132), k:size("n3", 130)}
  local shape = {n[3], n[2], n[1]}
  local x = k:input("x", f64, shape)
  local hgrid = k:input("hgrid", f64, {3})
  k:flops(174 * n[1] * n[2] * n[3])
  k:data(function(data, sizes)
    data.hgrid[0], data.hgrid[1], data.hgrid[2] = 0.4, 0.45, 0.5
    -- One periodic point has no energy, and two sums' rounding errors cannot be compared.
    if has_energies and sizes.n1 * sizes.n2 * sizes.n3 == 1 then data.x[0][0][0] = 0 end
  end)

  local function along(axis, i3, i2, i1)
    local function shifted(l)
      local i = {i1, i2, i3}
      i[axis] = i[axis] + l
      if boundaries[axis] == "free" then return whet.padded(x, 0)[i[3]][i[2]][i[1]] end
      i[axis] = i[axis] % n[axis]
      return x[i[3]][i[2]][i[1]]
    end
    local sum = filter[0] * x[i3][i2][i1]
    for l = 1, filter.last do sum = sum + filter[l] * (shifted(-l) + shifted(l)) end
    return -0.5 / hgrid[axis - 1] ^ 2 * sum
  end

  local function sweep(body)
    for axis = 1, 3 do
      whet.scope("axis" .. axis, function()
        for i3 in loop("i3", 0, n[3]) do
          for i2 in loop("i2", 0, n[2]) do
            for i1 in loop("i1", 0, n[1]) do body(axis, i3, i2, i1, along(axis, i3, i2, i1)) end
          end
        end
      end)
    end
  end

  for family, schedule in pairs(schedules(has_energies)) do k:schedule(family, schedule) end
  return k, shape, x, sweep
end
