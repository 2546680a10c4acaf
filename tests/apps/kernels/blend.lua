-- A small design with a scalar of each kind that a card is given differently.
local whet = require "whet"
local fpga = require("whet.recipes").fpga

local k = whet.kernel "blend"
local n = k:size("n", 4800)
local gain, offset = k:scalar("gain", whet.f32, 1.5), k:scalar("offset", whet.i16, -3)
local x, y = k:input("x", whet.f32, {n}), k:inout("y", whet.f32, {n})
local z = k:output("z", whet.i32, {n + 1})
k:flops(2 * n)

k:algorithm(function()
  for i in whet.loop("i", 0, n) do
    y[i] = gain * x[i] + y[i]
    z[i] = offset + whet.cast(whet.i32, i)
  end
end)

k:schedule("fpga", {
  knobs = {units = {1, 2, 3, 4}},
  apply = function(s, knob)
    local word = s:split("i", 4)
    local unit, own = s:split(word, {parts = knob.units})
    for _, array in ipairs{x, y, z} do s:stage(array, own) end
    s:pipeline(own)
    fpga.connect(s, unit, {x, y, z}, {dies = 1, bits = 128})
  end,
})

return k
