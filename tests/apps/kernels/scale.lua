-- Six variants, all valid. The factor comes from a module, which the tests edit.
local whet = require "whet"
local factor = require "factor"

local k = whet.kernel "scale"
local n = k:size("n", 1000, {max = 100000})
local x = k:input("x", whet.f64, {n})
local y = k:inout("y", whet.f64, {n})
k:flops(2 * n)

k:algorithm(function()
  for i in whet.loop("i", 0, n) do
    y[i] = factor * x[i] + y[i]
  end
end)

k:schedule("cpu", {
  knobs = {tile = {8, 16, 32}, vector = {true, false}},
  apply = function(s, knob)
    local _, inner = s:split("i", knob.tile)
    if knob.vector then s:vectorize(inner) end
  end,
})

k:schedule("gpu", {
  knobs = {items = {8, 16}},
  apply = function(s, knob)
    local group, item = s:split("i", knob.items)
    s:bind(group, "group.x")
    s:bind(item, "item.x")
  end,
})

return k
