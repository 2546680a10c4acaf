-- y = a x + y. With no schedule, whet derives one for each kind of device.
local whet = require "whet"

local k = whet.kernel "saxpy"
local n, a = k:size("n", 1000000), k:scalar("a", whet.f32, 2)
local x, y = k:input("x", whet.f32, {n}), k:inout("y", whet.f32, {n})
k:flops(2 * n)

k:algorithm(function()
  for i in whet.loop("i", 0, n) do
    y[i] = a * x[i] + y[i]
  end
end)

return k
