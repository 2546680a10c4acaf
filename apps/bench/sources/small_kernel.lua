-- A kernel so small that tuning it shows the cost of whet itself.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "small_kernel"
local n = k:size("n", 65536)
local x = k:input("x", f32, {n})
local y = k:input("y", f32, {n})
local z = k:output("z", f32, {n})

k:algorithm(function()
  for i in loop("i", 0, n) do
    z[i] = 2 * x[i] + y[i]
  end
end)

local function multiples(step, count)
  local values = {}
  for i = 1, count do values[i] = i * step end
  return values
end

k:schedule("cpu", {
  knobs = {block = multiples(64, 128), lanes = {4, 8, 16}, copies = {1, 2}},
  apply = function(s, knob)
    local _, inner = s:split("i", knob.block)
    local step, lane = s:split(inner, knob.lanes)
    s:unroll(step, knob.copies)
    s:vectorize(lane)
  end,
})

k:schedule("gpu", {
  knobs = {items = multiples(32, 8), steps = multiples(1, 64)},
  apply = function(s, knob)
    local group, inner = s:split("i", knob.items * knob.steps)
    local _, item = s:split(inner, knob.items)
    s:bind(group, "group.x")
    s:bind(item, "item.x")
  end,
})

return k
