-- A kernel to start from: it smooths each row of a grid. Put your own formula in its place.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

-- The arguments, in the order that the exported function takes them.
local k = whet.kernel "starter"
local m, n = k:size("m", 500), k:size("n", 1000)
local weight = k:scalar("weight", f32, 0.25)
local x = k:input("x", f32, {m, n})
local y = k:output("y", f32, {m, n})
k:flops(4 * m * n)

-- The formula, against which every variant is checked. Indices start at 0.
k:algorithm(function()
  local padded = whet.padded(x, 0) -- reads 0 beyond the edges
  for i in loop("i", 0, m) do
    for j in loop("j", 0, n) do
      y[i][j] = (1 - 2 * weight) * x[i][j] + weight * (padded[i][j - 1] + padded[i][j + 1])
    end
  end
end)

-- What may vary on a processor. For any target without a schedule, whet derives one.
k:schedule("cpu", {
  knobs = function(target)
    local lanes = target.lanes(f32)
    return {lanes = {lanes // 2, lanes}, vectors = {1, 4}, threaded = {true, false}}
  end,
  where = {function(lanes, vectors) return lanes * vectors >= 4 end},
  apply = function(s, knob)
    local _, strip = s:split("j", knob.vectors * knob.lanes)
    local vector, lane = s:split(strip, knob.lanes)
    s:unroll(vector)
    s:vectorize(lane)
    if knob.threaded then s:parallel("i") end
  end,
})

-- And on a GPU, with --target opencl or --target cuda.
k:schedule("gpu", {
  knobs = {width = {32, 64, 128}, height = {1, 4}},
  where = {function(width, height, target) return width * height <= target.group_size end},
  apply = function(s, knob)
    local band, row = s:split("i", knob.height)
    local tile, column = s:split("j", knob.width)
    s:reorder(band, tile, row, column)
    s:bind(band, "group.y")
    s:bind(tile, "group.x")
    s:bind(row, "item.y")
    s:bind(column, "item.x")
  end,
})

return k
