-- More variants than any test has time for.
local whet = require "whet"

local k = whet.kernel "many"
local n = k:size("n", 5000)
local x = k:input("x", whet.f32, {n})
local y = k:output("y", whet.f32, {n})

k:algorithm(function()
  for i in whet.loop("i", 0, n) do
    y[i] = x[i] * x[i]
  end
end)

local tiles = {}
for tile = 2, 4000 do tiles[#tiles + 1] = tile end

k:schedule("cpu", {
  knobs = {tile = tiles},
  apply = function(s, knob) s:split("i", knob.tile) end,
})

return k
