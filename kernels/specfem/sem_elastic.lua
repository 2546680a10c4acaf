-- SPECFEM3D's forces in an isotropic elastic solid: accel -= the weak divergence of the stress.
local whet = require "whet"
local element_of = require "specfem.element"

local k = whet.kernel "sem_elastic"
local mesh = require("specfem.mesh")(k)
local kappa, mu = mesh.property "kappa", mesh.property "mu"
local displ = k:input("displ", whet.f32, {mesh.nglob, 3})
local accel = k:inout("accel", whet.f32, {mesh.nglob, 3})
k:flops(37500 * mesh.nspec)

-- Hooke's law. `du[c][d]` is the derivative of component c of the displacement along x_d.
local function stress(du, bulk, shear)
  local lambda = bulk - 2 / 3 * shear
  local pressure = lambda * (du[0][0] + du[1][1] + du[2][2])
  local sigma = {[0] = {}, {}, {}}
  for c = 0, 2 do
    for d = c, 2 do
      sigma[c][d] = shear * (du[c][d] + du[d][c]) + (c == d and pressure or 0)
      sigma[d][c] = sigma[c][d]
    end
  end
  return sigma
end

k:algorithm(function()
  for e in whet.loop("e", 0, mesh.nspec) do
    local element = element_of(mesh, e)
    local u = element:gather("u", displ)
    local force = element:weak_divergence(3, function(point)
      return stress(point.gradient(u), point.at(kappa), point.at(mu))
    end)
    element:subtract_from(accel, force)
  end
end)

require("specfem.schedules")(k, {mesh = mesh, field = displ, result = accel})

return k
