-- Three element-wise kernels, called one after another. To time one alone, the benchmark puts its
-- name in place of the last word.
local whet = require "whet"
local f32 = whet.f32

local function elementwise(name, formula)
  local part = whet.kernel(name)
  local n = part:size("n", 16000000)
  local from, to = part:input("from", f32, {n}), part:output("to", f32, {n})
  part:algorithm(function()
    for i in whet.loop(name, 0, n) do to[i] = formula(from[i]) end
  end)
  return part
end

local scale = elementwise("scale", function(x) return 3 * x - 1 end)
local rectify = elementwise("rectify", function(x) return whet.max(x, 0) end)
local square = elementwise("square", function(x) return x * x end)

local k = whet.kernel "chain"
local n = k:size("n", 16000000)
local x, y = k:input("x", f32, {n}), k:output("y", f32, {n})

k:algorithm(function()
  local scaled, rectified = whet.array("scaled", f32, {n}), whet.array("rectified", f32, {n})
  whet.call(scale, {n, x, scaled})
  whet.call(rectify, {n, scaled, rectified})
  whet.call(square, {n, rectified, y})
end)

return k
