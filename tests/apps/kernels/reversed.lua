local whet = require "whet"

local k = whet.kernel "reversed"
local n = k:size("n", 100)
local x = k:inout("x", whet.f64, {n})

k:algorithm(function()
  local copy = whet.array("copy", whet.f64, {n})
  for i in whet.loop("i", 0, n) do copy[i] = x[i] end
  for i in whet.loop("j", 0, n) do x[i] = copy[n - 1 - i] end
end)
k:schedule("cpu", {})

return k
