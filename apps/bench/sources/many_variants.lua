-- A million variants that are cheap to try. Each is traced, lowered, printed and recorded, but
-- `label` changes nothing, so only eight distinct programs are built and timed. One variant in ten
-- is rejected.
local whet = require "whet"

local k = whet.kernel "many_variants"
local n = k:size("n", 256)
local x, y = k:input("x", whet.f32, {n}), k:output("y", whet.f32, {n})

k:algorithm(function()
  for i in whet.loop("i", 0, n) do y[i] = 2 * x[i] end
end)

local function up_to(count)
  local values = {}
  for i = 1, count do values[i] = i end
  return values
end

k:schedule("cpu", {
  knobs = function() return {block = {8, 16, 32, 64}, label = up_to(500), mood = up_to(250)} end,
  apply = function(s, knob)
    if knob.mood % 10 == 0 then s:reject("one in ten is rejected") end
    s:split("i", knob.block)
  end,
})

return k
