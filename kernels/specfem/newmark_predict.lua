-- The first half of a step of Newmark's explicit scheme, which clears accel for the forces.
local whet = require "whet"
local f32 = whet.f32

local k = whet.kernel "newmark_predict"
local nglob, dt = k:size("nglob", 531441), k:scalar("dt", f32, 0.05)
local displ = k:inout("displ", f32, {nglob, 3})
local veloc = k:inout("veloc", f32, {nglob, 3})
local accel = k:inout("accel", f32, {nglob, 3})
k:flops(18 * nglob)

k:algorithm(function()
  for node in whet.loop("node", 0, nglob) do
    local u, v, a = displ[node], veloc[node], accel[node]
    for c in whet.loop("c", 0, 3) do
      u[c] = u[c] + dt * v[c] + dt * dt / 2 * a[c]
      v[c] = v[c] + dt / 2 * a[c]
      a[c] = 0
    end
  end
end)

require("specfem.sweep")(k, {displ, veloc, accel})

return k
