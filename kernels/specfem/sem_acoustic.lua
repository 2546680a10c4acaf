-- SPECFEM3D's forces in a fluid: potential_dot_dot -= the weak divergence of grad(potential) / rho.
local whet = require "whet"
local element_of = require "specfem.element"

local k = whet.kernel "sem_acoustic"
local mesh = require("specfem.mesh")(k)
local rho = mesh.property "rho"
local potential = k:input("potential", whet.f32, {mesh.nglob})
local potential_dot_dot = k:inout("potential_dot_dot", whet.f32, {mesh.nglob})
k:flops(12000 * mesh.nspec)

k:algorithm(function()
  for e in whet.loop("e", 0, mesh.nspec) do
    local element = element_of(mesh, e)
    local chi = element:gather("chi", potential)
    local force = element:weak_divergence(1, function(point)
      local gradient, volume = point.gradient(chi)[0], 1 / point.at(rho)
      return {[0] = {[0] = gradient[0] * volume, gradient[1] * volume, gradient[2] * volume}}
    end)
    element:subtract_from(potential_dot_dot, force)
  end
end)

require("specfem.schedules")(k, {mesh = mesh, field = potential, result = potential_dot_dot})

return k
