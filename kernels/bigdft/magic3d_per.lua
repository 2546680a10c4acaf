-- The magic filter along all three axes of a periodic grid. Each pass transposes, and three
-- transpositions restore the layout.
local whet = require "whet"
local magic_per = require "bigdft.magic_per"
local f64 = whet.f64

local k = whet.kernel "magic3d_per"
local n1, n2, n3 = k:size("n1", 124), k:size("n2", 132), k:size("n3", 130)
local x = k:input("x", f64, {n3, n2, n1})
local y = k:output("y", f64, {n3, n2, n1})
k:flops(3 * 32 * n1 * n2 * n3)

local function pass(name, n, ndat, from, to)
  whet.scope(name, function()
    whet.call(magic_per, {x = whet.view(from, {ndat, n}), y = whet.view(to, {n, ndat})})
  end)
end

k:algorithm(function()
  local work = whet.array("work", f64, {n2, n1, n3})
  pass("axis1", n1, n2 * n3, x, y)
  pass("axis2", n2, n3 * n1, y, work)
  pass("axis3", n3, n1 * n2, work, y)
end)

local function sizes_along(axis, sizes)
  local n = sizes["n" .. axis]
  return {n = n, ndat = sizes.n1 * sizes.n2 * sizes.n3 // math.max(n, 1)}
end

-- The passes have nearly one shape, so they share the knobs of the first.
for _, family in ipairs {"cpu", "gpu"} do
  local part = magic_per:schedule(family)
  k:schedule(family, {
    knobs = function(target, sizes) return part.knobs(target, sizes_along(1, sizes)) end,
    start = function(target, sizes) return part.start(target, sizes_along(1, sizes)) end,
    apply = function(s, knob, target, sizes)
      for axis = 1, 3 do
        part.apply(s:scope("axis" .. axis), knob, target, sizes_along(axis, sizes))
      end
    end,
  })
end

-- Each pass needs all of the last, so they are parts of one compute unit.
local fpga = require("whet.recipes").fpga
k:schedule("fpga", {
  knobs = {lanes = {1, 2, 4, 8}, lines = {48, 16, 96}, buffers = {2, 1}},
  start = function(target)
    return {lanes = fpga.largest({1, 2, 4, 8}, fpga.multipliers(target, f64) // (3 * 16))}
  end,
  apply = function(s, knob, target)
    local choice = {lines = knob.lines, lanes = knob.lanes, buffers = knob.buffers}
    local names = {lines = "j", points = "i", source = "x", result = "y"}
    for axis = 1, 3 do s:dataflow(fpga.filter_lines(s:scope("axis" .. axis), names, choice)) end
    for _, array in ipairs {x, y, "work"} do s:port(array, "axi", {width = target.port_bits}) end
  end,
})

return k
