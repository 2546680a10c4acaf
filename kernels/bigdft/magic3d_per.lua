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

-- The passes have nearly one shape, so they share the knobs of the first.
for _, family in ipairs {"cpu", "gpu"} do
  local part = magic_per:schedule(family)
  local function first(sizes) return {n = sizes.n1, ndat = sizes.n2 * sizes.n3} end
  k:schedule(family, {
    knobs = function(target, sizes) return part.knobs(target, first(sizes)) end,
    start = function(target, sizes) return part.start(target, first(sizes)) end,
    apply = function(s, knob, target, sizes)
      for axis = 1, 3 do part.apply(s:scope("axis" .. axis), knob, target, first(sizes)) end
    end,
  })
end

return k
