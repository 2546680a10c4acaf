-- A running sum with a knob for each way of going wrong.
local whet = require "whet"

local k = whet.kernel "faulty"
local n = k:size("n", 100)
local x = k:input("x", whet.f32, {n})
local y = k:output("y", whet.f32, {n})
k:knobs{fault = {"none", "unused", "slight", "gross", "hang", "illegal"}}

k:algorithm(function(knob)
  local sum = whet.var(whet.f32, 0, "sum")
  for i in whet.loop("i", 0, n) do
    sum.v = sum.v + x[i]
    y[i] = sum.v * (knob.fault == "slight" and 1.01 or knob.fault == "gross" and 2 or 1)
  end
  if knob.fault == "hang" then
    whet.repeat_while(function() return whet.lt(y[0], 1e30) end, function()
      y[0] = whet.abs(y[0]) * 0.5
    end)
  end
end)

k:schedule("cpu", {
  apply = function(s, knob)
    if knob.fault == "illegal" then s:parallel("i") end
  end,
})

return k
