-- The end of a step of Newmark's explicit scheme: accel holds forces, and becomes accelerations.
local whet = require "whet"
local f32 = whet.f32

local k = whet.kernel "newmark_correct"
local nglob, dt = k:size("nglob", 531441), k:scalar("dt", f32, 0.05)
local inverse_mass = k:input("inverse_mass", f32, {nglob, 3})
local veloc, accel = k:inout("veloc", f32, {nglob, 3}), k:inout("accel", f32, {nglob, 3})
k:flops(9 * nglob)

k:algorithm(function()
  for node in whet.loop("node", 0, nglob) do
    local v, a = veloc[node], accel[node]
    for c in whet.loop("c", 0, 3) do
      a[c] = a[c] * inverse_mass[node][c]
      v[c] = v[c] + dt / 2 * a[c]
    end
  end
end)

require("specfem.sweep")(k, {inverse_mass, veloc, accel})

return k
